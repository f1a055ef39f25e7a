"""The releases that can be a target, a game's own scene loader, and where a report points."""

import json

import pytest

import ogretool
from ogretool.checks.catalogue import rule_named
from ogretool.checks.scene.rules import LOADER_QUIRKS
from tests.meshes.binary_files import little
from tests.validate.assets import entity, project, scene, write


def stating(data, identifier, size):
    """With another length in the first chunk of an id."""
    at = data.index(little.pack("H", identifier), data.index(b"\n")) + 2
    return data[:at] + little.pack("I", size) + data[at + 4 :]


SOUND = little.triangle("1.8")
KEYED = little.skeleton(little.bone("a", 0), little.animation("wave"))
FILES = {
    "sound.mesh": (SOUND, None),
    "old.mesh": (little.triangle("1.41"), "mesh/old-version"),
    "no-length.mesh": (stating(SOUND, 0x9000, 0), "mesh/chunk-length"),
    "few-indices.mesh": (stating(SOUND, 0x4000, 11), "mesh/chunk-length"),
    "enough-indices.mesh": (stating(SOUND, 0x4000, 12), None),
    "few-vertices.mesh": (stating(SOUND, 0x5210, 41), "mesh/chunk-length"),
    "past-end.mesh": (stating(little.triangle("1.100"), 0x9000, 35), "mesh/chunk-length"),
    "past-end.skeleton": (stating(little.skeleton(little.bone("a", 0)), 0x1010, 99), "mesh/chunk-length"),
    "sound.skeleton": (KEYED, None),
    "no-length.skeleton": (stating(KEYED, 0x4110, 5), "mesh/chunk-length"),
    "unsorted.skeleton": (little.skeleton(little.bone("b", 1), little.bone("a", 0)), "mesh/bone-order"),
}
REFUSED = [name for name, (_, rule) in FILES.items() if rule]
PAST_END = stating(SOUND, 0x3000, len(SOUND))


def found(path, release):
    return {each.rule: each for each in ogretool.validate(path, ogre=release, select="mesh").findings}


@pytest.mark.parametrize("name", FILES)
def test_what_14_6_refuses_is_an_error_only_there(here, name):
    data, rule = FILES[name]
    write(here, {name: data})
    for release, severity in (("14.6", "error"), ("14", "warning"), ("1.12", "note")):
        findings = found(name, release)
        assert {each.rule: each.severity for each in findings.values()} == ({rule: severity} if rule else {})
        assert not rule or "convert" in findings[rule].message


def test_a_length_past_the_end_is_only_a_warning_in_version_1_8(here):
    write(here, {"a.mesh": PAST_END})
    assert found("a.mesh", "14.6")["mesh/chunk-past-end"].severity == "warning"


def test_ogre_14_6_refuses_the_same_files_and_none_once_converted(here, ogre_live):
    write(here, {name: data for name, (data, _) in FILES.items()})
    for name in REFUSED:
        ogretool.convert(name, f"new-{name}", ogre="14.6")
    names = [*FILES, *(f"new-{name}" for name in REFUSED)]
    reports = ogre_live("meshes", *(here / name for name in names))
    assert [name for name, report in zip(names, reports, strict=True) if report["errors"]] == REFUSED


def test_a_scene_fails_for_an_old_mesh_that_it_names(check):
    changes = {"wall.mesh": FILES["old.mesh"][0], "only.scene": scene(entity()), "ogretool.toml": "ogre = 14.6"}
    assert "mesh/old-version" in {each.rule for each in check(changes, "only.scene") if each.severity == "error"}


@pytest.mark.parametrize("data", [FILES["old.mesh"][0], FILES["few-indices.mesh"][0], PAST_END], ids=len)
def test_a_bundle_has_meshes_that_its_target_loads(here, data):
    write(here, {"in/wall.mesh": data, "in/a.scene": scene(entity())})
    ogretool.convert("in/a.scene", "old/a.scene", bundle=True)
    result = ogretool.convert("in/a.scene", "new/a.scene", bundle=True, ogre="14.6")
    assert (here / "old/wall.mesh").read_bytes() == data
    assert not found("new/wall.mesh", "14.6")
    assert "convert/rewritten" in {each.rule for each in result.findings}


def test_no_mesh_is_written_that_the_target_cannot_read(here, cli):
    write(here, {"a.mesh": SOUND})
    result = cli("convert", "a.mesh", "b.mesh", "--ogre", "14.6", "--mesh-version", "1.41")
    assert (result.exit_code, (here / "b.mesh").exists()) == (2, False)
    assert "OGRE 14.6 reads no mesh older than 1.8" in result.stderr


def test_a_game_with_its_own_loader_is_not_held_to_the_stock_one(check):
    changes = {"odd.scene": scene(entity(extra=' static="false"'), entity("gone.mesh", "other"))}
    assert {each.rule for each in check(changes)} == {"scene/static-flag", "reference/missing-mesh"}
    changes["ogretool.toml"] = "own-scene-loader = true"
    assert {each.rule for each in check(changes)} == {"reference/missing-mesh"}
    assert "scene/static-flag" in {each.rule for each in check(changes, extend_select="scene/static-flag")}
    assert all(map(rule_named, LOADER_QUIRKS))


@pytest.mark.parametrize(("location", "is_advised"), [(".", True), ("@MEDIA@/models", False)])
def test_a_folder_with_a_resources_cfg_gets_advice(here, cli, location, is_advised):
    write(here, project({"resources.cfg": f"[General]\nFileSystem={location}\n", "odd.scene": scene(entity("a.mesh"))}))
    assert ("ogretool validate resources.cfg" in cli("validate", ".").stdout) == is_advised
    assert "more exact" not in cli("validate", "resources.cfg").stdout


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('<scene>\r\n\t<nodes n="é"></node>', (2, 15)),
        ("<scene>\n<nodes\n  a=1/></scene>", (3, 3)),
        ('<?xml version="1.0" encoding="latin1"?><scene></nodes>', (1, 47)),
    ],
)
def test_an_xml_error_has_a_column_in_every_report(here, cli, text, place):
    write(here, {"a.scene": text.encode()})
    line, column = place
    report = {form: cli("validate", "a.scene", "--format", form).stdout for form in ("text", "json", "sarif", "github")}
    assert report["text"].startswith(f"a.scene:{line}:{column}: error")
    assert json.loads(report["json"])["findings"][0]["column"] == column
    location = json.loads(report["sarif"])["runs"][0]["results"][0]["locations"][0]
    assert location["physicalLocation"]["region"] == {"startLine": line, "startColumn": column}
    assert f"line={line},col={column}," in report["github"]
