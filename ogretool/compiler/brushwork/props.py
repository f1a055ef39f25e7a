"""Gives each `misc_model` the mesh that its `model` key names, which the compiler then takes like any other."""

from dataclasses import replace

from ogretool.compiler.brushwork.unheeded import NOT_FOLLOWED, report_entities
from ogretool.compiler.entities.keys import keys_of
from ogretool.compiler.roles import classname_of, entity_data, flags_in
from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.losses import lose_as_read
from ogretool.formats.context import ReadContext
from ogretool.formats.registry import identify
from ogretool.geometry.transform import NO_ROTATION, ZERO, multiply
from ogretool.model.level import LevelEntity, quake_number
from ogretool.model.level.brushwork import BRUSHWORK_KEY
from ogretool.model.level.data import DATA_KEY
from ogretool.model.level.facing import entity_angles, rotation_of_angles
from ogretool.model.mesh import Mesh
from ogretool.model.scene import Entity, Node, Scene
from ogretool.resources.bundle import Bundle

RIDES_ON = "level.rides_on"
"""Marks a model with the `targetname` of the brush entity that it is to be part of."""

_SOLID = 2


def with_props(bundle: Bundle[Scene]) -> Bundle[Scene]:
    """Such a node is no entity afterwards. One that came from a level stays, since the level's faces show it."""
    nodes = list(bundle.root.nodes())
    is_from_a_level = any(DATA_KEY in node.user_data for node in nodes)
    wanted = {
        id(node)
        for node in nodes
        if classname_of(node).lower() == "misc_model"
        and not any(isinstance(each, Entity) for each in node.objects)
        and not (is_from_a_level and "origin" in node.user_data)
    }
    judged = (node for node in nodes if bundle.generated.brushwork or id(node) in wanted)
    report_entities(((LevelEntity(keys_of(entity_data(node))), node.line) for node in judged), bundle.report)
    if not wanted:
        return bundle
    meshes = PropMeshes(bundle)
    movers = {str(node.user_data.get("targetname")) for node in nodes if BRUSHWORK_KEY in node.user_data}
    copies: dict[int, Node] = {}
    for node in reversed(nodes):
        copy = copies[id(node)] = replace(node, children=[copies[id(child)] for child in node.children])
        if id(node) in wanted:
            copy.user_data = {}
            copy.children += _drawn(node, meshes, movers, bundle.report)
    return bundle.with_root(replace(bundle.root, root=copies[id(bundle.root.root)]), "scene")


def _drawn(node: Node, meshes: "PropMeshes", movers: set[str], report: Report) -> list[Node]:
    keys, mesh = LevelEntity(keys_of(entity_data(node))), meshes.of(node)
    if mesh is None:
        return []
    pairs = (value.lower().partition(";") for key, value in keys.pairs if key.lower().startswith("_remap"))
    shaders = {old: new for old, _, new in pairs if new}
    submeshes = [
        replace(each, material=shaders.get(each.material.lower()) or shaders.get("*") or each.material)
        for each in mesh.submeshes
    ]
    flags = {"solid": bool(int(quake_number(keys.get("spawnflags"))) & _SOLID)} | flags_in(node.user_data)
    drawn = Entity(node.name, replace(mesh, submeshes=submeshes) if shaders else mesh, user_data=flags)

    # A model faces along its X, and a node along its -Z. A node that is not turned leaves the facing to its keys.
    w, x, y, z = rotation_of_angles(ZERO)
    rotation = (w, -x, -y, -z)
    if node.rotation == NO_ROTATION and (keys.get("angle") or keys.get("angles")):
        rotation = multiply(rotation_of_angles(entity_angles(keys)), rotation)
    size = quake_number(keys.get("modelscale")) or 1.0
    x, y, z = keys.vector("modelscale_vec", (size, size, size))
    placed = Node(f"{node.name}_model", rotation=rotation, scale=(x, z, y), objects=[drawn], line=node.line)
    if (target := keys.get("target")) in movers:
        placed.user_data[RIDES_ON] = target
    elif target:
        message = f"this misc_model targets '{target}', which names no entity with brushes; it stays where it is"
        report.add("warning", NOT_FOLLOWED, message, line=node.line, where=node.place)
    return [placed]


class PropMeshes:
    """Each file is read once. Its materials keep the names of the game's shaders."""

    def __init__(self, bundle: Bundle[Scene]) -> None:
        self._bundle = bundle
        self._meshes: dict[str, Mesh | None] = {}

    def of(self, node: Node) -> Mesh | None:
        name = LevelEntity(keys_of(entity_data(node))).get("model").replace("\\", "/")
        if name not in self._meshes:
            self._meshes[name] = self._read(name) if name else None
            if self._meshes[name] is None:
                message = f"the model '{name}' was not found, and is left out; -r adds a place to look"
                self._bundle.report.add("warning", "map/missing-model", message, line=node.line, where=node.place)
        return self._meshes[name]

    def _read(self, name: str) -> Mesh | None:
        resources = self._bundle.resources
        data = resources.open_path(name) or resources.open(name)
        if data is None:
            return None
        found, report = identify(data, name), Report(name)
        if found.kind != "mesh":
            raise AssetError("a misc_model needs a mesh, such as an MD3 or an ASE", path=name, offset=0)
        if not found.module.startswith("quake_models"):
            return self._bundle.mesh(name)
        mesh: Mesh = found.read(data, ReadContext(name, report=report))
        lose_as_read(report, self._bundle.report)
        return mesh
