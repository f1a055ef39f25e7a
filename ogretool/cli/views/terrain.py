"""What `inspect` shows of a terrain graph."""

from typing import TYPE_CHECKING, Any

from ogretool.checks.rule import CheckSettings
from ogretool.checks.terrain.survey import survey_all
from ogretool.cli.terminal import SEVERITY_COLOURS, print_facts, text
from ogretool.cli.views.view import Data, View
from ogretool.core.findings import counted
from ogretool.inspection.terrain import LEGEND, grid_lines, summarise_terrain
from ogretool.jobs.render import marked_chart
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from rich.console import Console

_STYLES = {"block": "", "link": "dim"} | {severity: f"bold {colour}" for severity, colour in SEVERITY_COLOURS.items()}
_FAULTS_LISTED = 20
_WIDEST_GRID = 200


def describe_terrain(bundle: Bundle[Any], north: str) -> Data:
    survey = survey_all(bundle, CheckSettings(north=north))[0]
    faults = [
        survey.finding(fault).to_json() | {"blocks": [fault.block, *fault.also], "sides": list(fault.directions)}
        for fault in survey.faults
    ]
    return summarise_terrain(marked_chart(survey)) | {"faults": faults}


def show_terrain(data: Data, out: "Console") -> None:
    from rich.text import Text

    counts, faults = data["counts"], data["faults"]
    facts = {name.replace("lod_", "low-detail "): count for name, count in counts.items() if count}
    print_facts(out, facts | {"diagonals": data["diagonals"], "faults": len(faults)})
    out.print()
    width = min(out.width, _WIDEST_GRID)
    for pieces in grid_lines(data["blocks"], faults, width - 2):
        line = Text.assemble("  ", *((characters, _STYLES[kind]) for characters, kind in pieces))
        line.rstrip()
        out.print(line, soft_wrap=True)
    out.print()
    out.print(text(f"  {LEGEND}", "dim"), soft_wrap=True)
    for number, fault in enumerate(faults[:_FAULTS_LISTED]):
        place = f"line {fault['line']}: " if fault["line"] else ""
        message = text(f"{place}{fault['where']}: {fault['message']} [{fault['rule']}]")
        severity = text(f"  {fault['severity']}: ", _STYLES[fault["severity"]])
        out.print(Text("" if number else "\n") + severity + message, soft_wrap=True)
    if len(faults) > _FAULTS_LISTED:
        out.print(text(f"  and {counted(len(faults) - _FAULTS_LISTED, 'more fault')}; validate lists them", "dim"))


VIEWS = {"summary": View(lambda request: describe_terrain(request.bundle, request.options["north"]), show_terrain)}
