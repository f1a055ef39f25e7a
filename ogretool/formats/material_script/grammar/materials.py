"""The grammar of materials and samplers."""

from ogretool.formats.material_script.grammar.programs import PROGRAM_REFERENCES, PROGRAMS
from ogretool.formats.material_script.grammar.terms import (
    COLOUR,
    COMPARISON,
    EVERY_RELEASE,
    MATRIX,
    VECTOR,
    Deprecation,
    Section,
    table,
    takes,
)
from ogretool.formats.material_script.grammar.values import one_of

_BLEND = "add|modulate|colour_blend|alpha_blend"
_FACTOR = one_of("""one zero dest_colour src_colour one_minus_dest_colour one_minus_src_colour dest_alpha src_alpha
    one_minus_dest_alpha one_minus_src_alpha""")
_BLEND_OPERATION = "add|subtract|reverse_subtract|min|max"
_LIGHT_TYPE = "? point|directional|spot ANY..."
_ADDRESS = "wrap|clamp|mirror|border"
_FILTER = "none|point|linear|anisotropic"
_TEXTURE_SETTING = "1d|2d|3d|cubic|2d_array|2darray|unlimited|alpha|gamma|WHOLE|PIXELS"
_OPERATION = one_of("""source1 source2 modulate modulate_x2 modulate_x4 add add_signed add_smooth subtract dotproduct
    blend_diffuse_alpha blend_texture_alpha blend_current_alpha blend_diffuse_colour""")
_SOURCE = "src_current|src_texture|src_diffuse|src_specular"
_LAYER_BLEND = one_of("""default normal lighten darken multiply average add subtract difference negation exclusion
    screen overlay hard_light soft_light color_dodge color_burn linear_dodge linear_burn linear_light vivid_light
    pin_light hard_mix reflect glow phoenix saturation color luminosity""")
_NORMAL_SPACE = "tangent_space|object_space|parallax|parallax_occlusion"


def _combinations(one_manual: str, two_manual: str) -> list[str]:
    """The forms of `colour_op_ex` and `alpha_op_ex`, in which whatever is manual needs numbers."""
    sources = {
        f"{_SOURCE} {_SOURCE}": "",
        f"src_manual {_SOURCE}": one_manual,
        f"{_SOURCE} src_manual": one_manual,
        "src_manual src_manual": two_manual,
    }
    operations = {_OPERATION: "", "blend_manual": "NUMBER"}
    return [
        f"{operation} {pair} {share} {numbers} ? ANY..."
        for operation, share in operations.items()
        for pair, numbers in sources.items()
    ]


_SAMPLING = {
    "tex_address_mode": takes(f"{_ADDRESS} ? {_ADDRESS} {_ADDRESS} ANY...", on_misfit="mends", default="wrap"),
    "tex_border_colour": takes(f"{COLOUR} ANY..."),
    "filtering": takes("none|bilinear|trilinear|anisotropic", f"{_FILTER} " * 3, default="bilinear"),
    "compare_test": takes("SWITCH", default="off"),
    "comp_func": takes(COMPARISON),
    "max_anisotropy": takes("WHOLE", default="1"),
    "mipmap_bias": takes("NUMBER", default="0"),
}
SAMPLER = Section("sampler", _SAMPLING, defines="sampler")

