"""What the properties of a pass and of a texture unit do to the material model.

Each setter takes the values of one property. It raises `ValueError` on any that OGRE refuses.
"""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

from ogretool.geometry.transform import Colour, float32
from ogretool.model.material import ADD, ALPHA_BLEND, MODULATE, OPAQUE, Combine, Pass, TextureUnit, WaveTransform

Values = Sequence[str]
Owner = TypeVar("Owner")
Setter = Callable[[Owner, Values], None]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_MOST_FRAMES = 1024
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_FILE_SUFFIX = re.compile(r"\.[A-Za-z]\w{2,3}$")
_SWITCHES = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_BLENDS = {
    "add": ADD,
    "modulate": MODULATE,
    "alpha_blend": ALPHA_BLEND,
    "colour_blend": ("src_colour", "one_minus_src_colour"),
    "replace": OPAQUE,
}
_FACTORS = words("""one zero dest_colour src_colour one_minus_dest_colour one_minus_src_colour
    dest_alpha src_alpha one_minus_dest_alpha one_minus_src_alpha""")
_COMPARISONS = words("always_fail always_pass less less_equal equal not_equal greater_equal greater")
_SIMPLE_OPERATIONS = {"replace": "source1", "add": "add", "modulate": "modulate", "alpha_blend": "blend_texture_alpha"}
_OPERATIONS = words("""source1 source2 modulate modulate_x2 modulate_x4 add add_signed add_smooth subtract dotproduct
    blend_diffuse_alpha blend_texture_alpha blend_current_alpha blend_manual blend_diffuse_colour""")
_SOURCES = words("src_current src_texture src_diffuse src_specular src_manual")
_PASS_SWITCHES = words("""alpha_to_coverage light_scissor light_clip_planes normalise_normals colour_write fog_override
    polygon_mode_overrideable point_sprites point_size_attenuation""")
_TEXTURE_SETTINGS = words("1d 2d 3d cubic 2darray 2d_array 2d_ms unlimited alpha gamma")


class TextureNameError(ValueError):
    """The unit is left without its image."""


def _number(word: str) -> float:
    match = _NUMBER.match(word)  # like OGRE, which reads `1.0f` as 1
    if match is None:
        raise ValueError(f"'{word}' is not a number")
    return float32(float(match[0]))


def _whole(word: str) -> int:
    return int(min(max(_number(word), 0), 1 << 16))


def _need(values: Values, count: int) -> Values:
    if len(values) < count:
        raise ValueError(f"it needs {count} values, and has {len(values)}" if count > 1 else "it has no value")
    return values[:count]


def _one_of(word: str, allowed: Collection[str]) -> str:
    if word not in allowed:
        raise ValueError(f"'{word}' is none of {', '.join(sorted(allowed))}")
    return word


def _switch(values: Values) -> bool:
    return _SWITCHES[_one_of(values[0], _SWITCHES)]


def _pair(values: Values) -> tuple[float, float]:
    first, second = map(_number, _need(values, 2))
    return first, second


def _colour(values: Values) -> Colour:
    red, green, blue = map(_number, _need(values, 3))
    return red, green, blue, _number(values[3]) if len(values) > 3 else 1.0


def _field(name: str, parse: Callable[[Values], object]) -> Setter[Any]:
    return lambda owner, values: setattr(owner, name, parse(values))


def _choice(name: str, allowed: Collection[str]) -> Setter[Any]:
    return _field(name, lambda values: _one_of(values[0], allowed))


def _checked(parse: Callable[[Values], object]) -> Setter[Any]:
    """For a property that the model does not hold."""

    def apply(_owner: object, values: Values) -> None:
        parse(values)

    return apply


def _checked_choice(allowed: str) -> Setter[Any]:
    return _checked(lambda values: _one_of(values[0], allowed.split()))


def _scalar(name: str) -> Setter[Any]:
    return _field(name, lambda values: _number(values[0]))


