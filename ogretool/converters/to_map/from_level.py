"""The entities, brushes and patches that a compiled level was made from, as far as it still holds them."""

import numpy as np

from ogretool.converters.to_map.alignment import Sides, Triangles, flat_triangles, recover_alignment
from ogretool.converters.to_map.baked_models import with_baked_models
from ogretool.converters.to_map.unnamed_shaders import with_named_shaders
from ogretool.core.limits import check_limit
from ogretool.core.losses import Losses
from ogretool.formats.bsp.leftovers import leftovers_of
from ogretool.formats.common.numbers import short_floats
from ogretool.formats.quake_map import projections
from ogretool.geometry.arrays import Array, dot, expand_ranges, starts_of
from ogretool.geometry.transform import ZERO
from ogretool.model.level import Level, LevelEntity
from ogretool.model.level.brushes import Polygons, brush_polygons
from ogretool.model.level.brushwork import SHADER_FOLDER, SIDE, SOLID, Brushwork, MapEntity, Patch, normals_of
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import Contents, FaceType, Surface
from ogretool.model.level.substances import LIQUID
from ogretool.resources.bundle import Bundle

CAULK = "textures/common/caulk"

_STAND_INS = {
    Contents.SOLID: CAULK,
    Contents.PLAYERCLIP: "textures/common/clip",
    Contents.TRIGGER: "textures/common/trigger",
}
_FLUID = int(LIQUID | Contents.FOG)
_NOTHING = "textures/common/nodrawnonsolid"
_ORIGIN = "textures/common/origin"
_DEFAULT_TEXTURE = (0, 0, 0, 0.5, 0.5)
_FEWEST_SIDES = 4
_ON_GRID = 2e-3
_SAME_NORMAL = 1e-6
_SPREAD = 128


def level_entities(bundle: Bundle[Level], *, is_baked: bool = True) -> list[MapEntity]:
    level, losses = with_named_shaders(bundle), Losses()
    level.check_uses()
    model_of_face = _owners(level, "face")
    models, loose = _models(level, model_of_face, losses)
    has_world = bool(level.entities) and level.entities[0].is_world
    world = level.entities[0] if has_world else LevelEntity([("classname", "worldspawn")])
    entities = [MapEntity(world, models[0])]
    others = with_baked_models(
        bundle, level.entities[has_world:], loose.indices, loose.faces, model_of_face[loose.faces], losses
    )
    used = [entity.model for entity in others if entity.model and entity.model < len(models)]
    check_limit("objects", sum(len(models[each].sides) + len(models[each].patches) for each in used), "model sides")
    for entity in others:
        has_model = entity.model and entity.model < len(models) and models[entity.model]
        entities.append(_holder(entity, has_model) if has_model else MapEntity(entity, Brushwork()))
    losses.add("left out {} that no entity uses", "brush model", count=len(models) - 1 - len(set(used)))
    losses.add_counts("a .map has no place for {}", {each.noun: each.amount for each in leftovers_of(level)})
    flares = np.count_nonzero(level.faces["type"] >= FaceType.FLARE)
    losses.add("a .map has no place for {}", "flare or foliage face", count=int(flares))
    if level.lightmaps and is_baked and not any(entity.classname == "light" for entity in others):
        bundle.report.loss("a .map holds no baked light, and the level has no light entities to make it again")
    losses.report_to(bundle.report)
    return entities


def _holder(entity: LevelEntity, brushwork: Brushwork) -> MapEntity:
    """A level keeps a model about its origin. An editor wants it in the world, with a brush to mark the origin."""
    origin = entity.vector("origin")
    made_anew = ("model",) if origin == ZERO else ("model", "origin")
    if origin != ZERO:
        middle = np.array(origin)
        brushwork = Brushwork.joined([brushwork.moved(middle), box_brush(_ORIGIN, middle - 8, middle + 8)])
    return MapEntity(LevelEntity([pair for pair in entity.pairs if pair[0].lower() not in made_anew]), brushwork)


