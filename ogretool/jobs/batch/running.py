"""Runs planned conversions side by side. One that fails, fails alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from ogretool.core.errors import AssetError, OgretoolError, StrictError
from ogretool.core.findings import Finding, Report
from ogretool.core.parallel import WorkerFailure, run_each
from ogretool.formats.registry import stem_of
from ogretool.jobs.batch.ledger import Ledger, new_ledger
from ogretool.jobs.batch.planning import Planner, Task
from ogretool.jobs.batch.stamps import Stamp
from ogretool.jobs.convert import Conversion, Job, target_format
from ogretool.resources.inputs import open_source
from ogretool.resources.library import PlaceCache
from ogretool.resources.outputs import write_files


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
        with new_ledger() as ledger:
            for number, outcome in run_each(partial(self.attempt, ledger), tasks, jobs):
                if isinstance(outcome, WorkerFailure):
                    cause = Finding("job/failed", "error", outcome.reason, tasks[number].label)
                    yield Outcome(tasks[number], "failed", (cause,))
                else:
                    yield outcome

    def attempt(self, ledger: Ledger, task: Task) -> Outcome:
        try:
            return self.run(task, Report(), ledger)
        except OgretoolError as error:
            earlier = error.findings if isinstance(error, StrictError) else ()
            return Outcome(task, "failed", (*earlier, error.finding), None, isinstance(error, AssetError))

    def run(self, task: Task, report: Report, ledger: Ledger | None = None) -> Outcome:
        resources = (*self.job.resources, *filter(None, [task.folder]))
        job = replace(self.job, resources=resources, options=self.job.options.replace(map=task.map))
        stamp = Stamp(job, task.input, task.output)
        if self.update and (task.map or task.input.is_file()):
            source = open_source(task.input, task.map, resources, self.cache)
            find = partial(stamp.earlier_result, source)
            if earlier := ledger.keep(task.label, find) if ledger else find():
                return Outcome(task, "up-to-date", earlier.findings, earlier)
        bundle = job.load(task.input, report, stem_of(task.output.name), self.cache)
        result = job.save(bundle, task.output, partial(ledger.write, task.label) if ledger else write_files)
        stamp.record(result, bundle.resources)
        return Outcome(task, "converted", result.findings, result)


def convert_all(
    job: Job,
    inputs: Sequence[Path],
    out_dir: Path,
    update: bool,
    jobs: int | None,
    on_progress: Callable[[str, float], None],
) -> list[Outcome]:
    """Plan a batch and run it. The outcomes are in the order of the plan."""
    planner = Planner(out_dir, target_format(out_dir, job.to), job.options["map"])
    for path in job.resources:
        planner.cache.given(path)  # a wrong one should fail once, not for every file
    if job.options["dialect"]:
        from ogretool.formats.dotscene.dialects import dialect_named

        dialect_named(job.options["dialect"])
    tasks = planner.plan(inputs, force=job.force)
    ended = {}
    for outcome in Runner(job, update, planner.cache).run_all(tasks, jobs):
        ended[outcome.task] = outcome
        on_progress(outcome.task.output.name, len(ended) / len(tasks))
    return [ended[task] for task in tasks]
