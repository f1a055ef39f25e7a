"""The numbers, extension names and colours of glTF, and what they stand for in our models.

glTF's colours are linear light. The colours of an unlit OGRE material are what the screen shows.
"""

import numpy as np
from numpy.typing import ArrayLike

from ogretool.formats.common.json_items import JsonItem
from ogretool.geometry.arrays import Array
from ogretool.model.mesh import Operation

LIGHTS = "KHR_lights_punctual"
UNLIT = "KHR_materials_unlit"
SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
QUANTIZATION = "KHR_mesh_quantization"
TEXTURE_TRANSFORM = "KHR_texture_transform"
LIGHTMAP = "MOZ_lightmap"
OURS = "OGRETOOL_scene"
SUPPORTED_EXTENSIONS = frozenset({LIGHTS, UNLIT, SPECULAR_GLOSSINESS, QUANTIZATION, TEXTURE_TRANSFORM, LIGHTMAP, OURS})

GENERATOR = "ogretool"
NO_DIRECTION = (2.0**-100, 1.0, 0.0)
"""Stands for a zero normal or tangent, which real meshes have and glTF forbids. No modeller would make this one."""

COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
ACCESSOR_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}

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

_LONGEST_NAME = 1024


class Item(JsonItem):
    __slots__ = ()

    def extension(self, name: str) -> "Item":
        return self.child("extensions").child(name)

    def name(self, default: str = "") -> str:
        """The name of something that many nodes may share, and so cut to a length that they can all afford."""
        return self.text("name", default)[:_LONGEST_NAME]


def to_linear(shown: ArrayLike) -> Array:
    """sRGB from 0 to 1 as linear light. A fourth channel is alpha, and stays."""
    result = np.clip(np.asarray(shown, np.float64), 0, 1)
    rgb = result[..., :3]
    rgb[...] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return result


def to_shown(linear: ArrayLike) -> Array:
    result = np.clip(np.asarray(linear, np.float64), 0, 1)
    rgb = result[..., :3]
    rgb[...] = np.where(rgb <= 0.0031308, rgb * 12.92, 1.055 * rgb ** (1 / 2.4) - 0.055)
    return result