_UNIT_SHADING = Section("texture unit's rtshader_system", is_open=True, properties={
    "normal_map": takes(_NORMAL_SPACE, f"{_NORMAL_SPACE} height_scale|texture_index NUMBER ? ANY...", added=(14, 0)),
    "layered_blend": takes(f"{_LAYER_BLEND} ? ANY..."),
    "source_modifier": takes(
        "src1_modulate|src2_modulate|src1_inverse_modulate|src2_inverse_modulate custom WHOLE ? ANY..."
    ),
})  # fmt: skip
_TEXTURE_UNIT = Section("texture_unit", _SAMPLING | table({
    "texture": takes(
        "ANY ? " + f"{_TEXTURE_SETTING} " * 4, on_misfit="mends", names_images=True,
        deprecated=Deprecation(EVERY_RELEASE, "use PF_A8 for alpha", r" alpha\b"),
    ),
    "anim_texture": takes("ANY WHOLE NUMBER ? ANY...", "ANY ANY... NUMBER", names_images=True),
    "cubic_texture": takes(
        "ANY ANY", "ANY " * 7, names_images=True,
        deprecated=Deprecation(EVERY_RELEASE, "use `texture NAME cubic`", r"^\S+ \S+$|(?<!combinedUVW)$"),
    ),
    "content_type": takes("named|shadow ? ANY ANY ANY", "compositor ANY ANY ? ANY", default="named"),
    "texture_alias": takes("ANY", deprecated=Deprecation(EVERY_RELEASE, "use `texture $variable`")),
    "sampler_ref": takes("SAMPLER", is_early=True),
    "compare_func": takes(COMPARISON, deprecated=Deprecation(EVERY_RELEASE, "use comp_func")),
    "tex_coord_set": takes("WHOLE"),
    "unordered_access_mip": takes("WHOLE", added=(13, 6)),
    "binding_type": takes("ANY", removed=(14, 0), default="fragment"),
    "colour_op": takes("replace|add|modulate|alpha_blend"),
    "colour_op_ex": takes(*_combinations(VECTOR, VECTOR)),
    "alpha_op_ex": takes(*_combinations("NUMBER", "NUMBER NUMBER")),
    "colour_op_multipass_fallback": takes(f"{_BLEND}|replace", f"{_FACTOR} {_FACTOR}"),
    "env_map": takes("off|false|no|spherical|planar|cubic_reflection|cubic_normal"),
    "scroll scroll_anim scale": takes("NUMBER NUMBER", crashes_if_short=True),
    "rotate rotate_anim": takes("NUMBER"),
    "wave_xform": takes(
        f"scroll_x|scroll_y|scale_x|scale_y|rotate sine|triangle|square|sawtooth|inverse_sawtooth {VECTOR} NUMBER",
        crashes_if_short=True,
    ),
    "transform": takes(MATRIX),
}), {
    "rtshader_system": _UNIT_SHADING,
    "texture_source": Section("texture_source", header=takes("ANY..."), is_open=True, is_quiet=True),
})  # fmt: skip

