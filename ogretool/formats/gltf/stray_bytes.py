"""Names whose bytes are not UTF-8. glTF demands Unicode, so each gets a readable stand-in, and a table leads back."""

import json
import re
from collections.abc import Callable, Mapping

from ogretool.core.names import decode_name, encode_name
from ogretool.formats.common.json_items import Json, clean_text
from ogretool.formats.gltf.vocabulary import OURS, Item

_KEY = "bytes"
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_unicode(dump: Callable[[Json], str], document: Json) -> bytes:
    """`dump` gives the document's text in ASCII."""
    text = dump(document)
    return (dump(_with_stand_ins(document)) if "\\ud" in text else text).encode()


def _with_stand_ins(document: Json) -> Json:
    text = json.dumps(document, ensure_ascii=False)
    if not _SURROGATE.search(text):
        return document
    taken = dict.fromkeys(map(json.loads, _STRING.findall(text)))
    stand_ins = {}
    for name in list(filter(_SURROGATE.search, taken)):
        stand_in = _readable(name)
        while stand_in in taken:
            stand_in += "_"
        stand_ins[name], taken[stand_in] = stand_in, None
    document = _renamed(text, stand_ins)
    table = {stand_in: encode_name(clean_text(name)).hex() for name, stand_in in stand_ins.items()}
    document.setdefault("extensions", {}).setdefault(OURS, {})[_KEY] = table
    document["extensionsUsed"] = sorted({*document.get("extensionsUsed", ()), OURS})
    return document


def with_original_bytes(document: Json) -> Json:
    ours = Item(document).extension(OURS)
    table = ours.child(_KEY)
    if not table.members:
        return document
    names = {}
    for stand_in in table.members:
        try:
            name = decode_name(bytes.fromhex(table.text(stand_in)))
        except ValueError:
            raise table.error("the bytes of a name are not hexadecimal", stand_in) from None
        if len(name) <= len(stand_in):  # or a short name, often used, could fill the memory
            names[stand_in] = name
    del ours.members[_KEY]
    return _renamed(json.dumps(document, ensure_ascii=False), names)


def _readable(name: str) -> str:
    """Stray bytes are most often Windows-1252."""
    return _SURROGATE.sub(lambda stray: encode_name(stray[0]).decode("cp1252", "replace"), clean_text(name))


def _renamed(text: str, names: Mapping[str, str]) -> Json:
    """Keys and values alike, at any depth."""
    spelt = {json.dumps(old, ensure_ascii=False): json.dumps(new, ensure_ascii=False) for old, new in names.items()}
    document: Json = json.loads(_STRING.sub(lambda string: spelt.get(string[0], string[0]), text))
    return document
