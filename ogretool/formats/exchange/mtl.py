"""MTL material libraries, to and from the material model."""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from ogretool.core.errors import AssetError
from ogretool.core.findings import counted, examples
from ogretool.core.limits import check_limit
from ogretool.formats.common.numbers import format_float
from ogretool.formats.common.text import decode_text
from ogretool.formats.context import ReadContext
from ogretool.formats.exchange.building import adopt_image
from ogretool.formats.exchange.words import numbers, worded_lines
from ogretool.geometry.transform import BLACK, WHITE, Colour, float32
from ogretool.model.material import ALPHA_BLEND, Material, Pass, TextureUnit
from ogretool.model.material.appearance import appearance_of

MISSING_MTL = "mesh/missing-mtl"

_MAP_OPTION = re.compile(r"-(?:[ost](?: [-+.\d][-+.\deE]*+(?= )){1,3}|mm \S+ \S+|[a-z]{2,} \S+) ")
_NEUTRAL_OPTIONS = re.compile(r"-(?:s(?: 1(?:\.0*)?)+|[ot](?: -?0(?:\.0*)?)+|[a-z]{2,} .*) ")
_MAPS_WITHOUT_PREFIX = ("bump", "disp", "decal", "refl", "norm")


@dataclass(slots=True)
class _Definition:
    library: str
    statements: dict[str, tuple[int, list[str]]] = field(default_factory=dict)
    """The line and words of each, by keyword in lower case."""

    def numbers(self, keyword: str) -> list[float]:
        line, words = self.statements.get(keyword, (0, []))
        plain = [] if words[:1] == ["spectral"] else [word for word in words if word not in ("xyz", "-halo")]
        try:
            return [float32(value) for value in numbers(plain, line)]
        except AssetError as error:
            error.path = self.library
            raise

    def colour(self, keyword: str, default: Colour) -> Colour:
        values = self.numbers(keyword)
        red, green, blue = (values[:1] * 3 if len(values) < 3 else values[:3]) or default[:3]
        return (red, green, blue, 1.0)


class Libraries:
    """The materials of the MTL files that an OBJ names."""

    def __init__(self, context: ReadContext) -> None:
        self._context = replace(context, open=self._open)
        self._opener = context.open
        self._bytes_opened = 0
        self._tried: set[str] = set()
        self._parsed: set[bytes] = set()
        self._definitions: dict[str, _Definition] = {}
        self._images: dict[tuple[str, str], str] = {}
        self._is_complete = True
        self._dropped: list[str] = []

    def _open(self, name: str) -> bytes | None:
        """Many spellings may lead to one file, so all that is opened counts against one limit."""
        data = self._opener(name)
        self._bytes_opened += len(data or b"")
        check_limit("file_bytes", self._bytes_opened, "bytes of material libraries and images")
        return data

    def load(self, names: list[str], line: int) -> None:
        """The words after `mtllib` are several files, or one whose name has spaces."""
        if len(names) > 1 and not all(name.lower().endswith(".mtl") for name in names):
            names = [" ".join(names)]
        for name in (name.strip('"') for name in names):
            if name not in self._tried:
                self._tried.add(name)
                self._load(name, line)

    def _load(self, name: str, line: int) -> None:
        data = self._context.open(name)
        if data is None:
            self._is_complete = False
            message = f"the material library '{name}' was not found, so its materials are plain white"
            self._context.report.add("warning", MISSING_MTL, message, line=line)
        elif data not in self._parsed:
            self._parsed.add(data)
            self._parse(name, data)

    def _parse(self, name: str, data: bytes) -> None:
        definition = _Definition(name)
        for number, (keyword, *words) in worded_lines(decode_text(data)):
            if keyword.lower() == "newmtl":
                definition = self._definitions[" ".join(words)] = _Definition(name)
            else:
                definition.statements[keyword.lower()] = (number, words)

    def look(self, name: str | None, line: int) -> Pass:
        definition = None if name is None else self._definitions.get(name)
        if definition is None:
            if name not in (None, "None", "(null)") and self._is_complete:  # what Blender calls no material
                message = f"no material library defines '{name}', so it is plain white"
                self._context.report.add("warning", MISSING_MTL, message, line=line)
            return Pass()
        unit = self._texture(definition)
        look = _colours(definition, is_textured=unit is not None)
        look.units = [unit] if unit else []
        if unit and _options_and_file(definition, "map_d")[1] == _options_and_file(definition, "map_kd")[1]:
            look.alpha_test = ("greater", 0)
            look.blend = ALPHA_BLEND
            definition.statements.pop("map_d")
        self._dropped += [
            f"{keyword} of '{name}'"
            for keyword in definition.statements
            if keyword != "map_kd" and (keyword.startswith("map_") or keyword in _MAPS_WITHOUT_PREFIX)
        ]
        return look

    def report_losses(self) -> None:
        if self._dropped:
            what = counted(len(self._dropped), "map or option", "maps or options")
            self._context.report.loss(f"left out: {what} ({examples(self._dropped)})")

    def _texture(self, definition: _Definition) -> TextureUnit | None:
        options, file = _options_and_file(definition, "map_kd")
        if not file:
            return None
        self._dropped += [f"{each.strip()} of '{file}'" for each in options if not _NEUTRAL_OPTIONS.fullmatch(each)]
        folder = PurePosixPath(definition.library.replace("\\", "/")).parent
        key = (str(folder), file)
        if key not in self._images:
            self._images[key] = adopt_image([str(folder / file), file], self._context)
        return TextureUnit([self._images[key]], address_mode="clamp" if "-clamp on " in options else "wrap")


