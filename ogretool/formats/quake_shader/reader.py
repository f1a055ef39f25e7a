"""Cuts a script into its definitions, by braces alone, and reads one definition as a `Shader`."""

import re
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ogretool.core.errors import AssetError
from ogretool.formats.common.text import decode_text
from ogretool.formats.quake_shader.verdict import (
    MOST_FRAMES,
    MOST_STAGES,
    MOST_UV_CHANGES,
    TOKEN,
    Verdict,
    judge_shader,
)
from ogretool.model.level import quake_number
from ogretool.model.material import ADD, ALPHA_BLEND, MODULATE
from ogretool.model.material.quake_shader import (
    LIGHTMAP,
    WHITE_IMAGE,
    FogParameters,
    Setting,
    Shader,
    SkyParameters,
    Stage,
    Sun,
    Wave,
)

_COMMENT = re.compile(r"/(?:/[^\n]*|\*.*?(?:\*/|\Z))", re.DOTALL)
# A brace counts only as a word of its own. It leads the pattern so that the search can skip ahead to it.
_BRACE = re.compile(r"[{}](?<![^\x00- ].)(?![^\x00- ])")

_DEFAULT_CLOUD_HEIGHT = 512.0
_MOST_SUNS = 16
_BRIGHTEST = 1e9

_NAMED_BLENDS = {"add": ADD, "filter": MODULATE, "blend": ALPHA_BLEND}
FACTORS = {
    "gl_one": "one",
    "gl_zero": "zero",
    "gl_dst_color": "dest_colour",
    "gl_src_color": "src_colour",
    "gl_one_minus_dst_color": "one_minus_dest_colour",
    "gl_one_minus_src_color": "one_minus_src_colour",
    "gl_src_alpha": "src_alpha",
    "gl_one_minus_src_alpha": "one_minus_src_alpha",
    "gl_dst_alpha": "dest_alpha",
    "gl_one_minus_dst_alpha": "one_minus_dest_alpha",
}
_DEFORM_NUMBERS = {"wave": 1, "normal": 2, "bulge": 3, "move": 3}
_NUMBERS_AFTER = {"const": 3, "vector": 6, "portal": 1, "scale": 2, "scroll": 2, "rotate": 1, "transform": 6, "turb": 4}
_NO_BOX = ("-", "full", "half")  # the words are from before there were boxes, and name no image
_IMAGE_PARTS = ("$rgb", "$alpha", "$left", "$right")  # in Qfusion, before an image of which only that is loaded
_IGNORED_WORDS = ("nopicmip", "entitymergable")


class Definition(NamedTuple):
    """One shader's text from brace to brace, without comments."""

    name: str
    body: str
    path: str | None
    line: int
    lines_to_body: int = 0
    """From its name to its opening brace."""

    @property
    def verdict(self) -> Verdict | None:
        return judge_shader(self.body, self.line + self.lines_to_body)

    @property
    def text(self) -> str:
        """A script that defines this shader alone."""
        name = f'"{self.name}"' if " " in self.name else self.name
        return f"{name}\n{self.body}\n"


def split_script(data: bytes, path: str | None = None) -> list[Definition]:
    """A script's definitions. The engine discards a whole file for what raises `AssetError` here."""
    # A script pasted from a web page has no-break spaces, and the engine takes those for spaces.
    text = decode_text(data).partition("\0")[0].replace("\xa0", " ").replace("\udca0", " ")
    text = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
    definitions = []
    depth = end = opened = 0
    line = 1

    def fault(message: str) -> AssetError:
        rest = text[end:]
        return AssetError(message, path=path, line=line + rest[: len(rest) - len(rest.lstrip())].count("\n"))

    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            opened = opened if depth else brace.start()
            depth += 1
            continue
        depth -= 1
        if depth > 0:
            continue
        names = list(TOKEN.finditer(text, end, opened)) if depth == 0 else []
        if len(names) != 1:
            raise fault("a shader's name and its opening brace are expected here")
        name_line = line + text.count("\n", end, names[0].start())
        gap = text.count("\n", names[0].end(), opened)
        definitions.append(Definition(names[0][0].strip('"'), text[opened : brace.end()], path, name_line, gap))
        line += text.count("\n", end, brace.end())
        end = brace.end()
    if TOKEN.search(text, end):
        raise fault("this shader has no closing brace" if depth else "this shader has no opening brace")
    return definitions


