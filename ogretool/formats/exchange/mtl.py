"""MTL material libraries, as passes and, where they have more maps, as PBR descriptions."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit
from ogretool.formats.common.text import decode_text
from ogretool.formats.context import ReadContext
from ogretool.formats.exchange.building import adopt_image
from ogretool.formats.exchange.words import numbers, worded_lines
from ogretool.geometry.transform import BLACK, WHITE, Colour, float32
from ogretool.model.material import ALPHA_BLEND, Pass
from ogretool.model.material.derivation import SHINIEST, highlight_of, passes_from_pbr, pbr_from_passes, unit_of
from ogretool.model.material.pbr import Map, Pbr

MISSING_MTL = "mesh/missing-mtl"

_MAP_OPTION = re.compile(r"-(?:[ost](?: [-+.\d][-+.\deE]*+(?= )){1,3}|mm \S+ \S+|[a-z]{2,} \S+) ")
_ONES, _ZEROS = r"(?: 1(?:\.0*)?)+", r"(?: -?0(?:\.0*)?)+"
_NEUTRAL_OPTION = re.compile(f"-s{_ONES}|-[ot]{_ZEROS}")
_NEUTRAL_STATEMENT = re.compile(f"(?:tf|ni){_ONES}|(?:ps|pc|aniso|anisor|ks|ns){_ZEROS}|ni 1\\.50*|pcr 0\\.030*")
_VISIBLE_STATEMENTS = ("bump", "disp", "decal", "refl", "norm", "ps", "pc", "aniso")


@dataclass(slots=True)
class _Definition:
    library: str
    statements: dict[str, tuple[int, list[str]]] = field(default_factory=dict)
    """The line and words of each, by keyword in lower case."""
    taken: set[str] = field(default_factory=set)
    """The keywords that have been read."""

    def numbers(self, keyword: str) -> list[float]:
        self.taken.add(keyword)
        line, words = self.statements.get(keyword, (0, []))
        plain = [] if words[:1] == ["spectral"] else [word for word in words if word not in ("xyz", "-halo")]
        try:
            return [float32(value) for value in numbers(plain, line)]
        except AssetError as error:
            error.path = self.library
            raise

    def number(self, keyword: str, default: float) -> float:
        return [*self.numbers(keyword), default][0]

    def colour(self, keyword: str, default: Colour) -> Colour:
        values = self.numbers(keyword)
        red, green, blue = (values[:1] * 3 if len(values) < 3 else values[:3]) or default[:3]
        return (red, green, blue, 1.0)

    def options_and_file(self, keyword: str) -> tuple[dict[str, str], str]:
        text = " ".join(self.statements.get(keyword, (0, []))[1])
        options, place = {}, 0
        while option := _MAP_OPTION.match(text, place):
            name, _, options[name] = option[0].strip().partition(" ")
            place = option.end()
        return options, text[place:].strip('"')

    def option(self, keyword: str, name: str) -> str:
        return self.options_and_file(keyword)[0].get(name, "")

    def file(self, keyword: str) -> str:
        return self.options_and_file(keyword)[1]

    def paths(self, keyword: str) -> list[str]:
        """Where a map's image may be: beside the library, or beside the OBJ."""
        folder = PurePosixPath(self.library.replace("\\", "/")).parent
        return [str(folder / self.file(keyword)), self.file(keyword)]


