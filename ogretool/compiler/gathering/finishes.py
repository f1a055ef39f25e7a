"""Materials as the level shows them: a shader, its image, and how it takes light."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ogretool.compiler.gathering.artwork import Artwork, tinted
from ogretool.core.losses import Losses
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Vector
from ogretool.model.level.records import Contents, Surface
from ogretool.model.material import ADD, ALPHA_BLEND, BUILT_IN_MATERIALS, MODULATE, OPAQUE, TextureUnit
from ogretool.model.material.appearance import Appearance, appearance_of
from ogretool.model.material.quake_shader import IDENTITY, LIGHTMAP, Setting, Shader, Stage
from ogretool.model.material.uv_transform import UvTransform
from ogretool.resources.bundle import Bundle

_BLENDS = {"opaque": OPAQUE, "alpha": ALPHA_BLEND, "add": ADD, "modulate": MODULATE}
_VERTEX_COLOUR = Setting("exactVertex")
_ALPHA_TEST = 128


@dataclass(frozen=True, slots=True, eq=False)
class Finish:
    shader: str
    flags: Surface = field(default=Surface(0))
    contents: Contents = Contents.SOLID
    blocks_sight: bool = True
    casts_shadow: bool = True
    two_sided: bool = False
    mask: Array | None = None
    """For a cut-out image, the pixels that are there."""
    lightmap: Array | None = None
    """A lightmap that the material already has, on the second UV set."""
    takes_colours: bool = False
    """Whether the mesh's vertex colours show."""
    reflects: Vector = (1.0, 1.0, 1.0)
    glows: Vector = (0.0, 0.0, 0.0)
    is_grid: bool = False
    """Whether it is the stand-in for no material at all, where neither image nor shading would show a shape."""
    uv_set: int = 0
    uv_transform: UvTransform = field(default_factory=UvTransform)

    @property
    def lit(self) -> bool:
        return not self.flags & Surface.NOLIGHTMAP

    @property
    def blended(self) -> bool:
        """A blended surface takes its light by vertex: a lightmap would darken what lies behind it too."""
        return not self.casts_shadow and bool(self.contents & Contents.TRANSLUCENT)


