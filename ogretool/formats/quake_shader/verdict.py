"""Whether ioquake3 takes a shader. The reader is lenient; this goes through the words exactly as the engine does.

The engine reads as many values as a keyword has, and takes the next word for a keyword even on the same line. So a
value too many, or a brace read as a value, ends in an unknown keyword.
"""

import re
from collections import deque
from typing import Literal, NamedTuple

from ogretool.core.names import encode_name

TOKEN = re.compile(r'"[^"\n]*"?|[^\x00- ]+')
MOST_STAGES = 8
MOST_FRAMES = 8
MOST_UV_CHANGES = 4
LONGEST_NAME = 63
"""In bytes, of a shader or an image."""

SKIPPED_PREFIXES = ("qer", "q3map")
_SUNS = ("q3map_sun", "q3map_sunext")
_VALUES = {
    **dict.fromkeys(("nomipmaps", "nopicmip", "polygonoffset", "entitymergable", "portal"), 0),
    **dict.fromkeys(("clamptime", "light", "cull", "sort"), 1),
}
_DEFORM_VALUES = {"bulge": 3, "normal": 2, "wave": 1, "move": 3}
"""Those before the wave, for the two that have one."""

Outcome = Literal["aborts", "dropped", "empty"]
"""The map stops with an error; or the default shader is drawn, for a fault or because there is nothing to draw."""


class Verdict(NamedTuple):
    outcome: Outcome
    cause: str
    line: int


class _StopError(Exception):
    """The engine reads no further."""


def judge_shader(body: str, first_line: int) -> Verdict | None:
    """None if the engine draws it, given its images. `body` runs from brace to brace, without comments."""
    engine = _Engine(body, first_line)
    try:
        engine.shader()
    except _StopError as stop:
        return Verdict(*stop.args)
    return engine.when_drawn


class _Engine:
    def __init__(self, body: str, first_line: int) -> None:
        lines = enumerate(body.split("\n"), first_line)
        self._words: deque[tuple[str, int]] = deque(
            (word.strip('"'), number) for number, line in lines for word in TOKEN.findall(line)
        )
        self._line = self._keyword_line = 0
        self._keyword = ""
        self._surplus_of: str | None = None
        """The keyword before this one, if that is on the same line."""
        self._lost_brace: tuple[str, int] | None = None
        self.when_drawn: Verdict | None = None

    def _drop(self, cause: str) -> _StopError:
        return _StopError("dropped", *(self._lost_brace or (cause, self._keyword_line)))

    def _next_keyword(self) -> str:
        if not self._words:
            raise self._drop("it has no closing brace")
        word, self._line = self._words.popleft()
        is_same_line = self._line == self._keyword_line and self._keyword not in ("{", "}")
        self._surplus_of = self._keyword if is_same_line else None
        self._keyword, self._keyword_line = word.lower(), self._line
        return word[0] if word.startswith(("{", "}")) else self._keyword

    def _unknown(self) -> _StopError:
        if self._surplus_of:
            return self._drop(f"'{self._keyword}' is left over after '{self._surplus_of}', and is no keyword")
        return self._drop(f"it has the unknown keyword '{self._keyword}'")

    def _value(self) -> str:
        """Empty at the end of a line, which the engine then leaves behind."""
        if not self._words:
            return ""
        word, line = self._words[0]
        if line != self._line:
            self._line = line
            return ""
        self._words.popleft()
        if word == "}" and not self._lost_brace:
            self._lost_brace = f"the closing brace is read as a value of '{self._keyword}'", line
        return word.lower()

    def _values(self, most: int) -> int:
        """How many there were."""
        return next((count for count in range(most) if not self._value()), most)

    def _rest_of_line(self) -> list[str]:
        rest = []
        while self._words and self._words[0][1] == self._line:
            rest.append(self._value())
        return rest

    def _needed_value(self) -> str:
        if value := self._value():
            return value
        raise self._drop(f"'{self._keyword}' has no value")

    def _vector(self) -> bool:
        return self._value() == "(" and self._values(3) == 3 and self._value() == ")"

    def _wave(self, *, may_be_noise: bool = False) -> None:
        shape = self._value()
        if shape:
            self._values(4)
        if not shape or (shape == "noise" and not may_be_noise):
            self._bad_wave(shape)

    def _bad_wave(self, shape: str) -> None:
        wave = "a noise wave, which only rgbGen can have" if shape else "a wave without a shape"
        self.when_drawn = self.when_drawn or Verdict("aborts", f"'{self._keyword}' has {wave}", self._keyword_line)

    def shader(self) -> None:
        stages, needs_stage = 0, True
        self._next_keyword()
        first_line = self._line
        while (keyword := self._next_keyword()) != "}":
            if keyword == "{":
                stages += 1
                if stages > MOST_STAGES:
                    raise self._drop(f"it has more than {MOST_STAGES} stages")
                self._stage()
            elif keyword == "surfaceparm":
                needs_stage &= self._value() != "fog"
            elif keyword == "skyparms":
                needs_stage &= self._values(3) < 3
            else:
                self._general(keyword)
        if needs_stage and not stages:
            raise _StopError("empty", "it has no stage, and is neither a fog nor a sky with three skyParms", first_line)

    def _general(self, keyword: str) -> None:
        if keyword in _VALUES:
            self._values(_VALUES[keyword])
        elif keyword.startswith(SKIPPED_PREFIXES) or keyword == "tesssize":
            for _ in range(6 * (keyword in _SUNS)):
                self._value()
            self._rest_of_line()
        elif keyword == "fogparms":
            if not self._vector():
                raise self._drop("fogParms needs a colour in the form ( R G B ), with those spaces")
            if self._value():
                self._rest_of_line()
        elif keyword == "deformvertexes":
            kind = self._value()
            count = _DEFORM_VALUES.get(kind, 0)
            if self._values(count) == count and kind in ("wave", "move"):
                self._wave()
        else:
            raise self._unknown()

    def _stage(self) -> None:
        uv_changes = 0
        while (keyword := self._next_keyword()) != "}":
            match keyword:
                case "map" | "clampmap":
                    self._image(self._needed_value())
                case "animmap":
                    self._needed_value()
                    for name in self._rest_of_line()[:MOST_FRAMES]:
                        self._image(name)
                case "videomap" | "alphafunc" | "depthfunc":
                    self._needed_value()
                case "blendfunc":
                    self._values(self._value() not in ("", "add", "filter", "blend"))
                case "rgbgen" | "alphagen" | "tcgen" | "texgen":
                    self._generator(keyword, self._value())
                case "tcmod":
                    uv_changes += 1
                    self._uv_change(uv_changes)
                case "detail" | "depthwrite":
                    pass
                case _:
                    raise self._unknown()

    def _image(self, name: str) -> None:
        if (size := len(encode_name(name))) > LONGEST_NAME:
            raise self._drop(f"the name '{name}' has {size} bytes, and the limit is {LONGEST_NAME}")

    def _generator(self, keyword: str, kind: str) -> None:
        match keyword, kind:
            case "rgbgen" | "alphagen", "wave":
                self._wave(may_be_noise=keyword == "rgbgen")
            case "rgbgen", "const":
                self._vector()
            case "alphagen", "const" | "portal":
                self._value()
            case "tcgen" | "texgen", "vector":
                self._vector()
                self._vector()

    def _uv_change(self, number: int) -> None:
        if number > MOST_UV_CHANGES:
            raise _StopError("aborts", f"a stage has more than {MOST_UV_CHANGES} tcMod lines", self._line)
        match self._rest_of_line():
            case ["stretch", "noise", _, _, _, _, *_]:
                self._bad_wave("noise")
