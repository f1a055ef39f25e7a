"""From an asset to the file of its picture."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ogretool.checks.rule import CheckSettings
from ogretool.core.errors import JobError, errors_in
from ogretool.core.findings import Report
from ogretool.jobs.convert import Job, report_namesakes
from ogretool.model.terrain.compass import holds_blocks, holds_terrain
from ogretool.render.shot import Shot
from ogretool.resources.bundle import Bundle
from ogretool.resources.outputs import write_files

if TYPE_CHECKING:
    from ogretool.checks.terrain.survey import Survey
    from ogretool.inspection.terrain import Chart


def render_file(
    job: Job, file: Path, output: Path, shot: Shot, size: tuple[int, int] | None, report: Report
) -> Bundle[Any]:
    """Write the picture, and return what was drawn. With no `size`, a terrain's map takes the size that it needs."""
    if output.suffix.lower() not in (".png", ".svg"):
        raise JobError("a picture is a .png, or for a terrain graph also an .svg", path=str(output))
    bundle = job.load(file, report, None, None)
    with errors_in(bundle.path):
        data = _picture(bundle, shot, job.options["north"], size, svg=output.suffix.lower() == ".svg")
    report_namesakes(bundle)
    write_files(output.parent, {output.name: data}, bundle.resources.reads.files, report=bundle.report, force=None)
    return bundle


def _picture(bundle: Bundle[Any], shot: Shot, north: str, size: tuple[int, int] | None, *, svg: bool) -> bytes:
    if _wants_map(bundle, shot, svg=svg):
        return _terrain_map(bundle, north, svg, size)
    if svg:
        raise JobError("only the map of a terrain graph can be an .svg; write a .png")
    from ogretool.formats.images import write_image
    from ogretool.render.picture import draw_picture

    return write_image(draw_picture(bundle, shot))


def _wants_map(bundle: Bundle[Any], shot: Shot, *, svg: bool) -> bool:
    if bundle.kind != "scene":
        return bundle.kind in ("terrain", "terrain-page")
    is_default_view = shot == Shot(size=shot.size)
    return is_default_view and (holds_terrain if svg else holds_blocks)(bundle.root)


def _terrain_map(bundle: Bundle[Any], north: str, svg: bool, size: tuple[int, int] | None) -> bytes:
    from ogretool.checks.terrain.survey import survey_all
    from ogretool.render.terrain_map import draw_chart, to_png, to_svg

    drawing = draw_chart(marked_chart(survey_all(bundle, CheckSettings(north=north))[0]), size)
    return to_svg(drawing) if svg else to_png(drawing)


def marked_chart(survey: "Survey") -> "Chart":
    from ogretool.inspection.terrain import Mark, chart_of

    names, grid = survey.terrain.names, survey.grid
    marks = [
        Mark((each.block, *each.also), each.directions, each.rule.severity, f"{names[each.block]}: {each.rule.name}")
        for each in survey.faults
    ]
    return chart_of(survey.terrain, survey.meant, grid.squares if grid and grid.placed.all() else None, marks)