class Finishes:
    """Makes each material's finish when it is first asked for."""

    def __init__(self, bundle: Bundle[Any], artwork: Artwork, evenly_lit: bool) -> None:
        self._evenly_lit = evenly_lit
        self.made: list[Finish] = []
        self._bundle = bundle
        self._artwork = artwork
        self._numbers: dict[str, int] = {}
        self._losses = Losses()

    def number_of(self, material: str) -> int:
        if material not in self._numbers:
            self._numbers[material] = len(self.made)
            self.made.append(self._make(material))
        return self._numbers[material]

    def report_losses(self) -> None:
        self._losses.report_to(self._bundle.report)

    def _make(self, name: str) -> Finish:
        material = self._bundle.material(name)
        if material is None and name and name not in BUILT_IN_MATERIALS:
            if of_the_game := self._game_finish(name):
                return of_the_game
            message = f"the material '{name}' was not found (-r adds a place to look); a plain one stands in"
            self._bundle.report.add("warning", "convert/missing-material", message)
        if material is None and self._evenly_lit and name != "BaseWhiteNoLighting":
            return self._grid
        look = Appearance(lit=False) if name == "BaseWhiteNoLighting" else appearance_of(material)
        unit = look.texture or TextureUnit()
        if look.dropped_layers or unit.cubic:
            self._losses.add("a level draws only the main image of {}", "material", name)
        if (len(unit.images) > 1 and not unit.cubic) or unit.waves:
            self._losses.add("a level shows only the first frame of {}", "material", name)
        return self._new_finish(name, look, unit)

    @cached_property
    def _grid(self) -> Finish:
        name = self._artwork.name("grid")
        pixels = np.full((64, 64, 4), (216, 216, 216, 255), np.uint8)
        pixels[1:-1, 1:-1] = 255
        self._artwork.shaders.append(_shader(name, Stage([self._artwork.add_image(name, pixels)]), Appearance(), True))
        return Finish(name, is_grid=True)

    def _game_finish(self, name: str) -> Finish | None:
        """A material that is named after one of the game's own shaders or textures becomes that."""
        game = self._bundle.resources.game
        if not name.lower().startswith("textures/") or not name.isascii() or len(name) > 63:
            return None
        if (shader := game.shader(name)) is None:
            return Finish(name) if game.image(name) else None
        flags = Surface.SKY | Surface.NOIMPACT if shader.sky else Surface(0)
        if shader.sky or "nolightmap" in shader.surface_parameters:
            flags |= Surface.NOLIGHTMAP
        casts_shadow = shader.blocks_sight and not shader.sky
        return Finish(name, flags, Contents.SOLID, shader.blocks_sight, casts_shadow, shader.cull == "none")

    def _new_finish(self, material: str, look: Appearance, unit: TextureUnit) -> Finish:
        name = self._artwork.name(material or "plain")
        blend = _BLENDS[look.blending]
        cutoff = look.alpha_cutoff if blend in (OPAQUE, ALPHA_BLEND) else None
        if cutoff is not None:
            blend = OPAQUE
        # The image takes the colour, since OGRE's plugin ignores a shader's.
        diffuse, emissive = (np.nan_to_num(np.array(each[:3])).clip(0, 1) for each in (look.colour, look.emissive))
        tint = np.maximum(diffuse, emissive).clip(min=1e-6)
        source = unit.images[0] if unit.images and not unit.cubic else None
        pixels = tinted(self._artwork.pixels(source, material), np.append(tint, look.colour[3]))
        if cutoff is not None:
            pixels[..., 3] = (pixels[..., 3] + np.int16(_ALPHA_TEST - max(round(cutoff * 255), 1))).clip(0, 255)
        elif blend == OPAQUE:
            pixels[..., 3] = 255

        lightmap = self._artwork.pixels(look.lightmap.images[0], material) if look.lightmap else None
        lit = look.lit or lightmap is not None
        stage = _stage(self._artwork.add_image(name, pixels, source), unit)
        stage.blend, stage.alpha_test = blend, None if cutoff is None else "ge128"
        self._artwork.shaders.append(_shader(name, stage, look, lit))
        is_wall = blend == OPAQUE and cutoff is None
        return Finish(
            name,
            Surface(0) if lit else Surface.NOLIGHTMAP,
            Contents.SOLID if is_wall else Contents.SOLID | Contents.TRANSLUCENT,
            blocks_sight=is_wall,
            casts_shadow=blend == OPAQUE,
            two_sided=look.two_sided,
            mask=None if cutoff is None else pixels[..., 3] >= _ALPHA_TEST,
            lightmap=lightmap,
            takes_colours=look.vertex_colour,
            reflects=tuple(diffuse / tint),
            glows=tuple(emissive / tint),
            uv_set=unit.uv_set,
            uv_transform=UvTransform.of(unit),
        )


def _stage(image: str, unit: TextureUnit) -> Stage:
    motions = [
        Setting("scroll", (-unit.scroll_speed[0], -unit.scroll_speed[1])),
        Setting("rotate", (-360 * unit.turns_per_second,)),
    ]
    return Stage(
        [image],
        clamp=unit.address_mode in ("clamp", "border"),
        uv_source=Setting("environment") if unit.environment_map else None,
        uv_changes=[motion for motion in motions if any(motion.numbers) and np.isfinite(motion.numbers).all()],
    )


def _shader(name: str, stage: Stage, look: Appearance, lit: bool) -> Shader:
    has_lightmap = lit and stage.blend == OPAQUE
    stage.colour = _VERTEX_COLOUR if look.vertex_colour or not has_lightmap else IDENTITY
    if look.vertex_colour and stage.blend == ALPHA_BLEND:
        stage.alpha = Setting("vertex")
    lightmap = Stage([LIGHTMAP], blend=MODULATE, depth_equal=bool(stage.alpha_test))
    parameters = {"nolightmap": not lit, "trans": stage.blend != OPAQUE or stage.alpha_test}
    return Shader(
        name,
        [stage, lightmap] if has_lightmap else [stage],
        [parameter for parameter, wanted in parameters.items() if wanted],
        cull="none" if look.two_sided else "front",
    )
