"""`ogretool diff`"""

import math
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ogretool.cli import command as shared
from ogretool.cli.command import ASSET_AT_FAULT, PATH, Command
from ogretool.cli.terminal import print_json, wants_colour
from ogretool.core.errors import AssetError, JobError
from ogretool.core.findings import counted
from ogretool.core.names import printable
from ogretool.core.options import Options
from ogretool.inspection.facts.values import DEFAULT_TOLERANCE

if TYPE_CHECKING:
    from ogretool.inspection.differences import Difference

_COLOURS = {"added": "green", "removed": "red", "moved": "cyan", "changed": "yellow"}


@click.command(cls=Command)
@click.argument("a", type=PATH)
@click.argument("b", type=PATH)
@click.option(
    "--tolerance",
    type=click.FloatRange(0),
    default=DEFAULT_TOLERANCE,
    show_default=True,
    metavar="NUMBER",
    help="How far two numbers may differ and still be equal. Large numbers get more room: "
    "near x, it is NUMBER * (1 + |x| / 10).",
)
@shared.map_option
@shared.resources_option
@shared.dialect_option
@shared.json_option
def diff(a: Path, b: Path, tolerance: float, resources: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Compare two scenes, meshes, levels, terrains or archives by meaning, in any formats.

    Exit status: 0 the same, 1 different, 2 a file cannot be read.

    \b
    Examples:
      ogretool diff level.scene level.bscene
      ogretool diff old.pk3 new.pk3 --map oa_dm1 --json
    """
    from dataclasses import asdict

    from ogretool.jobs.compare import compare_files
    from ogretool.jobs.convert import Job

    if not math.isfinite(tolerance):
        raise click.BadParameter("it must be a finite number", param_hint="--tolerance")
    job = Job(resources=resources, options=Options(**options))
    try:
        differences = compare_files(job, a, b, tolerance)
    except AssetError as error:  # status 1 says that the files differ, and that is not known
        raise JobError(str(error)) from error
    if as_json:
        listed = [asdict(each) for each in differences]
        print_json({"a": a.as_posix(), "b": b.as_posix(), "same": not differences, "differences": listed})
    elif differences:
        _print_differences(differences)
    if differences:
        sys.stdout.flush()
        click.get_current_context().exit(ASSET_AT_FAULT)


def _print_differences(differences: list["Difference"]) -> None:
    lines = []
    for each in differences:
        lines.append(f"{click.style(f'{each.change:<8}', fg=_COLOURS[each.change])} {printable(each.where)}")
        lines += [printable(f"           {change.field}: {change.text}") for change in each.fields]
    counts: Counter[str] = Counter(each.change for each in differences)
    total = ", ".join(f"{counts[change]:,} {change}" for change in _COLOURS if counts[change])
    click.echo(
        "\n".join([*lines, f"{counted(len(differences), 'difference')}: {total}"]), color=wants_colour(sys.stdout)
    )
