"""The numbers, extension names and colours of glTF, and what they stand for in our models.

glTF's colours are linear light. The colours of an unlit OGRE material are what the screen shows.
"""

import re

import numpy as np
from numpy.typing import ArrayLike

from ogretool.formats.common.json_items import JsonItem
from ogretool.geometry.arrays import Array
from ogretool.model.material.srgb import linear, shown
from ogretool.model.mesh import Operation

LIGHTS = "KHR_lights_punctual"
UNLIT = "KHR_materials_unlit"
SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"
TRANSMISSION = "KHR_materials_transmission"
WEBP = "EXT_texture_webp"
QUANTIZATION = "KHR_mesh_quantization"
TEXTURE_TRANSFORM = "KHR_texture_transform"
LIGHTMAP = "MOZ_lightmap"
OURS = "OGRETOOL_scene"
_ON_MATERIALS = (UNLIT, SPECULAR_GLOSSINESS, EMISSIVE_STRENGTH, TRANSMISSION, LIGHTMAP, OURS)
SUPPORTED_EXTENSIONS = frozenset({LIGHTS, QUANTIZATION, TEXTURE_TRANSFORM, WEBP, *_ON_MATERIALS})
LOOK_EXTENSION = re.compile(r"[A-Z0-9]+_materials_\w+|MSFT_packing_\w+")
"""These only change how a material looks, so a file can be read without those that we do not know."""

GENERATOR = "ogretool"
NO_DIRECTION = (2.0**-100, 1.0, 0.0)
"""Stands for a zero normal or tangent, which real meshes have and glTF forbids. No modeller would make this one."""

COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
ACCESSOR_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

LINE_LOOP, TRIANGLES = 2, 4
OPERATIONS = {
    0: Operation.POINT_LIST,
    1: Operation.LINE_LIST,
    3: Operation.LINE_STRIP,
    TRIANGLES: Operation.TRIANGLE_LIST,
    5: Operation.TRIANGLE_STRIP,
    6: Operation.TRIANGLE_FAN,
}

REPEAT = 10497
ADDRESS_MODES = {REPEAT: "wrap", 33071: "clamp", 33648: "mirror"}
ENLARGING_FILTERS = {9728: "point", 9729: "linear"}
SHRINKING_FILTERS = {
    9728: ("point", "none"),
    9729: ("linear", "none"),
    9984: ("point", "point"),
    9985: ("linear", "point"),
    9986: ("point", "linear"),
    9987: ("linear", "linear"),
}
"""The filter within a mipmap, and the one between mipmaps."""

_LONGEST_NAME = 1024


class Item(JsonItem):
    __slots__ = ()

    def extension(self, name: str) -> "Item":
        return self.child("extensions").child(name)

    def name(self, default: str = "") -> str:
        """The name of something that many nodes may share, and so cut to a length that they can all afford."""
        return self.text("name", default)[:_LONGEST_NAME]


def role_of(node: Item) -> str:
    """What our writer added a helper node for."""
    return node.extension(OURS).text("role") if "extensions" in node else ""


def to_linear(colours: ArrayLike) -> Array:
    """sRGB from 0 to 1 as linear light. A fourth channel is alpha, and stays."""
    result = np.clip(np.asarray(colours, np.float64), 0, 1)
    result[..., :3] = linear(result[..., :3])
    return result


def to_shown(colours: ArrayLike) -> Array:
    result = np.clip(np.asarray(colours, np.float64), 0, 1)
    result[..., :3] = shown(result[..., :3])
    return result
