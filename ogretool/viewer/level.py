"""A level for the page: its models in a scene's axes, with the game's own shaders, fog volumes, leaves and brushes."""

from functools import partial

import numpy as np

from ogretool.converters.level_to_scene import report_unread
from ogretool.converters.level_to_scene.materials import Look, MaterialMaker
from ogretool.converters.level_to_scene.nodes import entity_node, node_name
from ogretool.converters.level_to_scene.surfaces import NOT_DRAWN, build_mesh, plan_faces
from ogretool.converters.level_to_scene.textures import Textures
from ogretool.core.limits import check_limit
from ogretool.core.options import Options
from ogretool.geometry.arrays import Array, level_to_scene_axes
from ogretool.model.level import EYE_HEIGHT, PLAYER_STARTS, Level, record_name
from ogretool.model.level.brushes import brush_polygons
from ogretool.model.level.patches import level_triangles
from ogretool.model.level.records import VERTEX_LIT, Contents, Surface, flag_names
from ogretool.model.material import Material
from ogretool.model.scene import Node, Scene
from ogretool.resources.bundle import Bundle
from ogretool.viewer.exhibit import Exhibit, Fields
from ogretool.viewer.images import Images
from ogretool.viewer.meshes import Meshes
from ogretool.viewer.nodes import describe_tree
from ogretool.viewer.shaders import Shaders


def exhibit_level(bundle: Bundle[Level]) -> Exhibit:
    """Node 0 is the world's model, and node N + 1 is entity N."""
    level, images = bundle.root, Images(bundle)
    check_limit("objects", int(level.models["face_count"].sum(dtype=np.int64)), "face uses")
    surfaces = _Surfaces(bundle, images)
    nodes = [entity_node(each, node_name(each, number), {})[0] for number, each in enumerate(level.entities)]
    wearers = [(0, 0), *((number, each.model) for number, each in enumerate(level.entities, 1) if each.model)]
    meshes = [surfaces.add_model(model) for model in range(len(level.models))]
    worn = [(node, meshes[model]) for node, model in wearers if model < len(meshes)]
    starts = PLAYER_STARTS if level.player_starts else bundle.resources.game.rules.starts
    report_unread(bundle)
    document = describe_tree(Scene(Node(children=nodes))) | {
        "lights": [],
        "instances": [{"node": node, "mesh": mesh} for node, mesh in worn if mesh is not None],
        "meshes": surfaces.meshes.listed,
        "materials": surfaces.materials,
        "images": images.listed,
        "skies": [],
        "clips": [],
        "level": _visibility(level) | {
            "starts": [number for number, each in enumerate(level.entities, 1) if each.classname in starts],
            "eye_height": EYE_HEIGHT,
            "fogs": [_fog(bundle, *record) for record in level.fogs.tolist()],
        },
    }  # fmt: skip
    return Exhibit(document, images.parts | {"brushes": partial(_brushes, level)})


