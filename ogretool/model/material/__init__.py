"""Materials as OGRE's fixed-function passes, with a PBR description if they came with one.

OGRE scripts, Quake shaders, MTL and glTF all meet here.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ogretool.core.findings import Unread
from ogretool.geometry.transform import BLACK, WHITE, Colour
from ogretool.model.material.pbr import Filtering, Pbr

BUILT_IN_MATERIALS = frozenset({"BaseWhite", "BaseWhiteNoLighting", "DefaultSettings"})

Blend = tuple[str, str]
"""Source and destination factors in OGRE's words, such as `src_alpha` and `one_minus_src_alpha`."""
OPAQUE: Blend = ("one", "zero")
ADD: Blend = ("one", "one")
MODULATE: Blend = ("dest_colour", "zero")
ALPHA_BLEND: Blend = ("src_alpha", "one_minus_src_alpha")

LIGHTMAP_UV_SET = 1
OCCLUSION_UNIT = "occlusion"
"""The name of a texture unit that multiplies by an occlusion map."""


class Combine(NamedTuple):
    """How a texture unit joins two sources, in the words of `colour_op_ex` and `alpha_op_ex`."""

    operation: str = "modulate"
    first: str = "src_texture"
    second: str = "src_current"
    manual: tuple[float, ...] = ()


MULTIPLY = Combine()
REPLACE = Combine("source1")
KEEP = Combine("source1", "src_current")


class WaveTransform(NamedTuple):
    """A `wave_xform`: `target` swings from `base` to `base + amplitude`."""

    target: str
    shape: str
    base: float
    frequency: float
    phase: float
    amplitude: float


@dataclass(slots=True)
class TextureUnit:
    images: list[str] = field(default_factory=list)
    """One file; the frames of an animation that lasts `duration`; a cube map's name or faces; or none."""
    duration: float = 0.0
    cubic: bool = False
    uv_set: int = 0
    address_mode: str = "wrap"
    mipmaps: bool = True
    colour: Combine = MULTIPLY
    alpha: Combine = MULTIPLY
    environment_map: str | None = None
    scroll: tuple[float, float] = (0.0, 0.0)
    scale: tuple[float, float] = (1.0, 1.0)
    """As OGRE's `scale`: 2 makes the image twice as large, about its centre."""
    rotate: float = 0.0
    scroll_speed: tuple[float, float] = (0.0, 0.0)
    turns_per_second: float = 0.0
    waves: list[WaveTransform] = field(default_factory=list)
    address_modes: tuple[str, str] | None = None
    """Those of u and of v, if they differ. `address_mode` then stands in for both."""
    filtering: Filtering | None = None
    """None leaves it to the game."""
    name: str = ""

    @property
    def is_lightmap(self) -> bool:
        is_flat_image = bool(self.images) and self.environment_map is None
        return is_flat_image and self.uv_set == LIGHTMAP_UV_SET and not self.is_occlusion

    @property
    def is_occlusion(self) -> bool:
        return self.name == OCCLUSION_UNIT and self.colour == MULTIPLY

    @property
    def moves(self) -> bool:
        return len(self.images) > 1 or any(self.scroll_speed) or bool(self.turns_per_second or self.waves)


@dataclass(slots=True)
class Pass:
    units: list[TextureUnit] = field(default_factory=list)
    lighting: bool = True
    ambient: Colour = WHITE
    diffuse: Colour = WHITE
    specular: Colour = BLACK
    emissive: Colour = BLACK
    shininess: float = 0.0
    vertex_colour: bool = False
    """Whether lit surfaces take ambient and diffuse from the vertices. Unlit ones always do."""
    blend: Blend = OPAQUE
    alpha_test: tuple[str, int] | None = None
    """As `alpha_rejection`: the comparison that a fragment must pass, and a value from 0 to 255."""
    cull: Literal["clockwise", "anticlockwise", "none"] = "clockwise"
    depth_write: bool = True
    depth_function: str = "less_equal"
    depth_bias: float = 0.0


DefinitionKind = Literal[
    "material",
    "particle-system",
    "program",
    "sampler",
    "shared-params",
    "compositor",
    "overlay",
    "overlay-element",
    "font",
]
FileKind = Literal["mesh", "skeleton", "texture", "cube-map", "script", "source", "font-file", "data"]


class Reference(NamedTuple):
    """A name that one asset uses for another: of a file, or of something that a script defines."""

    kind: DefinitionKind | FileKind
    name: str
    path: str | None = None
    line: int | None = None
    user: str | None = None
    """What names it, such as `entity 'door'`."""
    role: Literal["submesh", "terrain", "script"] | None = None
    """OGRE does without a submesh's material, terrain has rules of its own for the files that it names, and what a
    script's definition names matters only if that is in use."""
    is_early: bool = False
    """OGRE looks it up while it reads the script, so it must have been defined by then."""


@dataclass(slots=True)
class Material:
    """`passes` are those of the first technique; `references` come from all."""

    name: str
    passes: list[Pass] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list, compare=False)
    path: str | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)
    pbr: Pbr | None = None
    """Only if the file had one. `derivation.pbr_of` gives one for any material."""
    unread: list[Unread] = field(default_factory=list, compare=False)
    """What its script has OGRE draw, and the model does not hold."""
    user_data: dict[str, bool | int | float | str] = field(default_factory=dict)
    """glTF's `extras`. The level compiler reads `contents` and `surface` here."""

    @property
    def images(self) -> list[str]:
        """Those of the passes and of the PBR description, each once."""
        drawn = (image for each in self.passes for unit in each.units for image in unit.images)
        return list(dict.fromkeys([*drawn, *(each.image for each in (self.pbr.maps if self.pbr else ()))]))
