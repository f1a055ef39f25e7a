"""Which broken references matter: those that something in use needs."""

import json

import pytest

from ogretool.checks.runner import validate
from tests.validate.assets import block, entity, image, material, mesh, project, scene, textured, unit, write
from tests.validate.script_cases import VERTEX, compositor, font, overlay, program, text_area

SPARE = {"spare.material": textured("Spare", "gone.png")}
TEMPLATE = material("Base", unit("texture $map"), own="set $map gone.png")


def said(findings):
    return [(each.severity, each.message.partition(" (")[2].removesuffix(")")) for each in findings]


def unified(*delegates):
    programs = program(header="vertex_program G glsl") + program(
        header="vertex_program H hlsl", source="source no.hlsl"
    )
    return {
        "a.program": programs + block("vertex_program V unified", *(f"delegate {name}" for name in delegates)),
        "v.vert": VERTEX,
        "stone.material": material("Stone", block("vertex_program_ref V")),
    }


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (SPARE, ("warning", "in material 'Spare', which nothing uses")),
        (SPARE | {"b.mesh": mesh("Spare")}, ("error", "in material 'Spare'; used by b.mesh")),
        (SPARE | overlay("material Spare"), ("error", "in material 'Spare'; used by overlay 'O'")),
        (SPARE | compositor(material_name="Spare"), ("error", "in material 'Spare'; used by compositor 'C'")),
        (SPARE | {"ogretool.toml": 'roots = ["Sp*"]'}, ("error", "in material 'Spare'; used by `roots` in the config")),
        (
            SPARE
            | {"a.particle": block("particle_system P", "material Spare")}
            | {"b.scene": scene('<particleSystem name="p" template="P"/>')},
            ("error", "in material 'Spare'; used by b.scene"),
        ),
        (
            {"stone.material": TEMPLATE + block("material Stone : Base")},
            ("error", "in material 'Base', which 'Stone' inherits; used by wall.mesh"),
        ),
        (
            {"stone.material": TEMPLATE + block("material Stone : Base", "set $map stone.png")},
            ("warning", "in material 'Base', which serves only as a base"),
        ),
        (font("type image", "source gone.png"), ("warning", "in font 'F', which nothing uses")),
        (
            font("type image", "source gone.png") | text_area("font_name F"),
            ("error", "in font 'F'; used by overlay 'O'"),
        ),
        (unified("G", "H"), ("warning", "in vertex_program 'H'; 'V' has another delegate")),
        (unified("H"), ("error", "in vertex_program 'H'; used by wall.mesh")),
    ],
)
def test_a_finding_says_who_needs_it(check, files, expected):
    assert said(check(files)) == [expected]


def test_a_delegate_that_is_not_defined_is_a_note_while_another_serves(check):
    assert [each.severity for each in check(unified("Cg", "G")) if each.where == "Cg"] == ["note"]
    assert [each.severity for each in check(unified("Cg")) if each.where == "Cg"] == ["error"]


def test_a_slip_in_the_only_glsl_delegate_is_an_error(check):
    files = unified("Wave_gsl", "H") | {"no.hlsl": "", "b.program": program(header="vertex_program Wave_glsl glsl")}
    assert [(each.severity, each.where) for each in check(files)] == [("error", "Wave_gsl")]


def test_a_root_is_sought_in_all_that_its_config_covers(here):
    write(here, {"ogretool.toml": 'roots = ["Fire", "Smok"]', "a/a.material": material("Fire")})
    write(here, {"b/b.material": material("Smoke")})
    found = [(each.severity, each.path, each.where) for each in validate("b").findings]
    assert found == [("warning", "ogretool.toml", "Smok")]


def test_an_include_is_needed_if_its_program_is(check):
    files = unified("G") | {"v.vert": '#include "gone.glsl"', "no.hlsl": ""}
    assert said(check(files)) == [("error", "in an #include of program 'G'; used by wall.mesh")]


def test_what_throws_at_start_up_is_an_error_even_if_unused(check):
    assert [each.severity for each in check({"spare.material": textured("Spare", '""')})] == ["error"]


@pytest.mark.parametrize(("user", "severity"), [("Spare", "error"), ("Stone", "warning")])
def test_a_script_named_alone_is_judged_by_the_meshes_of_its_resources(check, user, severity):
    (finding,) = check(SPARE | {"models/b.mesh": mesh(user)}, "spare.material", resources=["models"])
    assert finding.severity == severity


def test_with_no_user_in_sight_only_a_base_is_unused(here):
    write(here, SPARE | {"b.material": TEMPLATE + block("material B : Base", "set $map b.png"), "b.png": image()})
    assert [(each.path, each.severity) for each in validate(".").findings] == [
        ("b.material", "warning"),
        ("spare.material", "error"),
    ]


def test_workers_agree_with_one_process(check):
    files = SPARE | {f"{number}.mesh": mesh("Spare") for number in range(4)} | {"c.material": textured("C", "no.png")}
    assert check(files, jobs=2) == check(files)
    assert [each.severity for each in check(files)] == ["warning", "error"]


def test_the_rule_keeps_its_name_for_configs_and_baselines(check, here):
    assert [each.severity for each in check(SPARE, severities={"reference/missing-texture": "error"})] == ["error"]
    entry = {"rule": "reference/missing-texture", "path": "spare.material", "where": "gone.png", "count": 1}
    write(here, {"known.json": json.dumps({"schema": 1, "findings": [entry]})})
    assert check(SPARE, baseline="known.json", strict=True) == ()


def test_a_name_without_quotes_matters_if_the_whole_is_asked_for(check):
    files = {"b.material": material("Red Brick")}
    assert [each.severity for each in check(files, select=["script"])] == ["note"]
    assert [each.severity for each in check(files | {"b.mesh": mesh("Red Brick")}, select=["script"])] == ["warning"]


def test_the_only_unused_mesh_is_suggested(check):
    files = {"level.scene": scene(entity("Cube.001.mesh"))}
    assert check(files)[0].message.endswith("did you mean 'wall.mesh', the only mesh that nothing uses?")
    assert "did you mean" not in check(files | {"roof.mesh": mesh()})[0].message


def test_unused_files_of_every_kind(check):
    files = text_area("font_name F") | font() | unified("G") | compositor(material_name="Stone")
    files |= {"a.png": image(), "no.hlsl": "", "old.frag": "", "old.ttf": "", "cursor.png": image()}
    found = check(files, select=["reference/unused-file", "reference/unknown-root"], roots=["cursor.*", "Crsor"])
    assert [each.where or each.path for each in found] == ["Crsor", "old.frag", "old.ttf", "stone.png"]


def test_the_summary_counts_what_was_passed_over(cli, here):
    write(here, project({"a.ogg": "", "b.OGG": "", "gui.xml": "<gui/>", "board.overlay": "&uart0 { };"}))
    assert "Passed over 4 files: 2 .ogg, 1 .overlay, 1 .xml." in cli("validate", ".").stdout
    summary = json.loads(cli("validate", ".", "--format", "json").stdout)["summary"]
    assert summary["passed_over"] == {".ogg": 2, ".overlay": 1, ".xml": 1}


@pytest.mark.parametrize("name", ["v.vert", "plugins.cfg"])
def test_a_file_of_ogres_that_we_do_not_check_is_not_unreadable(here, name):
    result = validate(write(here, {name: "void main() {}"}) / name)
    assert [each.rule for each in result.findings] == ["file/not-checked"] and result.passed