class _Words:
    """Tokens by line: a keyword's arguments end with its line."""

    def __init__(self, text: str) -> None:
        self._lines = deque(deque(TOKEN.findall(line)) for line in text.split("\n"))

    def keyword(self) -> str:
        while self._lines and not self._lines[0]:
            self._lines.popleft()
        return self.argument().lower() if self._lines else "}"

    def argument(self) -> str:
        return self._lines[0].popleft().strip('"') if self._lines and self._lines[0] else ""

    def numbers(self, count: int) -> tuple[float, ...]:
        """Up to `count` numbers, with or without parentheses, and zeros for those left out."""
        found: list[float] = []
        line = self._lines[0] if self._lines else deque()
        while line and line[0] != "}" and (len(found) < count or line[0] == ")"):
            if word := line.popleft().strip("()"):
                found.append(quake_number(word))
        return (*found, *[0.0] * (count - len(found)))

    def rest_of_line(self) -> list[str]:
        line = self._lines[0] if self._lines else deque()
        return [self.argument() for _ in range(line.index("}") if "}" in line else len(line))]


def parse_shader(definition: Definition) -> Shader:
    """As much as can be understood; `fault` says if the engine would give up on it."""
    shader = Shader(definition.name, path=definition.path, line=definition.line)
    words = _Words(definition.body)
    words.keyword()
    loose = Stage()
    while (keyword := words.keyword()) != "}":
        if keyword == "{":
            shader.stages.append(_parse_stage(words, shader.name))
        elif keyword in _MAP_KEYWORDS:  # Daemon's older form, without braces
            _MAP_KEYWORDS[keyword](loose, words)
        elif keyword not in _IGNORED_WORDS:
            _apply_general(keyword, words, shader)
    if (verdict := definition.verdict) and verdict.outcome == "dropped":
        shader.fault = verdict.cause
    shader.stages = _with_maps_joined([loose] * (not shader.is_implicit) + shader.stages[:MOST_STAGES])
    return shader


def _with_maps_joined(stages: list[Stage]) -> list[Stage]:
    """The stages that show something. One that only names further maps gives them to the first that is lit."""
    shown = [stage for stage in stages if stage.images or stage.video]
    if lit := next((stage for stage in shown if stage.is_lit), None):
        for stage in stages:
            lit.maps |= {} if stage.images else stage.maps
    return shown


def _apply_general(keyword: str, words: _Words, shader: Shader) -> None:
    match keyword:
        case "surfaceparm":
            shader.surface_parameters.append(words.argument().lower())
        case "cull":
            side = words.argument().lower()
            both = side in ("none", "twosided", "disable")
            shader.cull = "none" if both else "back" if side.startswith("back") else "front"
        case "polygonoffset":
            shader.polygon_offset = True
        case "nomipmaps":
            shader.mipmaps = False
        case "portal":
            shader.portal = True
        case "sort":
            shader.sort = words.argument().lower()
        case "deformvertexes":
            _read_deform(words, shader)
        case "skyparms":
            box, height = [*words.rest_of_line(), "-", "-"][:2]
            shader.sky = SkyParameters(
                None if box.lower() in _NO_BOX else box, quake_number(height) or _DEFAULT_CLOUD_HEIGHT
            )
        case "fogparms":
            red, green, blue, distance = words.numbers(4)
            shader.fog = FogParameters((red, green, blue), distance)
            words.rest_of_line()
        case "implicitmap" | "implicitmask" | "implicitblend":
            image = words.argument()
            shader.stages = _implicit_stages(keyword, shader.name if image in ("", "-") else image)
            shader.is_implicit = True
            shader.cull = shader.cull if keyword == "implicitmap" else "none"
        case _:
            _apply_directive(keyword, words.rest_of_line(), shader)


