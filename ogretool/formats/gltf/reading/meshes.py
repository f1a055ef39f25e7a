"""glTF meshes as generated OGRE meshes, one for all the nodes that show it."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.formats.gltf.reading.deforming import Deformers, Origin, deformable
from ogretool.formats.gltf.reading.document import Document
from ogretool.formats.gltf.reading.materials import Materials, is_lit
from ogretool.formats.gltf.vocabulary import (
    GENERATOR,
    LINE_LOOP,
    NO_DIRECTION,
    OPERATIONS,
    OURS,
    TRIANGLES,
    Item,
    to_shown,
)
from ogretool.geometry.arrays import Array, area_normals, unit_vectors
from ogretool.model.mesh import MAX_UV_SETS, Mesh, Operation, Semantic, SubMesh, VertexData, VertexElement
from ogretool.model.mesh.posing import reshaped


@dataclass(frozen=True, slots=True)
class _Vertices:
    data: VertexData
    coloured: bool
    """Whether a material is to multiply by their colours."""


class Meshes:
    def __init__(self, document: Document, materials: Materials) -> None:
        self._document = document
        self._materials = materials
        self._is_ours = document.generator.startswith(GENERATOR)
        self._names: dict[tuple[object, ...], str] = {}
        self._by_geometry: dict[tuple[object, ...], str] = {}
        self._vertices: dict[tuple[str, bool], _Vertices] = {}
        self._picks: dict[VertexData, Array] = {}
        self._first_materials: dict[str, str | None] = {}
        self._submesh_count = self._vertex_count = 0

    def name_of(self, item: Item, shear: Array | None, deformers: Deformers) -> str:
        """The generated mesh. A node that shears gets a copy with the shear in its vertices."""
        key = (item.pointer, b"" if shear is None else np.round(shear, 6).tobytes(), *deformers.key)
        if key not in self._names:
            self._names[key] = self._read(item, deformers) if shear is None else self._sheared(item, shear, deformers)
        return self._names[key]

    def first_material(self, item: Item) -> str | None:
        """The generated material of a mesh that is not itself wanted."""
        if item.pointer not in self._first_materials:
            used = (self._materials.item_of(primitive) for primitive in item.children("primitives"))
            self._first_materials[item.pointer] = next((self._materials.name_of(m, coloured=False) for m in used), None)
        return self._first_materials[item.pointer]

    def _read(self, item: Item, deformers: Deformers) -> str:
        primitives = [each for each in item.children("primitives") if "POSITION" in each.child("attributes")]
        mesh = Mesh([self._submesh(primitive) for primitive in primitives])
        _share_vertices(mesh)
        origins = {
            None if submesh.vertices is None else number: Origin(
                primitive, self._picks.get(mesh.vertices_of(submesh), slice(None))
            )
            for number, (primitive, submesh) in enumerate(zip(primitives, mesh.submeshes, strict=True))
        }
        mesh = deformable(self._document, item, mesh, origins, deformers)
        for primitive in primitives if mesh.poses else ():
            primitive.dismiss("targets")  # primitives with the same vertices have the same
        if not self._is_ours:
            return self._add(item, mesh)
        # An entity's own materials made the writer repeat its mesh.
        key = (
            item.text("name"),
            *deformers.key,
            *(repr(each.members.get("indices", each.pointer)) for each in primitives),
        )
        if key not in self._by_geometry:
            self._by_geometry[key] = self._add(item, mesh)
        kept = self._document.context.generated.meshes[self._by_geometry[key]]
        for primitive, submesh, first in zip(primitives, mesh.submeshes, kept.submeshes, strict=True):
            if not primitive.extension(OURS).flag("overridden"):
                first.material = submesh.material
        return self._by_geometry[key]

    def _add(self, item: Item, mesh: Mesh) -> str:
        self._submesh_count += len(mesh.submeshes)
        check_limit("objects", self._submesh_count, "submeshes", where=item.pointer)
        # Vertices that several meshes share are saved with each.
        self._vertex_count += sum(vertices.count for vertices in mesh.vertex_sets().values())
        check_limit("triangles", self._vertex_count, "vertices in all meshes", where=item.pointer)
        generated = self._document.context.generated
        label = item.text("name") or f"mesh{item.pointer.rpartition('/')[2]}"
        own = "" if label == generated.names.stem else label.removeprefix(generated.names.stem + "_")
        name = generated.names.file(own, ".mesh")
        generated.meshes[name] = mesh
        return name

    def _submesh(self, primitive: Item) -> SubMesh:
        attributes, material = _own_attributes(primitive), self._materials.item_of(primitive)
        key = (repr((sorted(attributes.members.items()), primitive.members.get("targets"))), is_lit(material))
        if key not in self._vertices:
            self._vertices[key] = self._read_vertices(attributes, lit=is_lit(material))
        else:
            attributes.dismiss(*attributes.members)  # the first primitive with these has accounted for them
        vertices = self._vertices[key].data
        mode = primitive.choice("mode", (*OPERATIONS, LINE_LOOP), TRIANGLES)
        operation = OPERATIONS.get(mode, Operation.LINE_STRIP)
        indices = self._indices(primitive, vertices.count, mode)
        material_name = self._materials.name_of(material, coloured=self._vertices[key].coloured)
        ours = primitive.extension(OURS)
        submesh = SubMesh(material_name, vertices, indices, operation, ours.text("name") if "name" in ours else None)
        if mode >= TRIANGLES and is_lit(material) and "NORMAL" not in attributes and not self._is_ours:
            self._document.spend(len(indices) * 3 * len(vertices.elements) + vertices.count * 3, primitive)
            flat, picks = _with_flat_normals(submesh, vertices)
            if flat.vertices and picks is not None:
                self._picks[flat.vertices] = picks
            return flat
        return submesh

    def _indices(self, primitive: Item, vertex_count: int, mode: int) -> Array:
        if "indices" in primitive:
            order = self._document.indices(primitive, vertex_count)
        else:
            self._document.spend(vertex_count, primitive)
            order = np.arange(vertex_count)
        piece = {Operation.LINE_LIST: 2, Operation.TRIANGLE_LIST: 3}.get(OPERATIONS.get(mode, Operation.LINE_STRIP), 1)
        if len(order) < piece or len(order) % piece:
            raise primitive.error(f"{len(order):,} vertices do not make whole primitives of {piece} each")
        return np.append(order, order[0]) if mode == LINE_LOOP else order

    def _read_vertices(self, attributes: Item, *, lit: bool) -> _Vertices:
        positions = self._document.floats(attributes, "POSITION", 3)

        def read(key: str, *widths: int) -> Array | None:
            values = self._document.floats(attributes, key, *widths) if key in attributes else None
            if values is not None and len(values) != len(positions):
                raise attributes.error(f"it has {len(values):,} elements, and POSITION has {len(positions):,}", key)
            return values

        colours, coloured = read("COLOR_0", 3, 4), "COLOR_0" in attributes
        # Blender's way, and ours, to keep colours that no material uses.
        if colours is not None and "COLOR_1" in attributes and (colours == 1).all():
            colours, coloured = read("COLOR_1", 3, 4), False
        if colours is not None:
            colours = np.pad(
                colours if lit else to_shown(colours), ((0, 0), (0, 4 - colours.shape[1])), constant_values=1
            )
        uvs = [uv for number in range(MAX_UV_SETS) if (uv := read(f"TEXCOORD_{number}", 2)) is not None]
        normals, tangents = _with_zeros(read("NORMAL", 3)), _with_zeros(read("TANGENT", 4))
        data = VertexData.from_arrays(positions, normals=normals, colours=colours, uvs=uvs)
        if tangents is not None:
            kept = self._document.follow(attributes, "TANGENT", "accessors").extension(OURS)
            width = 3 if kept.flag("unsigned") else 4
            data.elements.append(VertexElement.of_floats(Semantic.TANGENT, tangents[:, :width]))
        return _Vertices(data, coloured)

    def _sheared(self, item: Item, shear: Array, deformers: Deformers) -> str:
        plain = self._document.context.generated.meshes[self.name_of(item, None, deformers)]
        sets = plain.vertex_sets()
        arrays = [each.data for vertices in sets.values() for each in vertices.elements]
        arrays += [*(each.indices for each in plain.submeshes), *(pose.offsets for pose in plain.poses)]
        self._document.spend(sum(each.size for each in arrays), item)
        matrix = np.eye(4)
        matrix[:3, :3] = shear
        return self._add(item, reshaped(plain, dict.fromkeys(sets, matrix)))


def _own_attributes(primitive: Item) -> Item:
    """Less the UV sets that our writer made up for a texture that asked for them."""
    attributes, stand_ins = primitive.child("attributes"), set(primitive.extension(OURS).texts("stand_ins"))
    attributes.dismiss(*stand_ins)
    return replace(attributes, members={key: each for key, each in attributes.members.items() if key not in stand_ins})


def _with_zeros(directions: Array | None) -> Array | None:
    if directions is not None:
        directions[directions[:, 0] == NO_DIRECTION[0], :3] = 0
    return directions


def _share_vertices(mesh: Mesh) -> None:
    for vertices, users in Counter(each.vertices for each in mesh.submeshes).most_common(1):
        if users > 1:
            mesh.shared_vertices = vertices
            for submesh in mesh.submeshes:
                submesh.vertices = None if submesh.vertices is vertices else submesh.vertices


def _with_flat_normals(submesh: SubMesh, vertices: VertexData) -> tuple[SubMesh, Array | None]:
    """glTF shades a primitive without normals flat.

    Vertices are split only if faces at an angle share them. Then the old number of each new one is returned too.
    """
    triangles = Mesh().triangles_of(submesh)
    facing = unit_vectors(area_normals(vertices.positions[triangles].astype(np.float64)))
    facing[~facing.any(axis=1), 1] = 1
    normals = np.tile(np.array([0.0, 1.0, 0.0]), (vertices.count, 1))
    normals[triangles] = facing[:, None]
    elements, picks = vertices.elements, None
    if not np.allclose(normals[triangles], facing[:, None], atol=1e-4):
        picks = triangles.ravel()
        elements = [replace(each, data=each.data[picks]) for each in elements]
        normals = np.repeat(facing, 3, axis=0)
        submesh = replace(submesh, indices=np.arange(len(normals)), operation=Operation.TRIANGLE_LIST)
    lit = VertexData.from_arrays(elements[0].data, normals=normals)
    lit.elements += elements[1:]
    return replace(submesh, vertices=lit), picks
