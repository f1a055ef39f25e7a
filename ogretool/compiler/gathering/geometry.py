"""A scene's geometry as one array of `TRIANGLE` records."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ogretool.compiler.draft import WORLD, Draft
from ogretool.compiler.engine_limits import check_within_world
from ogretool.compiler.gathering.finishes import Finishes
from ogretool.compiler.gathering.makeup import PLAIN, Makeups
from ogretool.compiler.gathering.volumes import Volumes
from ogretool.compiler.roles import Role, roles_of
from ogretool.compiler.triangles import TRIANGLE
from ogretool.core.findings import Report, counted
from ogretool.core.losses import Losses
from ogretool.geometry.arrays import Array, area_normals, dot, scene_to_level_axes, unit_vectors
from ogretool.geometry.transform import NO_ROTATION, ZERO
from ogretool.model.level.records import Contents
from ogretool.model.scene import Camera, Entity, Light, Node, Scene, SceneObject
from ogretool.model.scene.shapes import PREFABS
from ogretool.operations.flatten import Instance, Part, instances, parts_of
from ogretool.resources.bundle import Bundle

_THINNEST = 1e-6
_LARGEST_UV = 1e6
_GRID_SQUARE = 64
_PREFAB_SIZE = 100


@dataclass(frozen=True, slots=True)
class Geometry:
    triangles: Array
    models: dict[int, int]
    """The brush model of each entity that has one, by its node's `id`."""
    dropped: int
    """How many triangles had no area."""
    nodes: dict[int, Node]
    """That of each `object`."""


def gather(bundle: Bundle[Scene], finishes: Finishes, draft: Draft, volumes: Volumes | None = None) -> Geometry:
    """Without `volumes`, for baking a scene's light, every material is a plain surface and no triangle is added."""
    batches = [np.zeros(0, TRIANGLE)]
    objects: dict[tuple[int, int], int] = {}
    holders: dict[int, Node | None] = {}
    nodes: dict[int, Node] = {}
    roles, makeups = roles_of(bundle.root, draft.carried_models), Makeups(bundle)
    for part, role in chain(_parts_in_play(bundle, roles), _trigger_cubes(bundle.root, roles, draft)):
        makeup = makeups.of(part.material) if volumes else PLAIN
        role = role.over(makeup.role)
        batches.append(_records(part, role))
        if role.drawn and makeup.is_drawn:
            finish = finishes.number_of(part.material)
            _show(batches[-1], part, role, volumes.finish_for(finish, role.contents) if volumes else finish, finishes)
        batches[-1]["object"] = number = objects.setdefault((id(part.node), id(part.object)), len(objects))
        holders[number], nodes[number] = role.holder, part.node
        if volumes and role.contents & Contents.FOG:
            volumes.note_fog(number, part.material, role.fog_distance)
    everything = _finite(np.concatenate(batches, dtype=TRIANGLE), bundle.report)
    triangles = _in_level_axes(everything)
    _project_grids(triangles, finishes)

    models: dict[int, int] = {}
    model_of_object = np.full(len(objects), WORLD)
    for number in np.unique(triangles["object"]).tolist():
        if holder := holders[number]:
            if id(holder) not in models:
                carried = draft.carried_models.get(id(holder))
                models[id(holder)] = carried[0] if carried else draft.add_model()
            model_of_object[number] = models[id(holder)]
    triangles["model"] = model_of_object[triangles["object"]]
    dropped = len(everything) - len(triangles)
    return Geometry(volumes.finished(triangles) if volumes else triangles, models, dropped, nodes)


def _parts_in_play(bundle: Bundle[Scene], roles: dict[int, Role]) -> Iterator[tuple[Part, Role]]:
    lines = markers = 0
    placed = instances(bundle, hidden=_has_unseen_parts(bundle.root, roles), job="compile")
    _report_unbuilt(bundle, placed, roles)
    for part in parts_of(placed):
        role = roles[id(part.node)].with_flags(part.object.user_data)
        is_hidden = isinstance(part.object, Entity) and not part.object.visible
        if role.is_marker:
            markers += 1
        elif part.triangles.shape[1] != 3:
            lines += 1
        elif not (role.drawn and is_hidden):
            yield part, role
    if lines:
        bundle.report.loss(f"a level cannot hold the lines and points of {counted(lines, 'submesh', 'submeshes')}")
    if markers:
        message = f"left out {counted(markers, 'submesh', 'submeshes')} that only marked a start, an item or a target"
        bundle.report.add("note", "convert/marker-mesh", message)


