"""Meshes as glTF primitives. Vertices are written once, however many entities and materials draw them."""

from functools import cache

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.core.memory import check_geometry
from ogretool.formats.common.json_items import Json
from ogretool.formats.gltf.vocabulary import NO_DIRECTION, OPERATIONS, TRIANGLES, to_linear
from ogretool.formats.gltf.writing.builder import INDICES, VERTICES, Builder
from ogretool.formats.gltf.writing.materials import Materials, WrittenMaterial
from ogretool.formats.gltf.writing.morphs import Morphs
from ogretool.formats.gltf.writing.skins import Rig, Skins
from ogretool.formats.registry import stem_of
from ogretool.geometry.arrays import Array, dot
from ogretool.model.mesh import (
    LARGEST_SHORT_INDEX,
    LIST_OF,
    MAX_UV_SETS,
    Mesh,
    Operation,
    Semantic,
    SubMesh,
    VertexData,
    VertexElement,
)
from ogretool.model.scene import Entity
from ogretool.model.scene.shapes import PREFABS

_MODES = {operation: mode for mode, operation in OPERATIONS.items()}
_NEARLY_UNIT = 5e-3
_STRIPS = (Operation.LINE_STRIP, Operation.TRIANGLE_STRIP, Operation.TRIANGLE_FAN)


class Meshes:
    def __init__(self, builder: Builder, materials: Materials) -> None:
        self._builder = builder
        self._materials = materials
        self._meshes: dict[tuple[object, ...], int | None] = {}
        self._labels: dict[Mesh, str] = {}
        self._attributes: dict[VertexData, Json] = {}
        self._colours: dict[tuple[VertexData, bool, bool], Json] = {}
        self._indices: dict[SubMesh, Json | None] = {}
        self._skins = Skins(builder)
        self._rigs: dict[Mesh, Rig | None] = {}
        self._morphs: dict[Mesh, Morphs] = {}
        self._weights: dict[tuple[VertexData, Rig], Json] = {}
        self._submesh_count = self._triangle_count = self._vertex_count = self._weight_count = 0

    def rig_of(self, entity: Entity) -> Rig | None:
        mesh = self._met(entity)
        return self._rigs[mesh] if mesh else None

    def morphs_of(self, entity: Entity) -> Morphs | None:
        mesh = self._met(entity)
        return self._morphs.get(mesh) if mesh else None

    def index_of(self, entity: Entity) -> int | None:
        """The glTF mesh that looks as this entity does; None if its mesh is missing or draws nothing."""
        mesh = self._met(entity)
        if mesh is None:
            message = f"the mesh '{entity.mesh}' was not found; -r adds a place to look"
            self._builder.context.report.add("warning", "convert/missing-mesh", message)
            return None
        key = (mesh, entity.material, *entity.submesh_materials.items())
        if key not in self._meshes:
            self._meshes[key] = self._write(mesh, entity)
        return self._meshes[key]

    def _met(self, entity: Entity) -> Mesh | None:
        """The entity's mesh, with all that is done once for each."""
        mesh = self._find(entity.mesh)
        if mesh is not None and mesh not in self._labels:
            file_name = entity.mesh.replace("\\", "/").rpartition("/")[2] if isinstance(entity.mesh, str) else None
            self._labels[mesh] = entity.name if file_name is None else stem_of(file_name)
            triangles, vertices = mesh.extent()
            self._triangle_count += triangles
            self._vertex_count += vertices
            self._weight_count += mesh.weight_count
            check_limit("triangles", self._triangle_count, "triangles in all meshes")
            check_geometry("gltf", self._triangle_count, self._vertex_count, weights=self._weight_count)
            for part in _parts_left_out(mesh):
                self._builder.losses.add(f"the glTF leaves out the {part} of {{}}", "mesh", self._labels[mesh])
            self._rigs[mesh] = self._skins.rig_of(mesh, self._labels[mesh])
            if mesh.poses or mesh.animations:
                self._morphs[mesh] = Morphs(self._builder, mesh, self._labels[mesh])
        return mesh

    def _find(self, name: str | Mesh) -> Mesh | None:
        if not isinstance(name, str):
            return name
        if name in PREFABS:
            return _prefab(name)
        assets = self._builder.context.assets
        return assets.mesh(name) if assets else None

    def _write(self, mesh: Mesh, entity: Entity) -> int | None:
        self._submesh_count += len(mesh.submeshes)
        check_limit("objects", self._submesh_count, "submeshes, once for each set of materials,")
        drawn = (
            self._primitive(mesh, submesh, entity.material_of(number, submesh.material))
            for number, submesh in enumerate(mesh.submeshes)
        )
        primitives = [primitive for primitive in drawn if primitive]
        item: Json = {"name": self._labels[mesh], "primitives": primitives}
        if mesh in self._morphs and (names := self._morphs[mesh].names):
            item |= {"weights": [0] * len(names), "extras": {"targetNames": names}}
        return self._builder.add("meshes", item) if primitives else None

    def _primitive(self, mesh: Mesh, submesh: SubMesh, material_name: str) -> Json | None:
        vertices = mesh.vertices_of(submesh)
        if submesh not in self._indices:
            self._indices[submesh] = self._write_indices(mesh, submesh)
        topology = self._indices[submesh]
        if topology is None:
            return None
        if vertices not in self._attributes:
            self._attributes[vertices] = self._write_vertices(vertices, self._labels[mesh])
        material = self._materials.named(material_name)
        own = self._attributes[vertices]
        if material.uv_sets and "TEXCOORD_0" not in own:
            own["TEXCOORD_0"] = self._floats(np.zeros((vertices.count, 2)))
        # OGRE gives a texture the first UV set when the one that it asks for is absent.
        stand_ins = {f"TEXCOORD_{number}": own["TEXCOORD_0"] for number in range(material.uv_sets)}
        attributes = stand_ins | own | self._colour_attributes(vertices, material)
        primitive = {"attributes": attributes, **topology, "material": material.index}
        if rig := self._rigs[mesh]:
            if (vertices, rig) not in self._weights:
                self._weights[vertices, rig] = rig.attributes(vertices)
            attributes |= self._weights[vertices, rig]
        if mesh in self._morphs and (targets := self._morphs[mesh].targets(vertices)):
            primitive["targets"] = targets
        own_sets = sum(each.semantic == Semantic.UV for each in vertices.elements)
        if made_up := [key for number in range(own_sets, MAX_UV_SETS) if (key := f"TEXCOORD_{number}") in attributes]:
            self._builder.keep(primitive, {"stand_ins": made_up})
        if submesh.name is not None:
            self._builder.keep(primitive, {"name": submesh.name})
        if submesh.material != material_name:
            self._builder.keep(primitive, {"overridden": True})
        return primitive

    def _write_indices(self, mesh: Mesh, submesh: SubMesh) -> Json | None:
        primitives = mesh.primitives_of(submesh)
        if not len(primitives):
            self._builder.losses.add("glTF cannot hold {} with nothing that it can draw", "submesh", self._labels[mesh])
            return None
        if submesh.operation in _STRIPS:
            mode, order = _MODES[Operation(submesh.operation)], mesh.order_of(submesh)
        else:
            mode, order = _MODES[LIST_OF[primitives.shape[1]]], primitives.ravel()
        # The largest number of a type would restart a strip, and is not allowed.
        dtype = "<u2" if order.max() < LARGEST_SHORT_INDEX else "<u4"
        topology = {"indices": self._builder.accessor(order.astype(dtype), INDICES)}
        return topology if mode == TRIANGLES else topology | {"mode": mode}

    def _write_vertices(self, vertices: VertexData, label: str) -> Json:
        if not np.isfinite(vertices.positions).all():
            self._builder.losses.add("positions that are not finite became 0 in {}", "mesh", label)
        attributes = {"POSITION": self._floats(vertices.positions, bounded=True)}
        if (normals := vertices.normals) is not None:
            attributes["NORMAL"] = self._floats(_directions(normals))
            if tangent := vertices.element(Semantic.TANGENT):
                attributes["TANGENT"] = self._write_tangents(tangent)
        return attributes | {f"TEXCOORD_{number}": self._floats(uv) for number, uv in enumerate(vertices.uvs)}

    def _write_tangents(self, tangent: VertexElement) -> int:
        handedness = np.where(tangent.columns(4)[:, 3:] < 0, -1, 1)
        index = self._floats(np.hstack([_directions(tangent.columns(3)), handedness]))
        if tangent.floats().shape[1] < 4:
            self._builder.keep(self._builder.lists["accessors"][index], {"unsigned": True})
        return index

    def _colour_attributes(self, vertices: VertexData, material: WrittenMaterial) -> Json:
        """glTF always multiplies by COLOR_0. Colours that the material ignores are COLOR_1, as Blender writes them."""
        key = (vertices, material.takes_colours, material.lit)
        if key not in self._colours:
            sets = []
            if (colours := vertices.colours) is not None:
                linear = np.clip(_finite(colours), 0, 1) if material.lit else to_linear(_finite(colours))
                sets = [] if material.takes_colours else [np.full(colours.shape, 255, np.uint8)]
                sets.append(np.rint(linear * 0xFFFF).astype("<u2"))
            accessors = [self._builder.accessor(each, VERTICES) for each in sets]
            self._colours[key] = {f"COLOR_{number}": accessor for number, accessor in enumerate(accessors)}
        return self._colours[key]

    def _floats(self, values: Array, *, bounded: bool = False) -> int:
        return self._builder.accessor(_finite(values).astype("<f4", copy=False), VERTICES, bounded=bounded)


