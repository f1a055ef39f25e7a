"""Every format, how to recognise it, and the module that reads and writes it.

A format's module has `read(data, context) -> model` and, if it is writable, `write(model, context) -> bytes`.
"""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from ogretool.core.errors import AssetError, JobError, errors_in
from ogretool.core.kinds import Kind
from ogretool.core.names import did_you_mean
from ogretool.formats.common.text import decode_text, marked_encoding
from ogretool.formats.context import ReadContext, WriteContext

_HEAD_BYTES = 1 << 14
_XML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_XML_TAG = re.compile(r"<([A-Za-z_][\w.-]*)")


class Format(NamedTuple):
    name: str
    title: str
    suffixes: tuple[str, ...]
    kind: Kind
    """The model that it reads into and writes from."""
    module: str
    recognise: Callable[[bytes], bool] | None = None
    """Tells the format by the start of a file, where it has a signature."""
    writable: bool = True
    embeds_assets: bool = False
    """Whether the writer takes in the meshes, materials and images itself."""
    read_options: tuple[str, ...] = ()
    write_options: tuple[str, ...] = ()
    """The options that have an effect on its reader, and on its writer."""

    @property
    def is_of_a_game(self) -> bool:
        """Whether it names shaders and images of the Quake 3 game that it lies in."""
        return self.kind == "level" or self.name == "map"

    def read(self, data: bytes, context: ReadContext) -> Any:
        context.format = self.name
        with errors_in(context.path):
            return import_module(f"ogretool.formats.{self.module}").read(data, context)

    def write(self, model: Any, context: WriteContext) -> bytes:
        context.format = self.name
        data: bytes = import_module(f"ogretool.formats.{self.module}").write(model, context)
        return data


def _starts(pattern: bytes) -> Callable[[bytes], bool]:
    return lambda head: re.match(pattern, head, re.DOTALL) is not None


def _xml_root(tag: str) -> Callable[[bytes], bool]:
    def recognise(head: bytes) -> bool:
        text = _XML_COMMENT.sub("", decode_text(head))
        first = _XML_TAG.search(text)
        return first is not None and first[1] == tag and text.lstrip().startswith("<")

    return recognise


def _is_gltf(head: bytes) -> bool:
    return bool(_GLTF_JSON.match(decode_text(head)))


def _is_skeleton_xml(head: bytes) -> bool:
    """Other programs have a `<skeleton>` too."""
    return _xml_root("skeleton")(head) and "<bones" in decode_text(head)


def _is_map(head: bytes) -> bool:
    return bool(_MAP_START.match(decode_text(head)))


def _has_terrain_header(head: bytes) -> bool:
    if b"\0" in head[:64] and not marked_encoding(head):
        return False
    rows = decode_text(head[:1024]).lower().split("\n")
    cells = ({cell.strip('" ') for cell in re.split("[,;\t|]", row)} for row in rows if "name" in row)
    return any(each >= {"name", "north", "east"} or each >= {"name", "n", "e", "s", "w"} for each in cells)


_OGRE_HEADER = rb"(\x00\x10|\x10\x00)\["
_MAP_START = re.compile(r'(?:\s++|//[^\n]*+)*+\{(?:\s++|//[^\n]*+)*+"[^"\n]*+"[ \t]++"')
_GLTF_JSON = re.compile(r'\s*\{.*"asset"\s*:\s*\{', re.DOTALL)

