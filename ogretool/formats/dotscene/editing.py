"""Changes the user data of nodes, or the names of assets, in a DotScene file, and leaves every other byte as it was."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ogretool.formats.common.text import EditableText
from ogretool.formats.common.xml.reading import stated_encoding
from ogretool.formats.common.xml.writing import escape, indent

_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<(/?)([\w.:-]++)((?:"[^"]*+"|'[^']*+'|[^<>"'])*+)>""", re.DOTALL
)
_ATTRIBUTE = re.compile(r"""([\w.:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')|[\w.:-]++""")
_PROPERTY_PARENTS = {"property": ["node", "userData"], "user_data": ["node"]}
_KIND_NAMED_BY = {
    "meshFile": "mesh",
    **dict.fromkeys(("material", "materialFile", "materialName", "datablockName"), "material"),
    **dict.fromkeys(("template", "file"), "particle-system"),
}
_TAGS_WITH_REFERENCES = (
    *("entity", "item", "subentity", "subitem", "plane", "billboardSet", "particleSystem", "section"),
    *("skyBox", "skyDome", "skyPlane"),
)


@dataclass(slots=True)
class _NodeText:
    name: str
    properties: dict[str, re.Match[str]] = field(default_factory=dict)
    ends: dict[str, re.Match[str]] = field(default_factory=dict)
    """The end tags of the node and of its `userData`."""


class _XmlText(EditableText):
    def replace(self, start: int, end: int, new: str) -> None:
        """A character that is new to the file may lie outside its encoding, so it is written as a reference."""
        spelt = (each if each.isascii() or each in self._characters else f"&#{ord(each)};" for each in new)
        super().replace(start, end, "".join(spelt))

    @cached_property
    def _characters(self) -> set[str]:
        return set(self.text)


def edit_user_data(data: bytes, edits: Mapping[str, Mapping[str, str]], keys: Sequence[str]) -> bytes:
    """Set texts by node name and key. New keys go among their like in the order of `keys`.

    An empty text takes the property out, unless the node spells out every key or would be left with none.
    """
    text = _XmlText(data, stated_encoding(data))
    for node in _find_nodes(text.text, edits):
        values = edits[node.name]
        present = [key for key in keys if key in node.properties]
        keeps_empty = len(present) == len(keys) or not any((dict.fromkeys(present, "kept") | dict(values)).values())
        for key in sorted(values, key=keys.index):
            tag, value = node.properties.get(key), values[key]
            if tag and (value or keeps_empty or not tag[0].endswith("/>")):
                text.replace(*tag.span(), _with_value(tag[0], key, value))
            elif tag:
                text.replace(tag.start() - len(_line_start(text, tag)), tag.end(), "")
            elif value and present:
                _add_beside(text, node, present, key, value, keys)
        if not present:
            _add_first(text, node, values)
    return text.encode()


def respell_references(data: bytes, spellings: Mapping[tuple[str, str], str]) -> bytes:
    """`spellings` gives the new name of an asset by its kind and old name."""
    text = _XmlText(data, stated_encoding(data))
    tags = (tag for tag in _MARKUP.finditer(text.text) if tag[2] in _TAGS_WITH_REFERENCES)
    for attribute in (each for tag in tags for each in _ATTRIBUTE.finditer(text.text, *tag.span(3))):
        group = 2 if attribute[2] is not None else 3
        if attribute[1] in _KIND_NAMED_BY and (
            new := spellings.get((_KIND_NAMED_BY[attribute[1]], html.unescape(attribute[group])))
        ):
            text.replace(*attribute.span(group), _quotable(new, group))
    return text.encode()


def _quotable(value: str, group: int) -> str:
    """For the double quotes of `_ATTRIBUTE`'s second group, or the single ones of its third."""
    return escape(value) if group == 2 else escape(value).replace("'", "&apos;")


def _find_nodes(text: str, names: Mapping[str, object]) -> list[_NodeText]:
    found: dict[str, _NodeText] = {}
    tags: list[str] = []
    nodes: list[_NodeText] = []
    for match in _MARKUP.finditer(text):
        closes, tag, rest = match.groups()
        if closes and tags:
            if nodes and (tags[-1] == "node" or tags[-2:] == ["node", "userData"]):
                nodes[-1].ends.setdefault(tags[-1], match)
            if tags.pop() == "node":
                nodes.pop()
        elif (parents := _PROPERTY_PARENTS.get(tag)) and tags[-len(parents) :] == parents and nodes[-1].name in names:
            nodes[-1].properties[_name_in(rest)] = match
        if tag and not closes and not rest.endswith("/"):
            tags.append(tag)
            if tag == "node":
                nodes.append(_NodeText(_name_in(rest)))
                found.setdefault(nodes[-1].name, nodes[-1])
    return [found[name] for name in names if name in found]


def _name_in(attributes: str) -> str:
    names = (match[2] or match[3] or "" for match in _ATTRIBUTE.finditer(attributes) if match[1] == "name")
    return html.unescape(next(names, ""))


def _with_value(tag: str, key: str, value: str) -> str:
    """A property's start tag with another key and value, in the same spelling."""
    values = {"name": key, "data": value, "value": value}

    def respelt(match: re.Match[str]) -> str:
        group = 2 if match[2] is not None else 3
        if match[1] in values:
            new = _quotable(values[match[1]], group)
        elif match[1] == "type" and "str" not in match[group].lower() and not value.isdecimal():
            new = "str"
        else:
            return match[0]
        return tag[match.start() : match.start(group)] + new + match[0][-1]

    if not any(match[1] in ("data", "value") for match in _ATTRIBUTE.finditer(tag)):
        tag = re.sub(r"(?=/?>\Z)", ' data=""', tag, count=1)
    return _ATTRIBUTE.sub(respelt, tag)


def _line_start(text: EditableText, tag: re.Match[str]) -> str:
    """The line break and indent before a tag that begins its line."""
    start = tag.start()
    while start and text.text[start - 1] in " \t":
        start -= 1
    return text.line_end + text.text[start : tag.start()] if text.text.endswith(text.line_end, 0, start) else ""


def _add_beside(
    text: EditableText, node: _NodeText, present: list[str], key: str, value: str, keys: Sequence[str]
) -> None:
    later = [each for each in present if keys.index(each) > keys.index(key)]
    model = node.properties[later[0] if later else present[-1]]
    is_closed = model[0].endswith("/>")
    place = model.end() if is_closed and not later else model.start() - len(_line_start(text, model))
    new = _with_value(model[0] if is_closed else model[0][:-1] + "/>", key, value)
    text.replace(place, place, _line_start(text, model) + new)


def _add_first(text: EditableText, node: _NodeText, values: Mapping[str, str]) -> None:
    lines = [f'<property name="{key}" type="str" data="{escape(value)}"/>' for key, value in values.items() if value]
    end = node.ends.get("userData") or node.ends.get("node")
    if end and lines:
        start = _line_start(text, end)
        if end[2] == "node":
            lines = ["<userData>", *(indent(1) + line for line in lines), "</userData>"]
        place = end.start() - len(start)
        text.replace(place, place, "".join(start + indent(1) + line for line in lines))
