"""A scene whose brushwork has become level data, as if the scene had been made from a level that has no light yet."""

from dataclasses import replace

import numpy as np

from ogretool.compiler.brushwork.faces import joined_faces, patch_faces, side_faces
from ogretool.compiler.brushwork.gathering import Gathered, Model, keys_at
from ogretool.compiler.brushwork.hiding import are_buried
from ogretool.compiler.brushwork.props import RIDES_ON
from ogretool.compiler.brushwork.sealing import Seal
from ogretool.compiler.brushwork.shaders import SideShaders
from ogretool.compiler.brushwork.solids import Solids
from ogretool.compiler.brushwork.unheeded import LIGHTMAP_SCALE_KEYS
from ogretool.compiler.entities.keys import with_origin
from ogretool.geometry.arrays import Array, area_normals, starts_of
from ogretool.geometry.transform import ZERO, z_up_to_y_up
from ogretool.model.level import quake_number
from ogretool.model.level.data import DATA_KEY, NODE_KEY, CarriedFog, CarriedGrid, CarriedNode, LevelData
from ogretool.model.level.records import GRID_POINT, Contents
from ogretool.model.scene import Node, Scene
from ogretool.resources.bundle import Bundle

_EDITOR_KEYS = "_tb_"


def with_level_data(bundle: Bundle[Scene]) -> Bundle[Scene]:
    bundle.report.progress("Making faces from brushes", 0)
    gathered = Gathered(bundle)
    shaders, name = gathered.shaders, bundle.generated.names.file("brushes", ".level.json")
    carried = [_carried(gathered.world, gathered.world_solids, gathered.seal(), shaders)]
    carried[0].kind = "world"
    for model in gathered.models:
        solids = Solids(model.brushwork, shaders, is_world=False) if len(model.brushwork.brushes) else None
        carried.append(_carried(model, solids, None, shaders))
    grid = CarriedGrid(ZERO, ZERO, np.zeros(0, GRID_POINT))
    entries = {str(number): each for number, each in enumerate(carried)}
    bundle.generated.level_data[name] = LevelData(shaders.carried(), {}, [], grid, entries, is_unlit=True)

    nodes = [_node(model, name, str(number)) for number, model in enumerate([gathered.world, *gathered.models])]
    _move_riders(bundle.root, gathered, nodes[1:])
    root = Node(children=[*nodes, _rest(bundle.root, gathered)])
    return bundle.with_root(replace(bundle.root, root=root), "scene")


def lightmap_scale(scene: Scene) -> float:
    """By which worldspawn multiplies the size of a texel."""
    worlds = (keys for keys in map(keys_at, scene.nodes()) if keys.is_world)
    scales = (quake_number(keys.get(key)) for keys in worlds for key in LIGHTMAP_SCALE_KEYS)
    return next((scale for scale in scales if scale > 0), 1.0)


def _node(model: Model, data: str, entry: str) -> Node:
    x, y, z = model.origin.tolist()
    pairs = with_origin(keys_at(model.node).pairs, (x, y, z))
    keys = {key: value for key, value in pairs if not key.startswith(_EDITOR_KEYS)}
    user_data = {**keys, DATA_KEY: data, NODE_KEY: entry}
    return Node(model.node.name, position=z_up_to_y_up((x, y, z)), user_data=dict(user_data), line=model.node.line)


def _move_riders(scene: Scene, gathered: Gathered, models: list[Node]) -> None:
    """A `misc_model` that targets a brush entity becomes part of its model, and so moves with it."""
    by_name = {keys_at(model).get("targetname"): model for model in reversed(models)}
    for node, placed in scene.placed_nodes():
        if (model := by_name.get(str(node.user_data.get(RIDES_ON)))) and id(node) not in gathered.omitted:
            x, y, z = np.subtract(placed.position, model.position).tolist()
            rider = replace(node, position=(x, y, z), rotation=placed.rotation, scale=placed.scale, user_data={})
            model.children.append(rider)
            gathered.omitted.add(id(node))


def _rest(scene: Scene, gathered: Gathered) -> Node:
    """A copy of the tree, without what the models have taken and what is omitted."""
    copies: dict[int, Node] = {}
    for node in reversed(list(scene.nodes())):
        keys = {} if id(node) in gathered.taken else node.user_data
        copies[id(node)] = replace(
            node,
            user_data={key: value for key, value in keys.items() if not key.startswith(_EDITOR_KEYS)},
            children=[copies[id(child)] for child in node.children if id(child) not in gathered.omitted],
        )
    return copies[id(scene.root)]


def _carried(model: Model, solids: Solids | None, seal: Seal | None, shaders: SideShaders) -> CarriedNode:
    node, parts = CarriedNode("model"), []
    if solids:
        node.brushes, node.sides = solids.carried()
        is_shown = _are_shown(solids, seal, shaders)
        parts = [side_faces(solids, is_shown, shaders)] if is_shown.any() else []
        node.fogs = _fogs(node, solids, is_shown, shaders)
    made = joined_faces([*parts, *patch_faces(model.brushwork, shaders)])
    node.faces, node.vertices, node.indices = made.faces, made.vertices, made.indices
    return node


def _are_shown(solids: Solids, seal: Seal | None, shaders: SideShaders) -> Array:
    polygons = solids.polygons
    is_shown: Array = shaders.column("is_drawn")[solids.side_shaders[polygons.sides]]
    if is_shown.any():
        is_shown &= ~are_buried(solids, shaders)
    if seal:
        corners, owners = polygons.triangles()
        are_seen = seal.are_seen(polygons.points[corners], solids.normals[polygons.sides[owners]])
        is_shown &= np.bincount(owners, are_seen) > 0
    return is_shown


def _fogs(node: CarriedNode, solids: Solids, is_shown: Array, shaders: SideShaders) -> list[CarriedFog]:
    """The engine fades a fog towards one side of its box: that which the fog's largest face looks to."""
    polygons, firsts = solids.polygons, starts_of(node.brushes["side_count"])
    fogs: list[CarriedFog] = []
    corners, owners = polygons.triangles()
    for brush in np.flatnonzero(solids.contents & Contents.FOG).tolist():
        fronts = area_normals(polygons.points[corners[(is_shown & (polygons.solids == brush))[owners]]])
        areas = (fronts @ node.sides["normal"][firsts[brush] :][:6].T).clip(min=0).sum(axis=0)
        side = int(areas.argmax()) if areas.any() else -1
        fogs.append(CarriedFog(len(fogs), shaders.made[solids.shaders[brush]].name, brush, side))
    return fogs
