"""`ogretool render`"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ogretool.cli import command as shared
from ogretool.cli.command import PATH, POINT, Command
from ogretool.cli.terminal import byte_size, print_findings
from ogretool.core.errors import JobError, OgretoolError
from ogretool.core.findings import Report
from ogretool.core.names import printable
from ogretool.core.options import Options
from ogretool.render.shot import DEFAULT_SIZE, MODES, Shot

if TYPE_CHECKING:
    from ogretool.resources.bundle import Bundle


def _parse_size(_context: click.Context, _parameter: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[xX,]\s*([0-9]{1,9})\s*)?", value)
    if match is None:
        raise click.BadParameter(f"'{value}' is not of the form WxH, such as 1280x720")
    return int(match[1]), int(match[2] or match[1])


@click.command(cls=Command)
@click.argument("file", type=PATH)
@click.argument("output", type=PATH)
@click.option("--eye", type=POINT, help="Where to stand, in the file's own axes.")
@click.option("--look", type=POINT, help="The point to look at.")
@click.option("--fov", type=float, metavar="DEGREES", help="The field of view across the picture.")
@click.option("--size", callback=_parse_size, metavar="WxH", help="In pixels.  [default: 800x600]")
@click.option("--mode", type=click.Choice(MODES), default="shaded", show_default=True, help="What to show.")
@click.option("--plan", is_flag=True, help="A level's floor plan, with its entities.")
@click.option("--at", type=POINT, help="Shade on the plan what the PVS lets this point see.")
@shared.map_option
@shared.resources_option
@shared.dialect_option
@shared.north_option
def render(
    file: Path,
    output: Path,
    resources: tuple[Path, ...],
    size: tuple[int, int] | None,
    map: str | None,
    dialect: str | None,
    north: Any,
    **choices: Any,
) -> None:
    """Draw a mesh, scene, level or terrain graph, with no GPU.

    Without --eye, the view is the scene's camera, a player start, or one that frames everything. OUTPUT is a .png;
    the map of a terrain graph can also be an .svg.

    \b
    Examples:
      ogretool render robot.mesh robot.png --mode wireframe
      ogretool render level.scene view.png --eye 0,200,400 --look 0,0,0
      ogretool render pak1-maps.pk3 plan.png --map oa_dm1 --plan
    """
    from ogretool.jobs.convert import Job
    from ogretool.resources.outputs import write_file
    from ogretool.resources.reads import recording

    shot, options = Shot(size=size or DEFAULT_SIZE, **choices), Options(map=map, dialect=dialect, north=north)
    if output.suffix.lower() not in (".png", ".svg"):
        raise JobError("a picture is a .png, or for a terrain graph also an .svg", path=str(output))
    bundle = Job(resources=resources, options=options).load(file, Report(), None, None)
    try:
        with recording(bundle.reads):
            data = _picture(bundle, shot, options, size, svg=output.suffix.lower() == ".svg")
    except OgretoolError as error:
        error.path = error.path or bundle.path
        raise
    write_file(output, data, protect=bundle.reads.files)
    print_findings(finding for finding in dict.fromkeys(bundle.report.findings) if finding.severity != "note")
    click.echo(printable(f"{bundle.path} -> {output} ({byte_size(len(data))})"))


def _picture(bundle: "Bundle[Any]", shot: Shot, options: Options, size: tuple[int, int] | None, *, svg: bool) -> bytes:
    from ogretool.formats.images import write_image
    from ogretool.render.picture import draw_picture

    if _wants_map(bundle, shot, svg=svg):
        from ogretool.cli.views.terrain import draw_map

        return draw_map(bundle, options, svg, size)
    if svg:
        raise JobError("only the map of a terrain graph can be an .svg; write a .png")
    return write_image(draw_picture(bundle, shot))


def _wants_map(bundle: "Bundle[Any]", shot: Shot, *, svg: bool) -> bool:
    if bundle.kind != "scene":
        return bundle.kind in ("terrain", "terrain-page")
    from ogretool.model.terrain.compass import holds_blocks, holds_terrain

    is_default_view = shot == Shot(size=shot.size)
    return is_default_view and (holds_terrain if svg else holds_blocks)(bundle.root)
