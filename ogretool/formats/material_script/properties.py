"""What the properties of a pass and of a texture unit do to the material model.

Each setter takes the values of a line that OGRE applies. It returns True if the model cannot hold all of them.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ogretool.formats.material_script.grammar.values import NUMBER, SWITCHES
from ogretool.geometry.transform import Colour, float32
from ogretool.model.material import ADD, ALPHA_BLEND, MODULATE, OPAQUE, Combine, Pass, TextureUnit, WaveTransform

Values = Sequence[str]
Owner = TypeVar("Owner")
Setter = Callable[[Owner, Values], bool | None]

MOST_FRAMES = 1024
_FILE_SUFFIX = re.compile(r"\.[A-Za-z]\w{2,3}$")
_BLENDS = {
    "add": ADD,
    "modulate": MODULATE,
    "alpha_blend": ALPHA_BLEND,
    "colour_blend": ("src_colour", "one_minus_src_colour"),
}
_SIMPLE_OPERATIONS = {"replace": "source1", "add": "add", "modulate": "modulate", "alpha_blend": "blend_texture_alpha"}
_ADDRESS_MODES = ("wrap", "clamp", "mirror", "border")
_FILTERINGS = {
    "none": ("point", "point", "none"),
    "bilinear": ("linear", "linear", "point"),
    "trilinear": ("linear", "linear", "linear"),
    "anisotropic": ("anisotropic", "anisotropic", "linear"),
}


def _number(word: str) -> float:
    match = NUMBER.match(word)
    return float32(float(match[0])) if match else 0.0


def _whole(word: str) -> int:
    return int(min(max(_number(word), 0), 1 << 16))


def _pair(values: Values) -> tuple[float, float]:
    return _number(values[0]), _number(values[1])


def _colour(values: Values) -> Colour:
    red, green, blue = map(_number, values[:3])
    return red, green, blue, _number(values[3]) if len(values) > 3 else 1.0


def _field(name: str, parse: Callable[[Values], object] = lambda values: values[0]) -> Setter[Any]:
    return lambda owner, values: setattr(owner, name, parse(values))


def _switch(name: str) -> Setter[Any]:
    return _field(name, lambda values: SWITCHES[values[0]])


def _scalar(name: str) -> Setter[Any]:
    return _field(name, lambda values: _number(values[0]))


def _lit_colour(name: str) -> Setter[Pass]:
    def apply(owner: Pass, values: Values) -> bool:
        if values[0] != "vertexcolour":
            setattr(owner, name, _colour(values))
            return False
        owner.vertex_colour |= name != "emissive"
        return name == "emissive"

    return apply


def _specular(owner: Pass, values: Values) -> bool:
    if values[0] != "vertexcolour":
        owner.specular = _colour(values[:-1])
    if len(values) > 1:
        owner.shininess = _number(values[-1])
    return values[0] == "vertexcolour"


def _scene_blend(owner: Pass, values: Values) -> None:
    owner.blend = _BLENDS[values[0]] if len(values) == 1 else (values[0], values[1])


def _separate_scene_blend(owner: Pass, values: Values) -> bool:
    colour, alpha = values[: len(values) // 2], values[len(values) // 2 :]
    _scene_blend(owner, colour)
    return colour != alpha


def _alpha_rejection(owner: Pass, values: Values) -> None:
    threshold = _whole(values[1]) % 256 if len(values) > 1 else 0
    owner.alpha_test = None if values[0] == "always_pass" else (values[0], threshold)


def _depth_check(owner: Pass, values: Values) -> None:
    if not SWITCHES[values[0]]:
        owner.depth_function = "always_pass"


def _depth_bias(owner: Pass, values: Values) -> bool:
    owner.depth_bias = _number(values[0])
    return _number(values[-1]) not in (0, owner.depth_bias)


PASS_SETTERS: dict[str, Setter[Pass]] = {
    "ambient": _lit_colour("ambient"),
    "diffuse": _lit_colour("diffuse"),
    "emissive": _lit_colour("emissive"),
    "specular": _specular,
    "lighting": _switch("lighting"),
    "scene_blend": _scene_blend,
    "separate_scene_blend": _separate_scene_blend,
    "alpha_rejection": _alpha_rejection,
    "cull_hardware": _field("cull"),
    "depth_write": _switch("depth_write"),
    "depth_check": _depth_check,
    "depth_func": _field("depth_function"),
    "depth_bias": _depth_bias,
    # A pass that blends is sorted in every format that we write.
    "transparent_sorting": lambda owner, values: values[0] != "force" or owner.blend == OPAQUE,
}


def name_with_spaces(values: Values) -> str | None:
    """The image that a `texture` line means, if its name has spaces or a colon and no quotes."""
    last = next((number for number, word in enumerate(values) if _FILE_SUFFIX.search(word)), 0)
    return " ".join(values[: last + 1]).replace(" : ", ":") if last else None


def texture_settings(values: Values) -> frozenset[str]:
    """Those of a `texture` line that are not OGRE's defaults."""
    spelt_alike = (
        word.upper() if word[:3].upper() == "PF_" else word.replace("2darray", "2d_array") for word in values
    )
    return frozenset(list(spelt_alike)[1:]) - {"2d", "unlimited", "alpha"}


