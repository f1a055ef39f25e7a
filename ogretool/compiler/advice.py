"""What the compiler has to tell: a scene's scale, its losses and the closing figures."""

from functools import partial

import numpy as np

from ogretool.compiler.entities.nodes import holds_world_keys
from ogretool.compiler.gathering.geometry import Geometry
from ogretool.compiler.roles import COMPILER_KEYS, classname_of, entity_data
from ogretool.compiler.triangles import edge_lengths
from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted
from ogretool.core.losses import Losses
from ogretool.geometry.arrays import Array
from ogretool.model.level import Level
from ogretool.model.level.classes import OF_THE_WORLD
from ogretool.model.level.data import KEY_PREFIX
from ogretool.model.scene import BillboardSet, Camera, Node, ParticleSystem, Scene, SceneObject, Unknown
from ogretool.model.scene.extensions import count_extensions, count_pages
from ogretool.operations.flatten import MISSING_MESH

_PLAYER_HEIGHT = 56
_UNITS_A_METRE = 32
_CANNOT_HOLD = "a level cannot hold the scene's {}"
_LEFT_OUT = {
    Camera: "camera",
    BillboardSet: "billboard set",
    ParticleSystem: "particle system",
    Unknown: "other object",
}


def check_geometry(geometry: Geometry, is_carried: bool, report: Report) -> None:
    dropped = counted(geometry.dropped, "triangle")
    if not len(geometry.triangles) and not is_carried:
        missing = (finding.message for finding in report.findings if finding.rule == MISSING_MESH)
        cause = f"it has only {dropped}, degenerate and without area" if geometry.dropped else "it has no triangles"
        raise AssetError(f"there is nothing to build a level from: {next(missing, cause)}")
    if geometry.dropped:
        report.add("note", "convert/degenerate", f"left out {dropped} without area")


def check_scale(triangles: Array, scale: float, is_cramped: bool, report: Report) -> None:
    """Warn of a scene that is in metres, or for any other reason too small for a player."""
    corners = triangles["corners"]
    width, depth, height = np.ptp(corners, axis=(0, 1))
    longest = max(width, depth, height)
    is_fine_grained = np.median(edge_lengths(corners).max(axis=1)) < _PLAYER_HEIGHT / 4
    is_doll_house = longest < 1024 and (is_cramped or (is_fine_grained and 0 < height < _PLAYER_HEIGHT))
    if longest < _PLAYER_HEIGHT or (scale == 1 and (longest < 128 or is_doll_house)):
        remedy = f"if it is in metres, use --scale {_UNITS_A_METRE}"
        if scale != 1 or longest * _UNITS_A_METRE < _PLAYER_HEIGHT / 2:
            remedy = f"--scale {_rough(scale * 512 / longest, 1)} would make it about ten players across"
        size = f"the scene is only {_rough(width)} x {_rough(depth)} units and {_rough(height)} high"
        report.add("warning", "convert/small-scene", f"{size}, and a player is {_PLAYER_HEIGHT} tall; {remedy}")


def _rough(value: float, digits: int = 3) -> str:
    return f"{float(f'{value:.{digits}g}'):g}"


def report_losses(scene: Scene, report: Report) -> None:
    losses = Losses()
    lose = partial(losses.add, _CANNOT_HOLD)
    for _, subject in scene.objects(SceneObject):
        if type(subject) in _LEFT_OUT:
            lose(_LEFT_OUT[type(subject)])
    lose("animation", count=sum(len(node.animations) for node in scene.nodes()))
    lose("fog setting", count=scene.fog is not None and scene.fog.mode != "none")
    lose("track target", count=sum(node.track_target is not None for node in scene.nodes()))
    for key in (key for node in scene.nodes() if not holds_world_keys(node, scene) for key in _unused_keys(node)):
        losses.add("only a node with a classname keeps its user data, which leaves out {}", "value", key)
    count_pages(scene, losses, _CANNOT_HOLD)
    count_extensions(scene, losses, _CANNOT_HOLD)
    losses.report_to(report)


def _unused_keys(node: Node) -> list[str]:
    kept = entity_data(node) if classname_of(node).lower() not in OF_THE_WORLD else {"classname": ""}
    keys = (
        key for data in (node.user_data, *(each.user_data for each in node.objects)) for key in data if key not in kept
    )
    return [key for key in keys if key.lower() not in COMPILER_KEYS and not key.startswith(KEY_PREFIX)]


def summarise(level: Level, report: Report) -> None:
    figures = {
        "triangles": int(level.faces["index_count"].sum()) // 3,
        "faces": len(level.faces),
        "brushes": len(level.brushes),
        "entities": len(level.entities),
        "lightmaps": len(level.lightmaps),
        **report.figures,
    }
    # The dictionary is shared with other reports of the job, and its order is that of the summary.
    report.figures.clear()
    report.figures.update(figures)
