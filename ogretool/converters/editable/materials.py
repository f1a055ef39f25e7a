"""Marks a level's materials, and tells what an editor has done to them."""

import zlib
from dataclasses import replace

from ogretool.core import marks
from ogretool.core.names import NameMaker
from ogretool.formats.images import pixel_checksum
from ogretool.model.material import Material
from ogretool.model.material.derivation import pbr_of
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.scene import Scene
from ogretool.resources.bundle import Bundle

_NOISE = 0.01
_KEPT_OF_A_NAME = 48


def marked(material: Material, number: int) -> Material:
    settings = " ".join(f"{each:.4g}" for each in _settings(pbr_of(material)))
    return replace(material, user_data={marks.MATERIAL_KEY: number, marks.SETTINGS_KEY: settings, marks.IMAGE_KEY: ""})


def has_another_image(material: Material, bundle: Bundle[Scene]) -> bool:
    """Other bytes alone do not say so, since an editor may encode every image anew."""
    image = pbr_of(material).base_colour_map
    if image is None or _has_its_image(material, bundle):
        return False
    name = str(material.user_data.get(marks.IMAGE_KEY)).partition(" ")[2][:_KEPT_OF_A_NAME]
    return not name or NameMaker("").file(name, "")[1:] not in image.image


def is_changed(material: Material, bundle: Bundle[Scene]) -> bool:
    try:
        before = [float(word) for word in str(material.user_data.get(marks.SETTINGS_KEY)).split()]
    except ValueError:
        return True
    now = _settings(pbr_of(material))
    is_alike = len(before) == len(now) and all(abs(old - new) <= _NOISE for old, new in zip(before, now, strict=True))
    return not (is_alike and _has_its_image(material, bundle))


def _has_its_image(material: Material, bundle: Bundle[Scene]) -> bool:
    image = pbr_of(material).base_colour_map
    data = bundle.file(image.image) if image else None
    digest = str(material.user_data.get(marks.IMAGE_KEY, "")).partition(" ")[0]
    return any(digest == f"{checksum(data):08x}" for checksum in (zlib.crc32, pixel_checksum)) if data else not digest


def _settings(pbr: Pbr) -> list[float]:
    """As a glTF holds them, less those that Blender changes by itself: an unlit material's roughness and glow."""
    image = pbr.base_colour_map or Map("")
    shares = [min(max(each, 0), 1) for each in (*pbr.base_colour, pbr.metallic, pbr.transmission)]
    glow = (0, 0, 0) if pbr.emissive_map else pbr.emission
    is_clear = pbr.blending != "opaque" or pbr.alpha_cutoff is not None
    return [*shares, *glow, is_clear, pbr.two_sided, bool(pbr.normal_map), *image.scale, image.radians, *image.offset]
