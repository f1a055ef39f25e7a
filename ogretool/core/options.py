"""Every option of a conversion, declared once: each is a flag of `ogretool convert` and a keyword of the API.

Only jobs hold them all. A step of a conversion names those that it needs as keyword-only parameters, and readers and
writers get a small record of their own.
"""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from inspect import getfullargspec
from itertools import pairwise
from typing import Any, NamedTuple

from ogretool.core.errors import JobError
from ogretool.core.releases import DEFAULT_RELEASE, RELEASES, Release, ReleaseName

GAME_NAMES = ("quake3", "quake-live", "enemy-territory", "jedi-academy", "warsow", "xonotic", "unvanquished")
"""Those of the records in `model.level.games`."""
IDLE_FLAG = "convert/idle-flag"
_FARTHEST = 1e18
"""Its square still fits a 32-bit float."""
_STRIPPABLE = ("levels", "tangents", "colours", "edge-lists", "skeleton", "user-data")
_OTHER_SPELLINGS = {"lod": "levels", "lods": "levels", "colors": "colours"}


class Option(NamedTuple):
    name: str
    help: str
    default: Any = None
    choices: tuple[str | int, ...] = ()
    parse: Callable[[Any], Any] = str
    """From the flag's text or the keyword's value. A ValueError says what it must be. `bool` makes a switch."""
    metavar: str | None = None
    repeats: bool = False
    """Whether the flag may be given many times. `parse` then gets all its values."""


