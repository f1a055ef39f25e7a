"""The grammar of GPU programs and their parameters."""

from ogretool.formats.material_script.grammar.terms import (
    EVERY_RELEASE,
    MATRIX,
    VECTOR,
    Deprecation,
    History,
    Section,
    lenient,
    table,
    takes,
)
from ogretool.formats.material_script.grammar.values import one_of

_MATRICES = " ".join(
    f"{change}{space}_matrix"
    for change in ("", "inverse_", "transpose_", "inverse_transpose_")
    for space in ("world", "view", "projection", "viewproj", "worldview", "worldviewproj")
)
_BONES = " ".join(
    f"{owner}_{layout}"
    for owner in ("bone", "world")
    for layout in ("matrix_array", "matrix_array_3x4", "dualquaternion_array_2x4", "scale_shear_matrix_array_3x4")
)
_PLAIN = one_of(f"""{_MATRICES} {_BONES} normal_matrix render_target_flipping vertex_winding fog_colour fog_params
    surface_ambient_colour surface_diffuse_colour surface_specular_colour surface_emissive_colour surface_shininess
    surface_alpha_rejection_value light_count ambient_light_colour derived_ambient_light_colour derived_scene_colour
    camera_position camera_position_object_space camera_relative_position lod_camera_position
    lod_camera_position_object_space fps viewport_width viewport_height inverse_viewport_width inverse_viewport_height
    viewport_size view_direction view_side_vector view_up_vector fov near_clip_distance far_clip_distance pass_number
    pass_iteration_number texel_offsets scene_depth_range shadow_colour point_params material_lod_index""")
_PROJECTIONS = """texture_viewproj_matrix texture_worldviewproj_matrix spotlight_viewproj_matrix
    spotlight_worldviewproj_matrix"""
_OF_A_LIGHT = """light_diffuse_colour light_specular_colour light_diffuse_colour_power_scaled light_attenuation
    light_specular_colour_power_scaled light_position light_position_object_space light_position_view_space
    light_direction light_direction_object_space light_direction_view_space light_distance_object_space light_power
    light_casts_shadows spotlight_params derived_light_diffuse_colour derived_light_specular_colour
    shadow_scene_depth_range"""
_ARRAYS = " ".join(f"{name}_array" for name in f"{_OF_A_LIGHT} {_PROJECTIONS} worldviewproj_matrix".split())
_INDEXED = one_of(f"""{_OF_A_LIGHT} {_ARRAYS} light_number light_custom shadow_extrusion_distance custom texture_size
    inverse_texture_size packed_texture_size texture_matrix""")
_CYCLES = "|".join(
    pattern.format(period)
    for period in ("x", "1", "2pi")
    for pattern in ("time_0_{}", "costime_0_{}", "sintime_0_{}", "tantime_0_{}", "time_0_{}_packed")
)
_AUTOMATIC = (
    _PLAIN,
    f"{_INDEXED} WHOLE ? WHOLE ANY...",
    f"{one_of(_PROJECTIONS)} ? WHOLE WHOLE ANY...",
    f"{_CYCLES} NUMBER ? ANY...",
    "time|frame_time|animation_parametric ? ANY...",
)
_CONSTANT = (
    f"matrix4x4 {MATRIX}",
    f"VECTOR_TYPE {VECTOR} NUMBER ANY...",
    "NUMERIC_TYPE NUMBER...",
    "BOOL_TYPE SWITCH...",
)
_BOOL = Deprecation((13, 4), "use uint for bool", r"^\S+ bool")

_PARAMETERS = {
    "param_named": takes(*(f"ANY {each}" for each in _CONSTANT), deprecated=_BOOL),
    "param_indexed": takes(*(f"WHOLE {each}" for each in _CONSTANT), deprecated=_BOOL),
    "param_named_auto": takes(*(f"ANY {each}" for each in _AUTOMATIC), ignores_case=True),
    "param_indexed_auto": takes(*(f"WHOLE {each}" for each in _AUTOMATIC), ignores_case=True),
    "shared_params_ref": takes("SHARED_PARAMS", is_early=True),
    "use_linear_colours": takes("SWITCH", added=(14, 5)),
}
_PROGRAM_PROPERTIES = table({
    "source": takes("SOURCE"),
    "delegate": takes("PROGRAM"),
    "attach": takes("PROGRAM...", deprecated=Deprecation(EVERY_RELEASE, "use #include")),
    """type syntax entry_point profiles target preprocessor_defines manual_named_constants compile_arguments
    optimisation_level input_operation_type output_operation_type shader_reflection_pair_hint micro_code
    external_micro_code assemble_code""": takes("ANY..."),
    """includes_skeletal_animation includes_morph_animation uses_vertex_texture_fetch column_major_matrices
    use_optimiser backwards_compatibility enable_backwards_compatibility""": lenient("FLAG"),
    "includes_pose_animation max_output_vertices": lenient("WHOLE"),
    "has_sampler_binding": lenient("FLAG", added=(13, 2)),
    "includes_instancing": lenient("FLAG", added=(13, 5)),
    "uses_adjacency_information": lenient("FLAG", removed=(14, 0)),
    "compute_group_dimensions": lenient("ANY...", removed=(13, 0)),
})  # fmt: skip

_DEFAULTS = Section("default_params block", _PARAMETERS, reads_blocks=False)
_STAGES = table({
    "vertex fragment geometry tessellation_hull tessellation_domain compute": History(),
    "mesh task": History(added=(14, 3)),
})  # fmt: skip
_LANGUAGES = takes("ANY ANY...", deprecated=Deprecation((13, 0), "give its `syntax` in place of asm", r" asm\b"))
PROGRAMS = {
    f"{stage}_program": Section(
        "program", _PROGRAM_PROPERTIES, {"default_params": _DEFAULTS}, _LANGUAGES, "program", history=history
    )
    for stage, history in _STAGES.items()
}

_SHADOW_STAGES = {
    f"shadow_{side}_{stage}": History(deprecated=Deprecation(EVERY_RELEASE, f"use shadow_{side}_material"))
    for side in ("caster", "receiver")
    for stage in ("vertex", "fragment")
}
_REFERENCE = takes("PROGRAM ? ANY...", is_early=True)
PROGRAM_REFERENCES = {
    f"{stage}_program_ref": Section(
        "program reference", _PARAMETERS, header=_REFERENCE, history=history, reads_blocks=False
    )
    for stage, history in (_STAGES | _SHADOW_STAGES).items()
}

_SHARED = ("ANY SHARED_TYPE ? NUMBER|SWITCH...", "ANY SHARED_TYPE ARRAY_SIZE ? NUMBER|SWITCH...")
SHARED_PARAMETERS = Section(
    "shared_params block",
    {
        "param_named": takes(*_SHARED, added=(14, 5), deprecated=_BOOL),
        "shared_param_named": takes(*_SHARED, deprecated=Deprecation((14, 5), "use param_named")),
    },
    defines="shared-params",
    reads_blocks=False,
)
