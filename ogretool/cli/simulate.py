"""`ogretool simulate`"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ogretool.cli import command as shared
from ogretool.cli.command import PATH, Command
from ogretool.cli.terminal import print_findings, print_json, print_message, wants_colour
from ogretool.core.findings import Report, counted, examples
from ogretool.core.names import printable
from ogretool.core.options import Options

if TYPE_CHECKING:
    from ogretool.model.terrain.paging import Step, Strategy

_COLOURS = {"on": "green", "off": None, "changed": "cyan", "orphans": "red"}


def _parse_levels(_context: click.Context, _parameter: click.Parameter, value: str | None) -> list[int] | None:
    words = [word.strip() for word in value.split(",")] if value else []
    if not all(word.isascii() and word.isdecimal() and len(word) < 3 for word in words):
        raise click.BadParameter(f"'{value}' is not of the form 0,1,2")
    return [int(word) for word in words] or None


@click.command(cls=Command)
@click.argument("terrain", type=PATH)
@click.option("--path", "walk", metavar="BLOCK,BLOCK,...", help="Make each of these the centre in turn.")
@click.option("--events", type=PATH, metavar="FILE", help="Follow these lines of 'touch BLOCK' and 'leave BLOCK'.")
@click.option("--window", type=click.Choice([3, 5, 7]), default=3, show_default=True, help="Its width in blocks.")
@click.option(
    "--levels",
    metavar="N,N,...",
    callback=_parse_levels,
    help="The detail level of each ring, from the innermost out; 0 is full detail.  [default: 0,1,2]",
)
@click.option(
    "--strategy",
    type=click.Choice(["exact", "directional"]),
    default="exact",
    show_default=True,
    help="Turn off all that is outside the window, or only the side away from the move.",
)
@shared.resources_option
@shared.north_option
@shared.json_option
def simulate(
    terrain: Path,
    walk: str | None,
    events: Path | None,
    window: int,
    levels: list[int] | None,
    strategy: "Strategy",
    resources: tuple[Path, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Play a terrain's paging: what each step turns on and off, and what stays on by mistake.

    TERRAIN is a table, a scene or a folder of pages. A step to a block that is not a neighbour is a teleport.

    \b
    Examples:
      ogretool simulate world.terrain.csv --path a1,b1,b2
      ogretool simulate world.scene --events run.txt --window 5 --strategy directional
    """
    from ogretool.converters.terrain import terrain_in
    from ogretool.formats.touch_events import read_events
    from ogretool.inspection.simulation import follow_events, record_steps
    from ogretool.jobs.convert import Job
    from ogretool.model.terrain.paging import Pager
    from ogretool.resources.places import read_file

    names = [name.strip() for name in (walk or "").split(",") if name.strip()]
    if bool(names) == (events is not None):
        raise click.UsageError("give either --path or --events")
    bundle = Job(resources=resources, options=Options(**options)).load(terrain, Report(), None, None)
    print_findings(finding for finding in bundle.report.findings if finding.severity == "error")
    graph = terrain_in(bundle)
    pager = Pager(graph, window=window, strategy=strategy, levels=levels)
    steps: Iterator[Step]
    if events is None:
        steps = (pager.move_to(name) for name in names)
    else:
        steps = follow_events(pager, read_events(read_file(events), str(events)), str(events))
    result = record_steps(pager, steps, graph, bundle)
    if result["uncounted"] and (result["peak_triangles"] is not None or any(graph.meshes)):
        blocks = f"{counted(len(result['uncounted']), 'block')} ({examples(result['uncounted'])})"
        print_message("warning", f"the triangles of {blocks} are not counted: no mesh was found; -r gives the folder")
    if as_json:
        print_json({"path": bundle.path, "window": window, "strategy": strategy, **result})
    else:
        _print_result(result)


def _print_result(result: dict[str, Any]) -> None:
    colour = wants_colour(sys.stdout)
    for number, step in enumerate(result["steps"], start=1):
        active = step["active"]
        title = click.style(printable(f"{number}. {step['centre']}"), bold=True)
        click.echo(f"{title} ({step['move']}): {_load(len(active), step['triangles'])}", color=colour)
        for key in filter(step.get, _COLOURS):
            listed = ", ".join(
                f"{name} (level {active[name]})" if active.get(name) or key == "changed" else name for name in step[key]
            )
            click.echo(f"   {click.style(f'{key:<8}', fg=_COLOURS[key])} {printable(listed)}", color=colour)
    click.echo(f"peak: {_load(result['peak_blocks'], result['peak_triangles'])}")
    click.echo(f"orphans at the end: {printable(', '.join(result['orphans'])) or 'none'}")


def _load(blocks: int, triangles: int | None) -> str:
    return f"{counted(blocks, 'block')} active" + ("" if triangles is None else f", {counted(triangles, 'triangle')}")
