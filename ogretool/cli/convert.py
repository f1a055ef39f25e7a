"""`ogretool convert`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ogretool.cli import command as shared
from ogretool.cli.command import PATH, Command, choice_option
from ogretool.cli.terminal import byte_size, print_findings, print_json, progress_bar, shown
from ogretool.core.findings import counted
from ogretool.core.names import printable
from ogretool.core.options import Options

if TYPE_CHECKING:
    from ogretool.converters.jobs import Conversion

_DEFAULTS = Options()


def _number_option(name: str, help: str) -> shared.Decorator:
    default = getattr(_DEFAULTS, name.removeprefix("--").replace("-", "_"))
    return click.option(name, type=float, default=default, show_default=True, metavar="NUMBER", help=help)


@click.command(cls=Command)
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="INPUT OUTPUT")
@click.option("--to", metavar="FORMAT", help="The output format, if the output's suffix does not say.")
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
@click.option("--entities", metavar="FILE", help="Level to level: replace the entity text.")
@choice_option("bsp_version", "Level to level: write this version.")
@choice_option("light", "To a level: bake lightmaps, or leave it evenly lit.")
@_number_option("--texel-size", "To a level: the units that a lightmap texel covers.")
@choice_option("vis", "To a level: how hard to work out visibility.")
@shared.north_option
def convert(
    paths: tuple[Path, ...],
    to: str | None,
    resources: tuple[Path, ...],
    strict: bool,
    force: bool,
    as_json: bool,
    verbose: bool,
    **options: Any,
) -> None:
    """Turn scenes, meshes and levels into one another."""
    from ogretool.converters.jobs import Job

    if len(paths) != 2:
        raise click.UsageError("give one INPUT and one OUTPUT")
    job = Job(to, resources, Options(**options), strict, force)
    with progress_bar() as on_progress:
        result = job.convert(paths[0], paths[1], on_progress)
    print_findings(result.findings, everything=verbose)
    if as_json:
        print_json(conversion_json(result))
    else:
        _print_result(result)


def conversion_json(result: "Conversion") -> dict[str, Any]:
    return {
        "input": result.input,
        "output": result.output.as_posix(),
        "format": result.format,
        "files": [path.as_posix() for path in result.files],
        "figures": result.figures,
        "findings": [finding.to_json() for finding in result.findings],
    }


def _print_result(result: "Conversion") -> None:
    sizes = [path.stat().st_size for path in result.files]
    line = f"{result.input} -> {result.output} ({byte_size(sizes[-1])})"
    if len(sizes) > 1:
        line += f" and {counted(len(sizes) - 1, 'side file')} ({byte_size(sum(sizes[:-1]))})"
    click.echo(printable(line))
    width = max(map(len, result.figures), default=0)
    for name, value in result.figures.items():
        click.echo(printable(f"  {name.replace('_', ' '):<{width}}  {shown(value)}"))
