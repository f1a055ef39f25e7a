"""Reads `.mesh.xml` as exporters write it."""

from dataclasses import replace

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, counted
from ogretool.core.limits import check_limit
from ogretool.core.names import did_you_mean
from ogretool.formats.context import ReadContext
from ogretool.formats.mesh.layout import BAD_INDEX
from ogretool.formats.mesh.lods import NEW_STRATEGY_NAMES, distance_from_squared
from ogretool.formats.mesh.reader import UNUSED_DATA
from ogretool.formats.mesh_xml.buffers import BOUNDS_ATTRIBUTES, flag, required, slots_of, whole_number
from ogretool.formats.mesh_xml.tables import Document, Table
from ogretool.formats.mesh_xml.unread import record_unread
from ogretool.geometry.arrays import Array
from ogretool.model.mesh import (
    LARGEST_SHORT_INDEX,
    MAX_ELEMENTS,
    OPERATION_NAMES,
    Bounds,
    Mesh,
    Operation,
    Semantic,
    SubMesh,
    VertexData,
    VertexElement,
    owner_name,
)
from ogretool.model.mesh.extras import (
    BONE_WEIGHT,
    LodIndices,
    LodLevel,
    MorphKey,
    Pose,
    PoseKey,
    VertexAnimation,
    VertexTrack,
)
from ogretool.model.scene.element import Element

WRONG_COUNT = "mesh/wrong-count"
NARROW_INDICES = "mesh/narrow-indices"

_OPERATIONS = {name: number for number, name in OPERATION_NAMES.items()}
_BONES = 1 << 16


def read(data: bytes, context: ReadContext) -> Mesh:
    document = Document(data, context.report)
    if document.root.tag != "mesh":
        raise AssetError(f"the root element is <{document.root.tag}>, not <mesh>", line=document.root.line)
    with np.errstate(all="ignore"):
        return _MeshReader(document, context.report).read()


def _indices(values: Array, lines: Array, count: int, noun: str = "vertex") -> Array:
    """Rows of numbers as indices below `count`."""
    bad = np.argwhere(~((values >= 0) & (values < count) & (values == np.floor(values))))
    if len(bad):
        value = float(values[tuple(bad[0])])
        cause = f"is out of range: the count is {count:,}" if value.is_integer() else "is not a whole number"
        raise AssetError(f"{noun} index {value:.15g} {cause}", line=int(lines[bad[0][0]]), rule=BAD_INDEX)
    return values.astype(np.uint32)


def _index(element: Element, name: str, count: int, noun: str) -> int:
    return int(_indices(np.array([whole_number(element, name)]), np.array([element.line]), count, noun)[0])


def _face_indices(faces: Table, operation: int, vertex_count: int) -> Array:
    """In a strip or fan, each face after the first adds its v1 alone."""
    used = np.zeros(faces.rows.shape, bool)
    if operation in (Operation.TRIANGLE_LIST, Operation.LINE_LIST):
        used[:, : 3 if operation == Operation.TRIANGLE_LIST else 2] = True
    elif operation in (Operation.TRIANGLE_STRIP, Operation.TRIANGLE_FAN):
        used[:1] = used[:, 0] = True
    else:
        used = ~np.isnan(faces.rows)
    if len(absent := np.argwhere(used & np.isnan(faces.rows))):
        row, column = absent[0]
        raise AssetError(f"<face> has no v{column + 1}", line=int(faces.lines[row]))
    if not used.all():
        return _indices(np.where(used, faces.rows, 0), faces.lines, vertex_count)[used]
    return _indices(faces.rows, faces.lines, vertex_count).ravel()


