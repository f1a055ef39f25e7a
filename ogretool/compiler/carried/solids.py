"""A carried node's brushes and fog volumes. The collision mesh says which there are, and the level data their sides."""

from dataclasses import dataclass

import numpy as np

from ogretool.compiler.brushes.hulls import solid_sides
from ogretool.compiler.carried.source import Placement, Source
from ogretool.compiler.draft import Draft
from ogretool.geometry.arrays import Array, area_normals, dot, scene_to_level_axes, starts_of, unit_vectors
from ogretool.model.level.brushes import convex_polygons
from ogretool.model.level.data import HULL_NAME, CarriedNode
from ogretool.model.level.records import PLANE, Contents, Surface
from ogretool.model.mesh import Mesh

_SAME_SIZE = 0.1
_SAME_AREA = 0.002
_NEW_HULL_SHADER = "textures/common/caulk"


@dataclass(slots=True)
class Solid:
    """One brush on its way to the draft. Shaders are the draft's."""

    planes: Array
    side_shaders: Array
    shader: int
    structural: bool = False
    number: int | None = None
    """Its place among the carried brushes."""


def carried_solids(source: Source, node: CarriedNode, hulls: Mesh | None, placement: Placement) -> list[Solid]:
    """The brushes at their place. `hulls` is the collision mesh if it was edited."""
    planes = np.zeros(len(node.sides), PLANE)
    planes["normal"], planes["distance"] = node.sides["normal"], node.sides["distance"]
    side_shaders, shaders = source.shaders(node.sides["shader"]), source.shaders(node.brushes["shader"]).tolist()
    counts = node.brushes["side_count"].tolist()
    solids = [
        Solid(
            planes[first : first + count],
            side_shaders[first : first + count],
            shaders[number],
            bool(structural),
            number,
        )
        for number, (first, count, structural) in enumerate(
            zip(starts_of(node.brushes["side_count"]).tolist(), counts, node.brushes["structural"], strict=True)
        )
    ]
    if hulls is not None:
        solids = _after_edit(source, solids, hulls)
    if placement.only_moves:
        for solid in solids if placement.offset.any() else ():
            solid.planes = solid.planes.copy()
            solid.planes["distance"] += solid.planes["normal"] @ placement.offset
        return solids
    turn = [0, 2, 1] if placement.transform.mirrors else [0, 1, 2]
    placed = (
        _reshaped(solid, placement.points(corners)[:, turn], placement.normals(solid.planes["normal"]))
        for solid, corners in zip(solids, _triangles_of(solids), strict=True)
    )
    return [solid for solid in placed if solid]


def add_solids(draft: Draft, solids: list[Solid], model: int, *, may_hide: bool) -> Array:
    """Returns the draft's number for each."""
    if not solids:
        return np.zeros(0, np.int64)
    return draft.add_brushes(
        np.concatenate([solid.planes for solid in solids]),
        np.array([len(solid.planes) for solid in solids]),
        shaders=[solid.shader for solid in solids],
        side_shaders=np.concatenate([solid.side_shaders for solid in solids]),
        structural=[solid.structural and may_hide for solid in solids],
        model=model,
    )


def _triangles_of(solids: list[Solid]) -> list[Array]:
    if not solids:
        return []
    planes = np.concatenate([solid.planes for solid in solids])
    polygons = convex_polygons(planes["normal"], planes["distance"], np.array([len(solid.planes) for solid in solids]))
    corners, owners = polygons.triangles()
    return np.split(polygons.points[corners], np.searchsorted(polygons.solids[owners], np.arange(1, len(solids))))


def _after_edit(source: Source, solids: list[Solid], hulls: Mesh) -> list[Solid]:
    """A brush whose hull is gone is dropped, and a hull that is new or changed becomes a brush."""
    before = _triangles_of(solids)
    shader_rows = list(source.draft.shaders)
    kept: list[Solid | None] = []
    for submesh in hulls.submeshes:
        corners = scene_to_level_axes(hulls.vertices_of(submesh).positions[hulls.triangles_of(submesh)]).astype(
            np.float64
        )
        name = HULL_NAME.match(submesh.name or "")
        assert name
        number = int(name[1]) if name[1] and int(name[1]) < len(solids) else None
        contents = int(name[2], 16) if name[2] else Contents.SOLID
        if number is None or (name[2] and contents != shader_rows[solids[number].shader][2]):
            shader = source.draft.shader(_NEW_HULL_SHADER, int(name[3] or "0", 16) | Surface.NODRAW, contents)
            kept.append(_reshaped(Solid(np.zeros(1, PLANE), np.array([shader]), shader), corners, np.zeros((1, 3))))
        elif _same_shape(corners, before[number]):
            kept.append(solids[number])
        else:
            old = solids[number]
            kept.append(
                _reshaped(Solid(old.planes, old.side_shaders, old.shader, False, number), corners, old.planes["normal"])
            )
    return [solid for solid in kept if solid]


def _same_shape(first: Array, second: Array) -> bool:
    if not (len(first) and len(second) and np.isfinite(first).all()):
        return False
    boxes = [np.concatenate([each.min(axis=(0, 1)), each.max(axis=(0, 1))]) for each in (first, second)]
    areas = [np.linalg.norm(area_normals(each), axis=1).sum() for each in (first, second)]
    return bool(np.abs(boxes[0] - boxes[1]).max() < _SAME_SIZE and abs(areas[0] - areas[1]) <= _SAME_AREA * areas[1])


def _reshaped(solid: Solid, corners: Array, old_normals: Array) -> Solid | None:
    """The brush round some triangles. Each side takes the shader of the old side that faces most its way."""
    corners = corners[np.isfinite(corners).all(axis=(1, 2))]
    corners = corners[unit_vectors(area_normals(corners)).any(axis=1)]
    if not len(corners) or not len(old_normals):
        return None
    planes = solid_sides(corners, np.zeros(len(corners), np.int64)).planes
    nearest = dot(planes["normal"][:, None], old_normals[None]).argmax(axis=1)
    return Solid(planes, solid.side_shaders[nearest], solid.shader, solid.structural, solid.number)


def add_fogs(
    draft: Draft, node: CarriedNode, solids: list[Solid], brush_numbers: Array, placement: Placement
) -> dict[int, int]:
    """Add the fogs whose brushes are left, and return the draft's number for each."""
    places = {solid.number: place for place, solid in enumerate(solids)}
    numbers = {}
    for fog in node.fogs:
        if fog.brush < 0:
            draft.fogs.append((fog.shader, -1, -1))
            draft.fog_boxes.append(np.array([[-np.inf] * 3, [np.inf] * 3]))
        elif fog.brush in places and len(planes := solids[places[fog.brush]].planes) >= 6:
            side = fog.visible_side
            if side >= 0:
                old = node.sides["normal"][node.brushes["side_count"][: fog.brush].sum() + side]
                side = int((planes["normal"] @ placement.normals(old)).argmax())
            draft.fogs.append((fog.shader, int(brush_numbers[places[fog.brush]]), side))
            draft.fog_boxes.append(np.stack([-planes["distance"][0:6:2], planes["distance"][1:6:2]]))
        else:
            continue
        numbers[fog.number] = len(draft.fog_boxes) - 1
    return numbers
