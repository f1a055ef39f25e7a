"""What the engine would answer at one point of a level, as plain data."""

from dataclasses import astuple, dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from ogretool.formats.common.numbers import short_floats
from ogretool.geometry.arrays import Array, dot, scene_to_level_axes, transform_points
from ogretool.geometry.transform import Vector
from ogretool.model.level import Level
from ogretool.model.level.figures import clusters_seen, drawn_triangles
from ogretool.model.level.games import Game
from ogretool.model.level.queries import LevelQueries, boxes_in_frustum
from ogretool.model.level.records import Contents, FaceType, Surface, flag_names
from ogretool.model.material import OPAQUE
from ogretool.model.material.quake_shader import Shader
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.scene import Scene

Box = tuple[Vector, Vector]

# The engine keeps a polygon until the eye is this far behind it.
_CULLING_SLACK = 8
_OPAQUE_SORTS = ("portal", "sky", "opaque", "1", "2", "3")


@dataclass(frozen=True, slots=True)
class Viewpoint:
    """With no `look`, it sees all round."""

    eye: Vector
    look: Vector | None = None
    fov: float = 90.0
    aspect: float = 4 / 3

    def leaves(self, queries: LevelQueries) -> Array:
        return queries.visible_leaves(self.eye, self.look, self.fov, self.aspect)


def describe_point(queries: LevelQueries, point: Vector, game: Game) -> dict[str, Any]:
    leaf = int(queries.leaf_at(point))
    cluster, area = queries.level.leaves[["cluster", "area"]][leaf].tolist()
    contents = flag_names(Contents, int(queries.contents_at(point)), game.content_names)
    return {"point": list(point), "leaf": leaf, "cluster": cluster, "area": area, "contents": contents}


def describe_viewpoint(queries: LevelQueries, viewpoint: Viewpoint, game: Game) -> dict[str, Any]:
    level, place = queries.level, describe_point(queries, viewpoint.eye, game)
    has_row = place["cluster"] >= 0 and len(level.visibility)
    clusters = clusters_seen(level)[place["cluster"]] if has_row else int(level.leaves["cluster"].max()) + 1
    leaves = viewpoint.leaves(queries)
    faces = queries.faces_in(leaves)
    return place | {"visible_clusters": int(clusters), "visible_leaves": len(leaves), "visible_faces": len(faces)}


def describe_sight(queries: LevelQueries, eye: Vector, target: Vector, game: Game) -> dict[str, Any]:
    visible = queries.sees(queries.leaf_at(eye), queries.leaf_at(target))
    return describe_point(queries, target, game) | {"visible": bool(visible)}


def describe_leaves(level: Level, leaves: Array) -> dict[str, Any]:
    records = level.leaves[leaves]
    numbers = {f"{name}s": sorted(set(records[name][records[name] >= 0].tolist())) for name in ("cluster", "area")}
    return {"leaves": leaves.tolist(), **numbers}


def describe_trace(
    queries: LevelQueries, start: Vector, end: Vector, box: Box, mask: int, game: Game
) -> dict[str, Any]:
    hit = queries.trace(start, end, box, mask=mask)
    shader = int(hit["shader"])
    plane = {"normal": short_floats(hit["normal"] + 0).tolist(), "distance": round(float(hit["distance"]), 4) + 0}
    flags = int(queries.level.shaders["surface_flags"][shader]) if shader >= 0 else 0
    return {
        "fraction": float(hit["fraction"]),
        "point": short_floats(hit["point"]).tolist(),
        "plane": plane if hit["normal"].any() else None,
        "shader": queries.level.shader_names[shader] if shader >= 0 else None,
        "surface_flags": flag_names(Surface, flags, game.surface_names),
        "contents": flag_names(Contents, int(hit["contents"]), game.content_names),
        **{name: int(hit[name]) if hit[name] >= 0 else None for name in ("brush", "patch")},
        **{name: bool(hit[name]) for name in ("start_solid", "all_solid")},
    }


