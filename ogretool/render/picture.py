"""From a mesh, scene or level to the pixels of its picture."""

from dataclasses import replace
from typing import Any

import numpy as np

from ogretool.converters.route import as_scene
from ogretool.core.errors import JobError
from ogretool.core.findings import LOSS, Report
from ogretool.core.names import NameMaker
from ogretool.formats.context import Generated
from ogretool.geometry.arrays import Array, level_to_scene_axes
from ogretool.geometry.transform import BLACK, Colour
from ogretool.model.scene import Scene
from ogretool.operations import up_axis
from ogretool.operations.flatten import Part, instances, parts_of
from ogretool.operations.normal_mapping import with_needed_tangents
from ogretool.render.detail import at_level
from ogretool.render.diagram import DiagramPainter, Ink, all_edges, creases
from ogretool.render.geometry import Triangles, billboard_parts
from ogretool.render.pose import posed_scene
from ogretool.render.shaded import ShadedPainter
from ogretool.render.shot import Shot
from ogretool.render.tracing import draw
from ogretool.render.view import View, choose_view
from ogretool.resources.bundle import Bundle

_BACKDROP: Colour = (0.16, 0.17, 0.2, 1.0)
_WIRE = Ink((0.36, 0.4, 0.48, 1.0), (0.85, 0.92, 1.0, 0.9), two_sided=True)


def draw_picture(bundle: Bundle[Any], shot: Shot | None = None) -> Array:
    """RGB bytes shaped (height, width, 3). What is missing from the picture is said in the bundle's report."""
    shot = shot or Shot()
    if bundle.kind not in ("scene", "mesh", "level"):
        raise JobError(f"a {bundle.kind} file has nothing to draw", path=bundle.path)
    if bundle.kind == "level" and (shot.animation is not None or shot.lod or shot.up_axis == "y"):
        raise JobError("a level has no animations or levels of detail, and its up axis is z", path=bundle.path)
    # Any number may be infinite or NaN. Such triangles are left out, and such colours are black.
    with np.errstate(all="ignore"):
        if shot.plan or shot.at is not None:
            return _draw_plan(bundle, shot)
        if bundle.kind == "level":
            return _draw_scene(_level_as_scene(bundle), _in_scene_axes(shot), BLACK)
        scene = as_scene(bundle)
        if shot.lod:
            scene = at_level(scene, shot.lod)
        if shot.animation is not None:
            scene = posed_scene(scene, shot.animation, shot.time or 0)
        if shot.up_axis == "z":
            scene, shot = up_axis.on_scene(scene, up_axis="z"), _in_scene_axes(shot)
        return _draw_scene(scene, shot, _BACKDROP)


def _level_as_scene(bundle: Bundle[Any]) -> Bundle[Scene]:
    """The given bundle gains no generated assets, and no word of what a scene file could not hold."""
    generated = Generated(NameMaker(bundle.generated.names.stem))
    scene = as_scene(replace(bundle, generated=generated, report=Report(bundle.report.path)))
    bundle.report.findings += [finding for finding in scene.report.findings if finding.rule != LOSS]
    return replace(scene, report=bundle.report)


def _draw_plan(bundle: Bundle[Any], shot: Shot) -> Array:
    from ogretool.render.plan import draw_plan

    if bundle.kind != "level":
        raise JobError(f"--plan and --at are for a compiled level, and this is a {bundle.kind}", path=bundle.path)
    return draw_plan(bundle, shot)


def _in_scene_axes(shot: Shot) -> Shot:
    eye, look = (point and tuple(level_to_scene_axes(point).tolist()) for point in (shot.eye, shot.look))
    return replace(shot, eye=eye, look=look)


def _draw_scene(bundle: Bundle[Scene], shot: Shot, backdrop: Colour) -> Array:
    scene, report = bundle.root, bundle.report
    report.progress("Gathering triangles", 0.1)
    if shot.mode == "collision":
        from ogretool.render.diagram import collision_parts

        parts, inks = collision_parts(bundle)
    else:
        parts = list(parts_of(instances(with_needed_tangents(bundle), job="render")))
        inks = [_WIRE] * len(parts)
    view = choose_view(scene, parts, shot)
    if shot.mode == "shaded":
        parts += billboard_parts(scene, view)
    triangles = _triangles_in_view(bundle, parts, view)
    if shot.mode != "shaded":
        lined = all_edges(triangles) if shot.mode == "wireframe" else creases(triangles)
        return draw(triangles, view, DiagramPainter(inks, lined, _BACKDROP), report)
    # Exporters write black where the artist chose no background, and dark things would be lost on it.
    chosen = scene.background if scene.background and any(scene.background[:3]) else backdrop
    painter = ShadedPainter(bundle, parts, view, chosen)
    pixels = draw(triangles, view, painter, report)
    painter.report_faults()
    return pixels


def _triangles_in_view(bundle: Bundle[Scene], parts: list[Part], view: View) -> Triangles:
    triangles = Triangles.of(parts, view)
    if not len(triangles.corners):
        cause = "no triangle lies in the view; --eye and --look choose another" if parts else "there is nothing to draw"
        bundle.report.add("warning", "convert/empty-picture", cause)
    return triangles
