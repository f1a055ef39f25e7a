"""Writes `.material` scripts. OGRE 1.12 and 14 read them alike, but for normal maps and metal, which need 14."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ogretool.core.names import encode_name
from ogretool.formats.common.numbers import format_float
from ogretool.formats.material_script.shader_system import metal_pass
from ogretool.model.material import KEEP, MULTIPLY, OPAQUE, REPLACE, Combine, Material, Pass, TextureUnit
from ogretool.model.material.derivation import unit_of
from ogretool.model.material.pbr import Pbr

_PLAIN_PASS = Pass()
_BARE_WORD = re.compile(r"[\w.+-]+", re.ASCII)


def write_materials(materials: Iterable[Material]) -> bytes:
    """A PBR description is written as `fit_pbr_to_ogre` leaves it: a script has no place for its maps' factors."""
    materials = list(materials)
    units = (unit for material in materials for each in material.passes for unit in each.units)
    mipmapped = {image for unit in units if unit.mipmaps for image in unit.images}
    blocks = []
    for material in materials:
        passes = [_agreeing(each, mipmapped) for each in material.passes] or [_PLAIN_PASS]
        lines = _block("pass", _first_pass_lines(passes[0], material.pbr))
        lines += [line for each in passes[1:] for line in _block("pass", _pass_lines(each, is_first=False))]
        blocks.append("\n".join(_block(f"material {_quoted(material.name)}", _block("technique", lines))) + "\n")
    return encode_name("\n".join(blocks))


def _agreeing(owner: Pass, mipmapped: set[str]) -> Pass:
    """OGRE loads an image once, and refuses to hear that it both has mipmaps and has none."""
    units = [unit if mipmapped.isdisjoint(unit.images) else _with_mipmaps(unit) for unit in owner.units]
    return replace(owner, units=units)


def _with_mipmaps(unit: TextureUnit) -> TextureUnit:
    """The same look: if it had none, its filter does without them."""
    if unit.mipmaps:
        return unit
    return replace(unit, mipmaps=True, filtering=(*(unit.filtering or ("linear", "linear"))[:2], "none"))


def _first_pass_lines(owner: Pass, pbr: Pbr | None) -> list[str]:
    if pbr is None:
        return _pass_lines(owner, is_first=True)
    lines = _pass_lines(metal_pass(owner, pbr) if pbr.needs_metal_lighting else owner, is_first=True)
    stages = []
    if pbr.needs_metal_lighting:
        both = pbr.metal_roughness_map
        image = f" texture {as_word(both.image)}{' occlusion' * (pbr.occlusion_map == both)}" if both else ""
        stages += [f"lighting_stage metal_roughness{image}"]
        stages += ["texturing_stage late_add_blend"] * any(owner.emissive[:3])
    if pbr.normal_map:
        unit = _with_mipmaps(unit_of(pbr.normal_map))
        if unit == TextureUnit(unit.images):
            stages.append(f"lighting_stage normal_map {as_word(pbr.normal_map.image)}")
        else:
            # Only a unit can say more. It must show nothing where there is no shader generator.
            shown = _unit_lines(replace(unit, colour=KEEP, alpha=KEEP))
            lines += _block("texture_unit", shown + _block("rtshader_system", ["normal_map tangent_space"]))
    return lines + (_block("rtshader_system", stages) if stages else [])


def _block(header: str, lines: Iterable[str]) -> list[str]:
    return [header, "{", *(f"    {line}" for line in lines), "}"]


def _quoted(name: str) -> str:
    return '"' + re.sub(r"[\r\n]", " ", name).replace('"', '\\"') + '"'


def as_word(name: str) -> str:
    return name if _BARE_WORD.fullmatch(name) else _quoted(name)


def _numbers(*values: float) -> str:
    return " ".join(format_float(value + 0.0) for value in values)


def _chosen(lines: dict[str, object]) -> list[str]:
    return [line for line, wanted in lines.items() if wanted]


def _pass_lines(owner: Pass, *, is_first: bool) -> list[str]:
    lines = _light_lines(owner) if owner.lighting else ["lighting off"]
    test, threshold = owner.alpha_test or ("", 0)
    lines += _chosen(
        {
            f"scene_blend {' '.join(owner.blend)}": owner.blend != OPAQUE,
            # OGRE would draw it among the opaque surfaces, before what lies behind it.
            "transparent_sorting force": is_first and owner.blend != OPAQUE and owner.depth_write,
            f"alpha_rejection {test} {threshold}": test,
            f"cull_hardware {owner.cull}": owner.cull != _PLAIN_PASS.cull,
            "depth_write off": not owner.depth_write,
            f"depth_func {owner.depth_function}": owner.depth_function != _PLAIN_PASS.depth_function,
            f"depth_bias {_numbers(owner.depth_bias, owner.depth_bias)}": owner.depth_bias,
        }
    )
    for unit in owner.units:
        lines += _block(f"texture_unit {as_word(unit.name)}" if unit.name else "texture_unit", _unit_lines(unit))
    return lines


def _light_lines(owner: Pass) -> list[str]:
    tracked = "vertexcolour" if owner.vertex_colour else None
    return _chosen(
        {
            f"ambient {tracked or _numbers(*owner.ambient)}": tracked or owner.ambient != _PLAIN_PASS.ambient,
            f"diffuse {tracked or _numbers(*owner.diffuse)}": tracked or owner.diffuse != _PLAIN_PASS.diffuse,
            f"specular {_numbers(*owner.specular, owner.shininess)}": any(owner.specular[:3]) or owner.shininess,
            f"emissive {_numbers(*owner.emissive)}": owner.emissive != _PLAIN_PASS.emissive,
        }
    )


def _unit_lines(unit: TextureUnit) -> list[str]:
    names = " ".join(map(as_word, unit.images))
    modes = " ".join(unit.address_modes or [unit.address_mode])
    kind = " ".join(_chosen({"cubic": unit.cubic, "2d": not unit.cubic and not unit.mipmaps, "0": not unit.mipmaps}))
    lines = _chosen(
        {
            f"texture {names} {kind}".rstrip(): len(unit.images) == 1,
            f"anim_texture {names} {_numbers(unit.duration)}": len(unit.images) > 1,
            f"tex_coord_set {unit.uv_set}": unit.uv_set,
            f"tex_address_mode {modes}": modes != "wrap",
            f"filtering {' '.join(unit.filtering or ())}": unit.filtering,
            "colour_op replace": unit.colour == REPLACE,
            f"colour_op_ex {_combine(unit.colour)}": unit.colour not in (MULTIPLY, REPLACE),
            f"alpha_op_ex {_combine(unit.alpha)}": unit.alpha != MULTIPLY,
            f"env_map {unit.environment_map}": unit.environment_map,
            f"scale {_numbers(*unit.scale)}": unit.scale != (1, 1),
            f"scroll {_numbers(*unit.scroll)}": any(unit.scroll),
            f"rotate {_numbers(unit.rotate)}": unit.rotate,
            f"scroll_anim {_numbers(*unit.scroll_speed)}": any(unit.scroll_speed),
            f"rotate_anim {_numbers(unit.turns_per_second)}": unit.turns_per_second,
        }
    )
    return lines + [
        f"wave_xform {wave.target} {wave.shape} {_numbers(wave.base, wave.frequency, wave.phase, wave.amplitude)}"
        for wave in unit.waves
    ]


def _combine(combine: Combine) -> str:
    return f"{combine.operation} {combine.first} {combine.second} {_numbers(*combine.manual)}".rstrip()