def _options_and_file(definition: _Definition, keyword: str) -> tuple[list[str], str]:
    text = " ".join(definition.statements.get(keyword, (0, []))[1])
    options, place = [], 0
    while option := _MAP_OPTION.match(text, place):
        options.append(option[0])
        place = option.end()
    return options, text[place:].strip('"')


def _colours(definition: _Definition, *, is_textured: bool) -> Pass:
    diffuse = definition.colour("kd", WHITE)
    if is_textured and diffuse == BLACK:
        diffuse = WHITE  # exporters that mean "the image alone"
    ambient = definition.colour("ka", WHITE)
    opacity = [*definition.numbers("d"), *(1 - value for value in definition.numbers("tr")), 1.0][0]
    look = Pass(
        # Blender always writes a white Ka, which in OGRE would wash the colour out.
        ambient=diffuse if ambient == WHITE else ambient,
        diffuse=(*diffuse[:3], float32(opacity)),
        emissive=definition.colour("ke", BLACK),
    )
    if definition.numbers("illum") not in ([0], [1]):
        look.specular = definition.colour("ks", BLACK)
        look.shininess = min([*definition.numbers("ns"), 0.0][0], 128.0)  # the most that OpenGL takes
    if opacity < 1:
        look.blend, look.depth_write = ALPHA_BLEND, False
    return look


def mtl_entry(name: str, material: Material | None, image: str | None) -> str:
    """`image` is the file that its main texture is saved as."""
    look = appearance_of(material)
    first = material.passes[0] if material and material.passes and look.lit else Pass()

    def statement(keyword: str, *values: float) -> str:
        return " ".join([keyword, *map(format_float, values)])

    lines = [f"newmtl {name}", statement("Ka", *first.ambient[:3]), statement("Kd", *look.colour[:3])]
    lines += [statement("Ks", *first.specular[:3]), statement("Ns", first.shininess)]
    lines += [statement("Ke", *look.emissive[:3]), statement("d", look.colour[3] if look.blending != "opaque" else 1)]
    lines.append(f"illum {2 if look.lit else 0}")
    if image and look.texture:
        file = ("-clamp on " if look.texture.address_mode == "clamp" else "") + image
        is_cut_out = look.blending == "alpha" or look.alpha_cutoff is not None
        lines += [f"map_Kd {file}", *([f"map_d {file}"] if is_cut_out else [])]
    return "\n".join(lines) + "\n"
