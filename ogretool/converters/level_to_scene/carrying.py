"""Picks out the parts of a model that travel in the level data."""

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, expand_ranges, starts_of
from ogretool.model.level import Level, record_name
from ogretool.model.level.data import CARRIED_BRUSH, CARRIED_SIDE, CARRIED_VERTEX, CarriedFog, CarriedNode
from ogretool.model.level.light import clipped_light
from ogretool.model.level.records import Contents, FaceType, Surface


def structural_brushes(level: Level) -> Array:
    """For each brush, whether it is solid or sky and only leaves with no cluster list it."""
    counts = level.leaves["brush_count"]
    check_limit("triangles", int(counts.sum(dtype=np.int64)), "leaf brushes")
    listed = level.leaf_brushes[expand_ranges(level.leaves["first_brush"], counts)]
    is_structural = np.zeros(len(level.brushes), bool)
    is_structural[listed] = True
    is_structural[listed[np.repeat(level.leaves["cluster"] >= 0, counts)]] = False
    shaders = level.shaders[level.brushes["shader"]]
    seals = (shaders["contents"] & int(Contents.SOLID) != 0) | (shaders["surface_flags"] & int(Surface.SKY) != 0)
    result: Array = is_structural & seals
    return result


def carry_brushes(node: CarriedNode, level: Level, brushes: Array, structural: Array) -> None:
    records = level.brushes[brushes]
    node.brushes = np.empty(len(brushes), CARRIED_BRUSH)
    node.brushes["side_count"], node.brushes["shader"] = records["side_count"], records["shader"]
    node.brushes["structural"] = structural[brushes]
    sides = level.brush_sides.take(expand_ranges(records["first_side"], records["side_count"]))
    planes = level.planes.take(sides["plane"])
    node.sides = np.empty(len(sides), CARRIED_SIDE)
    node.sides["normal"], node.sides["distance"] = planes["normal"], planes["distance"]
    node.sides["shader"] = sides["shader"]


def carry_fogs(node: CarriedNode, level: Level, brushes: Array) -> None:
    """The fogs, on the world, whose `brushes` these are."""
    places = {brush: place for place, brush in enumerate(brushes.tolist())} if len(level.fogs) else {}
    for number, (name, brush, side) in enumerate(level.fogs.tolist()):
        if brush < 0:
            node.fogs.append(CarriedFog(number, record_name(name), -1, -1))
        elif brush in places:
            has_side = 0 <= side < level.brushes["side_count"][brush]
            node.fogs.append(CarriedFog(number, record_name(name), places[brush], side if has_side else -1))


def carry_mesh_vertices(node: CarriedNode, vertices: Array, fogs: Array) -> None:
    node.mesh_vertices = np.empty(len(vertices), CARRIED_VERTEX)
    node.mesh_vertices["clipped"], node.mesh_vertices["fog"] = clipped_light(vertices["colour"][:, :3]), fogs


def carry_faces(node: CarriedNode, level: Level, faces: Array) -> None:
    records = level.faces[faces]
    records["index_count"] = np.where(records["type"] == FaceType.PATCH, 0, records["index_count"] // 3 * 3)
    for count in ("vertex_count", "index_count"):
        records[count][records["type"] == FaceType.FLARE] = 0
        check_limit("triangles", int(records[count].sum(dtype=np.int64)) // 3, "triangles")
    node.vertices = level.vertices[expand_ranges(records["first_vertex"], records["vertex_count"])]
    node.indices = level.indices[expand_ranges(records["first_index"], records["index_count"])]
    records["first_vertex"] = starts_of(records["vertex_count"])
    records["first_index"] = starts_of(records["index_count"])
    node.faces = records
