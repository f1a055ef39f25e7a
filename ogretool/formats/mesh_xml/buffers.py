"""How the elements of a vertex buffer are named in XML, and how their numbers stand for what is stored."""

import math
import re
from dataclasses import dataclass

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.formats.common.numbers import parse_float
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import float32
from ogretool.model.mesh import MAX_ELEMENTS, Semantic
from ogretool.model.mesh.vertex_types import (
    COLOUR_ABGR,
    COLOUR_ARGB,
    FLOAT3,
    PACKED_10_10_10_2,
    VERTEX_TYPES,
    from_floats,
)
from ogretool.model.scene.element import Element

DECIMAL_COMMA = "mesh/decimal-comma"

# As the C libraries of Windows print them.
_NOT_FINITE = re.compile(r"\s*([-+]?)(?:1\.#(INF)|1\.#IND|1\.#[QS]NAN|nan\(\w*\))\d*\s*", re.IGNORECASE)

NAMES = {
    Semantic.POSITION: ("positions", "position"),
    Semantic.NORMAL: ("normals", "normal"),
    Semantic.TANGENT: ("tangents", "tangent"),
    Semantic.BINORMAL: ("binormals", "binormal"),
    Semantic.DIFFUSE: ("colours_diffuse", "colour_diffuse"),
    Semantic.SPECULAR: ("colours_specular", "colour_specular"),
    Semantic.UV: ("texture_coords", "texcoord"),
}
"""Each semantic that XML can hold, in the order of a vertex, with its buffer's attribute and its own tag."""
COLOURS = (Semantic.DIFFUSE, Semantic.SPECULAR)
BOUNDS_ATTRIBUTES = ("x0", "y0", "z0", "x1", "y1", "z1", "radius")

_TYPE_NUMBERS = {kind.name: number for number, kind in VERTEX_TYPES.items()}
_UV_TYPES = {
    **{str(dimensions): dimensions - 1 for dimensions in (1, 2, 3, 4)},
    **{name: number for name, number in _TYPE_NUMBERS.items() if name[:-1] in ("float", "half", "short", "ubyte")},
    "colour": COLOUR_ABGR,
    "colour_abgr": COLOUR_ABGR,
    "colour_argb": COLOUR_ARGB,
}


def flag(element: Element, name: str) -> bool:
    return element.attributes.get(name, "").strip().lower().startswith(("true", "yes", "1", "on"))


def required(element: Element, name: str) -> str:
    if name not in element.attributes:
        raise AssetError(f"<{element.tag}> has no {name}", line=element.line)
    return element.attributes[name]


def whole_number(element: Element, name: str) -> int:
    text = required(element, name).strip()
    if not (text.isascii() and text.isdecimal() and len(text) <= 18):
        raise AssetError(f"{name}='{text}' of <{element.tag}> is not a whole number from 0 up", line=element.line)
    return int(text)


