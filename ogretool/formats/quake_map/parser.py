"""The text of a `.map` as entities with their brushwork. Sides of the three forms may be mixed."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.limits import check_limit
from ogretool.formats.common.text import decode_text
from ogretool.formats.quake_map import projections
from ogretool.geometry.arrays import Array
from ogretool.model.level import LevelEntity
from ogretool.model.level.brushwork import SHADER_FOLDER, SIDE, SOLID, Brushwork, MapEntity, Patch, normals_of

_LARGEST = 1e12
_MOST_SIDES = 1024
_WIDEST_PATCH = 255

_GAP = re.compile(r"(?:\s++|(?://|[;#])[^\n]*+|/\*.*?\*/|\x1a)*+", re.DOTALL)
_WORD = re.compile(r'"[^"\n]*+"|[(){}\[\]]|[^\s(){}\[\]"]++|"')
_SHADER = re.compile(r'"[^"\n]*+"|[^\s"]++')
# TrenchBroom writes \" for a quote, while Radiant ends a Windows path with a bare backslash.
_QUOTED = re.compile(r'"((?:\\"(?=[^\n"]*+")(?![ \t]++"[^\n"]*+"[ \t]*+$)|[^"\n])*+)"', re.MULTILINE)
_NUMBER = r"[-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?+[0-9]{1,3})?+"
_IS_NUMBER = re.compile(_NUMBER)


class _Form(NamedTuple):
    """The words of a side or a control point. In `layout`, n is a number and s a shader."""

    layout: str
    pattern: re.Pattern[str]
    project: Callable[[Array, Array], Array] | None

    @staticmethod
    def of(layout: str, project: Callable[[Array, Array], Array] | None = None) -> "_Form":
        parts = {"n": rf"({_NUMBER})(?![^\s()\[\]{{}}/])", "s": f"(?P<shader>{_SHADER.pattern})"}
        return _Form(layout, re.compile(r"\s*+".join(parts.get(each) or re.escape(each) for each in layout)), project)


_CLASSIC = _Form.of("(nnn)(nnn)(nnn)snnnnn", projections.classic)
_VALVE = _Form.of("(nnn)(nnn)(nnn)s[nnnn][nnnn]nnn", projections.valve)
_PRIMITIVE = _Form.of("(nnn)(nnn)(nnn)((nnn)(nnn))s", projections.primitive)
_CONTROL_POINT = _Form.of("(nnnnn)")
_PATCH_HEADS = {"patchdef2": _Form.of("{s(nnnnn)("), "patchdef3": _Form.of("{s(nnnnnnn)(")}
_FLAGS = re.compile(r"(?:[ \t]++([-+]?[0-9]{1,10})[ \t]++([-+]?[0-9]{1,10})[ \t]++([-+]?[0-9]{1,10})(?:\.[0-9]*+)?)?")


def parse_map(data: bytes, report: Report) -> list[MapEntity]:
    text = _Text(decode_text(data))
    entities: list[MapEntity] = []
    while word := text.peek():
        if word.lower() == "version":
            raise text.error("this is a map of Doom 3 or Quake 4; only Quake 3's form is read")
        check_limit("objects", len(entities) + 1, "entities", line=text.line)
        entities.append(_EntityParser(text, report).parse())
    if not entities:
        raise text.error("it holds no entity")
    return entities


class _Text:
    """A position that always stands at the start of a word, or at the end."""

    def __init__(self, text: str) -> None:
        self.text, self.position, self.line = text, 0, 1
        self.move_to(0)

    def move_to(self, position: int) -> None:
        gap = _GAP.match(self.text, position)
        assert gap
        self.line += self.text.count("\n", self.position, gap.end())
        self.position = gap.end()

    def peek(self, pattern: re.Pattern[str] = _WORD) -> str:
        word = pattern.match(self.text, self.position)
        return word[0] if word else ""

    def take(self, pattern: re.Pattern[str] = _WORD) -> str:
        word = self.peek(pattern)
        self.move_to(self.position + len(word))
        return word

    def expect(self, word: str, within: str) -> None:
        if self.peek() != word:
            raise self.unexpected(f"'{word}'", within)
        self.take()

    def error(self, message: str, line: int | None = None) -> AssetError:
        return AssetError(message, line=line or self.line)

    def unexpected(self, wanted: str, within: str) -> AssetError:
        found = f"not '{self.peek()[:40]}'" if self.peek() else "but the file ends"
        return self.error(f"{within} needs {wanted} here, {found}")

    def values(self, forms: tuple[_Form, ...], within: str) -> tuple[_Form, list[str], str, int]:
        """The form that stands here, its numbers, its shader, and where it ends."""
        for form in forms:
            if match := form.pattern.match(self.text, self.position):
                numbers, place = list(match.groups()), form.pattern.groupindex.get("shader")
                return form, numbers, numbers.pop(place - 1) if place else "", match.end()
        line_end = self.text.find("\n", self.position)
        raise self._fault_in(forms[-1] if "[" in self.text[self.position : line_end] else forms[0], within)

    def _fault_in(self, form: _Form, within: str) -> AssetError:
        """Go through it word by word, to say which is wrong."""
        first_line = self.line
        for each in form.layout:
            word = self.peek(_SHADER if each == "s" else _WORD)
            if not {"n": _IS_NUMBER.fullmatch(word), "s": word}.get(each, word == each):
                if word and self.line > first_line and each == "n":
                    return self.error(f"{within} ends before its last number", first_line)
                return self.unexpected({"n": "a number", "s": "a shader"}.get(each, f"'{each}'"), within)
            self.move_to(self.position + len(word))
        return self.error(f"{within} has a comment in its midst", first_line)


class _Side(NamedTuple):
    form: _Form
    numbers: list[str]
    shader: int
    flags: list[int]
    line: int


class _EntityParser:
    def __init__(self, text: _Text, report: Report) -> None:
        self._text, self._report = text, report
        self._line = text.line
        self._shaders: dict[str, int] = {}
        self._brushes: list[tuple[int, int]] = []
        self._sides: list[_Side] = []
        self._patches: list[Patch] = []

    def parse(self) -> MapEntity:
        text, pairs = self._text, []
        text.expect("{", "an entity")
        while (word := text.peek()) != "}":
            if word == "{":
                self._shape()
            elif word.startswith('"'):
                pairs.append(self._pair())
            else:
                raise text.unexpected("a key, a brush or '}'", f"the entity of line {self._line}")
        text.take()
        brushwork = Brushwork(list(self._shaders), np.array(self._brushes, SOLID), self._side_records(), self._patches)
        return MapEntity(LevelEntity(pairs), brushwork, self._line)

    def _pair(self) -> tuple[str, str]:
        text, line = self._text, self._text.line
        key = text.take(_QUOTED)
        value = text.take(_QUOTED) if key and text.line == line else ""
        if not value:
            raise text.error("a key and its value each need two quotes, all on one line", line)
        return key[1:-1], value[1:-1].replace('\\"', '"')

    def _shape(self) -> None:
        text, line = self._text, self._text.line
        check_limit("objects", len(self._sides) + len(self._brushes) + len(self._patches), "brush sides", line=line)
        text.take()
        kind = text.peek().lower()
        if kind in _PATCH_HEADS:
            self._patch(kind, line)
        elif kind == "brushdef":
            text.take()
            text.expect("{", "a brushDef")
            self._brush((_PRIMITIVE,), line)
            text.take()
        elif re.fullmatch(r"[a-z]+def[0-9a-z]*", kind):
            self._unknown_shape(line)
        else:
            self._brush((_CLASSIC, _VALVE), line)
        text.expect("}", f"the brush or patch of line {line}")

    def _brush(self, forms: tuple[_Form, ...], line: int) -> None:
        text, first = self._text, len(self._sides)
        while (word := text.peek()) != "}":
            if word.startswith('"'):
                self._own_keys(line)
                continue
            if word != "(":
                raise text.unexpected("a side or '}'", f"the brush of line {line}")
            form, numbers, shader, end = text.values(forms, "a side")
            flags = _FLAGS.match(text.text, end)
            assert flags
            self._sides.append(
                _Side(form, numbers, self._shader(shader), [int(each) for each in flags.groups("0")], text.line)
            )
            text.move_to(flags.end())
        if len(self._sides) - first > _MOST_SIDES:
            raise text.error(f"a brush can have at most {_MOST_SIDES:,} sides", line)
        self._brushes.append((len(self._sides) - first, line))

    def _shader(self, word: str) -> int:
        return self._shaders.setdefault(SHADER_FOLDER + word.strip('"').replace("\\", "/"), len(self._shaders))

    def _patch(self, kind: str, line: int) -> None:
        text, within = self._text, f"the patch of line {line}"
        text.take()
        _, head, shader, end = text.values((_PATCH_HEADS[kind],), "a patch")
        columns, rows, *rest = (float(each) for each in head)
        if not all(3 <= size <= _WIDEST_PATCH and size % 2 == 1 for size in (columns, rows)):
            sizes = f"{head[0]} x {head[1]}"
            raise text.error(f"a patch needs odd sizes from 3 to {_WIDEST_PATCH}, and this is {sizes}", line)
        if any(rest):
            where = f"of patch {len(self._patches)}"
            self._report.pass_over("set of flags and subdivisions", where, rest, line=line, matters=False)
        text.move_to(end)
        points = []
        for _ in range(int(columns)):
            text.expect("(", within)
            for _ in range(int(rows)):
                _, numbers, _, end = text.values((_CONTROL_POINT,), within)
                points.append(numbers)
                text.move_to(end)
            text.expect(")", within)
        text.expect(")", within)
        self._own_keys(line)
        text.expect("}", within)
        net = self._checked(points, [line] * len(points)).reshape(int(columns), int(rows), 5).swapaxes(0, 1)
        self._patches.append(Patch(self._shader(shader), net, line))

    def _own_keys(self, line: int) -> None:
        """Old Radiants keep a brush's group so."""
        while self._text.peek().startswith('"'):
            key, value = self._pair()
            where = f"'{key}' of shape {len(self._brushes) + len(self._patches)}"
            self._report.pass_over("brush key", where, value, line=line, matters=False)

    def _unknown_shape(self, line: int) -> None:
        text = self._text
        kind, words = text.take(), ["{"]
        text.expect("{", f"a {kind}")
        depth = 1
        while depth:
            if not text.peek():
                raise text.unexpected("'}'", f"the {kind} of line {line}")
            words.append(text.take())
            depth += (words[-1] == "{") - (words[-1] == "}")
        self._report.pass_over(f"{kind} block", f"after {len(self._brushes)} brushes", words, line=line)

    def _side_records(self) -> Array:
        records = np.zeros(len(self._sides), SIDE)
        for form in (_CLASSIC, _VALVE, _PRIMITIVE):
            rows = [number for number, side in enumerate(self._sides) if side.form is form]
            if not (rows and form.project):
                continue
            _, words, shaders, flags, lines = zip(*(self._sides[row] for row in rows), strict=True)
            numbers = self._checked(list(words), list(lines))
            records["points"][rows] = points = numbers[:, :9].reshape(-1, 3, 3)
            records["projection"][rows] = form.project(normals_of(points), numbers[:, 9:])
            records["in_pixels"][rows] = form is not _PRIMITIVE
            records["shader"][rows], records["line"][rows] = shaders, lines
            for name, column in zip(("contents", "surface_flags", "value"), np.array(flags).T, strict=True):
                records[name][rows] = column.astype(SIDE[name])
        return records

    def _checked(self, words: list[list[str]], lines: list[int]) -> Array:
        numbers = np.array(words, np.float64)
        if len(wrong := np.argwhere(np.abs(numbers) > _LARGEST)):
            row, column = wrong[0]
            raise self._text.error(f"the number {words[row][column][:40]} is too large", lines[row])
        return numbers