class Libraries:
    """The materials of the MTL files that an OBJ names."""

    def __init__(self, context: ReadContext) -> None:
        self._context = replace(context, open=self._open)
        self._opener = context.open
        self._bytes_opened = 0
        self._tried: set[str] = set()
        self._parsed: set[bytes] = set()
        self._definitions: dict[str, _Definition] = {}
        self._images: dict[str, str] = {}
        self._is_complete = True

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

    def material(self, name: str | None, line: int, *, coloured: bool) -> tuple[list[Pass], Pbr | None]:
        """Its passes, and a PBR description if it says more than they can."""
        definition = None if name is None else self._definitions.get(name)
        if definition is None:
            if name not in (None, "None", "(null)") and self._is_complete:  # what Blender calls no material
                message = f"no material library defines '{name}', so it is plain white"
                self._context.report.add("warning", MISSING_MTL, message, line=line)
            return [Pass(vertex_colour=coloured)], None
        picture = self._map(definition, "map_kd")
        look = _colours(definition, is_textured=picture is not None)
        look.vertex_colour, look.units = coloured, [unit_of(picture)] if picture else []
        if picture and definition.file("map_d") == definition.file("map_kd"):
            look.alpha_test, look.blend = ("greater", 0), ALPHA_BLEND
            definition.taken.add("map_d")
        plain = pbr_from_passes([look])
        pbr = self._with_glow(definition, self._with_metal(definition, self._with_normals(definition, plain)))
        self._pass_over_rest(definition, f"'{name}'")
        if pbr.emissive_map:
            return [replace(look, emissive=BLACK), *passes_from_pbr(pbr)[1:]], pbr
        return [look], None if pbr == plain else pbr

    def _with_normals(self, definition: _Definition, pbr: Pbr) -> Pbr:
        """Blender and others give a normal map as a bump map, which was meant to hold heights."""
        keywords = [each for each in ("norm", "map_bump", "bump") if definition.file(each)]
        chosen = next((each for each in keywords if each == "norm" or self._holds_normals(definition, each)), None)
        if chosen is None:
            return pbr
        definition.taken.update(each for each in keywords if definition.file(each) == definition.file(chosen))
        line = definition.statements[chosen][0]
        scale = float32([*numbers(definition.option(chosen, "-bm").split(), line), 1.0][0])
        if not math.isfinite(scale):
            raise AssetError(f"-bm is {scale}, which is no strength for a map", path=definition.library, line=line)
        return replace(pbr, normal_map=self._map(definition, chosen, "-bm"), normal_scale=scale)

    def _holds_normals(self, definition: _Definition, keyword: str) -> bool:
        from ogretool.formats.channel_maps import is_normal_map

        data = self._image_bytes(definition, keyword)
        return bool(data and is_normal_map(data))

    def _with_metal(self, definition: _Definition, pbr: Pbr) -> Pbr:
        roughness, metallic = definition.number("pr", pbr.roughness), definition.number("pm", 0.0)
        pbr = replace(pbr, roughness=roughness, metallic=metallic)
        images = {keyword: self._image_bytes(definition, keyword) for keyword in ("map_pr", "map_pm")}
        if not any(images.values()):
            return pbr
        from ogretool.formats.channel_maps import Channel, packed

        data = packed([Channel(), *map(Channel, images.values())])
        if data is None:
            return pbr  # damaged, and so reported as unread
        definition.taken.update(keyword for keyword, image in images.items() if image)
        generated = self._context.generated
        name = generated.names.file(PurePosixPath(definition.file("map_pr") or definition.file("map_pm")).stem, ".png")
        generated.files[name] = data
        return replace(
            pbr,
            metal_roughness_map=Map(name),
            roughness=definition.number("pr", 1.0) if images["map_pr"] else roughness,
            metallic=definition.number("pm", 1.0) if images["map_pm"] else metallic,
        )

    def _with_glow(self, definition: _Definition, pbr: Pbr) -> Pbr:
        glow = self._map(definition, "map_ke")
        return (
            replace(pbr, emissive_map=glow, emissive=pbr.emissive if any(pbr.emissive) else WHITE[:3]) if glow else pbr
        )

    def _pass_over_rest(self, definition: _Definition, owner: str) -> None:
        report = self._context.report.about(definition.library)
        for keyword, (line, words) in definition.statements.items():
            if keyword not in definition.taken and not _NEUTRAL_STATEMENT.fullmatch(" ".join([keyword, *words])):
                matters = keyword.startswith("map_") or keyword in _VISIBLE_STATEMENTS
                report.pass_over("MTL statement", f"{keyword} of {owner}", words, line=line, matters=matters)
        if "ns" in definition.taken and (shininess := definition.number("ns", 0)) > SHINIEST:
            noun = ("shininess beyond 128", "shininesses beyond 128")
            report.pass_over(noun, owner, shininess, line=definition.statements["ns"][0], matters=False)

    def _image_bytes(self, definition: _Definition, keyword: str) -> bytes | None:
        paths = definition.paths(keyword) if definition.file(keyword) else []
        return next(filter(None, map(self._context.open, paths)), None)

    def _map(self, definition: _Definition, keyword: str, *read_options: str) -> Map | None:
        options, file = definition.options_and_file(keyword)
        if not file:
            return None
        definition.taken.add(keyword)
        report, line = self._context.report.about(definition.library), definition.statements[keyword][0]
        for option, values in options.items():
            if option not in ("-clamp", *read_options) and not _NEUTRAL_OPTION.fullmatch(f"{option} {values}"):
                report.pass_over("map option", f"{option} of '{file}'", values, line=line, matters=len(option) == 2)
        paths = definition.paths(keyword)
        if paths[0] not in self._images:
            self._images[paths[0]] = adopt_image(paths, self._context)
        mode = "clamp" if options.get("-clamp") == "on" else "wrap"
        return Map(self._images[paths[0]], address_modes=(mode, mode))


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
    model = definition.number("illum", 2)
    if model > 2:
        definition.taken.remove("illum")  # reflection and refraction
    if model not in (0, 1):
        look.specular = definition.colour("ks", BLACK)
        look.shininess = min(definition.number("ns", 0.0), SHINIEST)
    if "pr" in definition.statements and "ns" not in definition.statements:
        look.specular, look.shininess = highlight_of(definition.number("pr", 1.0))
    if opacity < 1:
        look.blend, look.depth_write = ALPHA_BLEND, False
    return look
