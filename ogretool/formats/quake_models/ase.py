"""ASE, the text export of 3ds Max, in which many map models come. Its objects become submeshes, a material each."""

import re
from dataclasses import dataclass, field

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.limits import check_limit
from ogretool.formats.common.numbers import parse_double
from ogretool.formats.common.text import decode_text
from ogretool.formats.context import ReadContext
from ogretool.formats.quake_models.skins import Skins
from ogretool.geometry.arrays import Array, area_normals, level_to_scene_axes, unit_vectors
from ogretool.geometry.groups import first_rows, label_rows, sums
from ogretool.model.mesh import Mesh, SubMesh, VertexData

_WORD = re.compile(r'"[^"\n]*+"?|[{}]|[^\s{}":]++')
_IN_THE_GAME = re.compile(r"(?:^|/)((?:models|textures)/.*)", re.IGNORECASE)
_DEEPEST = 32
_OBJECTS = ("CAMERAOBJECT", "LIGHTOBJECT", "SHAPEOBJECT", "TM_ANIMATION", "MESH_ANIMATION", "MESH_MAPPINGCHANNEL")
_SAID_OTHERWISE = re.compile(r"3DSMAX_ASCIIEXPORT|COMMENT|TIMEVALUE|MATERIAL_COUNT|NUMSUBMTLS|MESH_NUM\w+")


@dataclass(slots=True)
class _Item:
    """`*KEY words`, perhaps with a block of further items."""

    key: str
    line: int
    words: list[str] = field(default_factory=list)
    items: list["_Item"] = field(default_factory=list)
    is_read: bool = False

    def all(self, key: str) -> list["_Item"]:
        found = [item for item in self.items if item.key == key]
        for item in found:
            item.is_read = True
        return found

    def one(self, key: str) -> "_Item":
        """An empty item if there is none."""
        return next(iter(self.all(key)), _Item(key, self.line))

    @property
    def text(self) -> str:
        return " ".join(self.words).strip('"')

    def numbers(self, *places: int) -> list[float]:
        if len(self.words) <= max(places):
            raise AssetError(f"*{self.key} has too few values", line=self.line)
        try:
            return [parse_double(word := self.words[place]) for place in places]
        except ValueError as error:
            raise AssetError(f"'{word[:40]}' in *{self.key} {error}", line=self.line) from None

    def rows(self, key: str, *places: int) -> Array:
        return np.array([item.numbers(*places) for item in self.all(key)]).reshape(-1, len(places))

    def pick(self, key: str, places: tuple[int, ...], values: Array) -> Array:
        """For each item of that key, the rows of `values` that it numbers."""
        numbers = self.rows(key, *places)
        if len(wrong := np.argwhere((numbers < 0) | (numbers >= len(values)))):
            message = f"*{key} names number {numbers[tuple(wrong[0])]:g}, and there are {len(values):,}"
            raise AssetError(message, line=self.all(key)[wrong[0, 0]].line)
        result: Array = values[numbers.astype(np.int64)]
        return result


def read(data: bytes, context: ReadContext) -> Mesh:
    document, skins = _parse(decode_text(data)), Skins(context)
    materials = document.one("MATERIAL_LIST").all("MATERIAL")
    objects = [each for holder in (document, *document.all("GROUP")) for each in holder.all("GEOMOBJECT")]
    mesh = Mesh([submesh for each in objects for submesh in _submeshes(each, materials, skins)])
    if not mesh.submeshes:
        raise AssetError("it has no *GEOMOBJECT with faces", line=1)
    _pass_over_the_rest(document, context.report)
    return mesh


def _parse(text: str) -> _Item:
    open_items = [last := _Item("", 1)]
    count = number = 0
    for number, line in enumerate(text.split("\n"), 1):
        for word in _WORD.findall(line):
            if word[0] == "*":
                open_items[-1].items.append(last := _Item(word[1:].upper(), number))
                count += 1
            elif word == "{" and len(open_items) < _DEEPEST and last is not open_items[-1]:
                open_items.append(last)
            elif word == "}" and len(open_items) > 1:
                last = open_items.pop()
            elif word in "{}" or not last.key:
                raise AssetError(f"'{word[:40]}' is out of place here", line=number)
            else:
                last.words.append(word)
        check_limit("objects", count, "items", line=number)
    if len(open_items) > 1:
        raise AssetError(f"the file ends inside the *{open_items[-1].key} of line {open_items[-1].line}", line=number)
    return open_items[0]