def box_brush(shader: str, low: Array, high: Array) -> Brushwork:
    normals = np.vstack([-np.eye(3), np.eye(3)])
    points = _spread_points(normals, np.repeat([low, high], 3, axis=0))
    return Brushwork([shader], np.array([(6, 0)], SOLID), _plain_sides(points))


def _plain_sides(points: Array) -> Array:
    sides = np.zeros(len(points), SIDE)
    sides["points"], sides["in_pixels"] = points, True
    sides["projection"] = projections.classic(normals_of(points), np.tile(_DEFAULT_TEXTURE, (len(points), 1)))
    return sides


def _models(level: Level, model_of_face: Array, losses: Losses) -> tuple[list[Brushwork], Triangles]:
    """Also the triangles that no brush gives again."""
    names = list(dict.fromkeys([*level.shader_names, *_STAND_INS.values(), _NOTHING]))
    numbers = {name: number for number, name in enumerate(names)}
    # A level may list one shader twice, with other flags.
    name_of = np.array([numbers[name] for name in level.shader_names], np.int64)
    model_of_brush = _owners(level, "brush")
    polygons = brush_polygons(level, np.flatnonzero(model_of_brush >= 0))
    polygons = _only(polygons, np.bincount(polygons.solids)[polygons.solids] >= _FEWEST_SIDES)
    planes = level.planes.take(level.brush_sides["plane"][polygons.sides])
    models = model_of_brush[polygons.solids]

    sides = _plain_sides(_plane_points(polygons, planes))
    sides["shader"] = name_of[level.brush_sides["shader"][polygons.sides]]
    sides["contents"][(models == 0) & _is_detail(level, polygons)] = Contents.DETAIL
    own = level.brushes["shader"][polygons.solids]
    shaders, contents = level.brush_sides["shader"][polygons.sides], level.shaders["contents"]
    _replace_unnameable(sides, names, contents[own])
    # Some compilers left a liquid's shader on a wall's side. q3map2 would take the wall for liquid, and so leak.
    is_wall = contents[own] & (_FLUID | Contents.SOLID) == Contents.SOLID
    sides["shader"][is_wall & (contents[shaders] & _FLUID != 0)] = numbers[CAULK]

    finder, triangles = Sides(polygons, planes), flat_triangles(level, model_of_face >= 0)
    groups = models * len(names) + sides["shader"]
    face_groups = model_of_face * len(names) + name_of[level.faces["shader"]]
    pairs = finder.under(triangles, face_groups[triangles.faces], groups)
    aligned, projection = recover_alignment(level, triangles, *pairs)
    sides["projection"][aligned], sides["in_pixels"][aligned] = projection, False
    loose = _without(triangles, pairs[1])
    # A compiler makes the back of a two-sided surface by itself.
    loose = _without(loose, finder.under(loose, face_groups[loose.faces], groups, facing=-1)[1])
    is_drawn = (level.shaders["surface_flags"][shaders] & int(Surface.NODRAW) == 0) & (
        sides["shader"] == name_of[shaders]
    )
    covered = np.unique(finder.under(loose, model_of_face[loose.faces], np.where(is_drawn, models, -1))[1])
    sentence = "left out {} on brush sides that have another shader, such as decals and blends of terrain"
    losses.add(sentence, "triangle", count=len(covered))

    # Compilers take a brush's contents from its first side.
    order = np.lexsort([sides["shader"] != name_of[own], polygons.solids, models])

    flat = np.count_nonzero(model_of_brush >= 0) - np.count_nonzero(np.bincount(polygons.solids))
    losses.add("left out {} without volume", "brush", count=int(flat))
    ends = np.searchsorted(models[order], np.arange(1, len(level.models)))
    made = [_brushwork(names, sides[rows], polygons.solids[rows]) for rows in np.split(order, ends)]
    for face in np.flatnonzero((level.faces["type"] == FaceType.PATCH) & (model_of_face >= 0)).tolist():
        shader, brushwork = names[name_of[level.faces["shader"][face]]], made[model_of_face[face]]
        if not shader.lower().startswith(SHADER_FOLDER):
            losses.add("a .map can name only shaders below textures/, so {} became caulk", "patch", shader)
            shader = CAULK
        if shader not in brushwork.shaders:
            brushwork.shaders.append(shader)
        brushwork.patches.append(Patch(brushwork.shaders.index(shader), _control_points(level, face)))
    return made, _without(loose, covered)