def _lit_colour(name: str) -> Setter[Pass]:
    def apply(owner: Pass, values: Values) -> None:
        if values[0] != "vertexcolour":
            setattr(owner, name, _colour(values))
        elif name != "emissive":
            owner.vertex_colour = True

    return apply


def _specular(owner: Pass, values: Values) -> None:
    if values[0] != "vertexcolour":
        _need(values, 4)
        owner.specular = _colour(values[:-1])
    if len(values) > 1:
        owner.shininess = _number(values[-1])


def _scene_blend(owner: Pass, values: Values) -> None:
    if len(values) == 1:
        owner.blend = _BLENDS[_one_of(values[0], _BLENDS)]
    else:
        owner.blend = _one_of(values[0], _FACTORS), _one_of(values[1], _FACTORS)


def _alpha_rejection(owner: Pass, values: Values) -> None:
    comparison = _one_of(values[0], _COMPARISONS)
    threshold = _whole(values[1]) % 256 if len(values) > 1 else 0
    owner.alpha_test = None if comparison == "always_pass" else (comparison, threshold)


def _depth_check(owner: Pass, values: Values) -> None:
    if not _switch(values):
        owner.depth_function = "always_pass"


PASS_SETTERS: dict[str, Setter[Pass]] = {
    "ambient": _lit_colour("ambient"),
    "diffuse": _lit_colour("diffuse"),
    "emissive": _lit_colour("emissive"),
    "specular": _specular,
    "lighting": _field("lighting", _switch),
    "scene_blend": _scene_blend,
    "separate_scene_blend": lambda owner, values: _scene_blend(owner, values[: 2 if len(values) > 3 else 1]),
    "alpha_rejection": _alpha_rejection,
    "cull_hardware": _choice("cull", words("clockwise anticlockwise none")),
    "depth_write": _field("depth_write", _switch),
    "depth_check": _depth_check,
    "depth_func": _choice("depth_function", _COMPARISONS),
    "depth_bias": _scalar("depth_bias"),
    "scene_blend_op": _checked_choice("add subtract reverse_subtract min max"),
    "transparent_sorting": _checked(lambda values: values[0] == "force" or _switch(values)),
    "illumination_stage": _checked_choice("ambient per_light decal"),
    "cull_software": _checked_choice("back front none"),
    "shading": _checked_choice("flat gouraud phong"),
    "polygon_mode": _checked_choice("solid wireframe points"),
    **dict.fromkeys(_PASS_SWITCHES, _checked(_switch)),
    **dict.fromkeys(("max_lights", "start_light", "line_width", "point_size"), _checked(lambda each: _number(each[0]))),
}
MATERIAL_SETTERS = dict.fromkeys(("receive_shadows", "transparency_casts_shadows"), _checked(_switch))


def _texture(unit: TextureUnit, values: Values) -> None:
    name, *settings = values
    unit.images, unit.duration = [name] if name else [], 0.0
    unit.cubic, unit.mipmaps = "cubic" in settings, "0" not in settings
    _refuse_empty(values[:1])
    last = next((number for number, word in enumerate(values) if _FILE_SUFFIX.search(word)), 0)
    if last:
        unit.images = [" ".join(values[: last + 1]).replace(" : ", ":")]
        raise TextureNameError(f"'{unit.images[0]}' has no quotes, so OGRE looks for '{name}'")
    for word in settings:
        if not (word in _TEXTURE_SETTINGS or _NUMBER.fullmatch(word) or word.upper().startswith("PF_")):
            raise ValueError(f"'{word}' is no texture setting")


def _refuse_empty(names: Values) -> None:
    if "" in names:
        raise TextureNameError("the name of an image is empty")


def _filtering(values: Values) -> None:
    allowed = "none bilinear trilinear anisotropic" if len(values) == 1 else "none point linear anisotropic"
    for word in values if len(values) == 1 else _need(values, 3):
        _one_of(word, allowed.split())


