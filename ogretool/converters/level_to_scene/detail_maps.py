"""The normal and gloss maps of a level's shaders, as a PBR description beside their passes."""

from dataclasses import replace

from ogretool.converters.level_to_scene.textures import Textures
from ogretool.formats.channel_maps import BLUE, GREEN, RED, Channel, packed
from ogretool.model.material import Material
from ogretool.model.material.derivation import pbr_from_passes
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.material.quake_shader import Stage


def described(material: Material, stage: Stage, textures: Textures, shader: str) -> Pbr | None:
    """None if the stage has no such map. The maps lie as the material's image does."""
    if stage.maps.keys() <= {"glow"}:
        return None
    plain = pbr_from_passes(material.passes)

    def placed(role: str) -> Map | None:
        name = textures.map_of(stage.maps[role], shader, _REMAKERS.get(role)) if role in stage.maps else None
        return replace(plain.base_colour_map or Map(""), image=name) if name else None

    normal, physical = placed("normal") or placed("normal_down"), placed("physical")
    both = physical or placed("gloss")
    if not (normal or both):
        return None
    return replace(plain, normal_map=normal, metal_roughness_map=both, metallic=1.0 if physical else 0.0)


def _green_up(image: bytes) -> bytes | None:
    return packed([Channel(image, RED), Channel(image, GREEN, -1, 1), Channel(image, BLUE)])


def _roughness(gloss: bytes) -> bytes | None:
    """The brighter the highlight, the smoother the surface."""
    return packed([Channel(), Channel(gloss, GREEN, -1, 1), Channel()])


_REMAKERS = {"normal_down": _green_up, "gloss": _roughness}
