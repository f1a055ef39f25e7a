"""Reads `<manualObject>`, our own element for geometry given in the scene file."""

import re

from ogretool.core.errors import AssetError
from ogretool.core.findings import examples
from ogretool.formats.dotscene.objects import DEFAULT_MATERIAL
from ogretool.formats.dotscene.reading import Reading, take_all
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.manual_object import ManualObject
from ogretool.model.scene import ManualGeometry
from ogretool.model.scene.element import Element

_RULE = "scene/bad-manual-object"
_UV = re.compile(r"uv[0-9]?")
_INDICES = {"triangle": "indices", "quad": "indices", "index": "values"}


def read_manual_object(reading: Reading, element: Element) -> ManualGeometry:
    builder = ManualObject(element.attributes.get("name", ""))
    has_vertices = False
    for section in take_all(element, "section"):
        has_vertices |= section.find("vertex") is not None
        _read_section(reading, section, builder)
    return ManualGeometry(
        mesh=builder.convert_to_mesh() if has_vertices else Mesh(),
        cast_shadows=reading.flag(element, "castShadows", True),
        visible=reading.flag(element, "visible", True),
    )


def _read_section(reading: Reading, section: Element, builder: ManualObject) -> None:
    current, take = section, section.attributes.pop
    try:
        builder.begin(take("material", "") or DEFAULT_MATERIAL, take("operation", "triangle_list"))
        for current in section.children:
            if current.tag == "vertex":
                _read_vertex(reading, current, builder)
            elif current.tag in _INDICES:
                getattr(builder, current.tag)(*_indices(reading, current))
        current = section
        builder.end()
    except AssetError as error:
        if error.line is None:
            error.line, error.rule = current.line, _RULE
        raise
    unread = [name for each in section.walk() for name in each.attributes]
    unread += [f"<{each.tag}>" for each in section.children if each.tag != "vertex" and each.tag not in _INDICES]
    if unread:
        message = f"a mesh has no place for {examples(dict.fromkeys(unread))}"
        said = reading.report.add("warning", "scene/ignored-value", message, line=section.line, where=reading.where)
        content = [[each.tag, each.attributes] for each in section.walk()]
        reading.report.pass_over("values", f"in the manual object '{builder.name}'", content, said=said)


def _read_vertex(reading: Reading, vertex: Element, builder: ManualObject) -> None:
    def numbers(name: str) -> list[float]:
        return [reading.parse(word, name, vertex) for word in _words(vertex.attributes.pop(name, ""))]

    builder.position(*numbers("position"))
    for name, call in (("normal", "normal"), ("tangent", "tangent"), ("colour", "colour"), ("color", "colour")):
        if name in vertex.attributes:
            getattr(builder, call)(*numbers(name))
    for name in sorted(filter(_UV.fullmatch, vertex.attributes)):
        builder.texture_coord(*numbers(name))


def _indices(reading: Reading, element: Element) -> list[int]:
    name = _INDICES[element.tag]
    words = element.attributes.pop(name, "").replace(",", " ").split()
    if not words or not all(re.fullmatch("-?[0-9]{1,10}", word) for word in words):
        raise reading.error(_RULE, f'<{element.tag}> needs {name} as whole numbers, such as {name}="0 1 2"', element)
    return [int(word) for word in words]


def _words(text: str) -> list[str]:
    """A comma before a space parts two numbers. Any other is a decimal comma."""
    return text.replace(", ", " ").split()
