"""The numbers and extension names of glTF, and what they stand for in our models."""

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