class _MeshReader:
    """It takes each element out of its parent as it reads it, so that what is left can be reported."""

    def __init__(self, document: Document, report: Report) -> None:
        self.document = document
        self.report = report
        self.number = document.numbers.single
        self.mesh = Mesh()
        self._parents: dict[int, Element] = {}

    def read(self) -> Mesh:
        mesh, root = self.mesh, self.document.root
        if shared := self.first(root, "sharedgeometry"):
            vertices = self.geometry(shared)
            mesh.shared_vertices = vertices if vertices.count else None
        self.bone_weights(root, mesh.shared_vertices)
        for element in self.listed(root, "submeshes", "submesh"):
            mesh.submeshes.append(self.submesh(element))
        if link := self.first(root, "skeletonlink"):
            mesh.skeleton = required(link, "name") or None
        if detail := self.first(root, "levelofdetail"):
            self.levels_of_detail(detail)
        self.submesh_details(root)
        mesh.poses = [self.pose(each) for each in self.listed(root, "poses", "pose")]
        mesh.animations = [self.animation(each) for each in self.listed(root, "animations", "animation")]
        if bounds := self.first(root, "stored_bounds"):
            mesh.bounds = self.bounds(bounds)
        record_unread(self._parents.values(), self.document, self.report)
        return mesh

    def take(self, parent: Element, *tags: str) -> list[Element]:
        taken = [child for child in parent.children if child.tag in tags]
        parent.children = [child for child in parent.children if child.tag not in tags]
        self._parents |= {id(each): each for each in (parent, *taken)}
        return taken

    def first(self, parent: Element, tag: str) -> Element | None:
        """OGRE reads only the first of a tag."""
        found = self.take(parent, tag)
        for repeat in found[1:]:
            parent.children.append(self._parents.pop(id(repeat)))
        return found[0] if found else None

    def listed(self, parent: Element, list_tag: str, *tags: str) -> list[Element]:
        holder = self.first(parent, list_tag)
        return self.take(holder, *tags) if holder else []

    def check_count(self, element: Element, name: str, actual: int) -> None:
        stated = element.attributes.get(name, "").strip()
        if stated != str(actual) and (stated or (actual and name == "vertexcount")):
            claim = f"{name}='{stated}'" if stated else f"no {name}"
            message = f"<{element.tag}> has {claim}, but holds {actual:,}; all that it holds is read"
            self.report.add("warning", WRONG_COUNT, message, line=element.line)

    def geometry(self, element: Element) -> VertexData:
        vertices = VertexData(0, [], line=element.line)
        uv_sets = sources = 0
        for buffer in self.take(element, "vertexbuffer"):
            slots, rows = slots_of(buffer), self.document.table(buffer, "vertex").rows
            if not slots:
                continue
            if sources and len(rows) != vertices.count:
                message = f"this buffer has {len(rows):,} vertices, and the one before it has {vertices.count:,}"
                raise AssetError(message, line=buffer.line)
            vertices.count = len(rows)
            for slot in slots:
                numbers, rows = rows[:, : slot.width], rows[:, slot.width :]
                index = uv_sets if slot.semantic == Semantic.UV else 0
                uv_sets += slot.semantic == Semantic.UV
                vertices.elements.append(VertexElement(slot.semantic, slot.stored, slot.data(numbers), index, sources))
            sources += 1
            if len(vertices.elements) > MAX_ELEMENTS:
                raise AssetError(f"a vertex cannot have {len(vertices.elements)} elements", line=buffer.line)
        self.check_count(element, "vertexcount", vertices.count)
        return vertices

    def bone_weights(self, owner: Element, vertices: VertexData | None) -> None:
        holder = self.first(owner, "boneassignments")
        if holder is None:
            return
        rows, lines = self.document.table(holder, "vertexboneassignment")
        if vertices is not None:
            vertices.weights = np.empty(len(rows), BONE_WEIGHT)
            vertices.weights["vertex"] = _indices(rows[:, 0], lines, vertices.count)
            vertices.weights["bone"] = _indices(rows[:, 1], lines, _BONES, "bone")
            vertices.weights["weight"] = rows[:, 2]
        elif len(rows):
            message = f"left out: {counted(len(rows), 'bone weight')} without vertices to belong to"
            said = self.report.add("warning", UNUSED_DATA, message, line=holder.line)
            self.report.pass_over("bone weights", "without vertices", rows.tobytes(), said=said)

    def submesh(self, element: Element) -> SubMesh:
        name = element.attributes.get("operationtype", "triangle_list")
        if name not in _OPERATIONS:
            raise AssetError(f"there is no operation '{name}'{did_you_mean(name, _OPERATIONS)}", line=element.line)
        submesh = SubMesh(
            element.attributes.get("material", ""), self.own_vertices(element), np.empty(0, np.uint32),
            _OPERATIONS[name], wide_indices=flag(element, "use32bitindexes"), line=element.line,
        )  # fmt: skip
        if faces := self.first(element, "faces"):
            table = self.document.table(faces, "face")
            self.check_count(faces, "count", len(table.rows))
            submesh.indices = _face_indices(table, submesh.operation, self.mesh.vertices_of(submesh).count)
        if submesh.index_bits == 32 and not submesh.wide_indices:
            message = f"it has indices past {LARGEST_SHORT_INDEX} without use32bitindexes; they are kept in 32 bits"
            where = owner_name(len(self.mesh.submeshes))
            self.report.add("warning", NARROW_INDICES, message, line=element.line, where=where)
        self.bone_weights(element, submesh.vertices)
        for alias in self.listed(element, "textures", "texture"):
            submesh.texture_aliases.append((required(alias, "alias"), required(alias, "name")))
        return submesh

    def own_vertices(self, submesh: Element) -> VertexData | None:
        """OGRE's releases disagree on an absent `usesharedvertices`, so then the presence of geometry decides."""
        if flag(submesh, "usesharedvertices") and self.mesh.shared_vertices:
            return None
        if geometry := self.first(submesh, "geometry"):
            return self.geometry(geometry)
        if self.mesh.shared_vertices is None:
            raise AssetError("the submesh has no <geometry>, and the mesh has no shared vertices", line=submesh.line)
        return None

    def submesh_details(self, root: Element) -> None:
        submeshes = self.mesh.submeshes
        for element in self.listed(root, "submeshnames", "submeshname", "submesh"):
            name, number = required(element, "name"), whole_number(element, "index")
            if number < len(submeshes):
                submeshes[number].name = name
            else:
                message = f"there is no submesh {number}; the name '{name}' is left out"
                said = self.report.add("warning", UNUSED_DATA, message, line=element.line)
                self.report.pass_over("name", f"of submesh {number}", name, said=said)
        for element in self.listed(root, "extremes", "submesh_extremes"):
            submeshes[_index(element, "index", len(submeshes), "submesh")].extremes = self.points(element, "position")

    def points(self, parent: Element, tag: str) -> Array:
        return self.document.table(parent, tag).rows.astype(np.float32)

    def levels_of_detail(self, element: Element) -> None:
        mesh = self.mesh
        strategy = element.attributes.get("strategy", mesh.lod_strategy)
        mesh.lod_strategy = NEW_STRATEGY_NAMES.get(strategy, strategy)
        levels = self.take(element, "lodmanual", "lodgenerated")
        check_limit("objects", len(levels) * len(mesh.submeshes), "index lists in levels of detail", line=element.line)
        for level in levels:
            if "value" in level.attributes or "fromdepthsquared" not in level.attributes:
                value = self.number(level, "value")
            else:
                value = distance_from_squared(self.number(level, "fromdepthsquared"))
            if level.tag == "lodmanual":
                mesh.lods.append(LodLevel(value, required(level, "meshname")))
            else:
                mesh.lods.append(LodLevel(value, None, self.reduced_indices(level)))

    def reduced_indices(self, level: Element) -> list[LodIndices]:
        submeshes = self.mesh.submeshes
        parts = [LodIndices(np.empty(0, np.uint32), 0, 0) for _ in submeshes]
        for faces in self.take(level, "lodfacelist"):
            number = _index(faces, "submeshindex", len(submeshes), "submesh")
            table = self.document.table(faces, "face")
            self.check_count(faces, "numfaces", len(table.rows))
            indices = _face_indices(table, Operation.TRIANGLE_LIST, self.mesh.vertices_of(submeshes[number]).count)
            parts[number] = LodIndices(indices, 0, len(indices))
        return parts

    def target(self, element: Element) -> tuple[int | None, int]:
        """The submesh that a pose or track moves, and how many vertices that has."""
        mesh = self.mesh
        if required(element, "target") != "mesh":
            number = _index(element, "index", len(mesh.submeshes), "submesh")
            return number, mesh.vertices_of(mesh.submeshes[number]).count
        if mesh.shared_vertices is None:
            message = f"the target of <{element.tag}> is the shared vertices, and the mesh has none"
            raise AssetError(message, line=element.line, rule=BAD_INDEX)
        return None, mesh.shared_vertices.count

    def pose(self, element: Element) -> Pose:
        submesh, count = self.target(element)
        rows, lines = self.document.table(element, "poseoffset")
        offsets, normals = np.hsplit(rows[:, 1:].astype(np.float32), 2)
        pose = Pose(element.attributes.get("name", ""), submesh, _indices(rows[:, 0], lines, count), offsets)
        return pose if np.isnan(normals).all() else replace(pose, normals=np.where(np.isnan(normals), 0, normals))

    def animation(self, element: Element) -> VertexAnimation:
        animation = VertexAnimation(required(element, "name"), self.number(element, "length"))
        if base := self.first(element, "baseinfo"):
            animation.base = (base.attributes.get("baseanimationname", ""), self.number(base, "basekeyframetime"))
        animation.tracks = [self.track(each) for each in self.listed(element, "tracks", "track")]
        return animation

    def track(self, element: Element) -> VertexTrack:
        submesh, count = self.target(element)
        kind, keys = required(element, "type"), self.listed(element, "keyframes", "keyframe")
        if kind == "morph":
            return VertexTrack(submesh, True, [self.morph_key(key, count) for key in keys])
        if kind == "pose":
            return VertexTrack(submesh, False, [], [self.pose_key(key) for key in keys])
        raise AssetError(f"a track's type is morph or pose, not '{kind}'", line=element.line)

    def morph_key(self, key: Element, count: int) -> MorphKey:
        positions, normals = self.points(key, "position"), self.points(key, "normal")
        if len(positions) != count or len(normals) not in (0, count):
            found = f"{counted(len(positions), 'position')} and {counted(len(normals), 'normal')}"
            raise AssetError(f"the key has {found} for {counted(count, 'vertex', 'vertices')}", line=key.line)
        return MorphKey(self.number(key, "time"), positions, normals if len(normals) else None)

    def pose_key(self, key: Element) -> PoseKey:
        influences = [
            (
                _index(reference, "poseindex", len(self.mesh.poses), "pose"),
                self.number(reference, "influence") if "influence" in reference.attributes else 1.0,
            )
            for reference in self.take(key, "poseref")
        ]
        return PoseKey(self.number(key, "time"), influences)

    def bounds(self, element: Element) -> Bounds | None:
        """The bounds that a binary mesh had, unless the vertices have been moved out of them since."""
        x, y, z, *high, radius = (self.number(element, name) for name in BOUNDS_ATTRIBUTES)
        stored = Bounds((x, y, z), (high[0], high[1], high[2]), radius)
        return stored if stored.is_sound and stored.holds(self.mesh.measure_bounds()) else None
