"""Materials as the level shows them: a shader, its image, and how it takes light."""

import math
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ogretool.compiler.gathering.artwork import Artwork, tinted
from ogretool.compiler.gathering.makeup import name_in_game
from ogretool.compiler.gathering.optics import Optics, Paint, is_glass, optics_of_pbr, optics_of_shader, through_glass
from ogretool.core.errors import AssetError, LimitError
from ogretool.core.losses import Losses
from ogretool.formats.images import read_image
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Vector
from ogretool.model.level.records import Contents, Surface
from ogretool.model.material import ADD, ALPHA_BLEND, BUILT_IN_MATERIALS, MODULATE, OPAQUE, Material, TextureUnit
from ogretool.model.material.appearance import Appearance, appearance_of
from ogretool.model.material.derivation import pbr_of, unit_of
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.material.quake_shader import IDENTITY, LIGHTMAP, Setting, Shader, Stage
from ogretool.model.material.srgb import linear, shown
from ogretool.model.material.uv_transform import UvTransform
from ogretool.resources.bundle import Bundle

MOST_GAIN = 2.0
"""How much brighter than its image a shader can draw a surface."""

_CLIPPED_SHARE = 0.001
_BLENDS = {"opaque": OPAQUE, "alpha": ALPHA_BLEND, "add": ADD, "modulate": MODULATE}
_VERTEX_COLOUR = Setting("exactVertex")
_UNLIT = Setting("identityLighting")
_MODULATE_TWICE = ("dest_colour", "src_colour")
_ALPHA_TEST = 128


@dataclass(frozen=True, slots=True, eq=False)
class Finish:
    shader: str
    flags: Surface = field(default=Surface(0))
    contents: Contents = Contents.SOLID
    blocks_sight: bool = True
    casts_shadow: bool = True
    two_sided: bool = False
    blended: bool = False
    """A blended surface takes its light by vertex: a lightmap would darken what lies behind it too."""
    optics: Optics = field(default_factory=Optics)
    gain: float = 1.0
    """By which the shader multiplies its lightmap."""
    is_deformed: bool = False
    """Whether the shader moves vertices, so that its faces must not be cut."""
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
    material: str = ""
    pbr: Pbr | None = None
    """The name and description of the material that it was made from."""

    @property
    def lit(self) -> bool:
        return not self.flags & Surface.NOLIGHTMAP


