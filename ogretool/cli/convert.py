"""`ogretool convert`"""

import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ogretool.cli import command as shared
from ogretool.cli.command import PATH, Command
from ogretool.cli.terminal import byte_size, console, print_findings, print_json, print_table, progress_bar, shown, text
from ogretool.core.findings import Finding, Report, counted
from ogretool.core.names import printable
from ogretool.core.options import BY_SUBJECT, OPTIONS, Options

if TYPE_CHECKING:
    from ogretool.jobs.batch.running import Outcome, Runner
    from ogretool.jobs.convert import Conversion, Job

_BATCH_FLAGS = ("out_dir", "jobs", "update", "depfile")

_STYLES = {"converted": "green", "up-to-date": "dim", "failed": "red"}


class _ConvertCommand(Command):
    """Has a flag for every option of a conversion, and lists its flags by subject."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in OPTIONS:
            shared.option_flag(name)(self)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        flags = (each for each in self.get_params(ctx) if isinstance(each, click.Option))
        rows = {each.name: row for each in flags if (row := each.get_help_record(ctx))}
        sections = {subject: [rows.pop(option.name) for option in group] for subject, group in BY_SUBJECT.items()}
        sections["Batches and builds"] = [rows.pop(name) for name in _BATCH_FLAGS]
        for title, listed in {"Options": list(rows.values()), **sections}.items():
            with formatter.section(title):
                formatter.write_dl(listed)


def _complete_format(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    from ogretool.formats.registry import FORMATS

    return [each.name for each in FORMATS if each.writable and each.name.startswith(start)]


@click.command(cls=_ConvertCommand)
@click.argument("paths", nargs=-1, required=True, type=click.Path(), metavar="INPUT OUTPUT")
@click.option(
    "--to",
    metavar="FORMAT",
    shell_complete=_complete_format,
    help="The output format, if the output's suffix does not say.",
)
@shared.resources_option
@click.option("--strict", is_flag=True, help="On any warning, write nothing and exit with 1.")
@click.option("--force", is_flag=True, help="Replace files that this run read, or that ogretool did not write.")
@shared.json_option
@click.option("-v", "--verbose", is_flag=True, help="List every note and repeated warning.")
@click.option("--out-dir", type=PATH, metavar="DIR", help="Convert all the inputs into this folder.")
@shared.jobs_option
@click.option("--update", is_flag=True, help="Skip an output whose input, resources and options are unchanged.")
@click.option("--depfile", type=PATH, metavar="FILE", help="Write what was read, for Make, Ninja or CMake.")
def convert(
    paths: tuple[str, ...],
    to: str | None,
    resources: tuple[Path, ...],
    strict: bool,
    force: bool,
    as_json: bool,
    verbose: bool,
    out_dir: Path | None,
    jobs: int | None,
    update: bool,
    depfile: Path | None,
    **options: Any,
) -> None:
    """Turn scenes, meshes and levels into one another.

    Give one INPUT and one OUTPUT; or, with --out-dir and --to, any number of files, folders, globs and pk3s.

    \b
    Formats: scene, bscene, bsp, pk3, map, mesh, mesh-xml, glb, gltf, obj, ply,
    stl, off, skeleton, skeleton-xml, terrain. Also read: md3, ase.

    \b
    Examples:
      ogretool convert pak1-maps.pk3 out/oa_dm1.scene --map oa_dm1
      ogretool convert arena.scene arena.pk3
      ogretool convert assets/ --out-dir build --to bscene --update
    """
    from ogretool.jobs.convert import Job

    job = Job(to, resources, Options(**options), strict, force)
    run = _Run(job, update, depfile, as_json, verbose)
    if out_dir is None and len(paths) != 2:
        raise click.UsageError("give one INPUT and one OUTPUT, or use --out-dir for many inputs")
    if out_dir is None and (paths[1] == "-" or paths[1].endswith(("/", os.sep))):
        raise click.UsageError(f"OUTPUT is a file's name, and '{paths[1]}' is not; --out-dir names a folder")
    if out_dir is None:
        run.one(*map(Path, paths))
    elif to is None:
        raise click.UsageError("--out-dir needs --to, to say which format to write")
    else:
        run.many(tuple(map(Path, paths)), out_dir, jobs)


class _Run(NamedTuple):
    job: "Job"
    update: bool
    depfile: Path | None
    as_json: bool
    verbose: bool

    def one(self, source: Path, output: Path) -> None:
        said: list[Finding] = []
        with progress_bar() as on_progress:
            if self.update or self.depfile:
                from ogretool.jobs.batch.planning import Task

                runner, task = self._runner(output), Task(source, output, self.job.options["map"])
                outcome = runner.up_to_date([task]).get(task) or runner.run(task, Report(on_progress=on_progress))
                assert outcome.result
                result, skipped = outcome.result, outcome.status == "up-to-date"
                said = runner.write_depfile(self.depfile, [outcome]) if self.depfile else []
            else:
                result, skipped = self.job.convert(source, output, on_progress), False
        print_findings([*(() if skipped else result.findings), *said], everything=self.verbose)
        if self.as_json:
            print_json(conversion_json(result))
        elif skipped:
            click.echo(printable(f"{output} is up to date"))
        else:
            print_conversion(result)

    def many(self, inputs: tuple[Path, ...], out_dir: Path, jobs: int | None) -> None:
        from ogretool.jobs.batch.running import convert_all

        runner = self._runner(out_dir)
        with progress_bar() as on_progress:
            outcomes = convert_all(runner, inputs, out_dir, jobs, on_progress)
        said = runner.write_depfile(self.depfile, outcomes) if self.depfile else []
        fresh = [outcome for outcome in outcomes if outcome.status != "up-to-date"]
        findings = [each for outcome in fresh for each in outcome.findings]
        print_findings([*findings, *said], everything=self.verbose, brief=len(fresh) > 5)
        if self.as_json:
            print_json(batch_json(outcomes))
        else:
            print_batch(outcomes)
        failed = [outcome for outcome in outcomes if outcome.status == "failed"]
        if failed:
            all_assets = all(outcome.asset_at_fault for outcome in failed)
            raise click.exceptions.Exit(shared.ASSET_AT_FAULT if all_assets else shared.JOB_FAILED)

    def _runner(self, output: Path) -> "Runner":
        from ogretool.jobs.batch.running import Runner
        from ogretool.resources.outputs import refuse_asset

        if self.depfile:
            if os.path.realpath(self.depfile) == os.path.realpath(output):
                raise click.UsageError("--depfile needs a name of its own")
            refuse_asset(self.depfile)
        return Runner(self.job, self.update)


def conversion_json(result: "Conversion") -> dict[str, Any]:
    return {
        "input": result.input,
        "output": result.output.as_posix(),
        "format": result.format,
        "files": [path.as_posix() for path in result.files],
        "figures": result.figures,
        "findings": [finding.to_json() for finding in result.findings],
    }


def print_conversion(result: "Conversion") -> None:
    sizes = [path.stat().st_size for path in result.files]
    line = f"{result.input} -> {result.output} ({byte_size(sizes[-1])})"
    if len(sizes) > 1:
        line += f" and {counted(len(sizes) - 1, 'side file')} ({byte_size(sum(sizes[:-1]))})"
    click.echo(printable(line))
    rows: dict[str, list[str]] = {}
    for name, value in result.figures.items():
        rows.setdefault(name.removesuffix("_before").removesuffix("_after"), []).append(shown(value))
    width = max(map(len, rows), default=0)
    for name, values in rows.items():
        click.echo(printable(f"  {name.replace('_', ' '):<{width}}  {' -> '.join(values)}"))


def batch_json(outcomes: list["Outcome"]) -> dict[str, Any]:
    def entry(outcome: "Outcome") -> dict[str, Any]:
        task = outcome.task
        planned = {"input": task.input.as_posix(), "map": task.map, "output": task.output.as_posix()}
        done = conversion_json(outcome.result) if outcome.result else {"files": []}
        findings = [finding.to_json() for finding in outcome.findings]
        return {"status": outcome.status} | done | planned | {"findings": findings}

    counts = Counter(outcome.status for outcome in outcomes)
    summary = {status.replace("-", "_"): counts[status] for status in ("converted", "up-to-date", "failed")}
    return {"results": [entry(outcome) for outcome in outcomes], "summary": summary}


def print_batch(outcomes: list["Outcome"]) -> None:
    def row(outcome: "Outcome") -> list[object]:
        files = outcome.result.files if outcome.result else ()
        size = byte_size(sum(path.stat().st_size for path in files)) if files else None
        warnings = sum(finding.severity == "warning" for finding in outcome.findings)
        status = text(outcome.status, _STYLES[outcome.status])
        return [outcome.task.output.as_posix(), status, len(files), size, warnings]

    out = console()
    changed = [outcome for outcome in outcomes if outcome.status != "up-to-date"]
    print_table(out, None, ["output", "status", "files", "size", "warnings"], map(row, changed))
    counts = Counter(outcome.status for outcome in outcomes)
    out.print(
        text(f"{counts['converted']:,} converted, {counts['up-to-date']:,} up to date, {counts['failed']:,} failed")
    )
