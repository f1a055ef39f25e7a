"""Numbers as spreadsheets write them. Whether `1.000` is one or a thousand, only the table's other numbers tell."""

import re
from collections.abc import Iterable

from ogretool.formats.common.numbers import parse_float

_GROUPED = re.compile(r"[-+]?\d{1,3}(?:([ .,'\u00a0\u202f])\d{3})(?:\1\d{3})*+(?:(?!\1)[.,]\d+)?")
_TWO_READINGS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([.,])\d{3}")
_OTHER_MARK = {".": ",", ",": "."}


class Notation:
    def __init__(self, cells: Iterable[str], separator: str) -> None:
        self._separator = separator
        self._decimal_marks = {_decimal_mark(cell) for cell in cells if not _TWO_READINGS.fullmatch(cell)} - {""}

    def read(self, cell: str) -> float:
        cell = cell.replace("\u2212", "-")
        if twofold := _TWO_READINGS.fullmatch(cell):
            mark = twofold[1]
            if self._decimal_marks == {_OTHER_MARK[mark]}:
                cell = cell.replace(mark, "")
            elif mark == self._separator and self.is_in_doubt(cell):
                raise ValueError(
                    "may have a decimal comma or a thousands separator; write it with a point or with neither"
                )
        elif (grouped := _GROUPED.fullmatch(cell)) and grouped[1] != _decimal_mark(cell):
            cell = cell.replace(grouped[1], "")
        return parse_float(cell)

    def is_in_doubt(self, cell: str) -> bool:
        """Where no other number tells, semicolons between the cells go with a decimal comma."""
        twofold = _TWO_READINGS.fullmatch(cell)
        if twofold is None or len(self._decimal_marks) == 1:
            return False
        return bool(self._decimal_marks) or twofold[1] != ("," if self._separator == ";" else ".")


def _decimal_mark(cell: str) -> str:
    """The last point or comma; but one that is repeated separates thousands, which leaves the other."""
    last = cell[max(cell.rfind("."), cell.rfind(",")) :][:1]
    if last not in _OTHER_MARK:
        return ""
    return last if cell.count(last) == 1 else _OTHER_MARK[last]
