"""`ogretool convert`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ogretool.cli import command as shared
from ogretool.cli.command import PATH, Command, choice_option
from ogretool.cli.convert_results import batch_json, conversion_json, print_batch, print_conversion
from ogretool.cli.terminal import print_findings, print_json, progress_bar
from ogretool.core.findings import Report
from ogretool.core.names import printable
from ogretool.core.options import Options

if TYPE_CHECKING:
    from ogretool.jobs.convert import Conversion, Job

_DEFAULTS = Options()


def _number_option(name: str, help: str) -> shared.Decorator:
    default = getattr(_DEFAULTS, name.removeprefix("--").replace("-", "_"))
    return click.option(name, type=float, default=default, show_default=True, metavar="NUMBER", help=help)


def _complete_format(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    from ogretool.formats.registry import FORMATS

    return [each.name for each in FORMATS if each.writable and each.name.startswith(start)]


@click.command(cls=Command)
@click.argument("paths", nargs=-1, required=True, type=click.Path(), metavar="INPUT OUTPUT")
@click.option(
    "--to",
    metavar="FORMAT",
    shell_complete=_complete_format,
    help="The output format, if the output's suffix does not say.",
)
@shared.map_option
@shared.resources_option
@shared.ogre_option
@click.option("--strict", is_flag=True, help="On any warning, write nothing and exit with 1.")
@click.option("--force", is_flag=True, help="Allow replacing a file that this run read.")
@shared.json_option
@click.option("-v", "--verbose", is_flag=True, help="List every note and repeated warning.")
@shared.dialect_option
@_number_option("--scale", "Multiply all lengths.")
@choice_option("up_axis", "The input's up axis; z turns it upright.")
@click.option("--prefix", default="", help="Put this before every node, object and animation name.")
@click.option("--bundle", is_flag=True, help="Copy the meshes, materials and textures beside the output.")
@choice_option("manual_objects", "What a <manualObject> becomes.")
@click.option("--object", metavar="NAME", help="To a mesh: export this one object.")
@choice_option("mesh_version", "The .mesh version to write.")
@_number_option("--patch-error", "From a level: how far triangles may lie from a curve.")
@click.option("--entities", metavar="FILE", help="From a level: replace its entity text.")
@choice_option("bsp_version", "Level to level: write this version.")
@choice_option("light", "To a level: bake lightmaps, or leave it evenly lit.")
@_number_option("--texel-size", "To a level: the units that a lightmap texel covers.")
@choice_option("vis", "To a level: how hard to work out visibility.")
@shared.north_option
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
    Formats: scene, bscene, bsp, pk3, mesh, mesh-xml, glb, gltf, obj, ply, stl,
    off, terrain.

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
        with progress_bar() as on_progress:
            if self.update:
                from ogretool.jobs.batch.planning import Task
                from ogretool.jobs.batch.running import Runner

                task = Task(source, output, self.job.options.map)
                outcome = Runner(self.job, update=True).run(task, Report(on_progress=on_progress))
                assert outcome.result
                result, skipped = outcome.result, outcome.status == "up-to-date"
            else:
                result, skipped = self.job.convert(source, output, on_progress), False
        self._write_depfile([result])
        print_findings(() if skipped else result.findings, everything=self.verbose)
        if self.as_json:
            print_json(conversion_json(result))
        elif skipped:
            click.echo(printable(f"{output} is up to date"))
        else:
            print_conversion(result)

    def many(self, inputs: tuple[Path, ...], out_dir: Path, jobs: int | None) -> None:
        from ogretool.jobs.batch.running import convert_all

        with progress_bar() as on_progress:
            outcomes = convert_all(self.job, inputs, out_dir, self.update, jobs, on_progress)
        self._write_depfile([outcome.result for outcome in outcomes if outcome.result])
        fresh = [outcome for outcome in outcomes if outcome.status != "up-to-date"]
        print_findings(
            (each for outcome in fresh for each in outcome.findings), everything=self.verbose, brief=len(fresh) > 5
        )
        if self.as_json:
            print_json(batch_json(outcomes))
        else:
            print_batch(outcomes)
        failed = [outcome for outcome in outcomes if outcome.status == "failed"]
        if failed:
            all_assets = all(outcome.asset_at_fault for outcome in failed)
            raise click.exceptions.Exit(shared.ASSET_AT_FAULT if all_assets else shared.JOB_FAILED)

    def _write_depfile(self, results: list["Conversion"]) -> None:
        if self.depfile:
            from ogretool.jobs.batch.depfile import depfile
            from ogretool.resources.outputs import write_file

            in_use = [path for result in results for path in (*result.files_read, *result.files)]
            write_file(self.depfile, depfile(results), protect=in_use)