class Numbers:
    """Reads numbers. Those that are not finite are kept, as in a binary mesh, for the checks to find."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._has_met_comma = False

    def single(self, element: Element, name: str) -> float:
        return float32(self.parse(required(element, name), element, name))

    def parse(self, text: str, element: Element, name: str) -> float:
        try:
            if text.isascii() and "_" not in text:
                return float(text)
        except ValueError:
            pass
        if odd := _NOT_FINITE.fullmatch(text):
            return float(odd[1] + "inf") if odd[2] else math.nan
        try:
            value = parse_float(text)
        except ValueError as cause:
            raise AssetError(f"{name}='{text}' of <{element.tag}> {cause}", line=element.line) from None
        if "," in text and not self._has_met_comma:
            self._has_met_comma = True
            message = (
                f"{name}='{text}' is read as {value:g}, and so is each decimal comma after it; OGRE stops at a comma"
            )
            self._report.add("warning", DECIMAL_COMMA, message, line=element.line)
        return value


@dataclass(frozen=True, slots=True)
class Slot:
    """One element of a vertex. `type` is what OGRE's converter makes of it, and `stored` what the binary had."""

    semantic: Semantic
    number: int
    """Which UV set of its buffer it is."""
    type: int
    stored: int

    @property
    def tag(self) -> str:
        return NAMES[self.semantic][1]

    @property
    def stored_attribute(self) -> str:
        """Our own attribute of `<vertexbuffer>`, which OGRE passes over."""
        return f"stored_{self.tag}" + (f"_{self.number}" if self.semantic == Semantic.UV else "")

    @property
    def is_colour(self) -> bool:
        """Whether its numbers share one attribute."""
        return self.type in (COLOUR_ABGR, COLOUR_ARGB)

    @property
    def width(self) -> int:
        return max(width_of(self.type), width_of(self.stored))

    @property
    def attributes(self) -> tuple[str, ...]:
        is_uv = self.semantic == Semantic.UV
        if self.is_colour:
            return ("u" if is_uv else "value",)
        return tuple(("uvwx" if is_uv else "xyzw")[: self.width])

    def data(self, numbers: Array) -> Array:
        """The numbers of the XML as the rows to store."""
        kind = VERTEX_TYPES[self.stored]
        with np.errstate(all="ignore"):
            if self.is_colour and kind.one == 255:
                # OGRE cuts the fraction off. The hundredth keeps a value that was printed short from losing a step.
                numbers = np.floor(numbers * 255 + 0.01) / 255
            elif self.stored == self.type and kind.component == "i2":
                return from_floats(_TYPE_NUMBERS["ushort4"], numbers * 65535).view(np.int16)
            elif self.stored == self.type and kind.name == "ubyte4":
                numbers = numbers * 255
        return from_floats(self.stored, numbers[:, : width_of(self.stored)])


def width_of(type_number: int) -> int:
    return 4 if type_number == PACKED_10_10_10_2 else VERTEX_TYPES[type_number].components


def slot_for(semantic: Semantic, number: int, stored: int) -> Slot:
    """The slot to write an element in: always of a type that every release's converter reads."""
    if semantic in COLOURS:
        return Slot(semantic, number, COLOUR_ABGR, stored)
    has_own_width = semantic == Semantic.UV or (semantic == Semantic.TANGENT and width_of(stored) == 4)
    return Slot(semantic, number, width_of(stored) - 1 if has_own_width else FLOAT3, stored)


def slots_of(buffer: Element) -> list[Slot]:
    """The elements that a `<vertexbuffer>` declares."""
    slots = []
    for semantic, (attribute, _) in NAMES.items():
        if semantic == Semantic.UV:
            slots += [
                _declared(buffer, semantic, number, _uv_type(buffer, number)) for number in range(_uv_sets(buffer))
            ]
        elif flag(buffer, attribute):
            has_w = semantic == Semantic.TANGENT and buffer.attributes.get("tangent_dimensions", "").strip() == "4"
            slots.append(_declared(buffer, semantic, 0, COLOUR_ABGR if semantic in COLOURS else FLOAT3 + has_w))
    return slots


def _declared(buffer: Element, semantic: Semantic, number: int, type_number: int) -> Slot:
    plain = Slot(semantic, number, type_number, type_number)
    name = buffer.attributes.get(plain.stored_attribute)
    if name is not None and name not in _TYPE_NUMBERS:
        raise AssetError(f"{plain.stored_attribute}='{name}' names no vertex type", line=buffer.line)
    return plain if name is None else Slot(semantic, number, type_number, _TYPE_NUMBERS[name])


def _uv_sets(buffer: Element) -> int:
    if buffer.attributes.get("texture_coords", "").strip().lower() in ("", "false"):
        return 0
    count = whole_number(buffer, "texture_coords")
    if count > MAX_ELEMENTS:
        raise AssetError(f"a vertex buffer cannot have {count:,} UV sets", line=buffer.line)
    return count


def _uv_type(buffer: Element, number: int) -> int:
    attribute = f"texture_coord_dimensions_{number}"
    name = buffer.attributes.get(attribute, "2").strip()
    if name not in _UV_TYPES:
        raise AssetError(f"{attribute}='{name}' names no type of UV set", line=buffer.line)
    return _UV_TYPES[name]