def describe_drawing(bundle: Bundle[Level], viewpoint: Viewpoint) -> dict[str, Any]:
    """The world's faces that a camera draws, in batches of one shader, lightmap and fog, in the order drawn."""
    level, queries = bundle.root, LevelQueries(bundle.root)
    names = level.shader_names
    shaders = [bundle.resources.game.shader(name) for name in names]
    leaves = viewpoint.leaves(queries)
    listed = queries.faces_in(leaves)
    surfaces = listed[level.is_drawn[listed] & (level.faces["vertex_count"][listed] > 0)]
    faces = _nearest_first(level, surfaces[~_faces_away(level, surfaces, shaders, viewpoint.eye)], viewpoint.eye)
    is_transparent = np.array([_is_transparent(shader) for shader in shaders])[level.faces["shader"][faces]]
    materials = dict(zip(faces.tolist(), level.faces[["shader", "lightmap", "fog"]][faces].tolist(), strict=True))
    opaque: dict[tuple[int, int, int], list[int]] = {}
    for face in faces[~is_transparent].tolist():
        opaque.setdefault(materials[face], []).append(face)
    # Transparent faces keep their order, so only neighbours in it share a batch.
    runs = groupby(faces[is_transparent][::-1].tolist(), materials.__getitem__)
    triangles = drawn_triangles(level)

    def batch(material: tuple[int, int, int], own: list[int]) -> dict[str, Any]:
        shader, lightmap, fog = material
        count = int(triangles[own].sum())
        return {"shader": names[shader], "lightmap": lightmap, "fog": fog, "triangles": count, "faces": own}

    transparent = [batch(material, list(run)) for material, run in runs]
    return {
        "leaves": leaves.tolist(),
        "faces": len(faces),
        "facing_away": len(surfaces) - len(faces),
        "never_drawn": len(listed) - len(surfaces),
        "triangles": int(triangles[faces].sum()),
        "batches": len(opaque) + len(transparent),
        "opaque": [batch(material, own) for material, own in opaque.items()],
        "transparent": transparent,
    }


def _faces_away(level: Level, faces: Array, shaders: list[Shader | None], eye: Vector) -> Array:
    records = level.faces[faces]
    sides = np.array([{"front": 1, "back": -1, "none": 0}[shader.cull] if shader else 1 for shader in shaders])
    with np.errstate(invalid="ignore"):
        heights = dot(records["vectors"][:, 2], np.array(eye) - level.vertices["position"][records["first_vertex"]])
        away: Array = (records["type"] == FaceType.POLYGON) & (heights * sides[records["shader"]] < -_CULLING_SLACK)
    return away


def _nearest_first(level: Level, faces: Array, eye: Vector) -> Array:
    """By the mean of each face's vertices."""
    sums = np.cumsum(np.concatenate([[(0, 0, 0)], level.vertices["position"]]), axis=0, dtype=np.float64)
    firsts, counts = level.faces["first_vertex"][faces], level.faces["vertex_count"][faces]
    centres = (sums[firsts + counts] - sums[firsts]) / counts[:, None]
    return faces[np.argsort(np.linalg.norm(centres - eye, axis=1), kind="stable")]


def _is_transparent(shader: Shader | None) -> bool:
    if shader is None or shader.sky:
        return False
    if shader.sort:
        return shader.sort.lower() not in _OPAQUE_SORTS
    return not shader.stages or shader.stages[0].blend != OPAQUE


def describe_objects(queries: LevelQueries, viewpoint: Viewpoint, scene: "Bundle[Scene]") -> list[dict[str, Any]]:
    """Each object of a scene that has a mesh, with the leaves that its box touches and whether it can be seen."""
    from ogretool.operations.flatten import instances

    placed = instances(scene)
    bounds = {mesh: mesh.bounds or mesh.measure_bounds() for mesh in {instance.mesh for instance in placed}}
    ends = np.indices((2, 2, 2)).reshape(3, -1).T
    in_view = np.zeros(len(queries.level.leaves), bool)
    in_view[viewpoint.leaves(queries)] = True
    objects = []
    with np.errstate(all="ignore"):
        for instance in placed:
            corners = np.where(ends, bounds[instance.mesh].maximum, bounds[instance.mesh].minimum)
            corners = scene_to_level_axes(transform_points(instance.world, corners))
            low, high = corners.min(axis=0), corners.max(axis=0)
            leaves = queries.leaves_in_box(low, high)
            visible = bool(in_view[leaves].any())
            if visible and viewpoint.look is not None:
                visible = bool(boxes_in_frustum(low, high, *astuple(viewpoint)))
            names = {"name": instance.object.name, "node": instance.node.name}
            objects.append({**names, "visible": visible, "leaves": leaves.tolist()})
    return objects
