"""`--update` and `--depfile`, the second under real Make and Ninja."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from ogretool.jobs.convert import Job
from tests.batch.props import files_in, material, put, put_mesh, put_props, scene


@pytest.fixture
def redone(cli):
    def run(source="art"):
        result = cli("convert", source, "--out-dir", "o", "--to", "glb", "--update", "--json", "--jobs", 1)
        results = json.loads(result.stdout)["results"]
        return [Path(each["output"]).stem for each in results if each["status"] != "up-to-date"]

    return run


def test_only_the_scripts_that_an_output_used_count(redone, new_machine):
    new_machine()
    put_props(Path("art"), 20)
    assert (len(redone()), redone()) == (20, [])
    put("art/prop00003.material", material("prop00003", 0.5))
    put("art/unused.material", material("unused"))
    assert redone() == ["prop00003"]
    put("art/a.material", material("prop00007"))
    assert redone() == ["prop00007"]
    cache, outputs = (sum(map(len, files_in(each).values())) for each in (os.environ["OGRETOOL_CACHE_DIR"], "o"))
    assert cache < outputs


def test_an_imported_script_and_a_scenes_own_location_count(redone):
    locations = '<resourceLocations><resourceLocation name="media"/></resourceLocations><nodes>'
    put("art/a.scene", scene("x.mesh").replace("<nodes>", locations))
    put_mesh("art/media/x.mesh", material="Heir")
    put("art/media/heir.material", 'import * from "base.material"\nmaterial Heir : Base\n{\n}\n')
    for red in (1, 0.5):
        put("art/media/base.material", material("Base", red))
        assert (redone("art/a.scene"), redone("art/a.scene")) == (["a"], [])


@pytest.mark.parametrize("name", ["prop00001.mesh", "prop00001.material"])
def test_an_edit_that_is_saved_during_a_run_is_noticed(redone, monkeypatch, name):
    put_props(Path("art"), 2)
    encode = Job.encode
    # The first job has read both scripts by then, and the second gets them from it.
    when = "prop00000" if name.endswith(".material") else "prop00001"

    def encode_and_edit(job, bundle, output):
        result = encode(job, bundle, output)
        if output.stem == when:
            os.utime(f"art/{name}", (1, 1))
        return result

    with monkeypatch.context() as patch:
        patch.setattr(Job, "encode", encode_and_edit)
        patch.setattr("ogretool.jobs.batch.running.run_each", lambda work, tasks, _: enumerate(map(work, tasks)))
        redone()
    assert (redone(), redone()) == (["prop00001"], [])


@pytest.fixture(params=["make", "ninja"])
def build(request, cli):
    """Converts, and gives a function that says whether the tool then runs the recipe, which only repeats the result."""
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    recipe = "cp kept.d a.d && touch a.glb ran"
    put("Makefile", f"a.glb: a.scene\n\t{recipe}\n-include a.d\n")
    put("build.ninja", f"rule r\n  command = {recipe}\n  depfile = a.d\nbuild a.glb: r a.scene\n")

    def rebuilds():
        Path("ran").unlink(missing_ok=True)
        subprocess.run([request.param], check=True, capture_output=True)
        return Path("ran").exists()

    def start():
        said = cli("convert", "a.scene", "a.glb", "--depfile", "a.d").stderr
        shutil.copy("a.d", "kept.d")
        rebuilds()
        return said, rebuilds

    return start


def test_a_build_follows_odd_names_and_survives_a_file_that_goes(build):
    names = ["a b.mesh", "#$c.mesh", "x (1).mesh", "é{1,2}~@!.mesh", "ab:c.mesh"]
    put("a.scene", scene(*names))
    for name in names:
        put_mesh(name)
    said, rebuilds = build()
    assert (said, rebuilds()) == ("", False)
    for name in names:
        Path(name).rename("aside")
        assert rebuilds()
        Path("aside").rename(name)
        assert not rebuilds()


def test_no_name_runs_a_command(build):
    names = [f"z{text}.mesh" for text in (";touch hit;", "$(shell touch hit)", "`touch hit`", "=|%*[")]
    names.append("z&#10;x:;touch hit.mesh")
    put("a.scene", scene(*names))
    for name in names:
        put_mesh(name.replace("&#10;", "\n"))
    said, rebuilds = build()
    assert ("and 2 more, so it is always rebuilt" in said, rebuilds(), rebuilds()) == (True, True, True)
    assert "hit" not in Path("a.d").read_text()


def test_a_project_may_lie_in_a_folder_of_any_name(cli, monkeypatch):
    monkeypatch.chdir(put("Tom's; a=b/a.scene", scene()).parent)
    assert cli("convert", "a.scene", "a.glb", "--depfile", "a.d").stderr == ""
    assert Path("a.d").read_text() == "a.glb: \\\n  a.scene\na.scene:\n"


def test_a_depfile_names_every_script_while_a_material_is_missing(cli):
    put_mesh("x.mesh", material="Skin")
    put("other.material", material("Other"))
    for is_missing in (True, False):
        cli("convert", "x.mesh", "x.glb", "--depfile", "x.d")
        assert ("other.material" in Path("x.d").read_text()) == is_missing
        put("skin.material", material("Skin"))