class Finishes:
    """Makes each material's finish when it is first asked for."""

    def __init__(
        self,
        bundle: Bundle[Any],
        artwork: Artwork,
        evenly_lit: bool,
        physical: bool = False,
        most_gain: float = MOST_GAIN,
    ) -> None:
        """For physical light, colours are linear, a glow is drawn apart, and what is blended casts a faint shadow."""
        self._evenly_lit, self._physical, self._most_gain = evenly_lit, physical, most_gain
        self._shaders: dict[str, Shader] = {}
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

    def add(self, finish: Finish) -> int:
        self.made.append(finish)
        return len(self.made) - 1

    def column(self, name: str) -> Array:
        """One attribute of every finish."""
        return np.array([getattr(finish, name) for finish in self.made])

    def one_sided(self, number: int) -> int:
        """A finish like that one that is drawn only from the front; or that one, if its shader is not ours to copy."""
        finish = self.made[number]
        if finish.blended or (shader := self._shaders.get(finish.shader)) is None:
            return number
        name = self._artwork.name(finish.shader.rpartition("/")[2] + "_side")
        self._add_shader(replace(deepcopy(shader), name=name, cull="front"))
        return self.add(replace(finish, shader=name, two_sided=False))

    def make_room_for(self, values: Array, numbers: Array) -> Array:
        """A lightmap ends at 1, so shaders whose texels have larger `values` are made to draw it brighter.

        `numbers` are the texels' finishes. Returns the factor for each finish, by which its values are to be divided.
        """
        gains, brightest = np.ones(len(self.made)), values.max(axis=1)
        for number in np.unique(numbers[brightest > 1]).tolist():
            shader = self._shaders.get(self.made[number].shader)
            needed = np.quantile(brightest[numbers == number], 1 - _CLIPPED_SHARE)
            if shader and min(needed, self._most_gain) > 1 and [LIGHTMAP] in (stage.images for stage in shader.stages):
                gains[number] = gain = min(math.ceil(needed * 8) / 8, self._most_gain)
                self.made[number] = replace(self.made[number], gain=gain)
                shader.stages[1].blend, shader.stages[1].colour = _MODULATE_TWICE, Setting("const", (gain / 2,) * 3)
        return gains

    def _add_shader(self, shader: Shader) -> None:
        self._shaders[shader.name] = shader
        self._artwork.shaders.append(shader)

    def report_losses(self) -> None:
        self._losses.report_to(self._bundle.report)

    def _make(self, name: str) -> Finish:
        if of_the_game := name_in_game(self._bundle, name):
            return self._game_finish(of_the_game)
        material = self._bundle.material(name)
        if material is None and name and name not in BUILT_IN_MATERIALS:
            message = f"the material '{name}' was not found (-r adds a place to look); a plain one stands in"
            self._bundle.report.add("warning", "convert/missing-material", message)
        if material is None and self._evenly_lit and name != "BaseWhiteNoLighting":
            return self._grid
        look = Appearance(lit=False) if name == "BaseWhiteNoLighting" else appearance_of(material)
        pbr = _description(material, look)
        if self._physical and material and pbr.emissive_map:
            look = _without_glow(material, pbr, look)
        unit = look.texture or TextureUnit()
        if look.dropped_layers or unit.cubic:
            self._losses.add("a level draws only the main image of {}", "material", name)
        if (len(unit.images) > 1 and not unit.cubic) or unit.waves:
            self._losses.add("a level shows only the first frame of {}", "material", name)
        return self._new_finish(name, look, unit, pbr)

    @cached_property
    def _grid(self) -> Finish:
        name = self._artwork.name("grid")
        pixels = np.full((64, 64, 4), (216, 216, 216, 255), np.uint8)
        pixels[1:-1, 1:-1] = 255
        self._add_shader(_shader(name, Stage([self._artwork.add_image(name, pixels)]), Appearance(), True))
        return Finish(name, is_grid=True)

    def _game_finish(self, name: str) -> Finish:
        """A material that is named after one of the game's own shaders or textures becomes that."""
        if (shader := self._bundle.resources.game.shader(name)) is None:
            return self.with_optics(Finish(name))
        flags = Surface.SKY | Surface.NOIMPACT if shader.sky else Surface(0)
        if shader.sky or "nolightmap" in shader.surface_parameters:
            flags |= Surface.NOLIGHTMAP
        casts_shadow = shader.blocks_sight and not shader.sky
        return self.with_optics(
            Finish(name, flags, Contents.SOLID, shader.blocks_sight, casts_shadow, shader.cull == "none")
        )

    def with_optics(self, finish: Finish, stand_in: str | None = None) -> Finish:
        """For physical light, complete the finish of a game's shader. The material `stand_in` looks like it."""
        if not self._physical:
            return finish
        game = self._bundle.resources.game
        shader, material = game.shader(finish.shader), self._bundle.material(stand_in or "")
        if shader:
            optics = optics_of_shader(shader, self._game_image)
            gains = [2 * each.colour.numbers[0] for each in shader.stages if _brightens(each)]
            finish = replace(
                finish, two_sided=shader.cull == "none", is_deformed=bool(shader.deforms), gain=max([1, *gains])
            )
        elif material and not game.image(finish.shader):
            image = self._artwork.pixels(
                next(iter((appearance_of(material).texture or TextureUnit()).images), None), material.name
            )
            optics = Optics(Paint.of((1, 1, 1), image), casts_shadow=finish.blocks_sight)
        else:
            optics = optics_of_shader(Shader(finish.shader, [Stage([finish.shader])]), self._game_image)
        if finish.flags & Surface.SKY and not optics.is_sky:
            optics = replace(optics, sky_colour=np.ones(3), casts_shadow=True)
        return replace(finish, optics=optics, casts_shadow=optics.casts_shadow)

    def _game_image(self, name: str) -> Array | None:
        entry = self._bundle.resources.game.image(name)
        try:
            return entry and read_image(self._bundle.resources.reads.use(entry).read(), entry.path)
        except LimitError:
            raise
        except AssetError:
            return None

    def _new_finish(self, material: str, look: Appearance, unit: TextureUnit, pbr: Pbr) -> Finish:
        name = self._artwork.name(material or "plain")
        blend = _BLENDS[look.blending]
        cutoff = look.alpha_cutoff if blend in (OPAQUE, ALPHA_BLEND) else None
        if cutoff is not None:
            blend = OPAQUE
        # The image takes the colour, since OGRE's plugin ignores a shader's.
        diffuse, emissive = (np.nan_to_num(np.array(each[:3])).clip(0, 1) for each in (look.colour, look.emissive))
        tint = np.maximum(diffuse, emissive).clip(min=1e-6)
        source = unit.images[0] if unit.images and not unit.cubic else None
        image = self._artwork.pixels(source, material)
        only_tints = self._physical and is_glass(pbr)
        if only_tints:
            blend, pixels = MODULATE, _in_linear_light(tinted(image), through_glass(np.clip(pbr.base_colour[:3], 0, 1)))
        elif self._physical and look.lit:
            pixels = _in_linear_light(tinted(image, (1, 1, 1, look.colour[3])), pbr.base_colour[:3])
        else:
            pixels = tinted(image, np.append(tint, look.colour[3]))
        if cutoff is not None:
            pixels[..., 3] = (pixels[..., 3] + np.int16(_ALPHA_TEST - max(round(cutoff * 255), 1))).clip(0, 255)
        elif blend == OPAQUE:
            pixels[..., 3] = 255

        lightmap = self._artwork.pixels(look.lightmap.images[0], material) if look.lightmap else None
        if lightmap is not None and look.lightmap and look.lightmap.colour.operation == "modulate_x2":
            lightmap = lightmap * np.uint16(2)
        lit = look.lit or lightmap is not None
        stage = _stage(self._artwork.add_image(name, pixels, source), unit)
        stage.blend, stage.alpha_test = blend, None if cutoff is None else "ge128"
        shader = _shader(name, stage, look, lit)
        stage.colour = IDENTITY if only_tints else stage.colour
        self._add_shader(shader)
        if self._physical:
            optics = optics_of_pbr(pbr, lambda each: self._pixels(each, material))
            shader.stages += self._glow_stages(material, pbr, stage) if optics.emission else []
            unit = unit_of(pbr.emissive_map) if pbr.emissive_map and not look.texture else unit
        else:
            optics = Optics(clearness=None if cutoff is None else Paint(pixels[..., 3:] < _ALPHA_TEST))
        is_wall = blend == OPAQUE and cutoff is None
        return Finish(
            name,
            Surface(0) if lit else Surface.NOLIGHTMAP,
            Contents.SOLID if is_wall else Contents.SOLID | Contents.TRANSLUCENT,
            blocks_sight=is_wall,
            casts_shadow=blend == OPAQUE or self._physical,
            two_sided=look.two_sided,
            blended=blend != OPAQUE,
            optics=optics,
            lightmap=lightmap,
            takes_colours=look.vertex_colour,
            reflects=tuple(diffuse / tint),
            glows=tuple(emissive / tint),
            uv_set=unit.uv_set,
            uv_transform=UvTransform.of(unit),
            material=material,
            pbr=pbr,
        )

    def _pixels(self, source: Map | None, material: str) -> Array | None:
        return self._artwork.pixels(source.image, material) if source else None

    def _glow_stages(self, material: str, pbr: Pbr, surface: Stage) -> list[Stage]:
        if pbr.base_colour_map and pbr.emissive_map and not pbr.emissive_map.lies_as(pbr.base_colour_map):
            self._losses.add("a level lays the emissive map as the main image lies, in {}", "material", material)
        image = self._pixels(pbr.emissive_map, material)
        pixels = _in_linear_light(tinted(image), pbr.emission)
        pixels[..., 3] = 255
        images = [self._artwork.add_image(self._artwork.name(f"{material}_glow"), pixels)]
        is_cut_out = bool(surface.alpha_test)
        return [
            replace(
                surface,
                images=images,
                blend=ADD,
                colour=_UNLIT,
                alpha=IDENTITY,
                alpha_test=None,
                depth_equal=is_cut_out,
            )
        ]