class _Surfaces:
    """A material for each shader, lightmap and fog volume that faces have together, and the meshes that use them."""

    def __init__(self, bundle: Bundle[Level], images: Images) -> None:
        self._level = level = bundle.root
        textures = Textures(bundle)
        self._maker, self._shaders = MaterialMaker(bundle, textures), Shaders(bundle, textures, images)
        self._plan = plan = plan_faces(bundle, self._maker)
        self._atlases = [images.pixels(name, pixels) for name, pixels in plan.atlases.pixels.items()]
        # A converted scene has no faces for skies and fogs.
        scripts = map(bundle.resources.game.shader, level.shader_names)
        is_unconverted = np.array([bool(each and (each.sky or each.fog)) for each in scripts], bool)
        is_shown = (plan.look_of_face != NOT_DRAWN) | (level.is_drawn & is_unconverted[level.faces["shader"]])
        modes = np.array([*(plan.materials[look.material.name].lightmap for look in plan.looks), VERTEX_LIT])
        keys = np.column_stack([level.faces["shader"], modes[plan.look_of_face], level.faces["fog"]])[is_shown]
        kinds, numbers = np.unique(keys, axis=0, return_inverse=True)
        self._material_of_face = np.full(len(level.faces), NOT_DRAWN)
        self._material_of_face[is_shown] = numbers.ravel()
        self.materials = [self._material(*kind) for kind in kinds.tolist()]
        self._looks = [Look(Material(str(number))) for number in range(len(kinds))]
        self.meshes = Meshes(bundle, int)

    def _material(self, record: int, mode: int, fog: int) -> Fields:
        name, surface, contents = self._level.shaders[record].tolist()
        shader = self._maker.shader(record_name(name), mode)
        described = self._shaders.describe(shader, self._atlases[mode] if mode >= 0 else None)
        flags = {"surface": flag_names(Surface, surface), "contents": flag_names(Contents, contents), "fog": fog}
        return {"name": record_name(name), "origin": shader.path, "line": shader.line, "shader": described | flags}

    def add_model(self, model: int) -> int | None:
        """The number of its mesh, if it has anything to draw."""
        record = self._level.models[model]
        faces = np.arange(record["face_count"]) + record["first_face"]
        shown = faces[self._material_of_face[faces] != NOT_DRAWN]
        triangles = level_triangles(self._level, shown, Options()["patch_error"])
        if not len(triangles.indices):
            return None
        plan = self._plan
        mesh, _, owners = build_mesh(triangles, self._material_of_face, plan.page_of_face, self._looks, plan.atlases)
        number = self.meshes.number(mesh, f"*{model}")
        ends = np.cumsum([vertices.count for vertices in mesh.vertex_sets().values()])
        for vertices, own in zip(self.meshes.listed[number]["vertex_sets"], np.split(owners, ends[:-1]), strict=True):
            vertices["faces"] = own
        return number


def _plane_rows(planes: Array) -> Array:
    return np.column_stack([level_to_scene_axes(planes["normal"]), planes["distance"]])


def _visibility(level: Level) -> Fields:
    leaves = level.leaves
    return {
        "planes": _plane_rows(level.planes[level.nodes["plane"]]),
        "children": level.nodes["children"],
        "leaves": np.column_stack([leaves[each] for each in ("cluster", "area", "first_face", "face_count")]),
        "leaf_faces": level.leaf_faces,
        "face_count": len(level.faces),
        "pvs": level.visibility,
        "pvs_row": level.visibility.shape[1],
    }


def _fog(bundle: Bundle[Level], name: bytes, brush: int, side: int) -> Fields | None:
    """`surface` is the plane through which it is seen from outside."""
    level, shader = bundle.root, bundle.resources.game.shader(record_name(name))
    if not (shader and shader.fog):
        return None
    surface = None
    if 0 <= brush < len(level.brushes) and 0 <= side < level.brushes["side_count"][brush]:
        plane = level.brush_sides["plane"][level.brushes["first_side"][brush] + side]
        surface = _plane_rows(level.planes[[plane]])[0].tolist()
    return shader.fog._asdict() | {"surface": surface}


def _brushes(level: Level) -> list[Fields]:
    """The brushes of each kind of contents, as triangles."""
    polygons = brush_polygons(level, np.arange(len(level.brushes)))
    points = polygons.points.copy()
    for entity in level.entities:
        if entity.model and entity.model < len(level.models) and any(origin := entity.vector("origin")):
            first, count = level.models[["first_brush", "brush_count"]][entity.model].tolist()
            points[np.repeat((polygons.solids >= first) & (polygons.solids < first + count), polygons.counts)] += origin
    positions, (corners, owners) = level_to_scene_axes(points), polygons.triangles()
    contents = level.shaders["contents"][level.brushes["shader"]]
    return [
        {
            "contents": str(flag.name).lower(),
            "count": int(np.count_nonzero(has_it)),
            "positions": positions,
            "indices": corners[has_it[polygons.solids[owners]]],
        }
        for flag in Contents
        if (has_it := contents & np.uint32(flag) != 0).any()
    ]
