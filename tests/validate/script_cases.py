"""Faulty scripts of every kind, each with its rule and with what OGRE 14.6 does."""

from tests.validate.assets import block, image, material, unit

VERTEX = "#version 150\nuniform mat4 wvp;\nin vec4 vertex;\nvoid main() { gl_Position = wvp * vertex; }\n"
HUD = material("Hud", "lighting off", "depth_check off")
FILES = {"hud.material": HUD, "a.png": image(), "v.vert": VERTEX}


def in_pass(*lines):
    return {"a.material": material("M", *lines)}


def in_unit(*lines):
    return in_pass(unit("texture a.png", *lines))


def program(*parameters, header="vertex_program V glsl", source="source v.vert"):
    return block(header, source, block("default_params", *parameters))


def particles(*lines):
    return {"a.particle": block("particle_system P", "material Hud", *lines)}


def compositor(*lines, target="rt", material_name="Hud", texture="texture rt target_width target_height PF_R8G8B8"):
    quad = block("pass render_quad", f"material {material_name}", *lines)
    technique = block("technique", texture, block(f"target {target}", "input previous"), block("target_output", quad))
    return {"a.compositor": block("compositor C", technique)}


def in_compositor(*lines):
    return {"a.compositor": block("compositor C", block("technique", *lines))}


def overlay(*lines, header="overlay_element Box Panel"):
    return {"a.overlay": block("overlay O", block(header, *lines))}


def text_area(*lines):
    return overlay(block("overlay_element Text TextArea", *lines))


def font(*lines, header="font F"):
    return {"a.fontdef": block(header, *(lines or ("type image", "source a.png", "glyph a 0 0 1 1")))}


def with_macros(macros, code):
    return {"v.vert": VERTEX + code, "a.program": program(source=f"source v.vert\npreprocessor_defines {macros}")}


USES_V = material("M", block("vertex_program_ref V"))
SAMPLED = material("M", unit("texture a.png", "sampler_ref S"))