def positive(value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not (math.isfinite(number) and number > 0):
        raise ValueError("a number above zero")
    return number


def _numbers(value: Any) -> tuple[float, ...]:
    """From `1,2,3`, a sequence or one number. Empty unless all are finite."""
    parts = value.split(",") if isinstance(value, str) else value if isinstance(value, Iterable) else [value]
    try:
        numbers = tuple(float(str(part).removesuffix("%")) for part in parts)
    except ValueError:
        return ()
    return numbers if all(map(math.isfinite, numbers)) else ()


def _percent(value: Any) -> float:
    numbers = _numbers(value)
    if len(numbers) != 1 or not 0 < numbers[0] < 100:
        raise ValueError("a percentage between 0 and 100")
    return numbers[0]


def _colour(value: Any) -> tuple[float, ...]:
    numbers = _numbers(value)
    if len(numbers) not in (1, 3) or not all(0 <= number <= 1000 for number in numbers):
        raise ValueError("three numbers from 0 to 1000, such as 0.3,0.4,0.7")
    return (numbers * 3)[:3]


def _bounces(value: Any) -> int:
    numbers = _numbers(value)
    if len(numbers) != 1 or numbers[0] not in range(101):
        raise ValueError("a whole number from 0 to 100")
    return int(numbers[0])


def _falling_percents(value: Any) -> tuple[float, ...]:
    numbers = _numbers(value)
    if not numbers or not all(first > second for first, second in pairwise((100, *numbers, 0))):
        raise ValueError("falling percentages between 100 and 0, such as 50,25,10")
    return numbers


def _rising_distances(value: Any) -> tuple[float, ...]:
    numbers = _numbers(value)
    if not numbers or not all(first < second for first, second in pairwise((0, *numbers, _FARTHEST))):
        raise ValueError("rising distances above zero, such as 100,250,600")
    return numbers


def _three_numbers(value: Any) -> tuple[float, ...]:
    numbers = _numbers(value)
    if len(numbers) != 3 or max(map(abs, numbers)) > _FARTHEST:
        raise ValueError("three numbers, such as 0,90,0")
    return numbers


def _angle(value: Any) -> float:
    numbers = _numbers(value)
    if len(numbers) != 1 or not 0 <= numbers[0] <= 180:
        raise ValueError("an angle from 0 to 180 degrees")
    return numbers[0]


def _renamings(value: Any) -> tuple[tuple[str, str], ...]:
    """From one `OLD=NEW`, several, pairs or a mapping."""
    given = [value] if isinstance(value, str) else value.items() if isinstance(value, Mapping) else value
    pairs = (each.partition("=")[::2] if isinstance(each, str) else each for each in given)
    renamings = tuple((str(old), str(new)) for old, new in pairs)
    if not all(old and new and new.count("*") <= old.count("*") and "\n" not in new for old, new in renamings):
        raise ValueError("OLD=NEW, with no more * in NEW than in OLD")
    return renamings


def _parts_to_strip(value: Any) -> tuple[str, ...]:
    words = [word.strip() for text in ([value] if isinstance(value, str) else value) for word in text.split(",")]
    parts = tuple(dict.fromkeys(_OTHER_SPELLINGS.get(word, word) for word in words))
    if not all(part in _STRIPPABLE or re.fullmatch("user-data=.+", part) for part in parts):
        raise ValueError(f"one or more of {', '.join(_STRIPPABLE)} and user-data=GLOB")
    return parts


# In the order of `convert --help`.
BY_SUBJECT = {
    "Reading": (
        Option("map", "The map to take from a pk3 or game folder.", metavar="NAME"),
        Option("dialect", "Read a DotScene file as this exporter meant it.", metavar="NAME"),
        Option(
            "game",
            f"The game of a level: {', '.join(GAME_NAMES)}.  [default: worked out]",
            None,
            GAME_NAMES,
            metavar="NAME",
        ),
    ),
    "Writing for OGRE": (
        Option("ogre", "The OGRE release to target; 14 is 14.5.", DEFAULT_RELEASE.name, tuple(RELEASES)),
        Option("mesh_version", "The .mesh version to write.", "1.100", ("1.100", "1.8", "1.41", "1.40")),
        Option("bundle", "Copy the meshes, materials and textures beside the output.", False, parse=bool),
    ),
    "Size and axes": (
        Option("scale", "Multiply all lengths.", 1.0, parse=positive, metavar="NUMBER"),
        Option("up_axis", "The input's up axis; z turns it upright.", None, ("y", "z")),
        Option("rotate", "Turn by these degrees about X, then Y, then Z.", parse=_three_numbers, metavar="X,Y,Z"),
        Option("center", "Then move the middle of the geometry to the origin.", False, parse=bool),
        Option("translate", "Then move everything by this much.", parse=_three_numbers, metavar="X,Y,Z"),
        Option("north", "Which way north lies in a terrain.", "-z", ("-z", "+z", "-x", "+x", "-y", "+y")),
    ),
    "Meshes, also those of a scene": (
        Option(
            "lod",
            "Add levels of detail that keep these percentages of the triangles.",
            parse=_falling_percents,
            metavar="50,25,10",
        ),
        Option(
            "lod_distances",
            "Where those levels begin.  [default: by their errors]",
            parse=_rising_distances,
            metavar="A,B,C",
        ),
        Option(
            "simplify",
            "Keep this percentage of the triangles. A terrain gets low-detail meshes.",
            parse=_percent,
            metavar="PERCENT",
        ),
        Option("weld", "Merge vertices that are the same in every way.", False, parse=bool),
        Option("optimize", "Reorder for the vertex cache, and drop what draws nothing.", False, parse=bool),
        Option(
            "normals", "Make normals, smooth where faces meet at this angle or less.", parse=_angle, metavar="ANGLE"
        ),
        Option("tangents", "Make tangents for normal maps.", False, parse=bool),
        Option("edge_lists", "Store edge lists for stencil shadows.", False, parse=bool),
        Option(
            "rename_material",
            "Rename a material; * matches any text.",
            parse=_renamings,
            metavar="OLD=NEW",
            repeats=True,
        ),
        Option(
            "strip",
            f"Leave out {', '.join(_STRIPPABLE)} or user-data=GLOB.",
            parse=_parts_to_strip,
            metavar="WHAT",
            repeats=True,
        ),
    ),
    "Scenes": (
        Option("prefix", "Put this before every node, object and animation name.", ""),
        Option("manual_objects", "What a <manualObject> becomes.", "mesh", ("mesh", "placeholder")),
        Option("object", "To a mesh: export this one object.", metavar="NAME"),
    ),
    "Animation": (Option("thin_keys", "Drop the keys that interpolation gives back.", False, parse=bool),),
    "From a level": (
        Option("editable", "To glTF: show triggers, clip and sky, and cut the world in pieces.", False, parse=bool),
        Option("patch_error", "How far triangles may lie from a curve.", 1.0, parse=positive, metavar="NUMBER"),
        Option("overbright", "Double its light 0 to 3 times.  [default: as its game]", None, (0, 1, 2, 3), metavar="N"),
        Option("entities", "Replace its entity text.", parse=os.fspath, metavar="FILE"),
        Option("bsp_version", "Level to level: write this version.", None, (46,)),
        Option(
            "map_form",
            "How a .map lays textures on brushes.  [default: as the input does, else classic]",
            None,
            ("classic", "valve", "primitives"),
        ),
    ),
    "Baking light": (
        Option(
            "light",
            "bake: as OGRE shows it. full: with bounces, sky and glow. add: new lamps, onto a level's own light. "
            "none: even.  [default for a level: full from glTF, else bake]",
            None,
            ("bake", "full", "add", "none"),
        ),
        Option("texel_size", "The units that a lightmap texel covers.", 16.0, parse=positive, metavar="NUMBER"),
        Option(
            "sky", "The sky's light, linear: Blender's World colour times its strength.", parse=_colour, metavar="R,G,B"
        ),
        Option("bounces", "How often light bounces.  [default: until it settles]", parse=_bounces, metavar="N"),
        Option("light_quality", "Trade time for smoothness.", "normal", ("draft", "normal", "final")),
    ),
    "Compiling a level": (
        Option(
            "collision_error", "How far collision may lie from a detailed mesh.", 4.0, parse=positive, metavar="NUMBER"
        ),
        Option("aas", "Run bspc, from the PATH, to make the file that bots need.", False, parse=bool),
        Option("vis", "How hard to work out visibility.", "full", ("full", "fast", "none")),
    ),
}
OPTIONS = {option.name: option for group in BY_SUBJECT.values() for option in group}


class ReadOptions(NamedTuple):
    dialect: str | None = None
    ogre: ReleaseName = DEFAULT_RELEASE.name
    up_axis: str | None = None
    game: str | None = None
    overbright: int | None = None

    @property
    def release(self) -> Release:
        return RELEASES[self.ogre]


class WriteOptions(NamedTuple):
    ogre: ReleaseName = DEFAULT_RELEASE.name
    mesh_version: str = "1.100"
    bsp_version: int | None = None

    @property
    def release(self) -> Release:
        return RELEASES[self.ogre]


class Options:
    """The options that a user gave, checked. Indexing gives the value of any option, or else its default."""

    def __init__(self, defaults: Mapping[str, Any] | None = None, /, **given: Any) -> None:
        """`defaults` replace the usual ones, and do not count as given."""
        self._defaults = defaults or {}
        set_ones = {name: value for name, value in given.items() if value is not None and value is not False}
        values = {name: checked(name, set_ones[name]) for name in sorted(set_ones)}
        self.given = {name: value for name, value in values.items() if value is not False}  # as a switch's 0 is

    def __getitem__(self, name: str) -> Any:
        return self.given.get(name, self._defaults.get(name, OPTIONS[name].default))

    def __repr__(self) -> str:
        return f"Options({self.given})"

    def replace(self, **changes: Any) -> "Options":
        changed = Options(self._defaults, **changes)
        changed.given |= {name: value for name, value in self.given.items() if name not in changes}
        return changed

    def for_step(self, step: Callable[..., Any]) -> Mapping[str, Any]:
        return {name: self[name] for name in _keywords_of(step)}

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions._make(self[name] for name in ReadOptions._fields)

    @property
    def writing(self) -> WriteOptions:
        return WriteOptions._make(self[name] for name in WriteOptions._fields)


@lru_cache
def _keywords_of(step: Callable[..., Any]) -> list[str]:
    return getfullargspec(step).kwonlyargs


def checked(name: str, value: Any) -> Any:
    if name not in OPTIONS:
        raise TypeError(f"got an unexpected keyword argument '{name}'")
    option = OPTIONS[name]
    if option.choices and value not in option.choices:
        raise JobError(f"{flag(name)} must be one of {', '.join(map(repr, option.choices))}, not {value!r}")
    try:
        return value if option.choices else option.parse(value)
    except ValueError as error:
        given = " ".join(map(str, value)) if isinstance(value, tuple | list) else value
        raise JobError(f"{flag(name)} must be {error}, not {given}") from None


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