def _texture(unit: TextureUnit, values: Values) -> bool:
    name = name_with_spaces(values) or values[0]
    unit.images, unit.duration = [name] if name else [], 0.0
    settings = texture_settings(values) if name == values[0] else frozenset()
    unit.cubic, unit.mipmaps = "cubic" in settings, "0" not in settings
    return bool(settings - {"cubic", "0"})


def frame_count(values: Values) -> int | None:
    """Of an `anim_texture` line that gives one name for all frames."""
    return _whole(values[1]) if len(values) > 2 and values[1].isascii() and values[1].isdigit() else None


def _anim_texture(unit: TextureUnit, values: Values) -> None:
    count, unit.cubic = frame_count(values), False
    if count is None:
        unit.duration, unit.images = _number(values[-1]), list(values[:-1])
    else:
        unit.duration = _number(values[2])
        unit.images = [with_ending(values[0], f"_{frame}") for frame in range(count)]


def with_ending(name: str, ending: str) -> str:
    """The name of a frame or a cube's face: the ending goes before the extension."""
    stem, dot, extension = name.rpartition(".")
    return f"{stem}{ending}.{extension}" if dot else name + ending


def _cubic_texture(unit: TextureUnit, values: Values) -> None:
    unit.images, unit.cubic = list(values[:-1]), True


def _content_type(unit: TextureUnit, values: Values) -> bool:
    if values[0] != "named":
        unit.images = []
    return values[0] != "named"


def _address_mode(unit: TextureUnit, values: Values) -> bool:
    u, v, w = (word if word in _ADDRESS_MODES else values[0] for word in [*values, "", ""][:3])
    unit.address_mode, unit.address_modes = u, None if u == v else (u, v)
    return w not in (u, v)


def _filtering(values: Values) -> tuple[str, ...]:
    return _FILTERINGS[values[0]] if len(values) == 1 else tuple(values)


def _combine(values: Values) -> Combine:
    return Combine(values[0], values[1], values[2], tuple(map(_number, values[3:])))


def _wave(unit: TextureUnit, values: Values) -> None:
    wave = WaveTransform(values[0], values[1], *map(_number, values[2:]))
    unit.waves = [*(each for each in unit.waves if each.target != wave.target), wave]


UNIT_SETTERS: dict[str, Setter[TextureUnit]] = {
    "texture": _texture,
    "anim_texture": _anim_texture,
    "cubic_texture": _cubic_texture,
    "content_type": _content_type,
    "texture_alias": _field("name"),
    "tex_coord_set": _field("uv_set", lambda values: _whole(values[0])),
    "tex_address_mode": _address_mode,
    "filtering": _field("filtering", _filtering),
    "colour_op": _field("colour", lambda values: Combine(_SIMPLE_OPERATIONS[values[0]])),
    "colour_op_ex": _field("colour", _combine),
    "alpha_op_ex": _field("alpha", _combine),
    "env_map": _field("environment_map", lambda values: None if values[0] in SWITCHES else values[0]),
    "scroll": _field("scroll", _pair),
    "scale": _field("scale", _pair),
    "rotate": _scalar("rotate"),
    "scroll_anim": _field("scroll_speed", _pair),
    "rotate_anim": _scalar("turns_per_second"),
    "wave_xform": _wave,
}
