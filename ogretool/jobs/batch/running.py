"""Runs planned conversions side by side. One that fails, fails alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from ogretool.core.errors import AssetError, OgretoolError, StrictError
from ogretool.core.findings import Finding, Report, digest_of
from ogretool.core.parallel import WorkerFailure, run_each
from ogretool.jobs.batch.depfile import write_depfile
from ogretool.jobs.batch.ledger import Ledger, new_ledger
from ogretool.jobs.batch.planning import Planner, Task
from ogretool.jobs.batch.stamps import earlier_result, record_stamp
from ogretool.jobs.convert import Conversion, Job, target_format
from ogretool.resources.library import PlaceCache
from ogretool.resources.outputs import write_files
from ogretool.resources.places import absolute
from ogretool.resources.records import recall


@dataclass(frozen=True, slots=True)
class Outcome:
    task: Task
    status: Literal["converted", "up-to-date", "failed"]
    findings: tuple[Finding, ...]
    """For a failure, its cause is the last."""
    result: Conversion | None = None
    asset_at_fault: bool = False


@dataclass(slots=True)
class Runner:
    job: Job
    update: bool = False
    cache: PlaceCache = field(default_factory=PlaceCache)

    def run_all(self, tasks: Sequence[Task], jobs: int | None = None) -> Iterator[Outcome]:
        """The outcomes, as they come."""
        earlier = self.up_to_date(tasks)
        yield from earlier.values()
        needed = [task for task in tasks if task not in earlier]
        if not needed:
            return
        with new_ledger() as ledger:
            if earlier:
                ledger.keep({task.label: outcome.result for task, outcome in earlier.items() if outcome.result})
            for number, outcome in run_each(partial(self.attempt, ledger), needed, jobs):
                if isinstance(outcome, WorkerFailure):
                    cause = Finding("job/failed", "error", outcome.reason, needed[number].label)
                    yield Outcome(needed[number], "failed", (cause,))
                else:
                    yield outcome

    def up_to_date(self, tasks: Sequence[Task]) -> dict[Task, Outcome]:
        stamps = recall("made from", (task.output for task in tasks)) if self.update else {}
        results = {
            task: earlier_result(self.job_for(task), task.input, task.output, stamps[task.output], self.cache)
            for task in tasks
            if task.output in stamps
        }
        return {task: Outcome(task, "up-to-date", each.findings, each) for task, each in results.items() if each}

    def job_for(self, task: Task) -> Job:
        resources = (*self.job.resources, *filter(None, [task.folder]))
        return replace(self.job, resources=resources, options=self.job.options.replace(map=task.map))

    def attempt(self, ledger: Ledger, task: Task) -> Outcome:
        try:
            return self.run(task, Report(), ledger)
        except OgretoolError as error:
            earlier = error.findings if isinstance(error, StrictError) else ()
            return Outcome(task, "failed", (*earlier, error.finding), None, isinstance(error, AssetError))

    def run(self, task: Task, report: Report, ledger: Ledger | None = None) -> Outcome:
        job = self.job_for(task)
        report.findings += task.notes
        bundle = job.load(task.input, report, None, self.cache, task.output)
        bundle.generated.names.batch_tag = _batch_tag(job)
        write = partial(ledger.write, task.label) if ledger else write_files
        result = job.save(bundle, task.output, partial(write, is_named=not task.replaces_input))
        record_stamp(job, task.input, result, bundle.resources)
        return Outcome(task, "converted", result.findings, result)

    def write_depfile(self, path: Path, outcomes: Iterable[Outcome]) -> list[Finding]:
        results = {outcome.task: outcome.result for outcome in outcomes if outcome.result}
        needs = {each.output: [*each.files_read, *self._may_yet_need(task, each)] for task, each in results.items()}
        in_use = (file for result in results.values() for file in (*result.files_read, *result.files))
        write_depfile(path, needs, in_use, report := Report())
        return report.findings

    def _may_yet_need(self, task: Task, result: Conversion) -> list[Path]:
        """A material that is missing may come to be defined in any script."""
        missing = (
            each for each in result.findings if each.rule in ("convert/missing-material", "convert/missing-file")
        )
        if not any("material '" in each.message for each in missing):
            return []
        scripts = self.job_for(task).open(task.input, task.output, self.cache).resources.scripts.all_scripts()
        return [absolute(script.file) for script in scripts if script.file not in result.files]


def _batch_tag(job: Job) -> str:
    """It stands for the options that change a skeleton. `--center` moves each mesh another way."""
    if job.out_dir is None or job.options["center"]:
        return ""
    return digest_of([job.options[name] for name in ("scale", "up_axis", "rotate", "translate", "thin_keys")])[:6]


def convert_all(
    runner: Runner, inputs: Sequence[Path], out_dir: Path, jobs: int | None, on_progress: Callable[[str, float], None]
) -> list[Outcome]:
    """Plan a batch and run it. The outcomes are in the order of the plan."""
    job = runner.job = replace(runner.job, out_dir=out_dir)
    planner = Planner(out_dir, target_format(out_dir, job.to), job.options["map"], runner.cache)
    for path in job.resources:
        planner.cache.given(path)  # a wrong one should fail once, not for every file
    if job.options["dialect"]:
        from ogretool.formats.dotscene.dialects import dialect_named

        dialect_named(job.options["dialect"])
    tasks = planner.plan(inputs, force=job.force)
    folders = dict.fromkeys([*job.resources, *(path for path in inputs if path.is_dir())])
    tasks[0] = replace(tasks[0], notes=(*planner.cache.remarks(folders), *tasks[0].notes))
    ended = {}
    for outcome in runner.run_all(tasks, jobs):
        ended[outcome.task] = outcome
        on_progress(outcome.task.output.name, len(ended) / len(tasks))
    outcomes = [ended[task] for task in tasks]
    return _with_repeated_definitions(outcomes) if job.is_bundling(planner.target) else outcomes


def _with_repeated_definitions(outcomes: list[Outcome]) -> list[Outcome]:
    """Bundles that share a folder may define one name. The folder's last new bundle is told."""
    from ogretool.jobs.bundling import script_faults

    said = {finding for outcome in outcomes for finding in outcome.findings}
    last = {each.task.output.parent: number for number, each in enumerate(outcomes) if each.status == "converted"}
    for folder, number in last.items():
        more = [each for each in script_faults(folder, {}, with_existing=True) if each not in said]
        outcomes[number] = replace(outcomes[number], findings=(*outcomes[number].findings, *more))
    return outcomes
