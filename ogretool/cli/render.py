"""`ogretool render`"""

import re
from pathlib import Path
from typing import Any

import click

from ogretool.cli import command as shared
from ogretool.cli.command import PATH, POINT, Command
from ogretool.cli.terminal import byte_size, print_findings, progress_bar
from ogretool.core.findings import Report
from ogretool.core.names import printable
from ogretool.core.options import Options
from ogretool.render.shot import DEFAULT_SIZE, MODES, Shot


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
@click.option("--animation", metavar="NAME", help="Pose the bones, morphs and nodes by this clip.")
@click.option("--time", type=float, metavar="SECONDS", help="The moment of that clip.  [default: 0]")
@click.option("--lod", type=int, default=0, metavar="N", help="Draw this level of detail; 0 is the full mesh.")
@click.option("--up-axis", type=click.Choice(("y", "z")), help="The file's up axis; z stands it upright.")
@click.option("--plan", is_flag=True, help="A level's floor plan, with its entities.")
@click.option("--at", type=POINT, help="Shade on the plan what the PVS lets this point see.")
@shared.map_option
@shared.resources_option
@shared.game_option
@shared.option_flag("overbright")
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
    game: str | None,
    overbright: int | None,
    **choices: Any,
) -> None:
    """Draw a mesh, scene, level or terrain graph, with no GPU.

    Without --eye, the view is the scene's camera, a player start, or one that frames everything. OUTPUT is a .png;
    the map of a terrain graph can also be an .svg.

    \b
    Examples:
      ogretool render robot.mesh robot.png --mode wireframe
      ogretool render robot.mesh walk.png --animation Walk --time 0.4
      ogretool render level.scene view.png --eye 0,200,400 --look 0,0,0
      ogretool render pak1-maps.pk3 plan.png --map oa_dm1 --plan
    """
    from ogretool.jobs.convert import Job
    from ogretool.jobs.render import render_file
    from ogretool.resources.outputs import BACKUP

    options = Options(map=map, dialect=dialect, north=north, game=game, overbright=overbright)
    job = Job(resources=resources, options=options)
    with progress_bar() as on_progress:
        shot = Shot(size=size or DEFAULT_SIZE, **choices)
        bundle = render_file(job, file, output, shot, size, Report(on_progress=on_progress))
    findings = dict.fromkeys(bundle.report.findings)
    print_findings(each for each in findings if each.severity != "note" or each.rule == BACKUP)
    click.echo(printable(f"{bundle.path} -> {output} ({byte_size(output.stat().st_size)})"))
