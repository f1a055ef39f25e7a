"""Gives a level's scene its way back from glTF. For an editor, it cuts the world up and shows unseen brushes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ogretool.converters.editable.materials import marked
from ogretool.converters.editable.sky import sky_node
from ogretool.core import marks
from ogretool.core.errors import JobError
from ogretool.core.findings import LOSS
from ogretool.formats.context import WriteContext
from ogretool.formats.level_data import read_level_data, write_level_data
from ogretool.formats.registry import format_named
from ogretool.geometry.arrays import Array, level_to_scene_axes, transform_points
from ogretool.geometry.transform import Colour
from ogretool.model.level import data as keys
from ogretool.model.level.data import HULL_NAME, KEY_PREFIX, CarriedNode, LevelData
from ogretool.model.level.records import Contents
from ogretool.model.material import Material
from ogretool.model.material.derivation import passes_from_pbr, pbr_of
from ogretool.model.material.pbr import Pbr
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.scene import Entity, Node, Scene
from ogretool.resources.bundle import Bundle

VOLUME = "[volume]"
"""Leads the name of a volume's material."""

_PIECE_SIZE = 1024
_OPACITY = 0.25
# The first that a brush has gives its name and colour.
_VOLUMES: dict[int, tuple[str, Colour]] = {
    Contents.TRIGGER: ("trigger", (1, 0.5, 0, _OPACITY)),
    Contents.LAVA: ("lava", (1, 0.1, 0, _OPACITY)),
    Contents.SLIME: ("slime", (0.2, 0.8, 0, _OPACITY)),
    Contents.WATER: ("water", (0, 0.3, 1, _OPACITY)),
    Contents.FOG: ("fog", (0.7, 0.7, 0.7, _OPACITY)),
    Contents.PLAYERCLIP: ("clip", (1, 0, 0.6, _OPACITY)),
    Contents.MONSTERCLIP | Contents.BOTCLIP: ("bot clip", (0.5, 0, 1, _OPACITY)),
    Contents.NODROP: ("nodrop", (0.3, 0.3, 0, _OPACITY)),
}
_OF_AN_UNSEEN_MODEL: tuple[str, Colour] = ("brush", (1, 1, 0, _OPACITY))
_WITH_A_SURFACE = Contents.LAVA | Contents.SLIME | Contents.WATER | Contents.FOG
_ON_VOLUME = 0.5


def for_editor(bundle: Bundle[Scene], *, editable: bool) -> Bundle[Scene]:
    """Without `editable`, the scene looks as it did, and gains only the marks and the side file."""
    files = {str(node.user_data[keys.DATA_KEY]) for node in bundle.root.nodes() if keys.DATA_KEY in node.user_data}
    raw = bundle.file(next(iter(files))) if len(files) == 1 else None
    if raw is None:
        raise JobError("--editable is for a level, or for a scene that was made from one and has its .level.json")
    scene, generated = bundle.root, bundle.generated
    bundle = replace(bundle, generated=replace(generated, materials=dict(generated.materials)))
    layout = _Layout(bundle, read_level_data(raw, files.pop()), editable)
    made = {id(node): layout.node_for(node, order) for order, node in enumerate(scene.nodes())}
    for node in scene.nodes():
        made[id(node)].children += [made[id(child)] for child in node.children]
    root = made[id(scene.root)]
    del root.user_data[marks.ORDER_KEY]
    generated.files[layout.file] = write_level_data(layout.data)
    if editable:
        root.children += filter(None, (sky_node(sky, bundle, layout.bounds()) for sky in scene.skies))
    else:
        message = f"only {layout.file} has the brushes, for the way back to a level"
        bundle.report.add("note", LOSS, f"{message}; --editable shows triggers, clip and water as objects")
    return bundle.with_root(replace(scene, root=root, skies=[] if editable else scene.skies), "scene")


