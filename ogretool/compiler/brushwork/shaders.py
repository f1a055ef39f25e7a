"""What the game's shaders make of the sides that have them: contents, flags, the size of the texture, and light."""

from typing import NamedTuple

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.names import encode_name
from ogretool.formats.images import image_info
from ogretool.geometry.arrays import Array
from ogretool.model.level.data import CarriedShader
from ogretool.model.level.records import Contents, Surface
from ogretool.model.level.substances import COMMON_SHADERS, Substance
from ogretool.model.material.quake_shader import LIGHTMAP, Shader, Stage
from ogretool.resources.game import GameFiles

_EDITOR_SHADERS = COMMON_SHADERS | {
    "textures/common/origin": "nodraw origin",
    "textures/common/areaportal": "nodraw areaportal",
    "textures/common/hint": "nodraw hint nonsolid",
    "textures/common/skip": "nodraw skip nonsolid",
    "textures/common/hintskip": "nodraw skip nonsolid",
    "textures/common/lightgrid": "nodraw nonsolid lightgrid",
    "textures/common/antiportal": "nodraw nonsolid antiportal",
}
_CONTENTS_FOR_COMPILERS = {
    "origin": Contents.ORIGIN,
    "areaportal": Contents.AREAPORTAL,
    "trans": Contents.TRANSLUCENT,
    "detail": Contents.DETAIL,
    "structural": Contents.STRUCTURAL,
}
_UNKNOWN_SIZE = (64, 64)
_LONGEST_NAME = 63


class SideShader(NamedTuple):
    name: str
    surface_flags: int
    contents: int
    blocks_sight: bool
    is_drawn: bool
    is_wall: bool
    """Whether a brush of it hides what lies within."""
    has_lightmap: bool
    keeps_shape: bool
    """Whether the engine moves its vertices, so that none may be added."""
    size: tuple[int, int]
    is_found: bool
    words: tuple[str, ...]
    """Its `surfaceparm` words and its directives."""


class SideShaders:
    """The shaders of a whole level, numbered as they are first asked for."""

    def __init__(self, game: GameFiles) -> None:
        self._game = game
        self._numbers: dict[str, int] = {}
        self.made: list[SideShader] = []

    def numbers(self, names: list[str]) -> Array:
        for name in names:
            if name.lower() not in self._numbers:
                self._numbers[name.lower()] = len(self.made)
                self.made.append(self._make(name))
        return np.array([self._numbers[name.lower()] for name in names], np.int32)

    def column(self, field: str) -> Array:
        return np.array([getattr(shader, field) for shader in self.made])

    def undrawn(self, number: int) -> int:
        """The same shader for a patch that only collides."""
        shader = self.made[number]
        twin = shader._replace(surface_flags=shader.surface_flags | int(Surface.NODRAW), is_drawn=False)
        if twin not in self.made:
            self.made.append(twin)
        return self.made.index(twin)

    def carried(self) -> list[CarriedShader]:
        return [CarriedShader(*shader[:4]) for shader in self.made]

    def _make(self, name: str) -> SideShader:
        scripted, known = self._game.shader(name), _EDITOR_SHADERS.get(name.lower())
        shader = scripted or Shader(name, [Stage([name]), Stage([LIGHTMAP])], (known or "").split())
        words = set(shader.surface_parameters) | ({"sky"} if shader.sky else set()) | ({"fog"} if shader.fog else set())
        words |= {"nolightmap"} if "q3map_nolightmap" in shader.directives else set()
        contents, surface = Substance.of(words)
        contents |= sum(flag for word, flag in _CONTENTS_FOR_COMPILERS.items() if word in words)
        if any(stage.colour.kind.lower().endswith("vertex") for stage in shader.stages):
            surface &= ~int(Surface.NOLIGHTMAP)  # so that its vertices are lit
        is_clear = bool(words & {"trans", "alphashadow", "lightfilter"})
        is_drawn = "fog" in words or not words & {"nodraw", "skip", "hint"}
        size = self._size(shader) if is_drawn else None
        return SideShader(
            name,
            int(surface),
            int(contents),
            blocks_sight=is_drawn and not is_clear and "fog" not in words and shader.blocks_sight,
            is_drawn=is_drawn,
            is_wall=not is_clear and bool(contents & Contents.SOLID or "sky" in words),
            has_lightmap=not words & {"nolightmap", "pointlight", "sky"}
            and any(stage.images == [LIGHTMAP] for stage in shader.stages),
            keeps_shape=bool(shader.deforms) or shader.portal or "q3map_notjunc" in shader.directives,
            size=size or _UNKNOWN_SIZE,
            is_found=bool(scripted or known or size) and len(encode_name(name)) <= _LONGEST_NAME,
            words=(*shader.surface_parameters, *shader.directives),
        )

    def _size(self, shader: Shader) -> tuple[int, int] | None:
        """Of the image that the editor showed, by which the mapper aligned it."""
        width, height, *_ = map(int, shader.directives.get("q3map_texturesize", (0, 0)))
        if min(width, height) > 0:
            return width, height
        for name in filter(None, [shader.light.editor_image, shader.name, shader.light.image, *shader.images]):
            if entry := self._game.image(name):
                try:
                    info = image_info(entry.read(), entry.path)
                except AssetError:
                    continue
                return info.width, info.height
        return None
