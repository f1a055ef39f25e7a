"""Turns Quake shaders into OGRE materials: a pass for each stage, and one for a texture with its lightmap."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ogretool.converters.level_to_scene.atlas import Atlas
from ogretool.converters.level_to_scene.detail_maps import described
from ogretool.converters.level_to_scene.textures import Textures
from ogretool.core.losses import Losses
from ogretool.model.level.records import VERTEX_LIT, WHITE_LIGHTMAP
from ogretool.model.material import (
    LIGHTMAP_UV_SET,
    MODULATE,
    MULTIPLY,
    OPAQUE,
    REPLACE,
    Combine,
    Material,
    Pass,
    TextureUnit,
    WaveTransform,
)
from ogretool.model.material.quake_shader import IDENTITY, LIGHTMAP, WHITE_IMAGE, Setting, Shader, Stage, Wave
from ogretool.model.material.uv_transform import UvTransform, wave_height
from ogretool.resources.bundle import Bundle

_CULLING: dict[str, Literal["clockwise", "anticlockwise", "none"]] = {
    "front": "clockwise",
    "back": "anticlockwise",
    "none": "none",
}
_ALPHA_TESTS = {"gt0": ("greater", 0), "lt128": ("less", 128), "ge128": ("greater_equal", 128)}
_FILTERS = (MODULATE, ("zero", "src_colour"))
_VERTEX_COLOURS = ("vertex", "exactvertex", "lightingdiffuse")
_FIRST_ADDED_UV_SET = 2
# What follows from a shader's stages anyway, by name and by number.
_USUAL_SORTS = ("portal", "sky", "opaque", "decal", "seethrough", "additive", "1", "2", "3", "4", "5", "9", "10")
_DECAL_BIAS = 1.0
# What stands in for an alpha that depends on where the viewer is.
_FIXED_ALPHAS = {"lightingspecular": 0.05, "portal": 1.0}

_SHAPES = {"sin": "sine", "square": "square", "triangle": "triangle"}
_RAMPS = {"sawtooth": "sawtooth", "inversesawtooth": "inverse_sawtooth"}
_SMALLEST_SCALE = 1e-6
_AXES = ("x", "y")


@dataclass(slots=True)
class Look:
    """A material, and the `tcGen` of each UV set that its mesh must add."""

    material: Material
    uv_sources: list[Setting] = field(default_factory=list)

    def uv_set_of(self, source: Setting) -> int:
        if source not in self.uv_sources:
            self.uv_sources.append(source)
        return _FIRST_ADDED_UV_SET + self.uv_sources.index(source)


class MaterialMaker:
    def __init__(self, bundle: Bundle[Any], textures: Textures) -> None:
        self._bundle = bundle
        self._game = bundle.resources.game
        self._textures = textures
        self.losses = Losses()

    def shader(self, name: str, lightmap: int) -> Shader:
        """The script's shader, or the one that the engine makes of a bare image; in Quake 3's stages alone."""
        shader = self._plain_shader(name, lightmap)
        first = shader.main_stage
        stages = [self._with_companions(stage) if stage is first else stage for stage in shader.stages]
        is_lit = not any(LIGHTMAP in stage.images for stage in stages)
        is_lit &= "nolightmap" not in shader.surface_parameters and lightmap != WHITE_LIGHTMAP
        lit = [each for stage in stages for each in (_lit(stage, lightmap) if is_lit and stage.is_lit else [stage])]
        return replace(shader, stages=lit + [_glow(stage) for stage in stages if "glow" in stage.maps])

    def _with_companions(self, stage: Stage) -> Stage:
        return replace(stage, maps=self._game.companions(stage.images[0]) | stage.maps)

    def _plain_shader(self, name: str, lightmap: int) -> Shader:
        scripted = self._game.shader(name)
        if scripted and scripted.is_not_understood:
            self.approximate("a shader is not understood, so the image of its own name stands in", scripted.name)
            return replace(scripted, stages=[Stage([name], is_lit=True)])
        if scripted and scripted.is_implicit and lightmap == VERTEX_LIT:
            return replace(scripted, stages=[replace(scripted.stages[0], colour=Setting("vertex"))])
        if scripted:
            return scripted
        if lightmap >= 0:
            return Shader(name, [Stage([name]), Stage([LIGHTMAP], blend=MODULATE)])
        return Shader(name, [Stage([name], colour=IDENTITY if lightmap == WHITE_LIGHTMAP else Setting("vertex"))])

    def add(self, label: str, shader: Shader, atlas: Atlas | None = None) -> Look:
        """Generate the material of a shader. Without an atlas, its lightmap stages are white, as in the engine."""
        look = Look(Material(self._bundle.generated.names.material(label)))
        self._note_shader(shader)
        passes = look.material.passes
        for stage in shader.stages:
            new = self._pass(stage, shader, atlas, look)
            if not (passes and _merge(passes[-1], new, self._textures.is_white)):
                passes.append(new)
        if main := shader.main_stage:
            look.material.pbr = described(look.material, main, self._textures, shader.name)
        self._bundle.generated.materials[look.material.name] = look.material
        return look

    def approximate(self, what: str, shader: str) -> None:
        self.losses.add_once(what + ": {}", "shader", shader)

    def _note_shader(self, shader: Shader) -> None:
        if shader.fault and (verdict := self._game.verdict(self._game.definitions(shader.name)[0])):
            game = self._game.rules.title
            message = f"{game} would draw its default shader, because {verdict.cause}; the rest was converted"
            report = self._bundle.report.about(shader.path or self._bundle.path)
            report.add("warning", "convert/shader-fault", message, line=shader.line, where=f"shader {shader.name}")
        if shader.portal:
            self.approximate("a portal or mirror shows no view", shader.name)
        if shader.sort and shader.sort not in _USUAL_SORTS:
            self.approximate("OGRE decides the order of drawing, and not `sort`", shader.name)
        for deform in shader.deforms:
            turns = deform.startswith("autosprite")
            self.approximate(
                "a sprite does not turn to the viewer" if turns else "deformVertexes stands still", shader.name
            )

    def _pass(self, stage: Stage, shader: Shader, atlas: Atlas | None, look: Look) -> Pass:
        unit = self._unit(stage, shader, atlas, look)
        unit.alpha = self._alpha(stage, shader.name)
        units = [unit]
        if stage.colour.kind == "oneminusvertex":
            # No unit can invert the vertex colour, but t * (1 - v) is t - t * v.
            units.append(replace(unit, colour=Combine("subtract"), alpha=Combine("source2")))
        else:
            unit.colour = self._colour(stage.colour, shader.name)
        return Pass(
            units,
            lighting=False,
            blend=stage.blend,
            alpha_test=_ALPHA_TESTS.get(stage.alpha_test or ""),
            cull=_CULLING[shader.cull],
            depth_write=stage.depth_write or stage.blend == OPAQUE,
            depth_function="equal" if stage.depth_equal else "less_equal",
            depth_bias=_DECAL_BIAS if shader.polygon_offset else 0.0,
        )

    def _lightmap_unit(self, stage: Stage, shader: Shader, atlas: Atlas) -> TextureUnit:
        # Smaller copies of an atlas would blend unrelated faces.
        unit = TextureUnit([atlas.image], uv_set=LIGHTMAP_UV_SET, address_mode="clamp", mipmaps=False)
        for change in stage.uv_changes:
            match change:
                case Setting("transform", (1, 0, 0, 1, u, v)):  # q3map2 keeps a light style elsewhere on the page
                    unit.scroll = (unit.scroll[0] + u * atlas.page_share[0], unit.scroll[1] + v * atlas.page_share[1])
                case _:
                    self.approximate("a lightmap in an atlas cannot follow a tcMod", shader.name)
        return unit

    def _unit(self, stage: Stage, shader: Shader, atlas: Atlas | None, look: Look) -> TextureUnit:
        if stage.images == [LIGHTMAP] and atlas:
            return self._lightmap_unit(stage, shader, atlas)
        if stage.video:
            self.approximate("a videoMap is left white", shader.name)
        if stage.images in ([], [LIGHTMAP], [WHITE_IMAGE]):
            return TextureUnit([self._textures.white()])
        frames = stage.images if stage.frames_per_second > 0 else stage.images[:1]
        unit = TextureUnit(
            [self._textures.name_of(image, shader.name) for image in frames],
            duration=len(frames) / stage.frames_per_second if len(frames) > 1 else 0.0,
            address_mode="clamp" if stage.clamp else "wrap",
            mipmaps=shader.mipmaps or len(frames) > 1,
        )
        match stage.uv_source:
            case Setting("lightmap") as source:
                is_moved = atlas is not None and atlas.page_share != (1, 1)
                unit.uv_set = look.uv_set_of(source) if is_moved else LIGHTMAP_UV_SET
            case Setting("environment"):
                self.approximate("tcGen environment becomes OGRE's sphere map", shader.name)
                unit.environment_map = "spherical"
            case Setting("vector") as source:
                unit.uv_set = look.uv_set_of(source)
        apply_uv_changes(unit, stage.uv_changes, lambda what: self.approximate(what, shader.name))
        return unit

    def _colour(self, colour: Setting, shader: str) -> Combine:
        if colour.kind in _VERTEX_COLOURS:
            return MULTIPLY
        tint = colour.numbers if colour.kind == "const" else (1.0, 1.0, 1.0)
        if colour.wave:
            tint = (self._steady(colour.wave, shader),) * 3
        return REPLACE if tint == (1, 1, 1) else Combine("modulate", "src_texture", "src_manual", tint)

    def _alpha(self, stage: Stage, shader: str) -> Combine:
        alpha = stage.alpha
        is_used = stage.alpha_test or any("src_alpha" in factor for factor in stage.blend)
        if not is_used or alpha.kind == "vertex" or (alpha == IDENTITY and stage.colour.kind == "vertex"):
            return MULTIPLY
        if alpha.kind == "oneminusvertex":
            return Combine("subtract", "src_texture", "src_diffuse")
        value = alpha.numbers[0] if alpha.kind == "const" else _FIXED_ALPHAS.get(alpha.kind, 1.0)
        if alpha.kind in _FIXED_ALPHAS:
            self.approximate("an alpha that follows the viewer is fixed", shader)
        if alpha.wave:
            value = self._steady(alpha.wave, shader)
        return REPLACE if value == 1 else Combine("modulate", "src_texture", "src_manual", (value,))

    def _steady(self, wave: Wave, shader: str) -> float:
        """The mean of a wave that is held between 0 and 1."""
        low, span = wave_range(wave)
        times = [(step + 0.5) / 16 for step in range(16)] if wave.frequency else [wave.phase % 1]
        if wave.frequency and wave.amplitude:
            self.approximate("a pulsing colour or alpha is held at its mean", shader)
        heights = [wave_height(ogre_shape(wave), time) for time in times]
        return round(sum(min(max(low + span * height, 0), 1) for height in heights) / len(heights), 3)


def _lit(stage: Stage, lightmap: int) -> list[Stage]:
    """A stage that lights itself. A lightmap stage would also darken what shows through one that blends."""
    is_masked = stage.alpha_test is not None
    if lightmap >= 0 and (stage.blend == OPAQUE or (is_masked and stage.depth_write)):
        return [stage, Stage([LIGHTMAP], blend=MODULATE, depth_equal=is_masked)]
    alpha = Setting("const", (1.0,)) if stage.alpha == IDENTITY else stage.alpha
    return [replace(stage, colour=Setting("vertex"), alpha=alpha)]


def _glow(stage: Stage) -> Stage:
    is_masked = stage.alpha_test is not None
    return Stage([stage.maps["glow"]], blend=("src_alpha", "one"), uv_changes=stage.uv_changes, depth_equal=is_masked)


def _merge(earlier: Pass, later: Pass, is_white: Callable[[TextureUnit], bool]) -> bool:
    """Fold a pass that only multiplies into the opaque one before it, if that draws the same."""
    if earlier.blend != OPAQUE or later.blend not in _FILTERS or later.alpha_test:
        return False
    if earlier.alpha_test and later.depth_function != "equal":
        return False
    if len(earlier.units) > 1 or len(later.units) > 1:
        return False
    first, second = earlier.units[0], later.units[0]
    if first.colour == REPLACE and not earlier.alpha_test and (first.is_lightmap or is_white(first)):
        first, second = second, first
    if second.colour != REPLACE:
        return False
    second.colour = MULTIPLY
    second.alpha = Combine("source2") if earlier.alpha_test else MULTIPLY
    earlier.units = [first] if is_white(second) else [first, second]
    return True


def apply_uv_changes(unit: TextureUnit, changes: list[Setting], approximate: Callable[[str], None]) -> None:
    """Quake applies a stage's `tcMod` lines in order. OGRE always scales about the centre, scrolls, then rotates."""
    scale, offset, velocity = [1.0, 1.0], [0.0, 0.0], [0.0, 0.0]
    radians = 0.0
    stretch = turbulence = None
    for change in changes:
        factors, shift = (1.0, 1.0), (0.0, 0.0)
        match change.kind, change.numbers:
            case "scale", (u, v):
                factors = (u, v)
            case "transform", (uu, uv, vu, vv, u, v):
                factors, shift = (uu, vv), (u, v)
                if uv or vu:
                    approximate("a tcMod transform is taken as a scale and a rotation")
                    factors = (math.hypot(uu, uv), math.copysign(math.hypot(vu, vv), uu * vv - uv * vu))
                    radians += math.atan2(uv, uu)
            case "scroll", (u, v):
                velocity = [velocity[0] + u, velocity[1] + v]
            case "rotate", (degrees,):
                unit.turns_per_second += degrees / 360
            case "stretch", _:
                stretch = change.wave
            case "turb", (_, amplitude, phase, frequency):
                turbulence = Wave("sin", 0.0, amplitude, phase, frequency)
        for axis, factor in enumerate(factors):
            scale[axis] *= factor
            velocity[axis] *= factor
            offset[axis] = offset[axis] * factor + shift[axis]

    scale = [factor if abs(factor) > _SMALLEST_SCALE else _SMALLEST_SCALE for factor in scale]
    UvTransform((scale[0], scale[1]), radians, (offset[0], offset[1])).set_on(unit)
    unit.scroll_speed = (0 - velocity[0], 0 - velocity[1])
    if stretch:
        unit.waves += [_wave(f"scale_{name}", stretch, unit.scale[axis], 0) for axis, name in enumerate(_AXES)]
    if turbulence:
        approximate("tcMod turb sways a whole image instead of rippling it")
        still = [(name, unit.scroll[axis]) for axis, name in enumerate(_AXES) if not velocity[axis]]
        unit.waves += [_wave(f"scroll_{name}", turbulence, 1, rest) for name, rest in still]


def ogre_shape(wave: Wave) -> str:
    return (_SHAPES | _RAMPS).get(wave.shape, "sine")


def wave_range(wave: Wave) -> tuple[float, float]:
    """The value at a wave's trough, and how far above it the crest lies."""
    return (wave.base, wave.amplitude) if wave.shape in _RAMPS else (wave.base - wave.amplitude, 2 * wave.amplitude)


def _wave(target: str, wave: Wave, factor: float, rest: float) -> WaveTransform:
    low, span = wave_range(wave)
    return WaveTransform(target, ogre_shape(wave), rest + low * factor, wave.frequency, wave.phase, span * factor)