# The rule, the files, the text of the faulty line, and the worst that the engine logs.
SCRIPT_CASES = [
    ("script/bad-value", in_pass("ambient 1 1 1 1 1"), "ambient", "error"),
    ("script/bad-value", in_pass("lighting off please"), "please", "error"),
    ("script/bad-value", in_pass("lighting"), "lighting", "error"),
    ("script/bad-value", in_pass("iteration twice"), "twice", "error"),
    ("script/bad-value", in_pass("scene_blend replace"), "replace", "error"),
    ("script/bad-value", in_unit("tex_address_mode wrap clampp"), "clampp", "error"),
    ("script/bad-value", in_unit("colour_op_ex add src_manual src_current"), "src_manual", "error"),
    ("script/bad-value", in_pass(unit("texture a.png PF_RGBA8888")), "PF_", "error"),
    ("script/bad-value", {"a.material": block("abstract pass P", "lighting")}, "lighting", "error"),
    ("script/bad-value", {"a.program": program("param_named_auto wvp wvp_matrix")}, "wvp", "error"),
    ("script/bad-value", {"a.program": program("param_named_auto wvp texture_matrix")}, "wvp", "error"),
    ("script/bad-value", compositor("first_render_queue first"), "first", "error"),
    ("script/bad-value", font("type image", "source a.png", "glyph a 0 0 1"), "glyph", "error"),
    (
        "script/bad-value",
        {"a.program": program(header="vertex_program V hlsl", source="source v.vert 1")},
        "1",
        "error",
    ),
    ("script/ignored-value", particles("quota many"), "many", None),
    ("script/fatal-value", particles("billboard_type pointed"), "pointed", "error"),
    ("script/fatal-value", in_unit("scroll 1"), "scroll", "error"),
    ("script/fatal-value", overlay(header="overlay_element Box Pannel"), "Pannel", "error"),
    ("script/unknown-word", particles(block("emitter Point", "emision_rate 5")), "emision", "error"),
    ("script/unknown-word", particles(block("emitter Point", "width 5")), "width", "error"),
    ("script/unknown-word", overlay("font_name F"), "font_name", "error"),
    ("script/unknown-word", {"a.material": block("materal M")}, "materal", "error"),
    ("script/plugin-word", particles(block("affector Vortex", "spin 3")), "Vortex", "error"),
    ("script/plugin-word", particles("renderer ribbon", "ribbon_length 3"), "renderer", "error"),
    ("script/plugin-word", {"a.os": block("sky_system Noon", "sun 12", block("cloud_layer"))}, "Noon", "error"),
    ("script/dropped-block", {"a.program": program(header="vertex_program V")}, "V", "error"),
    ("script/dropped-block", {"a.program": program(source="")}, "V", "error"),
    ("script/dropped-block", overlay(header="overlay_element Text TextArea"), "TextArea", "error"),
    ("script/undeclared-target", compositor(target="rtt"), "rtt", "error"),
    ("script/undeclared-target", compositor("input 0 rtt") | {"hud.material": material("Hud", unit())}, "rtt", "error"),
    ("script/dropped-block", in_compositor(block("target_output", block("pass render_quad"))), "render_quad", "error"),
    ("script/bad-value", in_compositor("texture t 8 8 PF_R8G8B8", "texture t 4 4 PF_R8G8B8"), "4 4", "error"),
    ("script/fatal-value", {"a.overlay": block("overlay O", "zorder 656")}, "656", "error"),
    ("script/removed-word", in_pass("normalise_normals on"), "normalise", "error"),
    ("script/deprecated", in_unit("texture_alias base"), "alias", "warning"),
    ("script/deprecated", in_pass("cull_software none"), "cull", "warning"),
    ("script/old-syntax", font(header="F"), "F", "error"),
    ("script/old-syntax", overlay(header="container Panel(Box)"), "Panel", "warning"),
    ("script/duplicate-name", overlay(block("overlay_element  Box Panel")), "  Box", "error"),
    ("script/unknown-uniform", {"a.program": program("param_named_auto wvq worldviewproj_matrix")}, "wvq", "error"),
    (
        "script/other-language",
        {"a.program": program("param_named_auto wvp wvp_matrix", header="vertex_program V hlsl")},
        "wvp",
        None,
    ),
    ("script/bad-value", {"a.program": program(source="source v.vert\ndelegate V")}, "delegate", "error"),
    ("script/bad-value", in_pass(block("rtshader_system", "lighting_stage a.png parallax")), "a.png", "error"),
    ("script/bad-value", in_pass(block("rtshader_system", "lighting_stage depth")), "depth", "error"),
    ("script/bad-value", {"a.material": block("material M", "lod_strategy 5")}, "lod_strategy", "error"),
    ("script/misplaced-block", {"a.material": block("sampler T", block("sampler S")) + SAMPLED}, "sampler S", None),
    ("script/misplaced-block", {"a.program": program(block("pass", "lighting of"))}, "pass", None),
    ("script/misplaced-block", in_pass(material("N")), "N", None),
    ("script/bad-macro", with_macros("FOG=1 SKIN=1", "#if FOG\n#endif\n"), "FOG", "error"),
    ("script/unknown-macro", with_macros("SHADOS,TINT", "#ifdef SHADOWS\n#endif\n"), "SHADOS", None),
    ("script/other-stage", {"a.program": program() + block("fragment_program U unified", "delegate V")}, "V", "error"),
    ("script/image-clash", in_pass(unit("texture a.png"), unit("texture a.png 2d 0")), "2d", "error"),
    ("reference/missing-material", compositor(material_name="Nope"), "Nope", "error"),
    ("reference/missing-material", overlay("material Nope"), "Nope", "error"),
    ("reference/missing-compositor", compositor(texture="texture_ref rt Nope rt"), "Nope", "error"),
    ("reference/missing-font", text_area("font_name Nope"), "Nope", "error"),
    ("reference/missing-font", font("type truetype", "source no.ttf", "size 9", "resolution 96"), "no.ttf", "error"),
    ("reference/missing-texture", font("type image", "source no.png"), "no.png", "error"),
    (
        "reference/missing-template",
        {"a.overlay": block("sampler S") + block("overlay_element B Panel : S")},
        ": S",
        "error",
    ),
    (
        "reference/missing-program",
        {"v.vert": VERTEX + '// #include "old.glsl"\n#include "no.glsl"\n', "a.program": program()},
        "no.glsl",
        "error",
    ),
    ("reference/defined-too-late", {"a.material": USES_V + program()}, "_ref", "error"),
    ("reference/defined-too-late", {"a.material": SAMPLED, "b.os": block("sampler S")}, "_ref", "error"),
]

SOUND = {
    "a pass as a base": {
        "a.material": block("pass Dim", "ambient 0 0 0") + block("material M", block("technique", block("pass : Dim")))
    },
    "a source that is overridden": {
        "a.program": block("abstract vertex_program B glsl", "source none.vert")
        + program(header="vertex_program V glsl : B")
    },
    "an image font": text_area("font_name F", "caption Two words") | font(),
    "a template": {
        "a.overlay": block("overlay_element Plain Panel", "material Hud")
        + block("overlay O", block("overlay_element Box Panel : Plain", "left 0.5"))
    },
    "an abstract template": {
        "a.overlay": block("abstract overlay_element Plain Panel", "material $look")
        + block("overlay O", block("overlay_element Box Panel : Plain", "set $look Hud"))
    },
    "a compositor": compositor(texture="texture rt 64 target_height_scaled 0.5 PF_FLOAT16_RGB pooled depth_pool 2"),
    "particles": particles("quota 9", block("emitter Ring", "inner_width 0.5"), block("affector Scaler", "rate 2")),
    "a program": {"a.program": program("param_named_auto wvp WorldViewProj_Matrix")},
    "macros": with_macros("A=1 on,B=1 + 1", "#if defined(A) && B\n#endif\n"),
    "OGRE's own header": {"v.vert": VERTEX + "#include <OgreUnifiedShader.h>\n", "a.program": program()},
    "one image asked for alike": in_pass(unit("texture a.png 2d unlimited"), unit("texture a.png")),
}
