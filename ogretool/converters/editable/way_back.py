"""Makes what an editor exported into the level's scene again, with the level's own meshes wherever nothing changed."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ogretool.converters.editable.matching import merged_hulls, merged_mesh, placed_part
from ogretool.converters.editable.materials import has_another_image, is_changed
from ogretool.converters.editable.way_out import VOLUME, hull_contents, volume_kind
from ogretool.core import marks
from ogretool.core.errors import JobError
from ogretool.core.findings import examples
from ogretool.formats.context import ReadContext
from ogretool.formats.level_data import read_level_data, write_level_data
from ogretool.formats.registry import format_named
from ogretool.geometry.transform import Transform
from ogretool.model.level import data as keys
from ogretool.model.level.data import LevelData
from ogretool.model.mesh import Mesh, SubMesh
from ogretool.model.scene import Entity, Node, Scene
from ogretool.resources.bundle import Bundle

Value = TypeVar("Value")

_OF_THE_LEVEL = "$"
"""Leads the names of the level's materials. Those of the glTF's cannot have it, and may otherwise be the same."""

_LOST = "so its lightmaps, shaders, triggers, liquids and clip brushes are lost, and all that it shows is solid"
_NEW_IMAGE = "this material has another image now, so it gets a new shader and new light"
_OTHER_EDIT = (
    "a change to this material's settings or pixels has no effect, because the level keeps its shader; "
    "give the faces a new material, or the image a new name"
)


@dataclass(slots=True)
class _Model:
    """One of the level's models, and what was found of it, in its own coordinates."""

    node: Node
    world: Transform
    file: str
    entry: str
    surfaces: list[SubMesh] = field(default_factory=list)
    volumes: dict[int, list[SubMesh]] = field(default_factory=lambda: defaultdict(list))


def from_editor(bundle: Bundle[Scene]) -> Bundle[Scene]:
    scene = bundle.root
    if not any(key.startswith(marks.PREFIX) for node in scene.nodes() for key in node.user_data):
        has_bare_world = any(node.name == "worldspawn" and not node.user_data for node in scene.nodes())
        has_volumes = any(VOLUME in name for name in bundle.generated.materials)
        if has_volumes or (has_bare_world and bundle.format in ("glb", "gltf")):
            _warn(bundle, f"it looks like a level but has no extras, {_LOST}; export with Custom Properties")
        return bundle
    made = {id(node): replace(node, user_data=dict(node.user_data)) for node in scene.nodes()}
    for node in made.values():
        kept = [made[id(child)] for child in node.children if marks.SKY_KEY not in child.user_data]
        node.children = sorted(kept, key=_order)
    scene = replace(scene, root=made[id(scene.root)])
    bundle = replace(bundle, generated=replace(bundle.generated, files=dict(bundle.generated.files)))
    if _has_its_way_back(bundle):
        _Restorer(bundle).restore(scene)
    for node in made.values():
        node.user_data = _unmarked(node.user_data)
    bundle.generated.materials = {
        name: replace(each, user_data=_unmarked(each.user_data)) for name, each in bundle.generated.materials.items()
    }
    return bundle.with_root(scene, "scene")


def _unmarked(user_data: Mapping[str, Value]) -> dict[str, Value]:
    return {key: value for key, value in user_data.items() if not key.startswith(marks.PREFIX)}


def _has_its_way_back(bundle: Bundle[Scene]) -> bool:
    """If not, a plain glTF is compiled as any other. The volumes of an editable one would make no sense as a level."""
    owners = [node.user_data for node in bundle.root.nodes() if marks.FILE_KEY in node.user_data]
    missing = [file for file in sorted({str(each[marks.FILE_KEY]) for each in owners}) if bundle.file(file) is None]
    if missing:
        fault, cure = f"the level's side file '{missing[0]}' was not found", "put it beside this file, or use -r"
    elif owners and bundle.format in ("dotscene", "bscene"):
        fault, cure = "this scene was made from a level's glTF", "compile the glTF, or convert the level to a scene"
    else:
        return True
    if any(marks.LAID_OUT_KEY in each for each in owners):
        raise JobError(f"{fault}; {cure}")
    _warn(bundle, f"{fault}, {_LOST}; {cure}")
    return False


def _warn(bundle: Bundle[Scene], message: str) -> None:
    bundle.report.add("warning", "convert/stale-level-data", message)


def _order(node: Node) -> float:
    order = node.user_data.get(marks.ORDER_KEY)
    return order if isinstance(order, int) else float("inf")


