"""The rules about XML that OGRE's parser accepts and strict parsers refuse. They hold for `.mesh.xml` too."""

from ogretool.checks.rule import Rule

# fmt: off
ENCODING = Rule(
    "xml/encoding", "note", "The file has a byte-order mark, or is UTF-16 or UTF-32.",
    "OGRE reads it. Loaders built on TinyXML or RapidXML refuse UTF-16.",
    "Save it as UTF-8.",
)
LEGACY_ENCODING = Rule(
    "xml/legacy-encoding", "warning", "The file is not UTF-8.",
    "OGRE keeps the bytes, so a name matches only a script or file name in the same encoding.",
    "Recode the file together with its material scripts and meshes.",
)
REPEATED_ATTRIBUTE = Rule(
    "xml/repeated-attribute", "warning", "An element has one attribute twice.",
    "OGRE takes the first and ignores the second.",
    "Remove one.",
)
BARE_CHARACTER = Rule(
    "xml/bare-character", "warning", "A value holds a bare `&` or `<`, or an entity that XML does not define.",
    "OGRE takes the characters literally. It expands no entity of a DTD.",
    "Write `&amp;` or `&lt;`.",
)
STRAY_TEXT = Rule(
    "xml/stray-text", "warning", "There is text before the declaration, after the root element, or among nodes.",
    "OGRE ignores it, and any second root element too.",
    "Remove it.",
)
MALFORMED_COMMENT = Rule(
    "xml/malformed-comment", "warning", "A comment holds `--`.",
    "OGRE accepts it, and most other XML tools refuse the file.",
    "Put a space between the hyphens.",
)
# fmt: on