def _submeshes(thing: _Item, materials: list[_Item], skins: Skins) -> list[SubMesh]:
    mesh = thing.one("MESH")
    points, faces = mesh.one("MESH_VERTEX_LIST").rows("MESH_VERTEX", 1, 2, 3), mesh.one("MESH_FACE_LIST")
    corners = faces.pick("MESH_FACE", (2, 4, 6), np.arange(len(points)))
    if not len(corners):
        return []
    uvs = _at_corners(mesh, "MESH_TVERTLIST", "MESH_TVERT", "MESH_TFACE", len(corners))
    colours = _at_corners(mesh, "MESH_CVERTLIST", "MESH_VERTCOL", "MESH_CFACE", len(corners))
    columns = {
        "positions": level_to_scene_axes(points[corners.ravel()]),
        "normals": level_to_scene_axes(_normals(thing, points, corners)),
        "uvs": np.zeros((corners.size, 2)) if uvs is None else uvs[:, :2] * (1, -1) + (0, 1),
    }
    if colours is not None:
        columns["colours"] = np.column_stack([colours, np.ones(len(colours))])

    shaders = _shaders(thing, materials)
    of_face = _of_each_face(faces, "MESH_MTLID") % len(shaders)
    name = thing.one("NODE_NAME").text
    submeshes: list[SubMesh] = []
    for number in np.unique(of_face).tolist():
        rows = np.flatnonzero(of_face.repeat(3) == number)
        indices = label_rows(*(column[rows] + 0.0 for column in columns.values()))
        own = {key: column[rows[first_rows(indices)]] for key, column in columns.items()}
        data = VertexData.from_arrays(
            own["positions"], normals=own["normals"], colours=own.get("colours"), uvs=[own["uvs"]]
        )
        indices = indices.astype(data.index_type)
        label = f"{name}_{number}" if submeshes else name
        submeshes.append(SubMesh(skins.material(shaders[number]), data, indices, name=label or None))
    return submeshes


def _at_corners(mesh: _Item, values: str, value: str, face: str, count: int) -> Array | None:
    """Values that have faces of their own, which run beside those of the mesh."""
    faces = mesh.one(f"{face}LIST")
    picked = faces.pick(face, (1, 2, 3), mesh.one(values).rows(value, 1, 2, 3))
    if len(picked) not in (0, count):
        raise AssetError(f"*{faces.key} has {len(picked):,} faces, and the mesh has {count:,}", line=faces.line)
    return picked.reshape(-1, 3) if len(picked) else None


def _of_each_face(faces: _Item, key: str) -> Array:
    """The first number of an item that follows each face, or else 0."""
    numbers: list[int] = []
    for item in faces.items:
        if item.key == "MESH_FACE":
            numbers.append(0)
        elif item.key == key and numbers:
            item.is_read = True
            numbers[-1] = int(found[0]) if (found := re.match(r"[0-9]{1,9}", item.text)) else 0
    return np.array(numbers)


def _normals(thing: _Item, points: Array, corners: Array) -> Array:
    """Those of the file, which are in the object's own axes; or else by smoothing groups."""
    mesh, node = thing.one("MESH"), thing.one("NODE_TM")
    groups = _of_each_face(mesh.one("MESH_FACE_LIST"), "MESH_SMOOTHING").repeat(3)
    listed = mesh.one("MESH_NORMALS")
    listed.all("MESH_FACENORMAL")
    stored = listed.rows("MESH_VERTEXNORMAL", 1, 2, 3)
    axes = np.concatenate([node.rows(f"TM_ROW{row}", 0, 1, 2) for row in range(3)])
    if len(stored) == corners.size:
        return unit_vectors(stored @ np.linalg.pinv(axes).T if len(axes) == 3 and axes.any() else stored)
    labels = label_rows(corners.ravel(), np.where(groups > 0, groups, -1 - np.arange(corners.size)))
    return unit_vectors(sums(labels, area_normals(points[corners]).repeat(3, axis=0))[labels])


def _shaders(thing: _Item, materials: list[_Item]) -> list[str]:
    """One for each material number of a face. As for q3map2, a bitmap within the game overrules a material's name."""
    if not (materials and thing.all("MATERIAL_REF")):
        return [""]
    material = materials[int(thing.pick("MATERIAL_REF", (0,), np.arange(len(materials)))[0, 0])]
    shaders = []
    for each in material.all("SUBMATERIAL") or [material]:
        name, bitmap = each.one("MATERIAL_NAME").text, each.one("MAP_DIFFUSE").one("BITMAP").text.replace("\\", "/")
        in_the_game = _IN_THE_GAME.search(bitmap)
        is_a_shader = _IN_THE_GAME.search(name.replace("\\", "/")) or not bitmap
        shaders.append(in_the_game[1] if in_the_game else name if is_a_shader else bitmap.rpartition("/")[2])
    return shaders


def _pass_over_the_rest(document: _Item, report: Report) -> None:
    """Objects and animations matter. All other items, which the game's tools ignore too, are recorded as one."""
    settings, pending = [], document.items[::-1]
    while pending:
        item = pending.pop()
        if item.is_read:
            pending += item.items[::-1]
        elif item.key in _OBJECTS:
            report.pass_over(f"*{item.key}", item.one("NODE_NAME").text or item.text, _content(item), line=item.line)
        elif not _SAID_OTHERWISE.fullmatch(item.key):
            settings.append(item)
    if settings:
        noun = ("set of 3ds Max's settings", "sets of 3ds Max's settings")
        report.pass_over(noun, "", [_content(each) for each in settings], line=settings[0].line, matters=False)


def _content(item: _Item) -> list[object]:
    return [item.key, item.words, [_content(each) for each in item.items]]
