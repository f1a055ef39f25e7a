"""Shaders to a script."""

from collections.abc import Iterable

from ogretool.core.names import encode_name
from ogretool.formats.quake_shader.reader import FACTORS
from ogretool.formats.quake_shader.verdict import MOST_FRAMES
from ogretool.model.material import OPAQUE
from ogretool.model.material.quake_shader import IDENTITY, Setting, Shader, ShaderLight, Stage


def write_shaders(shaders: Iterable[Shader]) -> bytes:
    """A script of these shaders in Quake 3's words, which have none for other games' `Stage.maps`."""
    return encode_name("\n".join("\n".join(_shader_lines(shader)) + "\n" for shader in shaders))


def _shader_lines(shader: Shader) -> list[str]:
    lines = [f"surfaceparm {parameter}" for parameter in shader.surface_parameters]
    optional = {
        f"cull {shader.cull}": shader.cull != "front",
        "polygonOffset": shader.polygon_offset,
        "nomipmaps": not shader.mipmaps,
        "portal": shader.portal,
        f"sort {shader.sort}": shader.sort,
    }
    lines += [line for line, wanted in optional.items() if wanted]
    lines += _light_lines(shader.light)
    for kind, numbers, wave in shader.motions:
        lines.append(" ".join(["deformVertexes", kind, *_words(*numbers, *(wave or ()))]))
    if shader.sky:
        lines.append(f"skyParms {shader.sky.box or '-'} {shader.sky.cloud_height:g} -")
    if shader.fog:
        lines.append(
            f"fogParms ( {' '.join(f'{part:.4g}' for part in shader.fog.colour)} ) {shader.fog.opaque_distance:g}"
        )
    for stage in shader.stages:
        lines += ["{", *(f"\t{line}" for line in _stage_lines(stage)), "}"]
    return [shader.name, "{", *(f"\t{line}" for line in lines), "}"]


def _light_lines(light: ShaderLight) -> list[str]:
    optional = {
        f"qer_editorimage {light.editor_image}": light.editor_image,
        f"q3map_lightimage {light.image}": light.image,
        f"q3map_surfacelight {light.surface:.7g}": light.surface,
        f"q3map_lightRGB {' '.join(_words(*light.colour or ()))}": light.colour,
        f"q3map_skylight {light.sky:.7g} {light.sky_steps}": light.sky_steps,
    }
    suns = [" ".join(["q3map_sunExt", *_words(*sun.colour, *sun[1:])]) for sun in light.suns]
    return [*(line for line, wanted in optional.items() if wanted), *suns]


def _words(*values: str | float) -> list[str]:
    return [value if isinstance(value, str) else f"{value:.7g}" for value in values]


def _stage_lines(stage: Stage) -> list[str]:
    if stage.video:
        source = f"videoMap {stage.video}"
    elif len(stage.images) > 1:
        source = f"animMap {stage.frames_per_second:g} {' '.join(stage.images[:MOST_FRAMES])}"
    else:
        source = f"{'clampMap' if stage.clamp else 'map'} {stage.images[0]}"
    factors = {ours: theirs.upper() for theirs, ours in FACTORS.items()}
    optional = {
        f"blendFunc {factors[stage.blend[0]]} {factors[stage.blend[1]]}": stage.blend != OPAQUE,
        f"alphaFunc {(stage.alpha_test or '').upper()}": stage.alpha_test,
        "depthFunc equal": stage.depth_equal,
        "depthWrite": stage.depth_write,
        f"rgbGen {_setting_text(stage.colour)}": True,
        f"alphaGen {_setting_text(stage.alpha)}": stage.alpha != IDENTITY,
        f"tcGen {_setting_text(stage.uv_source or IDENTITY)}": stage.uv_source,
    }
    changes = [f"tcMod {_setting_text(change)}" for change in stage.uv_changes]
    return [source, *(line for line, wanted in optional.items() if wanted), *changes]


def _setting_text(setting: Setting) -> str:
    shape, numbers = (setting.wave.shape, setting.wave[1:]) if setting.wave else ("", setting.numbers)
    words = _words(*numbers)
    if setting.kind in ("const", "vector") and len(words) >= 3:
        words = [f"( {' '.join(words[start : start + 3])} )" for start in range(0, len(words), 3)]
    return " ".join(filter(None, [setting.kind, shape, *words]))