class _Layout:
    def __init__(self, bundle: Bundle[Scene], data: LevelData, editable: bool) -> None:
        self._bundle, self.data, self._editable = bundle, data, editable
        self.file = f"{bundle.generated.names.stem}.edit.json"
        for number, name in enumerate(data.materials):
            material = bundle.material(name) or _material(name, Pbr())
            bundle.generated.materials[name] = marked(_lit_by_vertex(material) if editable else material, number)
        for atlas in data.atlases:
            if (image := bundle.file(atlas.image)) is not None:
                data.files[atlas.image] = image

    def bounds(self) -> Array:
        """In the scene as it now stands."""
        grid = self.data.light_grid
        places = (world for node, world in self._bundle.root.placed_nodes() if keys.DATA_KEY in node.user_data)
        return transform_points(next(places), level_to_scene_axes(np.array([grid.minimum, grid.maximum])))

    def node_for(self, node: Node, order: int) -> Node:
        """Without the children that it had."""
        user_data = {key: value for key, value in node.user_data.items() if not key.startswith(KEY_PREFIX)}
        made = replace(node, user_data=user_data | {marks.ORDER_KEY: order}, children=[])
        entry = str(node.user_data.get(keys.NODE_KEY))
        if entry in self.data.nodes:
            made.user_data |= {marks.FILE_KEY: self.file, marks.ENTRY_KEY: entry}
            if self.data.nodes[entry].kind != "entity":
                own = next((each for each in node.objects if isinstance(each, Entity)), None)
                mesh = self._keep(entry, "mesh", own.mesh if own else None)
                hulls = self._keep(entry, "hulls", node.user_data.get(keys.COLLISION_MESH_KEY))
                if self._editable:
                    made.objects = [each for each in node.objects if each is not own]
                    self._lay_out(made, entry, mesh, hulls)
        return made

    def _lay_out(self, made: Node, entry: str, mesh: Mesh, hulls: Mesh) -> None:
        carried, made.user_data[marks.LAID_OUT_KEY] = self.data.nodes[entry], 1
        left = [mesh.triangles_of(submesh) for submesh in mesh.submeshes]
        for place, label, submeshes in self._volumes(carried, hulls, mesh, left):
            is_the_model = not mesh.submeshes and not made.objects and carried.kind == "model"
            volume = made if is_the_model else _centred(f"{label} {place}", submeshes, entry)
            volume.user_data[marks.HULL_KEY] = place
            if is_the_model:
                made.objects.append(Entity(made.name, Mesh(submeshes)))
            else:
                made.children.append(volume)
        parts = [
            (submesh, triangles) for submesh, triangles in zip(mesh.submeshes, left, strict=True) if len(triangles)
        ]
        if carried.kind == "world":
            made.children += [piece for part in parts for piece in self._pieces(mesh, *part, entry)]
        elif parts:
            made.objects.append(Entity(made.name, Mesh([self._part(mesh, *part) for part in parts])))

    def _keep(self, entry: str, role: str, name: object) -> Mesh:
        """A mesh of the level, which also goes into the side file."""
        mesh = self._bundle.mesh(name) if isinstance(name, str | Mesh) else None
        if mesh is None:
            return Mesh()
        self.data.files[f"{entry}.{role}"] = format_named("mesh").write(mesh, WriteContext())
        return mesh

    def _volumes(
        self, carried: CarriedNode, hulls: Mesh, mesh: Mesh, left: list[Array]
    ) -> Iterator[tuple[int, str, list[SubMesh]]]:
        """Each hull's place, its kind and what shows it. A liquid takes its surface out of the triangles `left`."""
        for place, hull in enumerate(hulls.submeshes):
            contents = hull_contents(hull)
            kind = volume_kind(contents, carried)
            if kind is None:
                continue
            label, colour = kind
            name = f"{VOLUME} {label}"
            self._bundle.generated.materials[name] = _material(name, Pbr(colour, blending="alpha", lit=False))
            vertices, indices = hulls.compacted(hull)
            submeshes = [SubMesh(name, vertices, indices.ravel())]
            low, high = vertices.positions.min(axis=0) - _ON_VOLUME, vertices.positions.max(axis=0) + _ON_VOLUME
            for number, submesh in enumerate(mesh.submeshes if contents & _WITH_A_SURFACE else ()):
                look = self.data.materials.get(submesh.material)
                if look and self.data.shaders[look.shader].contents & contents & _WITH_A_SURFACE:
                    corners = mesh.vertices_of(submesh).positions[left[number]]
                    is_within = ((low <= corners) & (corners <= high)).all(axis=(1, 2))
                    submeshes += [self._part(mesh, submesh, left[number][is_within])] if is_within.any() else []
                    left[number] = left[number][~is_within]
            yield place, label, submeshes

    def _pieces(self, mesh: Mesh, submesh: SubMesh, triangles: Array, entry: str) -> Iterator[Node]:
        """One for each cube of space that the material is in."""
        cells = mesh.vertices_of(submesh).positions[triangles].mean(axis=1) // _PIECE_SIZE
        cell_of_triangle = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
        for cell in range(cell_of_triangle.max() + 1):
            part = self._part(mesh, submesh, triangles[cell_of_triangle == cell])
            yield _centred(f"{submesh.material.rpartition('/')[2]} {cell}", [part], entry)

    def _part(self, mesh: Mesh, submesh: SubMesh, triangles: Array) -> SubMesh:
        vertices, indices = mesh.compacted(replace(submesh, indices=triangles.ravel()))
        return SubMesh(submesh.material, vertices, indices.ravel())


def _material(name: str, pbr: Pbr) -> Material:
    return Material(name, passes_from_pbr(pbr), pbr=pbr)


def _lit_by_vertex(material: Material) -> Material:
    """Editors know no lightmaps, so the level's vertex colours show its light."""
    pbr = pbr_of(material)
    has_colours = pbr.vertex_colour or bool(pbr.lightmap)
    return _material(material.name, replace(pbr, lightmap=None, lit=False, vertex_colour=has_colours))


def hull_contents(hull: SubMesh) -> int:
    name = HULL_NAME.match(hull.name or "")
    return int(name[2], 16) if name and name[2] else Contents.SOLID


def volume_kind(contents: int, carried: CarriedNode) -> tuple[str, Colour] | None:
    """None for a brush that is not shown, because faces show where it is."""
    kind = next((kind for flags, kind in _VOLUMES.items() if contents & flags), None)
    if carried.kind == "model" and not carried.mesh_digest:
        return kind or _OF_AN_UNSEEN_MODEL
    return None if contents & Contents.SOLID else kind


def _centred(name: str, submeshes: list[SubMesh], entry: str) -> Node:
    """A node about the middle of its mesh, along each axis where that rounds no coordinate."""
    vertex_sets = [each.vertices for each in submeshes if each.vertices]
    points = np.concatenate([each.positions for each in vertex_sets])
    centre = np.rint((points.min(axis=0) + points.max(axis=0)) / 2)
    centre[((points - centre).astype(np.float64) + centre != points).any(axis=0)] = 0
    for submesh, each in zip(submeshes, vertex_sets, strict=True):
        submesh.vertices = VertexData.from_arrays(
            each.positions - centre, normals=each.normals, colours=each.colours, uvs=each.uvs
        )
    x, y, z = centre.tolist()
    return Node(name, (x, y, z), objects=[Entity(name, Mesh(submeshes))], user_data={marks.PIECE_KEY: entry})