class _Restorer:
    def __init__(self, bundle: Bundle[Scene]) -> None:
        self._bundle = bundle
        self._data: dict[str, LevelData] = {}
        self._numbers: dict[str, int | None] = {}
        self._edits: dict[str, list[str]] = defaultdict(list)

    def restore(self, scene: Scene) -> None:
        placed = list(scene.placed_nodes())
        models = {id(node): model for node, world in placed if (model := self._model(node, world))}
        by_entry = {model.entry: model for model in reversed(models.values())}
        above: dict[int, _Model | None] = {}
        for node, world in placed:
            owner = models.get(id(node)) or above.get(id(node))
            above |= {id(child): owner for child in node.children}
            entry = node.user_data.get(marks.PIECE_KEY)
            if entry is not None and not (owner and owner.entry == entry):
                owner = by_entry.get(str(entry))  # it was taken from its parent
            if id(node) in models or entry is not None:
                self._take_parts(node, world, owner)
        for model in models.values():
            self._finish(model)
        for edit, names in self._edits.items():
            _warn(self._bundle, f"{examples(names)}: {edit}")

    def _model(self, node: Node, world: Transform) -> _Model | None:
        """Also ties the node to its level data, if it has any."""
        if marks.FILE_KEY not in node.user_data:
            return None
        file, entry = str(node.user_data[marks.FILE_KEY]), str(node.user_data.get(marks.ENTRY_KEY))
        node.user_data |= {keys.DATA_KEY: file, keys.NODE_KEY: entry}
        carried = self._level_data(file).nodes.get(entry)
        return _Model(node, world, file, entry) if carried and carried.kind != "entity" else None

    def _level_data(self, file: str) -> LevelData:
        if file not in self._data:
            data = self._data[file] = read_level_data(self._bundle.file(file) or b"", file)
            data.materials = {_OF_THE_LEVEL + name: each for name, each in data.materials.items()}
            raw = write_level_data(replace(data, files={}))
            # Among the generated files, these are not taken for the level's own.
            self._bundle.generated.files |= {file: raw} | data.files
        return self._data[file]

    def _take_parts(self, node: Node, world: Transform, model: _Model | None) -> None:
        """Move what the node shows of the level to its model. Faces with a new material stay, as added geometry."""
        names = list(self._data[model.file].materials) if model else []
        objects, node.objects = node.objects, []
        for each in objects:
            mesh = self._bundle.mesh(each.mesh) if isinstance(each, Entity) else None
            if mesh is None:
                node.objects.append(each)
                continue
            others, hull = [], node.user_data.get(marks.HULL_KEY)
            for submesh in mesh.submeshes:
                number = self._number(submesh.material)
                if model and number is not None and 0 <= number < len(names):
                    model.surfaces.append(placed_part(mesh, submesh, world, model.world, names[number]))
                elif model and isinstance(hull, int):
                    model.volumes[hull].append(placed_part(mesh, submesh, world, model.world, ""))
                elif VOLUME in submesh.material:
                    self._bundle.report.loss(f"left out the volume in '{node.name}', which belongs to no brush now")
                else:
                    others.append(submesh)
            if others:
                # The level's brushes already say what is solid there.
                node.objects.append(Entity(each.name, Mesh(others, mesh.shared_vertices), user_data={"solid": False}))

    def _number(self, name: str) -> int | None:
        """The material's place in the level data, if it still stands for the level's shader."""
        if name not in self._numbers:
            material = self._bundle.generated.materials.get(name)
            number = material.user_data.get(marks.MATERIAL_KEY) if material else None
            self._numbers[name] = number if isinstance(number, int) else None
            if material and isinstance(number, int):
                label = name.partition("/")[2]
                if has_another_image(material, self._bundle):
                    self._numbers[name] = None
                    self._edits[_NEW_IMAGE].append(label)
                elif is_changed(material, self._bundle):
                    self._edits[_OTHER_EDIT].append(label)
        return self._numbers[name]

    def _finish(self, model: _Model) -> None:
        carried, generated = self._data[model.file].nodes[model.entry], self._bundle.generated
        mesh = merged_mesh(self._original(model, "mesh"), model.surfaces)
        if mesh.submeshes:
            model.node.objects.append(Entity(model.node.name, mesh))
        hulls = self._original(model, "hulls")
        laid_out = hulls.submeshes if marks.LAID_OUT_KEY in model.node.user_data else []
        shown = {place for place, hull in enumerate(laid_out) if volume_kind(hull_contents(hull), carried)}
        name = model.node.user_data[keys.COLLISION_MESH_KEY] = generated.names.file("collision", ".mesh")
        generated.meshes[name] = merged_hulls(hulls, shown, model.volumes)

    def _original(self, model: _Model, role: str) -> Mesh:
        raw = self._data[model.file].files.get(f"{model.entry}.{role}")
        mesh: Mesh = Mesh() if raw is None else format_named("mesh").read(raw, ReadContext(model.file))
        for submesh in mesh.submeshes if role == "mesh" else ():
            submesh.material = _OF_THE_LEVEL + submesh.material
        return mesh
