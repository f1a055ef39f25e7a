"""What things are made of: the words of a shader's `surfaceparm`, and the unseen shaders that mappers build with."""

from collections.abc import Iterable
from typing import NamedTuple

from ogretool.model.level.records import Contents, Surface

LIQUID = Contents.WATER | Contents.SLIME | Contents.LAVA
FILLED = LIQUID | Contents.FOG | Contents.TRIGGER | Contents.NODROP | Contents.DONOTENTER | Contents.CLUSTERPORTAL
"""Contents that count all through a volume. The others only stop things at its surface."""

_NAMED_CONTENTS = "solid water slime lava fog playerclip monsterclip botclip nodrop donotenter clusterportal"
_NAMED_SURFACES = "slick nodamage metalsteps nosteps flesh dust ladder noimpact nomarks nodlight"
CONTENTS_BY_NAME = {name: Contents[name.upper()] for name in _NAMED_CONTENTS.split()}
SURFACE_BY_NAME = {name: Surface[name.upper()] for name in _NAMED_SURFACES.split()}

COMMON_SHADERS = {
    "textures/common/caulk": "nodraw nomarks nolightmap",
    "textures/common/nodraw": "nodraw nonsolid nomarks nolightmap",
    "textures/common/clip": "nodraw playerclip noimpact nonsolid",
    "textures/common/weapclip": "nodraw nomarks",
    "textures/common/botclip": "nodraw botclip noimpact nonsolid",
    "textures/common/cushion": "nodraw nodamage nomarks",
    "textures/common/slick": "nodraw slick nomarks",
    "textures/common/nodrop": "nodraw nodrop nonsolid",
    "textures/common/donotenter": "nodraw donotenter nonsolid",
    "textures/common/clusterportal": "nodraw clusterportal nonsolid",
    "textures/common/trigger": "nodraw",
}
"""Their `surfaceparm` words, for when no game is at hand to define them."""


class Substance(NamedTuple):
    contents: int = Contents.SOLID
    surface: int = 0

    @classmethod
    def of(cls, parameters: Iterable[str]) -> "Substance":
        """From `surfaceparm` words. As in q3map, other contents make a brush not solid."""
        words = set(parameters)
        contents = sum(flag for name, flag in CONTENTS_BY_NAME.items() if name in words)
        surface = sum(flag for name, flag in Surface.__members__.items() if name.lower() in words)
        passable = contents or words & {"nonsolid", "areaportal", "origin"}
        return cls(contents if passable else Contents.SOLID, surface)
