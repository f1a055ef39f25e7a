"""The notation for a property's values, and the test of a line against it.

A *form* is a row of slots, such as `NUMBER NUMBER ? SWITCH|force`. A slot lists the words that fit it, and in capitals
the classes of words. The line may end anywhere after a `?`. A slot that ends in `...` takes one value or many.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
"""OGRE reads as much of a word as is a number: `1.0f` is 1."""
SWITCHES = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}

_PIXEL_FORMATS = r"""(?ix) PF_(
    L8 | L16 | A8 | R8 | R8G8 | BYTE_(LA|RGBA?|BGRA?) | R3G3B2 | R5G6B5 | B5G6R5 | A4R4G4B4 | A1R5G5B5
    | [AX]?8?(R8G8B8|B8G8R8) | (R8G8B8|B8G8R8)A8 | A2R10G10B10 | A2B10G10R10 | R11G11B10_FLOAT | R9G9B9E5_SHAREDEXP
    | FLOAT(16|32)_(R|GR|RGBA?) | SHORT_(GR|RGBA?) | DEPTH(16|32F?|24_STENCIL8)
    | (R8(G8(B8(A8)?)?)?|R16(G16(B16(A16)?)?)?)_(UINT|SINT|SNORM) | R32(G32(B32(A32)?)?)?_[US]INT )\Z"""
# Each is compiled when it is first needed, which for most is never.
_CLASSES = {
    "NUMBER": ("a number", NUMBER.pattern),
    "WHOLE": ("a whole number", r"[-+]?[0-9]"),
    "SWITCH": ("on or off", rf"({'|'.join(SWITCHES)})\Z"),
    "FLAG": ("true or false", r"(?i)true|yes|on|1|false|no|off|0"),
    "PIXELS": ("a pixel format such as PF_R8G8B8", _PIXEL_FORMATS),
    "NUMERIC_TYPE": ("a type such as float4", r"float|u?int|double"),
    "GLYPH": ("a character; write a colon as u58", r"(?!:\Z)"),
    "VECTOR_TYPE": ("a type such as float4", r"(float|u?int|double)[1-4]?\Z"),
    "BOOL_TYPE": ("bool", r"bool"),
    "SHARED_TYPE": ("a type such as float4", r"((float|double|u?int|bool)[1-4]?|matrix[2-4].[2-4])\Z"),
    "ARRAY_SIZE": ("a size such as [4]", r"\[0*[1-9]\d*\]\Z"),
}
NAMES = {
    "MATERIAL": "material",
    "TEXTURE": "texture",
    "CUBE_MAP": "cube-map",
    "SAMPLER": "sampler",
    "PROGRAM": "program",
    "SOURCE": "source",
    "SHARED_PARAMS": "shared-params",
    "COMPOSITOR": "compositor",
    "FONT": "font",
}
"""Classes that any word fits, as `ANY`, and that make it the name of such a thing."""
_MOST_LISTED = 16


class Slot(NamedTuple):
    words: frozenset[str]
    classes: tuple[str, ...]
    """In the order written."""
    is_any: bool

    def takes(self, value: str) -> bool:
        return (
            self.is_any
            or value in self.words
            or any(re.match(_CLASSES[each][1], value, re.ASCII) for each in self.classes)
        )


class Form(NamedTuple):
    slots: tuple[Slot, ...]
    needed: int
    repeated: int | None

    def slots_for(self, count: int) -> tuple[Slot, ...]:
        if self.repeated is None or count <= len(self.slots):
            return self.slots
        more = (self.slots[self.repeated],) * (count - len(self.slots))
        return self.slots[: self.repeated] + more + self.slots[self.repeated :]


class Misfit(NamedTuple):
    """Why some values fit no form."""

    at: int
    """How many of them fit."""
    expected: tuple[Slot, ...]
    """What could have come next. Nothing, if the rest is surplus."""

    @property
    def words(self) -> frozenset[str]:
        return frozenset(word for slot in self.expected for word in slot.words)

    def describe(self, values: Sequence[str]) -> str:
        if not self.expected:
            return f"it takes {self.at} value{'s' * (self.at != 1)} here, and has {len(values)}"
        classes = (_CLASSES.get(each, ("a name",))[0] for slot in self.expected for each in slot.classes)
        is_long = len(self.words) > _MOST_LISTED
        *most, last = dict.fromkeys([*(["a word that OGRE knows here"] if is_long else sorted(self.words)), *classes])
        wanted = f"{', '.join(most)} or {last}" if most else last
        if self.at >= len(values):
            return f"{wanted} must follow '{values[-1]}'" if values else f"it needs {wanted}"
        return f"'{values[self.at]}' is not {wanted}"


@cache
def _slot(text: str) -> Slot:
    parts = text.split("|")
    classes = tuple(each for each in parts if each in _CLASSES or each in NAMES or each == "ANY")
    return Slot(frozenset(parts).difference(classes), classes, any(each not in _CLASSES for each in classes))


@cache
def _form(text: str) -> Form:
    needed, _, optional = (part.split() for part in text.partition("?"))
    repeated = next((at for at, each in enumerate(needed + optional) if each.endswith("...")), None)
    return Form(tuple(_slot(each.removesuffix("...")) for each in needed + optional), len(needed), repeated)


@lru_cache(maxsize=4096)
def fit(forms: tuple[str, ...], values: tuple[str, ...]) -> Misfit | list[tuple[str, str]]:
    """The kinds and names of what the first fitting form refers to, or how near the best came."""
    misfits = []
    for form in map(_form, forms):
        slots = form.slots_for(len(values))
        pairs = list(zip(slots, values, strict=False))
        at = next((at for at, (slot, value) in enumerate(pairs) if not slot.takes(value)), len(pairs))
        if form.needed <= at == len(values):
            return [(NAMES[each], value) for slot, value in pairs for each in slot.classes if each in NAMES]
        misfits.append(Misfit(at, slots[at : at + 1]))
    furthest = max(each.at for each in misfits)
    return Misfit(furthest, tuple(slot for each in misfits if each.at == furthest for slot in each.expected))


def one_of(words: str) -> str:
    """A slot, from words with white space between them."""
    return "|".join(words.split())
