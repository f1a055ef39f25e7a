"""No file that we did not make is lost, and running a command again needs no --force."""

import errno
import os
import shutil
from pathlib import Path

import pytest

import ogretool
from tests.batch.props import files_in, material, mesh_xml, put, put_mesh, scene
from tests.levels.building import level_bytes, room
from tests.outside import EXAMPLES

CRATE = ("convert", "crate.obj", "out/crate.mesh")


def put_crate(red):
    put("crate.obj", "mtllib crate.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    put("crate.mtl", f"newmtl wood\nKd {red} 0 0\n")


def test_a_round_trip_in_one_folder_leaves_its_sources(cli):
    shutil.copytree(EXAMPLES / "courtyard", ".", dirs_exist_ok=True)
    assert cli("convert", "courtyard.scene", "courtyard.glb").exit_code == 0
    before = files_in()
    result = cli("convert", "courtyard.glb", "courtyard.bscene")
    assert (result.exit_code, "courtyard_" in result.stderr, "--force" in result.stderr) == (2, True, True)
    with pytest.raises(ogretool.JobError, match="did not write"):
        ogretool.save(ogretool.load("courtyard.glb"), "courtyard.bscene")
    assert cli("convert", "courtyard.glb", "--out-dir", ".", "--to", "bscene").exit_code == 2
    assert files_in() == before


def test_force_replaces_a_handwritten_side_file(cli):
    put_crate(1)
    put("out/crate.material", "mine")
    assert "out/crate.material" in cli(*CRATE).stderr
    assert files_in("out") == {"crate.material": b"mine"}
    assert cli(*CRATE, "--force").exit_code == 0
    assert sorted(files_in("out")) == ["crate.material", "crate.mesh"]


def test_our_own_output_is_replaced_without_a_word(cli):
    for red in (1, 0.5, 0.25):
        put_crate(red)
        assert (cli(*CRATE).stderr, sorted(files_in("out"))) == ("", ["crate.material", "crate.mesh"])
        Path("out/crate.mesh").unlink()
    assert "0.25" in Path("out/crate.material").read_text()


def test_an_edited_side_file_stops_the_run(cli):
    put_crate(1)
    cli(*CRATE)
    put("out/crate.material", "mine")
    result = cli(*CRATE)
    assert (result.exit_code, "changed since" in result.stderr) == (2, True)
    assert Path("out/crate.material").read_text() == "mine"


def test_an_edited_main_output_is_kept(cli):
    put("a.scene", scene())
    cli("convert", "a.scene", "out/a.scene")
    put("out/a.scene", "mine")
    assert "out/a.scene.bak" in cli("convert", "a.scene", "out/a.scene").stderr
    assert Path("out/a.scene.bak").read_text() == "mine"


def test_on_a_new_machine_each_other_file_gets_a_backup_of_its_own(cli, new_machine):
    put_crate(1)
    cli(*CRATE)
    new_machine()
    assert cli(*CRATE).stderr == ""
    for text in ("first", "second", "first"):
        new_machine()
        put("out/crate.material", text)
        result = cli(*CRATE, "--strict")
        assert (result.exit_code, "backup" in result.stderr) == (0, True)
    backups = {name: data for name, data in files_in("out").items() if name.endswith(".bak")}
    assert backups == {"crate.material.bak": b"first", "crate.material.2.bak": b"second"}


def test_outputs_that_a_checkout_brought_up_to_date_are_still_ours(cli):
    put_crate(1)
    cli(*CRATE)
    put_crate(0.5)
    cli("convert", "crate.obj", "theirs/crate.mesh")
    shutil.copytree("theirs", "out", dirs_exist_ok=True)
    assert cli(*CRATE).stderr == ""
    put_crate(0.25)
    assert cli(*CRATE).stderr == ""


def test_the_original_of_a_bundled_file_never_becomes_ours(cli):
    put("a/a.scene", scene("x.mesh"))
    shutil.copy(put_mesh("a/x.mesh"), put("b/x.mesh", ""))
    original = Path("b/x.mesh").read_bytes()
    for triangles in (1, 1, 2):
        put_mesh("a/x.mesh", triangles)
        assert cli("convert", "a/a.scene", "b/a.scene", "--bundle").exit_code == 0
    assert Path("b/x.mesh.bak").read_bytes() == original


def test_replacing_the_side_file_of_another_output_is_said(cli):
    put_crate(1)
    cli(*CRATE)
    put_crate(0.5)
    assert "written for out/crate.mesh" in cli("convert", "crate.obj", "out/crate.scene").stderr


def test_a_failure_leaves_no_backup(cli, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    put_crate(1)
    put("out/crate.mesh", "old")
    put("out/crate.material", "old")
    monkeypatch.setattr(Path, "write_bytes", full)
    assert cli(*CRATE).exit_code == 2
    assert files_in("out") == {"crate.mesh": b"old", "crate.material": b"old"}


@pytest.mark.parametrize("name", ["cache", "cache/outputs.sqlite"])
def test_a_cache_that_cannot_be_used_is_an_empty_one(cli, monkeypatch, name):
    put(name, "no folder and no database" * 99)
    monkeypatch.setenv("OGRETOOL_CACHE_DIR", os.path.realpath("cache"))
    put_crate(1)
    assert [cli(*CRATE, "--update").exit_code for _ in range(2)] == [0, 0]


def test_a_mesh_beside_its_xml_is_kept_unless_it_is_ours(cli):
    original = put_mesh("a.mesh", 5).read_bytes()
    for triangles in (1, 2):
        put("a.mesh.xml", mesh_xml(triangles))
        assert cli("convert", ".", "--out-dir", ".", "--to", "mesh").exit_code == 0
    assert sorted(files_in()) == ["a.mesh", "a.mesh.bak", "a.mesh.xml"]
    assert Path("a.mesh.bak").read_bytes() == original


@pytest.mark.parametrize("name", ["other.mesh", "other.material", "wall.png", "renamed.dat2", "a.scene"])
def test_a_depfile_or_report_never_replaces_an_asset(cli, name):
    put("a.scene", scene())
    put("other.material", material("m"))
    put("wall.png", b"\x89PNG\r\n\x1a\n\0\0")
    shutil.copy(put_mesh("other.mesh"), "renamed.dat2")
    before = files_in()
    assert cli("convert", "a.scene", "a.bscene", "--depfile", name, "--force").exit_code == 2
    assert cli("validate", "a.scene", "--format", "json", "--output", name).exit_code == 2
    assert cli("validate", "a.scene", "--baseline", name, "--update-baseline").exit_code == 2
    assert files_in() == before


@pytest.mark.parametrize("inputs", [["."], ["room.bsp", "room.scene"]])
def test_a_level_is_converted_into_its_own_folder_again_and_again(cli, new_machine, inputs):
    put("room.bsp", level_bytes(room()))
    cli("convert", "room.bsp", "room.scene")
    before = files_in()
    for _ in range(2):
        assert "1 converted" in cli("convert", *inputs, "--out-dir", ".", "--to", "scene").stdout
        new_machine()
    assert files_in() == before


def test_a_depfile_keeps_what_was_no_depfile(cli):
    put("a.scene", scene())
    put("Makefile", rule := "all:\n\ttrue\n")
    for _ in range(2):
        assert cli("convert", "a.scene", "a.bscene", "--depfile", "Makefile").exit_code == 0
    assert [data for name, data in files_in().items() if name.endswith(".bak")] == [rule.encode()]


def test_extracting_again_keeps_edited_entities(cli):
    put("room.bsp", level_bytes(room()))
    assert cli("inspect", "room.bsp", "--extract", "work").stderr == ""
    put("work/room.ent", "mine")
    assert "room.ent.bak" in cli("inspect", "room.bsp", "--extract", "work").stderr
    assert Path("work/room.ent.bak").read_text() == "mine"
