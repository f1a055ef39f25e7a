"""The choices that steer reading, converting and writing. Each is a flag of `ogretool convert`."""

import math
from dataclasses import dataclass
from typing import Literal, get_args, get_origin, get_type_hints

from ogretool.core.errors import JobError

OgreRelease = Literal["14", "1.12"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    map: str | None = None
    dialect: str | None = None
    ogre: OgreRelease = "14"

    scale: float = 1.0
    up_axis: Literal["y", "z"] | None = None
    prefix: str = ""
    bundle: bool = False
    manual_objects: Literal["mesh", "placeholder"] = "mesh"

    object: str | None = None
    mesh_version: Literal["1.100", "1.8", "1.41", "1.40"] = "1.100"

    patch_error: float = 1.0
    entities: str | None = None
    bsp_version: Literal[46] | None = None

    light: Literal["bake", "none"] = "bake"
    texel_size: float = 16.0
    vis: Literal["full", "fast", "none"] = "full"

    north: Literal["-z", "+z", "-x", "+x", "-y", "+y"] = "-z"

    def __post_init__(self) -> None:
        for name in ("scale", "patch_error", "texel_size"):
            value = getattr(self, name)
            if not (math.isfinite(value) and value > 0):
                raise JobError(f"{flag(name)} must be a number above zero, not {value}")
        for name, allowed in CHOICES.items():
            value = getattr(self, name)
            if value is not None and value not in allowed:
                raise JobError(f"{flag(name)} must be one of {', '.join(map(repr, allowed))}, not {value!r}")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


CHOICES: dict[str, tuple[str | int, ...]] = {
    name: get_args(part)
    for name, hint in get_type_hints(Options).items()
    for part in (hint, *get_args(hint))
    if get_origin(part) is Literal
}