def _parts_left_out(mesh: Mesh) -> list[str]:
    vertex_sets = mesh.vertex_sets().values()
    elements = [each for vertices in vertex_sets for each in vertices.elements]
    labels = {each.label for each in elements}
    uv_widths = [each.floats().shape[1] for each in elements if each.semantic == Semantic.UV]
    parts = {
        "levels of detail": mesh.lods,
        "further vertex colours": labels & {"specular", "diffuse1"},
        "tangents without normals": any(
            each.element(Semantic.TANGENT) and not each.element(Semantic.NORMAL) for each in vertex_sets
        ),
        "texture aliases": any(each.texture_aliases for each in mesh.submeshes),
        "extreme points": any(each.extremes is not None for each in mesh.submeshes),
        "binormals": "binormal" in labels,
        "third and fourth texture coordinates": max(uv_widths, default=0) > 2,
    }
    return [part for part, is_there in parts.items() if is_there]


@cache
def _prefab(name: str) -> Mesh:
    """One for all entities, so that they are instances."""
    return PREFABS[name]()


def _finite(values: Array) -> Array:
    is_finite = np.isfinite(values)
    return values if is_finite.all() else np.where(is_finite, values, 0)


def _directions(values: Array) -> Array:
    """glTF allows only unit vectors. Those that are near enough keep their bits."""
    vectors = _finite(values).astype(np.float64)
    vectors[~vectors.any(axis=1)] = NO_DIRECTION
    lengths = np.sqrt(dot(vectors, vectors))[:, None]
    result: Array = vectors / np.where(np.abs(lengths - 1) < _NEARLY_UNIT, 1, lengths)
    return result