_PASS_SHADING = Section("pass's rtshader_system", is_open=True, properties={
    "lighting_stage": takes(
        "ffp ? ANY...",
        "per_pixel ? two_sided|normalise|normalised...",
        f"normal_map TEXTURE ? {_NORMAL_SPACE} ANY SAMPLER ANY...",
        "metal_roughness ? ANY",
        "metal_roughness texture TEXTURE ? occlusion|ANY...",
        "gbuffer depth|normal|viewpos|normal_viewdepth|diffuse_specular|ANY...",
        is_open=True,
        deprecated=Deprecation((14, 0), "use normal_map in the texture unit's block", r"^normal_map \S+ \S+ "),
    ),
    "light_count": takes("ANY", "ANY ANY ANY", deprecated=Deprecation((14, 0), "give one number", " ")),
    "transform_stage": takes("instanced ? WHOLE ANY...", is_open=True),
    "colour_stage": takes("ffp ? ANY...", is_open=True),
    "texturing_stage": takes("ANY", "uv_mixing NUMBER..."),
    "fog_stage": takes("ffp ? per_vertex|per_pixel ANY...", is_open=True),
    "hardware_skinning": takes("WHOLE WHOLE ? linear|dual_quaternion FLAG FLAG ANY..."),
    "integrated_pssm4": takes("ANY...", deprecated=Deprecation((14, 1), "use shadow_mapping")),
    "shadow_mapping": takes("debug|filter|light_count|array_texture ANY...", added=(14, 1)),
    "triplanarTexturing": takes(f"{VECTOR} TEXTURE TEXTURE TEXTURE"),
    "weighted_blended_oit": takes("true|on|yes|1 ? ANY...", added=(13, 0)),
    "image_based_lighting": takes("texture CUBE_MAP ? ANY", "texture CUBE_MAP luminance ANY...", added=(13, 6)),
})  # fmt: skip
_PASS = Section("pass", table({
    "ambient diffuse emissive": takes(COLOUR, "vertexcolour ? ANY ANY ANY"),
    "specular": takes(f"NUMBER {COLOUR}", "vertexcolour ? NUMBER..."),
    "scene_blend": takes(_BLEND, f"{_FACTOR} {_FACTOR}"),
    "separate_scene_blend": takes(f"{_BLEND} {_BLEND}", f"{_FACTOR} " * 4),
    "scene_blend_op": takes(_BLEND_OPERATION, default="add"),
    "separate_scene_blend_op": takes(f"{_BLEND_OPERATION} {_BLEND_OPERATION}", default="add add"),
    "lighting depth_check depth_write polygon_mode_overrideable": takes("SWITCH", default="on"),
    "alpha_to_coverage light_scissor light_clip_planes point_sprites": takes("SWITCH", default="off"),
    "normalise_normals": takes("SWITCH", removed=(14, 0), default="off"),
    "depth_bias": takes("NUMBER ? ANY"),
    "depth_func": takes(COMPARISON),
    "iteration_depth_bias point_size_min point_size_max": takes("NUMBER", default="0"),
    "line_width point_size": takes("NUMBER", default="1"),
    "alpha_rejection": takes(f"{COMPARISON} ? WHOLE"),
    "transparent_sorting": takes("SWITCH|force", default="on"),
    "illumination_stage": takes("ambient|per_light|decal"),
    "cull_hardware": takes("clockwise|anticlockwise|none"),
    "cull_software": takes(
        "back|front|none", deprecated=Deprecation((13, 2), "only the BSP scene manager uses it"), default="back"
    ),
    "shading": takes("flat|gouraud|phong", default="gouraud"),
    "polygon_mode": takes("solid|wireframe|points", default="solid"),
    "fog_override": takes(
        "SWITCH ? none|linear|exp|exp2", f"SWITCH none|linear|exp|exp2 {VECTOR} ? {VECTOR}", default="off"
    ),
    "colour_write": takes("SWITCH", "SWITCH " * 4, default="on"),
    "max_lights": takes("WHOLE", default="8"),
    "start_light": takes("WHOLE", default="0"),
    "light_mask": takes("WHOLE"),
    "iteration": takes(
        "once ? ANY...", f"once_per_light {_LIGHT_TYPE}", "WHOLE", f"WHOLE per_light {_LIGHT_TYPE}",
        f"WHOLE per_n_lights WHOLE {_LIGHT_TYPE}", default="once",
    ),
    "point_size_attenuation": takes("SWITCH", f"SWITCH {VECTOR}", f"off|false|no ? {VECTOR}", default="off"),
}), {"texture_unit": _TEXTURE_UNIT, "rtshader_system": _PASS_SHADING, **PROGRAM_REFERENCES, **PROGRAMS})  # fmt: skip

_TECHNIQUE = Section("technique", table({
    "scheme": takes("ANY", default="Default"),
    "lod_index": takes("WHOLE", default="0"),
    "shadow_caster_material shadow_receiver_material": takes("MATERIAL"),
    "gpu_vendor_rule": takes("include|exclude ANY"),
    "gpu_device_rule": takes("include|exclude ANY ? SWITCH"),
}), {"pass": _PASS})  # fmt: skip

MATERIAL = Section("material", {
    "lod_values": takes("NUMBER..."),
    "lod_distances": takes("NUMBER...", deprecated=Deprecation(EVERY_RELEASE, "use lod_values")),
    "lod_strategy": takes(
        "default|distance_box|distance_sphere|pixel_count|screen_ratio_pixel_count|Distance|PixelCount",
        is_open=True, deprecated=Deprecation((14, 1), "use distance_box or pixel_count", "^(Distance|PixelCount)$"),
    ),
    "receive_shadows": takes("SWITCH", default="on"),
    "transparency_casts_shadows": takes("SWITCH", default="off"),
    "set_texture_alias": takes("ANY ANY", deprecated=Deprecation(EVERY_RELEASE, "use `set $variable value`")),
}, {"technique": _TECHNIQUE}, defines="material")  # fmt: skip
