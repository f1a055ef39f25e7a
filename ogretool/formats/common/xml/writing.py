"""Elements to text that OGRE's parser reads back with every byte in place."""

import re

from ogretool.core.names import encode_name
from ogretool.model.scene.element import Element

_INDENT = "  "
_SPECIAL = re.compile('[&<>"\x00-\x1f]')
_SPECIAL_IN_TEXT = re.compile("[&<>\x00-\x08\x0b-\x1f]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
# Past this depth lines are indented no further, or a deep tree would take quadratic space.
_DEEPEST_INDENT = 40


def _reference(match: re.Match[str]) -> str:
    return _ENTITIES.get(match[0]) or f"&#{ord(match[0])};"


def escape(value: str) -> str:
    """An attribute's value, to go between double quotes. Line breaks and undecodable bytes survive."""
    return _SPECIAL.sub(_reference, value)


def encode_document(text: str) -> bytes:
    """The text behind an XML declaration, which claims UTF-8 only when that is true."""
    try:
        return b'<?xml version="1.0" encoding="UTF-8"?>\n' + text.encode()
    except UnicodeEncodeError:
        return b'<?xml version="1.0"?>\n' + encode_name(text)


def indent(depth: int) -> str:
    return _INDENT * min(depth, _DEEPEST_INDENT)


def start_tag(element: Element) -> str:
    """Without its closing bracket."""
    attributes = element.attributes
    if _SPECIAL.search("".join(attributes.values())):
        attributes = {name: escape(value) for name, value in attributes.items()}
    return "<" + element.tag + "".join([f' {name}="{value}"' for name, value in attributes.items()])


def element_text(root: Element, depth: int = 0) -> str:
    """An element and all below it, a tag on each line. Where there is text, no white space is added."""
    if not (root.children or root.text):
        return f"{indent(depth)}{start_tag(root)}/>\n"
    pieces: list[str] = []
    pending: list[tuple[Element, int | None] | str] = [(root, depth)]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            pieces.append(item)
            continue
        element, level = item
        before, after = ("", _SPECIAL_IN_TEXT.sub(_reference, element.tail)) if level is None else (indent(level), "\n")
        if not (element.children or element.text):
            pieces.append(f"{before}{start_tag(element)}/>{after}")
        elif level is None or element.text or any(child.tail for child in element.children):
            pieces.append(f"{before}{start_tag(element)}>{_SPECIAL_IN_TEXT.sub(_reference, element.text)}")
            pending.append(f"</{element.tag}>{after}")
            pending.extend((child, None) for child in reversed(element.children))
        else:
            pieces.append(f"{before}{start_tag(element)}>\n")
            pending.append(f"{before}</{element.tag}>\n")
            pending.extend((child, level + 1) for child in reversed(element.children))
    return "".join(pieces)