FORMATS = (
    Format("bscene", "binary scene", (".bscene",), "scene", "bscene", _starts(rb"\x89BSC")),
    Format(
        "bsp", "Quake 3 level", (".bsp",), "level", "bsp", _starts(rb"[IRFV]BSP"),
        read_options=("map", "game", "overbright"), write_options=("bsp_version",),
    ),
    Format("pk3", "Quake 3 archive", (".pk3",), "level", "pk3", embeds_assets=True, write_options=("bsp_version",)),
    Format(
        "mesh", "OGRE mesh", (".mesh",), "mesh", "mesh", _starts(_OGRE_HEADER + b"MeshSerializer"),
        write_options=("ogre", "mesh_version"),
    ),
    Format(
        "skeleton", "OGRE skeleton", (".skeleton",), "skeleton", "skeleton", _starts(_OGRE_HEADER + b"Serializer"),
        write_options=("mesh_version",),
    ),
    Format("glb", "binary glTF", (".glb",), "scene", "gltf", _starts(b"glTF"), embeds_assets=True),
    Format(
        "dotscene", "DotScene", (".scene",), "scene", "dotscene", _xml_root("scene"),
        read_options=("dialect", "ogre"), write_options=("ogre",),
    ),
    Format("mesh-xml", "OGRE XML mesh", (".mesh.xml",), "mesh", "mesh_xml", _xml_root("mesh")),
    Format("skeleton-xml", "OGRE XML skeleton", (".skeleton.xml",), "skeleton", "skeleton_xml", _is_skeleton_xml),
    Format("gltf", "glTF", (".gltf",), "scene", "gltf", _is_gltf, embeds_assets=True),
    Format("map", "Quake 3 map source", (".map",), "scene", "quake_map", _is_map, embeds_assets=True),
    Format("md3", "MD3 model", (".md3",), "mesh", "quake_models.md3", _starts(b"IDP3"), writable=False),
    Format("ase", "ASE model", (".ase",), "mesh", "quake_models.ase", _starts(rb"\s*\*3DSMAX_"), writable=False),
    Format("obj", "Wavefront OBJ", (".obj",), "mesh", "exchange", embeds_assets=True),
    Format("ply", "PLY", (".ply",), "mesh", "exchange", _starts(rb"ply\s+format"), embeds_assets=True),
    Format("stl", "STL", (".stl",), "mesh", "exchange", _starts(rb"solid[^\n]*\s+facet"), embeds_assets=True),
    Format("off", "OFF", (".off",), "mesh", "exchange", _starts(rb"C?OFF\s+\d"), embeds_assets=True),
    Format(
        "material", "material script",
        (".material", ".program", ".particle", ".compositor", ".os", ".fontdef", ".overlay"),
        "material", "material_script.reader",
    ),
    Format("terrain", "terrain table", (".terrain.csv",), "terrain", "terrain_table", _has_terrain_header),
    Format(
        "terrain-page", "OGRE terrain page", (".dat", ".ogt"), "terrain-page", "terrain_page",
        _starts(rb"\x01\0\0\0.{11}TERR"), writable=False,
    ),
)  # fmt: skip

_BY_NAME = {each.name: each for each in FORMATS}
_BY_NAME["scene"] = _BY_NAME["dotscene"]


def format_named(name: str) -> Format:
    try:
        return _BY_NAME[name.lower()]
    except KeyError:
        raise JobError(f"there is no format '{name}'{did_you_mean(name, _BY_NAME)}") from None


def format_by_suffix(path: str) -> Format | None:
    lowered = path.lower()
    return next((each for each in FORMATS if lowered.endswith(each.suffixes)), None)


def format_by_content(data: bytes) -> Format | None:
    head = data[:_HEAD_BYTES]
    return next((each for each in FORMATS if each.recognise and each.recognise(head)), None)


def stem_of(file_name: str) -> str:
    """The name less its format's suffix, which may have two parts."""
    known = format_by_suffix(file_name)
    if known is None:
        return file_name.rpartition(".")[0] or file_name
    length = next(len(suffix) for suffix in known.suffixes if file_name.lower().endswith(suffix))
    return file_name[:-length] or file_name


def refuse_lfs_pointer(data: bytes, path: str) -> None:
    if data.startswith(b"version https://git-lfs"):
        message = "this is a Git LFS pointer, not the asset; run `git lfs pull`"
        raise AssetError(message, path=path, line=1, rule="file/lfs-pointer")


def identify(data: bytes, path: str) -> Format:
    """A file's format: by its content first, and by its suffix second."""
    refuse_lfs_pointer(data, path)
    found = format_by_content(data) or format_by_suffix(path)
    if found is None or (not data and found.kind != "material"):
        cause = f"not a format that ogretool reads (it starts with {data[:8]!r})"
        raise AssetError(cause if data else "the file is empty", path=path, offset=0)
    return found
