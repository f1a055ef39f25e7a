"""The grammar of particle systems and compositors."""

from collections.abc import Mapping

from ogretool.formats.material_script.grammar.terms import (
    COLOUR,
    COMPARISON,
    VECTOR,
    Section,
    Word,
    lenient,
    table,
    takes,
)
from ogretool.formats.material_script.grammar.values import one_of

_NUMBER = lenient("NUMBER")
_EMITTER = table({
    """angle emission_rate velocity velocity_min velocity_max time_to_live time_to_live_min time_to_live_max duration
    duration_min duration_max repeat_delay repeat_delay_min repeat_delay_max""": _NUMBER,
    "colour colour_range_start colour_range_end": lenient(COLOUR),
    "direction up position": lenient(VECTOR),
    "direction_position_reference": lenient(f"{VECTOR} NUMBER"),
    "name emit_emitter": lenient("ANY..."),
})  # fmt: skip
_AREA_EMITTER = _EMITTER | table({"width height depth": _NUMBER})
_EMITTERS = table({
    "Point": _EMITTER,
    "Box Ellipsoid Cylinder": _AREA_EMITTER,
    "Ring": _AREA_EMITTER | table({"inner_width inner_height": _NUMBER}),
    "HollowEllipsoid": _AREA_EMITTER | table({"inner_width inner_height inner_depth": _NUMBER}),
})  # fmt: skip
_AFFECTORS = {
    "LinearForce": {"force_vector": lenient(VECTOR), "force_application": lenient("add|average")},
    "ColourFader": {"red green blue alpha": _NUMBER},
    "ColourFader2": {"red1 green1 blue1 alpha1 red2 green2 blue2 alpha2 state_change": _NUMBER},
    "ColourImage": {"image": lenient("TEXTURE")},
    "ColourInterpolator": {
        "colour0 colour1 colour2 colour3 colour4 colour5": lenient(COLOUR),
        "time0 time1 time2 time3 time4 time5": _NUMBER,
    },
    "Scaler": {"rate": _NUMBER, "scale_range": lenient("NUMBER NUMBER", added=(13, 0))},
    "Rotator": {"rotation_speed_range_start rotation_speed_range_end rotation_range_start rotation_range_end": _NUMBER},
    "DirectionRandomiser": {"randomness scope": _NUMBER, "keep_velocity": lenient("FLAG")},
    "DeflectorPlane": {"plane_point plane_normal": lenient(VECTOR), "bounce": _NUMBER},
    "TextureAnimator": {"texcoord_start texcoord_count duration": _NUMBER, "random_offset": lenient("FLAG")},
}


def _typed(keyword: str, types: Mapping[str, Mapping[str, Word]]) -> Section:
    return Section(keyword, types={name: Section(f"{name} {keyword}", table(rows)) for name, rows in types.items()})


PARTICLE_SYSTEM = Section("particle_system", table({
    "material": lenient("MATERIAL ? ANY...", is_early=True),
    "quota emit_emitter_quota particle_width particle_height iteration_interval nonvisible_update_timeout": _NUMBER,
    "cull_each sorted local_space point_rendering accurate_facing": lenient("FLAG"),
    "renderer": takes("billboard", on_misfit="fatal", is_open=True),
    "billboard_type": takes(
        "point|oriented_common|oriented_self|perpendicular_common|perpendicular_self", on_misfit="fatal"
    ),
    "billboard_origin": takes(
        "top_left|top_center|top_right|center_left|center|center_right|bottom_left|bottom_center|bottom_right",
        on_misfit="fatal",
    ),
    "billboard_rotation_type": takes("vertex|texcoord", on_misfit="fatal"),
    "common_direction common_up_vector": lenient(VECTOR),
    "texture_sheet_size": lenient("NUMBER NUMBER"),
}), {
    "emitter": _typed("emitter", _EMITTERS),
    "affector": _typed("affector", _AFFECTORS),
}, defines="particle-system")  # fmt: skip

_STENCIL_OPERATION = "keep|zero|replace|increment|decrement|increment_wrap|decrement_wrap|invert"
_PASS = Section("compositor's pass", table({
    "material": takes("MATERIAL", is_early=True),
    "input": takes("WHOLE ANY ? WHOLE"),
    "material_scheme": takes("ANY"),
    "identifier first_render_queue last_render_queue stencil_value ref_value mask": takes("WHOLE"),
    "thread_groups": takes("ANY..."),
    "quad_normals": takes("camera_far_corners_view_space|camera_far_corners_world_space"),
    "camera": takes("ANY ? ANY", added=(13, 0)),
    "buffers": takes("colour|depth|stencil...", on_misfit="mends"),
    "colour_value": takes(f"{COLOUR} ANY...", "auto ? ANY..."),
    "depth_value": takes("NUMBER"),
    "check two_sided": takes("SWITCH"),
    "comp_func": takes(COMPARISON),
    "fail_op depth_fail_op pass_op": takes(_STENCIL_OPERATION),
}), header=takes("clear|stencil|render_quad|render_scene|compute ? ANY...", "render_custom ANY..."))  # fmt: skip
_TARGET = {
    "input": takes("none|previous"),
    "only_initial": takes("SWITCH"),
    "shadows": takes("SWITCH"),
    "visibility_mask": takes("WHOLE"),
    "lod_bias": takes("NUMBER"),
    "material_scheme": takes("ANY"),
}
_SIZES = (
    "target_width|WHOLE target_height|WHOLE",
    "target_width|WHOLE target_height_scaled NUMBER",
    "target_width_scaled NUMBER target_height",
    "target_width_scaled NUMBER target_height_scaled NUMBER",
)
_FLAG = one_of("pooled gamma no_fsaa cubic 2d_array 2darray 2d_ms local_scope chain_scope global_scope")
_FORMATS = (
    f"PIXELS ? PIXELS|{_FLAG}|depth_pool|fsaa {_FLAG}|depth_pool|fsaa|PIXELS|WHOLE...",
    f"WHOLE|{_FLAG} {_FLAG}|depth_pool|fsaa|PIXELS|WHOLE...",
)
_COMPOSITOR_TECHNIQUE = Section("compositor's technique", {
    "texture": takes(*(f"ANY {size} {rest}" for size in _SIZES for rest in _FORMATS)),
    "texture_ref": takes("ANY COMPOSITOR ANY"),
    "scheme": takes("ANY"),
    "compositor_logic": takes("ANY"),
}, {
    "target": Section("target", _TARGET, {"pass": _PASS}, takes("ANY...")),
    "target_output": Section("target_output", _TARGET, {"pass": _PASS}),
})  # fmt: skip
COMPOSITOR = Section("compositor", blocks={"technique": _COMPOSITOR_TECHNIQUE}, defines="compositor")
