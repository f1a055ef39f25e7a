"""Which files of a project are ours to check, and as what."""

import re
from typing import Literal

from ogretool.formats.common.text import decode_text
from ogretool.formats.registry import format_by_content, format_by_suffix, format_named
from ogretool.resources.places import ARCHIVE_SUFFIXES

Role = Literal["asset", "script", "image", "pages", "locations"]

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".dds", ".bmp", ".gif", ".ppm")
_SCRIPT_SUFFIXES = format_named("material").suffixes
NAMED_BY_SCRIPTS = (
    *(".glsl", ".glsles", ".vert", ".frag", ".geom", ".tesc", ".tese", ".comp"),
    *(".hlsl", ".fx", ".cg", ".metal", ".asm", ".spv", ".ttf", ".otf", ".ttc"),
)
"""Shader sources and fonts, which are looked at only through the scripts that name them."""
_NOT_CHECKED = (*NAMED_BY_SCRIPTS, ".h", ".ktx", ".pvr", ".pkm", ".astc", ".hdr", ".exr", ".pu", ".material.json")
_OTHER_SETTINGS = re.compile(r"(ogre|plugins(_d)?|samples(_d)?|terrain)\.cfg")
_SHARED_SUFFIXES = (".dat", ".xml", ".obj", ".off")
"""Many programs use these, so such a file is ours only if its content says so."""
_ENGINE_SUFFIXES = (".scene", ".mesh", ".mesh.xml", ".skeleton", ".skeleton.xml", *_SCRIPT_SUFFIXES)
"""Other engines use these too: such a file is ours unless it starts as one of theirs does."""
_OTHER_ENGINES = re.compile(
    r"""( %YAML | (\[\s*)? \{\s*"  # Unity; the many that use JSON
    | \[gd_ | RS[RC]C | name:\ "       # Godot; Defold
    | scene\b[^<{\n]*\s*\{ | [^<\n/]*\n\*\ \w  # gameplay3d; MoveIt
    | \x7fELF | (/\*(?s:.*?)\*/\s*)? (/dts-v1/ | (/|&\w+)\s*\{)  # SCons's objects; device trees
    | version\ \d | MeshVersionFormatted | MFEM )  # Roblox; finite elements""",
    re.VERBOSE,
)
_XML_ROOT = re.compile(
    r"\s*(<\?[^>]*>\s*|<!--.{0,999}?-->\s*|<!DOCTYPE[^>]*>\s*){0,9}<([A-Za-z][\w:.-]*)[\s>]", re.DOTALL
)
_HEAD_BYTES = 1 << 14


def is_ogres_but_not_checked(name: str) -> bool:
    return name.lower().endswith(_NOT_CHECKED) or _OTHER_SETTINGS.fullmatch(name.lower()) is not None


def role_of(name: str) -> Role | None:
    """By a file's name alone."""
    lower = name.lower()
    if lower.endswith(ARCHIVE_SUFFIXES):
        return None
    if lower.endswith(_SCRIPT_SUFFIXES):
        return "script"
    if lower.endswith(IMAGE_SUFFIXES):
        return "image"
    return "asset" if format_by_suffix(lower) or lower.endswith(".xml") else None


def is_unrelated(name: str, data: bytes) -> bool:
    """Whether a file only shares its suffix with our assets. One that is merely damaged is not unrelated."""
    lower, head = name.lower(), data[:_HEAD_BYTES]
    known = format_by_content(head)
    if lower.endswith(".map"):  # linkers and JavaScript have these too
        return known is None and not re.search(rb'"classname"|^version https://git-lfs', head)
    if lower.endswith(_SHARED_SUFFIXES) and not lower.endswith((".mesh.xml", ".skeleton.xml")):
        if head.startswith(b"version https://git-lfs"):
            return lower.endswith((".xml", ".dat"))
        if lower.endswith(".xml"):
            return known is None or not re.search(rb"formatVersion|<submeshes|<sharedgeometry", head)
        return known is None and (b"\0" in head or not re.search(rb"(?m)^v\s", data))
    if known or not lower.endswith(_ENGINE_SUFFIXES):
        return False
    text = decode_text(head).lstrip()[:2048]
    root = _XML_ROOT.match(text)
    # A web page is what a failed download leaves.
    return root[2].lower() != "html" if root else _OTHER_ENGINES.match(text) is not None
