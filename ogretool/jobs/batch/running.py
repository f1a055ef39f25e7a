"""Runs planned conversions side by side. One that fails, fails alone.

Workers read and convert, and only the process that started them writes. So the batch needs no lock, and opens its
records once.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from ogretool.core.errors import AssetError, OgretoolError, StrictError
from ogretool.core.findings import Finding, Report, digest_of
from ogretool.core.parallel import WorkerFailure, run_each
from ogretool.jobs.batch.depfile import write_depfile
from ogretool.jobs.batch.ledger import Ledger
from ogretool.jobs.batch.planning import Planner, Task
from ogretool.jobs.batch.stamps import Origin, earlier_result, origin_of, record_stamp
from ogretool.jobs.convert import Conversion, Encoded, Job, target_format
from ogretool.resources.library import PlaceCache
from ogretool.resources.places import absolute
from ogretool.resources.records import Records

Result = TypeVar("Result")

_SECONDS_BETWEEN_SAVES = 0.1


@dataclass(frozen=True, slots=True)
class Outcome:
    task: Task
    status: Literal["converted", "up-to-date", "failed"]
    findings: tuple[Finding, ...]
    """For a failure, its cause is the last."""
    result: Conversion | None = None
    asset_at_fault: bool = False


class _Converted(NamedTuple):
    encoded: Encoded
    origin: Origin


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
        ledger, save_at = Ledger(), 0.0
        for task, outcome in earlier.items() if needed else ():
            ledger.enter(task.label, outcome.result.files if outcome.result else ())
        with Records() as records:
            for number, converted in run_each(self._convert_alone, needed, jobs):
                outcome = self._finish_alone(needed[number], converted, ledger, records)
                if time.monotonic() >= save_at:  # a run that is killed should leave little to do again
                    records.save()
                    save_at = time.monotonic() + _SECONDS_BETWEEN_SAVES
                yield outcome

    def up_to_date(self, tasks: Sequence[Task]) -> dict[Task, Outcome]:
        with Records() as records:
            stamps = records.recall("made from", (task.output for task in tasks if self.update))
        results = {
            task: earlier_result(self.job_for(task), task.input, task.output, stamps[task.output], self.cache)
            for task in tasks
            if task.output in stamps
        }
        return {task: Outcome(task, "up-to-date", each.findings, each) for task, each in results.items() if each}

    def job_for(self, task: Task) -> Job:
        resources = (*self.job.resources, *filter(None, [task.folder]))
        return replace(self.job, resources=resources, options=self.job.options.replace(map=task.map))

    def run(self, task: Task, report: Report) -> Outcome:
        with Records() as records:
            return self._write(task, self._convert(task, report), Ledger(), records)

    def _convert_alone(self, task: Task) -> _Converted | Outcome:
        return _or_failure(task, lambda: self._convert(task, Report()))

    def _finish_alone(
        self, task: Task, converted: _Converted | Outcome | WorkerFailure, ledger: Ledger, records: Records
    ) -> Outcome:
        if isinstance(converted, _Converted):
            return _or_failure(task, lambda: self._write(task, converted, ledger, records))
        return converted if isinstance(converted, Outcome) else _failure(task, converted)

    def _convert(self, task: Task, report: Report) -> _Converted:
        job = self.job_for(task)
        report.findings += task.notes
        bundle = job.load(task.input, report, None, self.cache, task.output)
        bundle.generated.names.batch_tag = _batch_tag(job)
        encoded = job.encode(bundle, task.output)
        return _Converted(encoded, origin_of(job, task.input, encoded.result, bundle.resources))

    def _write(self, task: Task, converted: _Converted, ledger: Ledger, records: Records) -> Outcome:
        encoded, origin = converted
        folder = task.output.parent
        ledger.refuse_clashes(task.label, {folder / name: data for name, data in encoded.contents.items()})
        result = self.job.write(encoded, is_named=not task.replaces_input, records=records)
        ledger.enter(task.label, result.files)
        record_stamp(origin, result, records)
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


def _or_failure(task: Task, step: Callable[[], Result]) -> Result | Outcome:
    try:
        return step()
    except OgretoolError as error:
        earlier = error.findings if isinstance(error, StrictError) else ()
        return Outcome(task, "failed", (*earlier, error.finding), None, isinstance(error, AssetError))
    except Exception as error:
        return _failure(task, WorkerFailure.of(error))


def _failure(task: Task, cause: WorkerFailure) -> Outcome:
    return Outcome(task, "failed", (Finding("job/failed", "error", cause.reason, task.label),))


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