def _read_deform(words: _Words, shader: Shader) -> None:
    if kind := words.argument().lower():
        numbers = words.numbers(_DEFORM_NUMBERS.get(kind, 0))
        wave = Wave(words.argument().lower(), *words.numbers(4)) if kind in ("wave", "move") else None
        shader.deforms.append(kind)
        shader.motions.append(Setting(kind, numbers, wave))
    words.rest_of_line()


def _apply_directive(keyword: str, words: list[str], shader: Shader) -> None:
    numbers = [number if abs(number := quake_number(word)) < _BRIGHTEST else 0.0 for word in words[:8]] + [0.0] * 8
    if keyword.startswith("q3map_") or keyword == "tesssize":
        shader.directives[keyword] = tuple(numbers[:8])
    light = shader.light
    match keyword:
        case "q3map_backsplash":
            light.backsplash, light.backsplash_distance = max(numbers[0], 0), abs(numbers[1])
        case "q3map_surfacelight":
            light.surface = numbers[0]
        case "q3map_lightrgb":
            light.colour = (numbers[0], numbers[1], numbers[2])
        case "q3map_lightimage":
            light.image = "".join(words[:1])
        case "qer_editorimage":
            light.editor_image = "".join(words[:1])
        case "q3map_skylight":
            light.sky, light.sky_steps = numbers[0], max(int(numbers[1]), 2)
        case "q3map_sun" | "q3map_sunext" | "sun" if len(light.suns) < _MOST_SUNS:
            red, green, blue, strength, azimuth, elevation, deviance, samples = numbers[:8]
            samples = samples if keyword == "q3map_sunext" else 1
            light.suns.append(Sun((red, green, blue), strength, azimuth, elevation, deviance, int(samples)))


def _implicit_stages(keyword: str, image: str) -> list[Stage]:
    """What Enemy Territory makes of one image: solid, cut out by its alpha, or blended."""
    if keyword == "implicitblend":
        return [Stage([image], blend=ALPHA_BLEND, colour=Setting("vertex"))]
    is_masked = keyword == "implicitmask"
    return [
        Stage([image], alpha_test="ge128" if is_masked else None),
        Stage([LIGHTMAP], blend=MODULATE, depth_equal=is_masked),
    ]


def _parse_stage(words: _Words, shader: str) -> Stage:
    stage, role = Stage(), ""
    while (keyword := words.keyword()) != "}":
        if keyword in _STAGE_KEYWORDS:
            _STAGE_KEYWORDS[keyword](stage, words)
            continue
        if keyword in _LATER_STAGE_KEYWORDS:
            _LATER_STAGE_KEYWORDS[keyword](stage, words)
        elif keyword == "material":
            _read_material(stage, words.rest_of_line() or [shader])
        elif keyword in ("stage", "blend"):
            word = words.argument().lower()
            stage.blend, role = (_NAMED_BLENDS[word], role) if word in _NAMED_BLENDS else (stage.blend, word)
        words.rest_of_line()
    # XreaL's way: `stage normalMap`, and the image after `map`.
    stage.is_lit |= role == "diffusemap"
    if role in _MAP_ROLES and stage.images:
        stage.maps[_MAP_ROLES[role]], stage.images = stage.images[0], []
    return stage


def _read_material(stage: Stage, names: list[str]) -> None:
    """Qfusion's image, normal map, gloss map and decal. A number among them is from older versions."""
    names = names[1:] if names[1:] and names[0].lower() in _IMAGE_PARTS else names
    image, *others = (name for name in names if name is names[0] or not name.isdigit())
    stage.images, stage.is_lit = [image if _is_file(image) else WHITE_IMAGE], True
    stage.maps = {role: name for role, name in zip(("normal", "gloss", "glow"), others, strict=False) if _is_file(name)}


def _is_file(name: str) -> bool:
    return name[:1] not in "$*-"


def _read_diffuse_map(stage: Stage, words: _Words) -> None:
    _read_map(stage, words)
    stage.is_lit = True


