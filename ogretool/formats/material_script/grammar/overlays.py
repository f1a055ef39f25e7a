"""The grammar of overlays and fonts."""

from ogretool.formats.material_script.grammar.terms import (
    COLOUR,
    EVERY_RELEASE,
    Deprecation,
    Section,
    lenient,
    table,
    takes,
)

_RECTANGLE = takes("ANY ANY ANY ANY...", crashes_if_short=True)
_ELEMENT = table({
    "left top width height": lenient("NUMBER"),
    "material": takes("MATERIAL", on_misfit="fatal", is_early=True),
    "caption": lenient("ANY..."),
    "metrics_mode": lenient("pixels|relative|relative_aspect_adjusted"),
    "horz_align": lenient("left|center|right"),
    "vert_align": lenient("top|center|bottom"),
    "visible": lenient("FLAG"),
})  # fmt: skip
_PANEL = _ELEMENT | {
    "uv_coords": _RECTANGLE,
    "tiling": takes("ANY ANY ANY...", crashes_if_short=True),
    "transparent": lenient("FLAG"),
}
_BORDER_PANEL = _PANEL | table({
    "border_material": takes("MATERIAL", on_misfit="fatal", is_early=True),
    """border_size border_topleft_uv border_top_uv border_topright_uv border_left_uv border_right_uv
    border_bottomleft_uv border_bottom_uv border_bottomright_uv""": _RECTANGLE,
})  # fmt: skip
_TEXT_AREA = _ELEMENT | table({
    "font_name": takes("FONT", on_misfit="fatal", is_early=True),
    "char_height": lenient("NUMBER"),
    "space_width": lenient("NUMBER", deprecated=Deprecation((14, 1), "the font's own width is used")),
    "colour colour_top colour_bottom": lenient(COLOUR),
    "alignment": lenient("left|center|right"),
})  # fmt: skip

ELEMENTS: dict[str, Section] = {}
"""By keyword. A container holds elements, so this is filled in after them."""
ELEMENT = Section("overlay element", blocks=ELEMENTS, defines="overlay-element", types={
    "Panel": Section("Panel", _PANEL, ELEMENTS, defines="overlay-element"),
    "BorderPanel": Section("BorderPanel", _BORDER_PANEL, ELEMENTS, defines="overlay-element"),
    "TextArea": Section("TextArea", _TEXT_AREA, ELEMENTS, defines="overlay-element"),
})  # fmt: skip
ELEMENTS.update(table({"overlay_element container element template": ELEMENT}))

OVERLAY = Section("overlay", {"zorder": takes("WHOLE ? ANY...")}, ELEMENTS, defines="overlay")

FONT = Section("font", table({
    "type": lenient("truetype|image"),
    "source": lenient("ANY"),
    "size resolution": lenient("NUMBER"),
    "code_points": takes("ANY..."),
    "glyph": takes("GLYPH NUMBER NUMBER NUMBER NUMBER"),
    "merge_fonts": takes("FONT...", added=(14, 4), is_early=True),
    "antialias_colour": takes("FLAG ? ANY...", deprecated=Deprecation((13, 0), "remove it")),
    "character_spacer": takes("ANY...", deprecated=Deprecation(EVERY_RELEASE, "it has no effect")),
}), defines="font", reads_blocks=False)  # fmt: skip