def _trigger_cubes(scene: Scene, roles: dict[int, Role], draft: Draft) -> Iterator[tuple[Part, Role]]:
    """A trigger with no mesh is the cube that Blender draws for an Empty: from -1 to 1 in its own space."""
    meshed = {
        id(roles[id(node)].holder) for node, each in scene.objects(SceneObject) if not isinstance(each, Light | Camera)
    }
    for node, world in scene.placed_nodes():
        role = roles[id(node)]
        if role.is_trigger and role.holder is node and id(node) not in meshed and id(node) not in draft.carried_models:
            cube = world.child(ZERO, NO_ROTATION, (2 / _PREFAB_SIZE,) * 3)
            yield from ((part, role) for part in parts_of([Instance(node, cube, Entity(), PREFABS["Prefab_Cube"]())]))


def _report_unbuilt(bundle: Bundle[Scene], placed: list[Instance], roles: dict[int, Role]) -> None:
    losses, sentence = Losses(), "a level cannot hold the scene's {}"
    for mesh in dict.fromkeys(each.mesh for each in placed if not roles[id(each.node)].is_marker):
        losses.add_counts(sentence, mesh.extras())
    for node, entity in bundle.root.objects(Entity):
        if not entity.visible and roles[id(node)].with_flags(entity.user_data).drawn:
            losses.add(sentence, "hidden entity", entity.name)
    losses.report_to(bundle.report)


def _has_unseen_parts(scene: Scene, roles: dict[int, Role]) -> bool:
    """Triggers and clips count even when hidden, as they often are in an editor."""
    hidden = ((node, entity) for node, entity in scene.objects(Entity) if not entity.visible)
    return any(not roles[id(node)].with_flags(entity.user_data).drawn for node, entity in hidden)


def _records(part: Part, role: Role) -> Array:
    batch = np.zeros(len(part.triangles), TRIANGLE)
    batch["corners"], batch["contents"], batch["colours"] = part.positions[part.triangles], role.contents, 1
    batch["surface"], batch["fit"] = role.surface, role.fit
    if part.normals is not None:
        batch["normals"] = part.normals[part.triangles]
    return batch


def _show(batch: Array, part: Part, role: Role, number: int, finishes: Finishes) -> None:
    batch["drawn"], batch["finish"], finish = True, number, finishes.made[number]
    casts = not isinstance(part.object, Entity) or part.object.cast_shadows
    # A door's shadow would stay behind when it opens.
    batch["casts_shadow"] = casts and finish.casts_shadow and role.holder is None
    if 0 <= finish.uv_set < len(part.uvs):
        with np.errstate(all="ignore"):
            uvs = part.uvs[finish.uv_set] @ np.array(finish.uv_transform.axes) + finish.uv_transform.offset
            batch["uvs"] = uvs[part.triangles]
    if len(part.uvs) > 1:
        batch["second_uvs"] = part.uvs[1][part.triangles]
    if finish.takes_colours and part.colours is not None:
        batch["colours"] = part.colours[part.triangles]


def _finite(triangles: Array, report: Report) -> Array:
    finite = np.isfinite(triangles["corners"]).all(axis=(1, 2))
    if finite.all():
        return triangles
    report.loss(f"left out {counted(int((~finite).sum()), 'triangle')} whose corners are not finite numbers")
    return np.compress(finite, triangles)


def _in_level_axes(triangles: Array) -> Array:
    """Those that have an area, with every other number finite and every normal usable."""
    check_within_world(float(np.abs(triangles["corners"]).max(initial=0)), "the scene")
    triangles["corners"] = corners = scene_to_level_axes(triangles["corners"])
    fronts = area_normals(corners)
    sizes = np.ptp(corners, axis=1).max(axis=1, initial=0)
    triangles["front"] = unit_vectors(fronts)
    triangles = triangles[np.linalg.norm(fronts, axis=1) > _THINNEST * np.maximum(sizes, 0.01)]

    for name in ("uvs", "second_uvs", "normals"):
        triangles[name] = np.where(np.abs(triangles[name]) < _LARGEST_UV, triangles[name], 0)
    triangles["colours"] = np.nan_to_num(triangles["colours"]).clip(0, 1)
    normals, fronts = unit_vectors(scene_to_level_axes(triangles["normals"])), triangles["front"][:, None]
    triangles["normals"] = np.where(dot(normals, fronts)[..., None] > 0.05, normals, fronts)
    return np.asarray(triangles)


def _project_grids(triangles: Array, finishes: Finishes) -> None:
    """The stand-in grid is laid on from the nearest axis, whatever UVs the mesh has."""
    numbers = [number for number, finish in enumerate(finishes.made) if finish.is_grid]
    rows = np.flatnonzero(np.isin(triangles["finish"], numbers))
    others = (np.abs(triangles["front"][rows]).argmax(axis=1)[:, None, None] + np.array([1, 2])) % 3
    triangles["uvs"][rows] = np.take_along_axis(triangles["corners"][rows], others, axis=2) / _GRID_SQUARE
