"""The rules about every kind of script, against the engine, and what conversions make of faulty lines."""

import json

import pytest

from ogretool.checks.runner import validate
from ogretool.formats.common.text import EditableText
from ogretool.formats.material_script.repairs import cut_span, name_spans
from tests.validate.assets import block, material, unit, write
from tests.validate.script_cases import (
    FILES,
    SAMPLED,
    SCRIPT_CASES,
    SOUND,
    USES_V,
    compositor,
    font,
    in_pass,
    program,
    text_area,
)
from tests.validate.test_script_reading import read


def findings_of(folder, files, **settings):
    result = validate(write(folder, FILES | files), jobs=1, **settings)
    assert not result.failures, "".join(result.tracebacks)
    return result.findings


@pytest.mark.parametrize(("rule", "files", "text", "_"), SCRIPT_CASES, ids=[case[0] for case in SCRIPT_CASES])
def test_a_fault_is_found_at_its_line(here, rule, files, text, _):
    (finding,) = findings_of(here, files)
    assert finding.rule == rule
    assert text in files[finding.path].split("\n")[finding.line - 1]


@pytest.mark.parametrize("files", SOUND.values(), ids=SOUND)
def test_a_sound_script_has_no_finding(here, files):
    assert findings_of(here, files) == ()


def test_ogre_does_with_each_case_what_is_claimed(ogre_live, here):
    cases = [(files, worst) for _, files, _, worst in SCRIPT_CASES] + [(files, None) for files in SOUND.values()]
    folders = [write(here / str(number), FILES | files) for number, (files, _) in enumerate(cases)]
    for (files, worst), log in zip(cases, ogre_live("scripts", *folders), strict=True):
        assert ("error" if log["errors"] else "warning" if log["warnings"] else None) == worst, (files, log)


def test_words_are_judged_by_the_target_release(here):
    files = in_pass("normalise_normals on", "cull_software none", unit("texture a.png", "unordered_access_mip 0"))
    assert [each.rule for each in findings_of(here, files)] == ["script/removed-word", "script/deprecated"]
    (finding,) = findings_of(here, files, ogre="1.12")
    assert (finding.rule, finding.message) == ("script/newer-word", "unordered_access_mip needs OGRE 13.6 or later")


def test_a_script_that_relies_on_the_order_of_files_is_noted(here):
    (finding,) = findings_of(here, {"a.material": SAMPLED, "b.material": block("sampler S")})
    assert (finding.rule, finding.severity) == ("reference/order-of-files", "note")


def test_a_uniform_is_sought_in_the_glsl_delegate_and_its_includes(here):
    unified = block("vertex_program U unified", "delegate H", "delegate V")
    files = {
        "a.program": program(header="vertex_program H hlsl") + program() + unified,
        "v.vert": '#include "common.glsl"\n// tnit\nvoid main() {}',
        "common.glsl": "uniform vec4 tint[2];",
    } | in_pass(block("vertex_program_ref U", "param_named tint[1] float4 1 1 1 1", "param_named tnit float 1"))
    (finding,) = findings_of(here, files)
    assert finding.message == "the source of program 'U' has no uniform 'tnit'; did you mean 'tint'?"


def test_only_what_is_defined_is_suggested(here):
    technique = block("technique", "shadow_caster_material Shadow/Caster", "shadow_receiver_material Shadow/Casted")
    findings = findings_of(
        here, {"a.material": block("material M", technique) + material("abstract material Shadow/Cast")}
    )
    assert len(findings) == 2 and not any("did you mean" in each.message for each in findings)


def test_the_model_takes_no_line_that_ogre_skips():
    base = material("B", "diffuse 1 0 0", "lighting off please", "scene_blend replace", "specular 1 1 1 1 1 20")
    script, _ = read(base + material("M : B", "diffuse 0 1 0 1 1"))
    assert script.materials[1].passes == read(material("M", "diffuse 1 0 0"))[0].materials[0].passes


def test_dependencies_of_compositors_and_fonts(cli, here):
    write(here, FILES | compositor() | font())
    for name, needed in {"a.compositor": ["Hud"], "a.fontdef": ["a.png"]}.items():
        rows = json.loads(cli("inspect", name, "--deps", "--json").stdout)["dependencies"]
        assert [(each["name"], each["status"]) for each in rows] == [(each, "found") for each in needed]


def test_an_overlay_is_bundled_with_all_that_it_needs(cli, here):
    hud = text_area("font_name F")["a.overlay"] + block("overlay_element Frame Panel", "material M")
    hud += block("overlay_element Copy Panel : Frame")
    needed = font() | {"m.material": USES_V, "a.program": program(), "v.vert": "#include <b.glsl>", "b.glsl": ""}
    write(here / "media", FILES | needed | {"a.overlay": hud})
    assert cli("convert", "media/a.overlay", "out/hud.overlay", "--bundle", "--strict").exit_code == 0
    copied = {each.name for each in (here / "out").iterdir() if not each.name.startswith(".")}
    assert copied == {"hud.overlay", "a.png", *needed}


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ("\tambient 1 1  1 1 0.5 2 // dim\r\n", "\tambient 1 1  1 1 // dim\r\n"),
        ("  lighting\r\n", ""),
        ("normalise_normals on\n", ""),
        ("texture_unit { binding_type vertex }\n", "texture_unit {  }\n"),
    ],
)
def test_a_fault_with_one_answer_has_an_exact_span(line, mended):
    script = "\ufeff// é\r\nmaterial M { technique { pass {\r\n%s} } }"
    content, (finding,) = read(script % line)
    text = EditableText((script % line).encode())
    text.replace(*cut_span(text, finding.line, content.cuts[finding]), "")
    assert text.encode().decode() == script % mended


def test_a_name_has_an_exact_span():
    text = EditableText(b'anim_texture "A.png" b.png A.png 2 // A.png')
    assert name_spans(text, 1, "A.png") == [(14, 19), (27, 32)]