def _read_further_map(role: str, stage: Stage, words: _Words) -> None:
    if _is_file(name := words.argument()):
        stage.maps[role] = name


def _read_map(stage: Stage, words: _Words) -> None:
    name = words.argument()
    name = (words.argument() or name) if name.lower() in _IMAGE_PARTS else name
    name = WHITE_IMAGE if name.lower() in ("*white", "$white") else name
    stage.images = [name.lower() if name.lower() in (LIGHTMAP, WHITE_IMAGE) else name] if name else []


def _read_clamped_map(stage: Stage, words: _Words) -> None:
    _read_map(stage, words)
    stage.clamp = True


def _read_frames(stage: Stage, words: _Words) -> None:
    (stage.frames_per_second,) = words.numbers(1)
    stage.images = words.rest_of_line()[:MOST_FRAMES]


def _read_blend(stage: Stage, words: _Words) -> None:
    first = words.argument().lower()
    if first in _NAMED_BLENDS:
        stage.blend = _NAMED_BLENDS[first]
    elif second := words.argument().lower():
        # The engine takes a factor that it does not know, or that is on the wrong side, as one.
        source = "one" if first.endswith("src_color") else FACTORS.get(first, "one")
        stage.blend = (source, "one" if second.endswith("dst_color") else FACTORS.get(second, "one"))


def _read_alpha_test(stage: Stage, words: _Words) -> None:
    match words.argument().lower():
        case "gt0" | "lt128" | "ge128" as test:
            stage.alpha_test = test


def _read_uv_change(stage: Stage, words: _Words) -> None:
    stage.uv_changes = [*stage.uv_changes, _setting(words)][:MOST_UV_CHANGES]
    words.rest_of_line()


def _setting(words: _Words) -> Setting:
    kind = words.argument().lower()
    if kind in ("wave", "stretch"):
        return Setting(kind, wave=Wave(words.argument().lower(), *words.numbers(4)))
    return Setting(kind, words.numbers(_NUMBERS_AFTER[kind]) if kind in _NUMBERS_AFTER else ())


def _read_alpha(stage: Stage, words: _Words) -> None:
    setting = _setting(words)
    stage.alpha = Setting(setting.kind, setting.numbers[:1], setting.wave)


_STAGE_KEYWORDS: dict[str, Callable[[Stage, _Words], None]] = {
    "map": _read_map,
    "clampmap": _read_clamped_map,
    "animmap": _read_frames,
    "videomap": lambda stage, words: setattr(stage, "video", words.argument()),
    "blendfunc": _read_blend,
    "alphafunc": _read_alpha_test,
    "rgbgen": lambda stage, words: setattr(stage, "colour", _setting(words)),
    "alphagen": _read_alpha,
    "tcgen": lambda stage, words: setattr(stage, "uv_source", _setting(words)),
    "texgen": lambda stage, words: setattr(stage, "uv_source", _setting(words)),
    "tcmod": _read_uv_change,
    "depthfunc": lambda stage, words: setattr(stage, "depth_equal", words.argument().lower() == "equal"),
    "depthwrite": lambda stage, _: setattr(stage, "depth_write", True),
    "detail": lambda _stage, _words: None,
}
_MAP_ROLES = {
    **dict.fromkeys(("normalmap", "bumpmap", "normalheightmap"), "normal_down"),
    "specularmap": "gloss",
    "physicalmap": "physical",
    "glowmap": "glow",
}
_MAP_KEYWORDS: dict[str, Callable[[Stage, _Words], None]] = {
    "diffusemap": _read_diffuse_map,
    **{keyword: partial(_read_further_map, role) for keyword, role in _MAP_ROLES.items()},
}
# Later engines' ways to name an image. Quake 3 rejects them, but the stage is plain enough.
_LATER_STAGE_KEYWORDS = {
    **dict.fromkeys(("lightmap", "map32", "mapnocomp"), _read_map),
    **dict.fromkeys(("animmapnocomp", "animclampmap", "clampanimmap", "oneshotanimmap"), _read_frames),
    **_MAP_KEYWORDS,
}
