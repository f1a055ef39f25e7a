"""Makes what an editor exported into the level's scene again, with the level's own meshes wherever nothing changed."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from ogretool.converters.editable import marks
from ogretool.converters.editable.matching import merged_hulls, merged_mesh, placed_part
from ogretool.converters.editable.way_out import hull_contents, volume_kind
from ogretool.core.errors import JobError
from ogretool.formats.context import ReadContext
from ogretool.formats.level_data import read_level_data
from ogretool.formats.registry import format_named
from ogretool.geometry.transform import Transform
from ogretool.model.level import data as keys
from ogretool.model.level.data import LevelData
from ogretool.model.mesh import Mesh, SubMesh
from ogretool.model.scene import Entity, Node, Scene
from ogretool.resources.bundle import Bundle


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
    if not any(marks.FILE_KEY in node.user_data for node in scene.nodes()):
        if any(marks.VOLUME in name or "/[0] " in name for name in bundle.generated.materials):
            message = "it has a level's materials but not its extras, so all that it shows became solid"
            bundle.report.add("warning", "convert/stale-level-data", f"{message}; export with Custom Properties")
        return bundle
    made = {id(node): replace(node, user_data=dict(node.user_data)) for node in scene.nodes()}
    for node in made.values():
        kept = [made[id(child)] for child in node.children if marks.SKY_KEY not in child.user_data]
        node.children = sorted(kept, key=_order)
    scene = replace(scene, root=made[id(scene.root)])
    _Restorer(bundle).restore(scene)
    return bundle.with_root(scene, "scene")


def _order(node: Node) -> float:
    order = node.user_data.get(marks.ORDER_KEY)
    return order if isinstance(order, int) else float("inf")


class _Restorer:
    def __init__(self, bundle: Bundle[Scene]) -> None:
        self._bundle = bundle
        self._data: dict[str, LevelData] = {}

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
            raw = self._bundle.file(file)
            if raw is None:
                raise JobError(f"the level's side file '{file}' was not found; put it beside this file, or use -r")
            data = self._data[file] = read_level_data(raw, file)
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
                number = marks.material_number(submesh.material)
                if model and number is not None and number < len(names):
                    model.surfaces.append(placed_part(mesh, submesh, world, model.world, names[number]))
                elif model and isinstance(hull, int):
                    model.volumes[hull].append(placed_part(mesh, submesh, world, model.world, ""))
                elif marks.VOLUME in submesh.material:
                    self._bundle.report.loss(f"left out the volume in '{node.name}', which belongs to no brush now")
                else:
                    others.append(submesh)
            if others:
                # The level's brushes already say what is solid there.
                node.objects.append(Entity(each.name, Mesh(others, mesh.shared_vertices), user_data={"solid": False}))

    def _finish(self, model: _Model) -> None:
        carried, generated = self._data[model.file].nodes[model.entry], self._bundle.generated
        mesh = merged_mesh(self._original(model, "mesh"), model.surfaces)
        if mesh.submeshes:
            model.node.objects.append(Entity(model.node.name, mesh))
        hulls = self._original(model, "hulls")
        shown = {place for place, hull in enumerate(hulls.submeshes) if volume_kind(hull_contents(hull), carried)}
        name = model.node.user_data[keys.COLLISION_MESH_KEY] = generated.names.file("collision", ".mesh")
        generated.meshes[name] = merged_hulls(hulls, shown, model.volumes)

    def _original(self, model: _Model, role: str) -> Mesh:
        raw = self._data[model.file].files.get(f"{model.entry}.{role}")
        mesh: Mesh = Mesh() if raw is None else format_named("mesh").read(raw, ReadContext(model.file))
        return mesh
