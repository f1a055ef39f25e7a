"""The values of attributes, with errors that name the line."""

import math
import re

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.formats.common.numbers import parse_float
from ogretool.geometry.transform import float32
from ogretool.model.scene.element import Element

DECIMAL_COMMA = "mesh/decimal-comma"

# As the C libraries of Windows print them.
_NOT_FINITE = re.compile(r"\s*([-+]?)(?:1\.#(INF)|1\.#IND|1\.#[QS]NAN|nan\(\w*\))\d*\s*", re.IGNORECASE)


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