def _anim_texture(unit: TextureUnit, values: Values) -> None:
    name, count, seconds = _need(values, 3)
    _refuse_empty(values)
    if not (count.isascii() and count.isdigit()):
        unit.duration, unit.images = _number(values[-1]), list(values[:-1])
    elif _whole(count) > _MOST_FRAMES:
        raise ValueError(f"{count} frames are more than {_MOST_FRAMES:,}")
    else:
        unit.duration = _number(seconds)
        unit.images = [with_ending(name, f"_{frame}") for frame in range(_whole(count))]
    unit.cubic = False


def with_ending(name: str, ending: str) -> str:
    """The name of a frame or a cube's face: the ending goes before the extension."""
    stem, dot, extension = name.rpartition(".")
    return f"{stem}{ending}.{extension}" if dot else name + ending


def _cubic_texture(unit: TextureUnit, values: Values) -> None:
    if len(values) not in (2, 7):
        raise ValueError("it takes one name or six, and then a mode")
    _refuse_empty(values)
    unit.images, unit.cubic = list(values[:-1]), True


def _content_type(unit: TextureUnit, values: Values) -> None:
    if _one_of(values[0], ("named", "shadow", "compositor")) != "named":
        unit.images = []


def _combine(values: Values) -> Combine:
    operation, first, second = _need(values, 3)
    sources = _one_of(first, _SOURCES), _one_of(second, _SOURCES)
    return Combine(_one_of(operation, _OPERATIONS), *sources, tuple(map(_number, values[3:])))


def _env_map(values: Values) -> str | None:
    kind = _one_of(values[0], words("off false no spherical planar cubic_reflection cubic_normal"))
    return None if kind in _SWITCHES else kind


def _wave(unit: TextureUnit, values: Values) -> None:
    target, shape, *numbers = _need(values, 6)
    _one_of(target, words("scroll_x scroll_y scale_x scale_y rotate"))
    _one_of(shape, words("sine triangle square sawtooth inverse_sawtooth"))
    wave = WaveTransform(target, shape, *map(_number, numbers))
    unit.waves = [*(each for each in unit.waves if each.target != target), wave]


UNIT_SETTERS: dict[str, Setter[TextureUnit]] = {
    "texture": _texture,
    "anim_texture": _anim_texture,
    "cubic_texture": _cubic_texture,
    "content_type": _content_type,
    "tex_coord_set": _field("uv_set", lambda values: _whole(values[0])),
    "tex_address_mode": _choice("address_mode", words("wrap clamp mirror border")),
    "colour_op": _field("colour", lambda values: Combine(_SIMPLE_OPERATIONS[_one_of(values[0], _SIMPLE_OPERATIONS)])),
    "colour_op_ex": _field("colour", _combine),
    "alpha_op_ex": _field("alpha", _combine),
    "env_map": _field("environment_map", _env_map),
    "scroll": _field("scroll", _pair),
    "scale": _field("scale", _pair),
    "rotate": _scalar("rotate"),
    "scroll_anim": _field("scroll_speed", _pair),
    "rotate_anim": _scalar("turns_per_second"),
    "wave_xform": _wave,
    "filtering": _checked(_filtering),
}

KNOWN_PROPERTIES = {
    "material": words("lod_values lod_distances lod_strategy set_texture_alias").union(MATERIAL_SETTERS),
    "technique": words("""scheme lod_index shadow_caster_material shadow_receiver_material gpu_vendor_rule
        gpu_device_rule"""),
    "pass": words("""separate_scene_blend_op iteration_depth_bias light_mask iteration point_size_min
        point_size_max""").union(PASS_SETTERS),
    "texture_unit": words("""tex_border_colour compare_test compare_func comp_func max_anisotropy mipmap_bias
        sampler_ref unordered_access_mip texture_alias colour_op_multipass_fallback transform
        binding_type""").union(UNIT_SETTERS),
}
