"""Records all of a glTF file that reading the scene did not take.

Indices and byte offsets change when a file is saved anew. So a thing is known by its name, and its digest is made of
what it refers to.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ogretool.core.errors import AssetError
from ogretool.core.findings import Noun, digest_of
from ogretool.formats.common.json_items import Json, clean_text
from ogretool.formats.gltf.reading.document import Document
from ogretool.formats.gltf.vocabulary import LIGHTS, SUPPORTED_EXTENSIONS, Item

# Each comes before those that it can refer to.
_NOUNS = {
    "scenes": "scene", "animations": "animation", "nodes": "node", "skins": "skin", "meshes": "mesh",
    "cameras": "camera", "lights": "light", "materials": "material", "textures": "texture", "images": "image",
    "samplers": "sampler", "accessors": "accessor", "bufferViews": "buffer view", "buffers": "buffer",
}  # fmt: skip
_STORAGE = ("samplers", "accessors", "bufferViews", "buffers")
"""These mean nothing until something uses them."""
_REFERS_TO = {
    key: kind
    for kind, keys in {
        "nodes": "node nodes children joints skeleton",
        "accessors": "attributes targets indices input output inverseBindMatrices",
        "skins": "skin", "meshes": "mesh", "cameras": "camera", "lights": "light", "materials": "material",
        "textures": "index", "images": "source", "samplers": "sampler", "bufferViews": "bufferView",
    }.items()
    for key in keys.split()
}  # fmt: skip
_BOOKKEEPING = {
    "generator", "version", "minVersion", "extensionsUsed", "extensionsRequired", "name", "mimeType",
    "min", "max", "target", "byteLength", "byteOffset", "byteStride", "normalized",
}  # fmt: skip
_DEFAULTS: Json = {
    "translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1], "mode": 4, "interpolation": "LINEAR",
    "texCoord": 0, "strength": 1, "alphaCutoff": 0.5, "metallicFactor": 1, "roughnessFactor": 1,
    "baseColorFactor": [1, 1, 1, 1], "emissiveFactor": [0, 0, 0], "wrapS": 10497, "wrapT": 10497,
}  # fmt: skip
_PLAIN_EXTENSIONS = ("KHR_", "EXT_texture_", "EXT_mesh_gpu_instancing")
"""These refer to things by the keys that glTF itself uses."""
_LONGEST_KEY = 80


def record_unread(document: Document) -> None:
    try:
        _Remainder(document).record()
    except RecursionError:
        raise document.root.error("what is not read nests too deeply") from None


class _Remainder:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._digests: dict[tuple[str, int], str] = {}
        self._has_extension = False

    def record(self) -> None:
        document = self._document
        things = {kind: document.all(kind) for kind in _NOUNS}
        for animation in things["animations"]:
            self._record_channels(animation)
        document.root.dismiss(*_NOUNS)
        document.root.extension(LIGHTS).dismiss("lights")
        self._record_members(document.root, "the file")
        for kind, items in things.items():
            for index, item in enumerate(items):
                if item.taken and _has_remainder(item):
                    self._record_members(item, f"{_NOUNS[kind]} {_label(item, index)}")
        for kind, items in things.items():
            # An extension may refer to bytes in ways of its own.
            if kind not in _STORAGE or (self._has_extension and kind in ("accessors", "bufferViews")):
                self._record_unused(kind, items)

    def _record_unused(self, kind: str, items: list[Item]) -> None:
        """What other unread content refers to is part of that, and is not recorded again."""
        for index, item in enumerate(items):
            is_blank = kind in ("scenes", "nodes") and not _meaningful(item.members)
            if not (item.taken or is_blank or (kind, index) in self._digests):
                noun, matters = f"unused {_NOUNS[kind]}", kind not in ("textures", "images")
                self._pass_over(noun, _label(item, index), self._digest(kind, index), matters=matters)

    def _record_channels(self, animation: Item) -> None:
        samplers = animation.children("samplers")
        for channel in animation.children("channels"):
            if "sampler" not in channel.taken:
                sampler = samplers[channel.index("sampler", samplers)]
                content = self._resolved(channel.members | {"sampler": sampler.members})
                where = f"{channel.child('target').text('path')[:_LONGEST_KEY]} in '{animation.name()}'"
                self._pass_over("animation channel", where, content)
                channel.dismiss(*channel.members)
        for sampler in samplers:
            sampler.dismiss("input", "output", "interpolation")

    def _record_members(self, owner: Item, label: str) -> None:
        pending = [(owner, "")]
        while pending:
            item, path = pending.pop()
            for key, value in _untaken(item):
                name = clean_text(key[:_LONGEST_KEY])
                content = self._resolved({key: value}, _REFERS_TO.get(path.rstrip("/").rpartition("/")[2]))
                if path.endswith("extensions/"):
                    self._has_extension |= not key.startswith(_PLAIN_EXTENSIONS)
                    self._pass_over("glTF extension", f"{path.removesuffix('extensions/')}{name} of {label}", content)
                else:
                    self._pass_over("glTF property", f"{path}{name} of {label}", content)
            pending += [(each, f"{path}{key[:_LONGEST_KEY]}/") for key, each in reversed(item.taken.items()) if each]

    def _pass_over(self, noun: Noun, where: str, content: object, *, matters: bool = True) -> None:
        self._document.context.report.pass_over(noun, where, content, matters=matters)

    def _resolved(self, value: Any, kind: str | None = None) -> object:
        """With each index into the list `kind`, or into the list that its key stands for, replaced by the thing."""
        if isinstance(value, dict):
            return {
                key: _plain(each)
                if key == "extras"
                else self._resolved(each, _REFERS_TO.get(key, _inherited(key, kind)))
                for key, each in value.items()
                if _says_something(key, each)
            }
        if isinstance(value, list):
            return [self._resolved(each, kind) for each in value]
        if kind is None or type(value) is not int or not 0 <= value < len(self._document.all(kind)):
            return _plain(value)
        return _label(self._document.all(kind)[value], value) if kind == "nodes" else self._digest(kind, value)

    def _digest(self, kind: str, index: int) -> str:
        if (kind, index) not in self._digests:
            self._digests[kind, index] = ""  # it may lead back to itself
            self._digests[kind, index] = digest_of(self._content(kind, index))
        return self._digests[kind, index]

    def _content(self, kind: str, index: int) -> object:
        document, item = self._document, self._document.all(kind)[index]
        with suppress(AssetError):  # damage to what is not read does no harm
            if kind == "accessors":
                return document.floats(Item({"accessor": index}), "accessor", 1, 2, 3, 4, 16).tobytes()
            if kind == "bufferViews":
                return document.view(Item({"bufferView": index}))
            if kind == "images" and (data := document.open_uri(item) if "uri" in item else document.view(item)):
                return data
        return self._resolved(_meaningful(item.members))


def _inherited(key: str, kind: str | None) -> str | None:
    """The keys under `attributes` and `targets` are in capitals, and all name accessors."""
    return kind if key.isupper() or key.startswith("_") else None


def _plain(value: Any) -> object:
    """One program writes 1, and another 1.0."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return f"{value:.7g}" if isinstance(value, float) or (type(value) is int and abs(value) < 10**7) else value


def _says_something(key: str, value: object) -> bool:
    if value in ({}, []):
        return "_" in key and key not in SUPPORTED_EXTENSIONS  # an extension may speak by being there
    return value is not None and value != _DEFAULTS.get(key)


def _meaningful(members: Json) -> Json:
    return {key: value for key, value in members.items() if key not in _BOOKKEEPING and _says_something(key, value)}


def _untaken(item: Item) -> Iterator[tuple[str, object]]:
    left = _meaningful({key: item.members[key] for key in sorted(item.members.keys() - item.taken.keys())})
    if isinstance(left.get("extensions"), dict):  # to be listed one by one
        del left["extensions"]
        item.child("extensions")
    return iter(left.items())


def _has_remainder(item: Item) -> bool:
    return not item.members.keys() <= item.taken.keys() or any(item.taken.values())


def _label(item: Item, index: int) -> str:
    name = item.members.get("name")
    return f"'{clean_text(name[:_LONGEST_KEY])}'" if name and isinstance(name, str) else str(index)