def _brightens(stage: Stage) -> bool:
    return stage.images == [LIGHTMAP] and stage.blend == _MODULATE_TWICE and stage.colour.kind == "const"


def _description(material: Material | None, look: Appearance) -> Pbr:
    if material is None:
        return Pbr(lit=look.lit)
    pbr = pbr_of(material)
    # OGRE multiplies a pass's emissive colour by its image.
    return (
        pbr
        if material.pbr or pbr.emissive_map or not any(pbr.emission)
        else replace(pbr, emissive_map=pbr.base_colour_map)
    )


def _without_glow(material: Material, pbr: Pbr, look: Appearance) -> Appearance:
    """The look of the surface alone, for a material that also has an emissive map."""
    if pbr.base_colour_map:
        return replace(look, dropped_layers=max(look.dropped_layers - 1, 0))
    bare = appearance_of(Material("", [replace(material.passes[0], units=[])]))
    return replace(bare, dropped_layers=look.dropped_layers)


def _in_linear_light(pixels: Array, colour: Vector | Array) -> Array:
    """RGBA bytes, with their light multiplied by a linear colour."""
    products = linear(np.arange(256) / 255) * np.nan_to_num(colour).clip(0, 1e6)[:, None]
    for channel, table in enumerate(np.rint(shown(products.clip(max=1)) * 255).astype(np.uint8)):
        pixels[..., channel] = table[pixels[..., channel]]
    return pixels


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
