"""A Quake 3 shader as its script defines it. Keywords are kept in lower case, and blend factors in OGRE's words."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ogretool.geometry.transform import Vector
from ogretool.model.material import OPAQUE, Blend

LIGHTMAP = "$lightmap"
WHITE_IMAGE = "$whiteimage"
SKY_BOX_SIDES = ("rt", "bk", "lf", "ft", "up", "dn")
GROUND_RADIUS = 4096
"""Clouds lie on a sphere round a point this far below the viewer."""


class Wave(NamedTuple):
    shape: str
    base: float
    amplitude: float
    phase: float
    frequency: float


class Setting(NamedTuple):
    """What follows `rgbGen`, `alphaGen`, `tcGen` or `tcMod`: a word, then numbers or a wave."""

    kind: str
    numbers: tuple[float, ...] = ()
    wave: Wave | None = None


IDENTITY = Setting("identity")


@dataclass(slots=True)
class Stage:
    images: list[str] = field(default_factory=list)
    """One image, `LIGHTMAP` or `WHITE_IMAGE`; or the frames of an `animMap`."""
    frames_per_second: float = 0.0
    clamp: bool = False
    video: str | None = None
    blend: Blend = OPAQUE
    colour: Setting = IDENTITY
    alpha: Setting = IDENTITY
    uv_source: Setting | None = None
    uv_changes: list[Setting] = field(default_factory=list)
    alpha_test: Literal["gt0", "lt128", "ge128"] | None = None
    depth_equal: bool = False
    depth_write: bool = False
    """Whether the script asks for it. A stage that does not blend always writes depth."""
    is_lit: bool = False
    """Whether it takes the level's light without a lightmap stage, as `diffuseMap` and `material` do."""
    maps: dict[str, str] = field(default_factory=dict)
    """Further images by role: `normal`, `normal_down` (its green points down), `gloss`, `physical` or `glow`."""


class SkyParameters(NamedTuple):
    box: str | None
    cloud_height: float

    @property
    def box_images(self) -> list[str]:
        return [f"{self.box}_{side}.tga" for side in SKY_BOX_SIDES] if self.box else []


class FogParameters(NamedTuple):
    colour: Vector
    opaque_distance: float


class Sun(NamedTuple):
    """The angles are in degrees."""

    colour: Vector
    strength: float
    azimuth: float
    elevation: float
    deviance: float
    samples: int


@dataclass(slots=True)
class ShaderLight:
    """What the `q3map_` lines tell a compiler of a shader's light. The engine ignores them."""

    surface: float = 0.0
    colour: Vector | None = None
    image: str = ""
    editor_image: str = ""
    """Without a `colour`, the light takes that of `image`, of the shader's namesake, or of this one."""
    suns: list[Sun] = field(default_factory=list)
    sky: float = 0.0
    sky_steps: int = 0
    backsplash: float = 5.0
    """The percent of its light that falls back on the surface itself."""
    backsplash_distance: float = 23.0


@dataclass(slots=True)
class Shader:
    name: str
    stages: list[Stage] = field(default_factory=list)
    surface_parameters: list[str] = field(default_factory=list)
    cull: Literal["front", "back", "none"] = "front"
    polygon_offset: bool = False
    mipmaps: bool = True
    portal: bool = False
    sort: str | None = None
    deforms: list[str] = field(default_factory=list)
    """The kind of each `deformVertexes`."""
    sky: SkyParameters | None = None
    fog: FogParameters | None = None
    is_implicit: bool = False
    """Its stages stand for one image, which takes vertex colours on a face without a lightmap."""
    fault: str | None = None
    """Why the engine would draw its default shader instead."""
    path: str | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)
    light: ShaderLight = field(default_factory=ShaderLight)
    motions: list[Setting] = field(default_factory=list)
    """Each of `deforms` with its numbers and its wave."""
    directives: dict[str, tuple[float, ...]] = field(default_factory=dict, compare=False)
    """The lines that only a compiler reads, which are `tessSize` and all `q3map_` ones, with their numbers."""

    @property
    def main_stage(self) -> Stage | None:
        """The first with an image file."""
        return next((stage for stage in self.stages if set(stage.images) - {LIGHTMAP, WHITE_IMAGE}), None)

    @property
    def images(self) -> list[str]:
        """Every image file that the engine loads for it."""
        named = (image for stage in self.stages for image in (*stage.images, *stage.maps.values()))
        staged = [image for image in named if image not in (LIGHTMAP, WHITE_IMAGE)]
        return list(dict.fromkeys(staged + (self.sky.box_images if self.sky else [])))

    @property
    def is_not_understood(self) -> bool:
        """Whether it shows no image only because of words that were passed over."""
        is_unseen = self.sky or self.fog or "nodraw" in self.surface_parameters
        shows_something = any(stage.images != [LIGHTMAP] for stage in self.stages)
        return self.fault is not None and not (is_unseen or shows_something)

    @property
    def blocks_sight(self) -> bool:
        """Whether nothing behind its front can be seen."""
        if self.sky:
            return True
        moves = bool(self.deforms) or self.portal or self.cull == "back"
        return not moves and any(stage.blend == OPAQUE and not stage.alpha_test for stage in self.stages)
