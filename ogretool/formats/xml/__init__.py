"""The one XML front end. It reads what OGRE's parser reads, with exact lines, and keeps every byte of a name."""

from ogretool.formats.xml.reading import parse_xml, to_utf8
from ogretool.formats.xml.repair import is_name
from ogretool.formats.xml.writing import element_text, encode_document, escape

__all__ = ["element_text", "encode_document", "escape", "is_name", "parse_xml", "to_utf8"]