def _without(triangles: Triangles, rows: Array) -> Triangles:
    return triangles.only(np.flatnonzero(np.bincount(rows, minlength=len(triangles.faces)) == 0))


def _owners(level: Level, part: str) -> Array:
    """The model of each brush or face, or -1."""
    counts = level.models[f"{part}_count"]
    owners = np.full(len(level.brushes if part == "brush" else level.faces), -1)
    owners[expand_ranges(level.models[f"first_{part}"], counts)] = np.repeat(np.arange(len(counts)), counts)
    return owners


def _only(polygons: Polygons, kept: Array) -> Polygons:
    return Polygons(polygons.points[np.repeat(kept, polygons.counts)], *(column[kept] for column in polygons[1:]))


def _brushwork(names: list[str], sides: Array, solids: Array) -> Brushwork:
    used, sides["shader"] = np.unique(sides["shader"], return_inverse=True)
    counts = np.unique(solids, return_counts=True)[1]
    brushes = np.zeros(len(counts), SOLID)
    brushes["side_count"] = counts
    return Brushwork([names[number] for number in used.tolist()], brushes, sides)


def _control_points(level: Level, face: int) -> Array:
    record = level.faces[face]
    vertices = level.vertices[record["first_vertex"] :][: record["vertex_count"]]
    points = np.nan_to_num(np.hstack([vertices["position"], vertices["uv"]]))
    return short_floats(points).reshape(*record["patch_size"][::-1], 5)


def _replace_unnameable(sides: Array, names: list[str], contents: Array) -> None:
    """The brushes that a compiler made round a model have its shader, or none. A `.map` can name neither."""
    is_unnameable = np.array([not name.lower().startswith(SHADER_FOLDER) for name in names])[sides["shader"]]
    has_flag = [contents[is_unnameable] & int(flag) != 0 for flag in _STAND_INS]
    stand_ins = [names.index(name) for name in _STAND_INS.values()]
    sides["shader"][is_unnameable] = np.select(has_flag, stand_ins, names.index(_NOTHING))


def _is_detail(level: Level, polygons: Polygons) -> Array:
    """For each polygon, whether its brush is solid and yet lies in an open leaf, which a structural one never does."""
    solids = np.repeat(polygons.solids, polygons.counts)
    sums = np.column_stack([np.bincount(solids, axis) for axis in polygons.points.T])
    leaves = LevelQueries(level).leaf_at(sums / np.maximum(np.bincount(solids), 1)[:, None])
    contents = level.shaders["contents"][level.brushes["shader"][polygons.solids]]
    result: Array = (level.leaves["cluster"][leaves][polygons.solids] >= 0) & (contents & int(Contents.SOLID) != 0)
    return result


def _plane_points(polygons: Polygons, planes: Array) -> Array:
    """Three points for each plane: whole corners if they give the same plane, as they do for most of a mapper's."""
    normals, distances = planes["normal"].astype(np.float64), short_floats(planes["distance"])
    rows = starts_of(polygons.counts)[:, None] + polygons.counts[:, None] * [0, 2, 1] // 3
    corners = polygons.points[rows]
    points = np.rint(corners)
    is_off = (np.abs(dot(points, normals[:, None]) - distances[:, None]) > _ON_GRID).any(axis=1)
    is_off |= (np.abs(normals_of(points) - normals) > _SAME_NORMAL).any(axis=1)
    normals, near = normals[is_off], points[is_off, 0]
    near -= normals * (dot(near, normals) - distances[is_off])[:, None]
    points[is_off] = _spread_points(normals, near).round(5)
    result: Array = points
    return result


def _spread_points(normals: Array, points: Array) -> Array:
    """Three for each plane, from one on it."""
    along, down = _SPREAD * projections.primitive_axes(normals).swapaxes(0, 1)
    return np.stack([points, points + along, points + down], axis=1)
