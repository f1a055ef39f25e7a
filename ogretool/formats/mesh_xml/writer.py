"""Writes `.mesh.xml` with exact floats.

Vertex types and bounds have no place in OGRE's XML. They go in `stored_` attributes and a `stored_bounds` element,
which OGRE passes over.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ogretool.core.findings import Noun
from ogretool.core.losses import Losses
from ogretool.core.names import encode_name
from ogretool.formats.common.numbers import format_float
from ogretool.formats.common.rows import format_rows
from ogretool.formats.common.xml.writing import escape
from ogretool.formats.context import WriteContext
from ogretool.formats.mesh.lods import check_expanded_lods
from ogretool.formats.mesh.writer import require_writable
from ogretool.formats.mesh_xml.buffers import BOUNDS_ATTRIBUTES, NAMES, Slot, slot_for
from ogretool.geometry.arrays import Array
from ogretool.model.mesh import OPERATION_NAMES, Mesh, Operation, Semantic, SubMesh, VertexData, VertexElement
from ogretool.model.mesh.extras import Pose, VertexAnimation, VertexTrack
from ogretool.model.mesh.vertex_types import VERTEX_TYPES, from_floats

_XYZ = 'x="{}" y="{}" z="{}"'
_Value = str | int | float | bool | None


def write(mesh: Mesh, context: WriteContext) -> bytes:
    require_writable(mesh)
    check_expanded_lods(mesh)
    writer = _MeshWriter(mesh)
    writer.write()
    writer.losses.report_to(context.report)
    return writer.output.getvalue()


def _text(value: _Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return format_float(value) if isinstance(value, float) else escape(str(value))


def _target(submesh: int | None) -> dict[str, _Value]:
    return {"target": "mesh" if submesh is None else "submesh", "index": submesh}


class _Output:
    def __init__(self) -> None:
        self.output = io.BytesIO()
        self.output.write(b'<?xml version="1.0"?>\n')
        self._indent = ""

    def _tag(self, tag: str, attributes: dict[str, _Value], end: str) -> None:
        pairs = "".join(f' {name}="{_text(value)}"' for name, value in attributes.items() if value is not None)
        self.output.write(encode_name(f"{self._indent}<{tag}{pairs}{end}\n"))

    def leaf(self, tag: str, /, **attributes: _Value) -> None:
        self._tag(tag, attributes, "/>")

    @contextmanager
    def element(self, tag: str, /, **attributes: _Value) -> Iterator[None]:
        self._tag(tag, attributes, ">")
        self._indent += "\t"
        yield
        self._indent = self._indent[:-1]
        self._tag(f"/{tag}", {}, ">")

    def rows(self, template: str, *columns: Array) -> None:
        self.output.writelines(format_rows(f"{self._indent}{template}\n", columns))


class _MeshWriter(_Output):
    def __init__(self, mesh: Mesh) -> None:
        super().__init__()
        self.mesh = mesh
        self.losses = Losses()
        self._lose("edge list", len(mesh.edge_lists))

    def _lose(self, noun: Noun, count: int) -> None:
        self.losses.add("left out of the XML: {}", noun, count=count)

    def write(self) -> None:
        mesh = self.mesh
        with self.element("mesh"):
            if mesh.shared_vertices:
                self._geometry("sharedgeometry", mesh.shared_vertices)
            with self.element("submeshes"):
                for submesh in mesh.submeshes:
                    self._submesh(submesh)
            if mesh.skeleton is not None:
                self.leaf("skeletonlink", name=mesh.skeleton)
            self._bone_weights(mesh.shared_vertices)
            if mesh.lods:
                self._levels_of_detail()
            self._names()
            self._poses_and_animations()
            self._extremes()
            if mesh.bounds and mesh.bounds != mesh.measure_bounds():
                numbers = (*mesh.bounds.minimum, *mesh.bounds.maximum, mesh.bounds.radius)
                self.leaf("stored_bounds", **dict(zip(BOUNDS_ATTRIBUTES, numbers, strict=True)))

    def _submesh(self, submesh: SubMesh) -> None:
        with self.element(
            "submesh", material=submesh.material, usesharedvertices=submesh.vertices is None,
            use32bitindexes=submesh.index_bits == 32, operationtype=OPERATION_NAMES[submesh.operation],
        ):  # fmt: skip
            if submesh.texture_aliases:
                with self.element("textures"):
                    for alias, texture in submesh.texture_aliases:
                        self.leaf("texture", alias=alias, name=texture)
            if len(submesh.indices):
                first, rest = self._faces(submesh.indices, submesh.operation)
                with self.element("faces", count=len(first) + len(rest)):
                    self._face_rows(first)
                    self._face_rows(rest)
            if submesh.vertices:
                self._geometry("geometry", submesh.vertices)
            self._bone_weights(submesh.vertices)

    def _faces(self, indices: Array, operation: int) -> tuple[Array, Array]:
        """The indices of whole faces, and those that each stand alone after them."""
        if operation in (Operation.TRIANGLE_STRIP, Operation.TRIANGLE_FAN):
            return np.resize(indices, (1, 3)), indices[3:, None]
        corners = 3 if operation == Operation.TRIANGLE_LIST else 2 if operation == Operation.LINE_LIST else 1
        whole, rest = divmod(len(indices), corners)
        self._lose(("index that makes no whole face", "indices that make no whole face"), rest)
        return indices[: whole * corners].reshape(whole, corners), indices[:0, None]

    def _face_rows(self, faces: Array) -> None:
        self.rows("<face " + " ".join(f'v{corner + 1}="{{}}"' for corner in range(faces.shape[1])) + "/>", faces)

    def _geometry(self, tag: str, vertices: VertexData) -> None:
        with self.element(tag, vertexcount=vertices.count):
            for elements in self._buffers(vertices):
                first_uv = sum(each.semantic != Semantic.UV for each in elements)
                slots = [slot_for(each.semantic, max(n - first_uv, 0), each.type) for n, each in enumerate(elements)]
                columns = [self._numbers(element, slot) for element, slot in zip(elements, slots, strict=True)]
                with self.element("vertexbuffer", **_declaration(slots)):
                    self.rows(f"<vertex>{''.join(map(_template, slots))}</vertex>", *columns)

    def _buffers(self, vertices: VertexData) -> list[list[VertexElement]]:
        """The elements that XML can hold, buffer by buffer. UV sets get their numbers from this order."""
        uv_sets = sorted((each for each in vertices.elements if each.semantic == Semantic.UV), key=lambda e: e.index)
        singles = {each.semantic: each for each in reversed(vertices.elements) if each.semantic != Semantic.UV}
        held = [singles[semantic] for semantic in NAMES if semantic in singles]
        blending = sum(each.semantic not in NAMES for each in vertices.elements)
        self._lose("blend element", blending)
        self._lose("repeated vertex element", len(vertices.elements) - blending - len(held) - len(uv_sets))
        has_gap = any(each.index != number for number, each in enumerate(uv_sets))
        self._lose(("gap in the numbers of UV sets", "gaps in the numbers of UV sets"), has_gap)
        buffers: dict[int, list[VertexElement]] = {}
        for element in held:
            buffers.setdefault(element.source, []).append(element)
        source = 0
        for element in uv_sets:
            source = max(source, element.source)
            buffers.setdefault(source, []).append(element)
        return [buffers[source] for source in sorted(buffers)]

    def _numbers(self, element: VertexElement, slot: Slot) -> Array:
        if element.data.dtype != np.float32:
            again = from_floats(element.type, element.floats())
            is_rounded = not np.array_equal(again, element.data, equal_nan=True)
            self._lose(("vertex element's last digits", "vertex elements' last digits"), is_rounded)
        return element.columns(slot.width, 1.0 if slot.is_colour else 0.0)

    def _bone_weights(self, vertices: VertexData | None) -> None:
        if vertices and len(weights := vertices.weights):
            with self.element("boneassignments"):
                template = '<vertexboneassignment vertexindex="{}" boneindex="{}" weight="{}"/>'
                self.rows(template, weights["vertex"], weights["bone"], weights["weight"])

    def _levels_of_detail(self) -> None:
        lods = self.mesh.lods
        manual = any(level.mesh is not None for level in lods)
        with self.element("levelofdetail", strategy=self.mesh.lod_strategy, numlevels=len(lods) + 1, manual=manual):
            for level in lods:
                if level.mesh is not None:
                    self.leaf("lodmanual", value=level.value, meshname=level.mesh)
                    continue
                with self.element("lodgenerated", value=level.value):
                    for number, part in enumerate(level.submeshes):
                        faces, _ = self._faces(part.indices, Operation.TRIANGLE_LIST)
                        with self.element("lodfacelist", submeshindex=number, numfaces=len(faces)):
                            self._face_rows(faces)

    def _names(self) -> None:
        names = {number: each.name for number, each in enumerate(self.mesh.submeshes) if each.name is not None}
        if names:
            with self.element("submeshnames"):
                for number, name in names.items():
                    self.leaf("submeshname", name=name, index=number)

    def _extremes(self) -> None:
        points = {number: each.extremes for number, each in enumerate(self.mesh.submeshes) if each.extremes is not None}
        if points:
            with self.element("extremes"):
                for number, rows in points.items():
                    with self.element("submesh_extremes", index=number):
                        self.rows(f"<position {_XYZ}/>", rows)

    def _poses_and_animations(self) -> None:
        if self.mesh.poses:
            with self.element("poses"):
                for pose in self.mesh.poses:
                    self._pose(pose)
        if self.mesh.animations:
            with self.element("animations"):
                for animation in self.mesh.animations:
                    self._animation(animation)

    def _pose(self, pose: Pose) -> None:
        with self.element("pose", **_target(pose.submesh), name=pose.name):
            if pose.normals is None:
                self.rows(f'<poseoffset index="{{}}" {_XYZ}/>', pose.vertices, pose.offsets)
            else:
                template = f'<poseoffset index="{{}}" {_XYZ} nx="{{}}" ny="{{}}" nz="{{}}"/>'
                self.rows(template, pose.vertices, pose.offsets, pose.normals)

    def _animation(self, animation: VertexAnimation) -> None:
        with self.element("animation", name=animation.name, length=animation.length):
            if animation.base:
                self.leaf("baseinfo", baseanimationname=animation.base[0], basekeyframetime=animation.base[1])
            with self.element("tracks"):
                for track in animation.tracks:
                    kind = "morph" if track.morphs else "pose"
                    with self.element("track", **_target(track.submesh), type=kind), self.element("keyframes"):
                        self._keys(track)

    def _keys(self, track: VertexTrack) -> None:
        for morph in track.morph_keys:
            with self.element("keyframe", time=morph.time):
                if morph.normals is None:
                    self.rows(f"<position {_XYZ}/>", morph.positions)
                else:
                    self.rows(f"<position {_XYZ}/><normal {_XYZ}/>", morph.positions, morph.normals)
        for key in track.pose_keys:
            with self.element("keyframe", time=key.time):
                for pose, influence in key.influences:
                    self.leaf("poseref", poseindex=pose, influence=influence)


def _declaration(slots: list[Slot]) -> dict[str, _Value]:
    attributes: dict[str, _Value] = {}
    for slot in slots:
        is_uv = slot.semantic == Semantic.UV
        attributes[NAMES[slot.semantic][0]] = slot.number + 1 if is_uv else True
        if is_uv:
            attributes[f"texture_coord_dimensions_{slot.number}"] = VERTEX_TYPES[slot.type].components
        elif slot.semantic == Semantic.TANGENT:
            attributes["tangent_dimensions"] = VERTEX_TYPES[slot.type].components
        if slot.stored != slot.type:
            attributes[slot.stored_attribute] = VERTEX_TYPES[slot.stored].name
    return attributes


def _template(slot: Slot) -> str:
    value = "{} {} {} {}" if slot.is_colour else "{}"
    return f"<{slot.tag} " + " ".join(f'{name}="{value}"' for name in slot.attributes) + "/>"
