import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from ogretool.jobs.convert import Job
from tests.level_to_scene.game import picture
from tests.levels.building import WALL, level_bytes, room
from tests.outside import EXAMPLES

SCENE = '<scene formatVersion="1.1"><nodes><node name="{}"/></nodes></scene>'


@pytest.fixture(autouse=True)
def assets(_in_an_empty_folder):
    Path("assets/deep er").mkdir(parents=True)
    for name in ("a", "b", "deep er/c"):
        Path(f"assets/{name}.scene").write_text(SCENE.format(name))
    return Path("assets")


@pytest.fixture
def batch(cli):
    """Converts into build/, and gives the exit status and each output's status."""

    def run(*arguments, to="bscene"):
        result = cli("convert", *arguments, "--out-dir", "build", "--to", to, "--json")
        results = json.loads(result.stdout)["results"] if result.stdout else []
        return result.exit_code, {each["output"].removeprefix("build/"): each["status"] for each in results}

    return run


def test_a_folder_keeps_its_relative_paths_and_passes_over_its_meshes(batch, assets):
    shutil.copy(EXAMPLES / "courtyard" / "courtyard_crate.mesh", assets / "a.mesh")
    assert batch(assets) == (0, dict.fromkeys(["a.bscene", "b.bscene", "deep er/c.bscene"], "converted"))
    assert Path("build/deep er/c.bscene").is_file()


def test_a_glob_keeps_the_paths_below_its_fixed_part(batch):
    assert list(batch("assets/**/[ac].scene")[1]) == ["a.bscene", "deep er/c.bscene"]
    assert batch("assets/*.nothing") == (2, {})


def test_a_game_folder_gives_each_map_in_effect_once(batch):
    _write_pak("pak0", {"maps/one.bsp": b"replaced", "maps/two.bsp": level_bytes(room())})
    _write_pak("pak1", {"maps/one.bsp": level_bytes(room())})
    assert batch("game") == (0, {"one.bscene": "converted", "two.bscene": "converted"})
    assert batch("game/pak0.pk3") == (1, {"one.bscene": "failed", "two.bscene": "converted"})
    assert list(batch("game", "--map", "two")[1]) == ["two.bscene"]


def test_a_bad_file_fails_alone(cli, assets):
    (assets / "b.scene").write_text("<scene><nodes>")
    result = cli("convert", assets, "--out-dir", "build", "--to", "bscene")
    assert result.exit_code == 1
    assert "assets/b.scene:1" in result.stderr
    assert "2 converted, 0 up to date, 1 failed" in result.stdout
    assert sorted(path.name for path in Path("build").iterdir()) == ["a.bscene", "deep er"]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.usefixtures("forked_workers")
def test_a_worker_that_dies_fails_its_file_alone(batch, assets, monkeypatch, jobs):
    encode = Job.encode
    monkeypatch.setattr(Job, "encode", lambda *given: os._exit(9) if given[2].stem == "a" else encode(*given))
    status, outputs = batch(assets, "--jobs", jobs)
    assert (status, list(outputs.values())) == (2, ["failed", "converted", "converted"])


def test_two_inputs_for_one_output_are_refused_before_anything_is_written(cli, assets):
    (assets / "deep er" / "a.scene").write_text(SCENE)
    result = cli(
        "convert", "assets/b.scene", "assets/a.scene", "assets/deep er/a.scene", "--out-dir", "build", "--to", "glb"
    )
    assert result.exit_code == 2
    assert "both assets/a.scene and assets/deep er/a.scene" in result.stderr
    assert not Path("build").exists()


def _scene_with_wall(path, mesh):
    path.parent.mkdir(exist_ok=True)
    path.write_text(SCENE.replace('"{}"/>', '"n"><entity name="e" meshFile="wall.mesh"/></node>'))
    shutil.copy(EXAMPLES / "courtyard" / mesh, path.with_name("wall.mesh"))
    return path


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_input_does_not_replace_the_side_file_of_another(cli, batch, jobs):
    first, second = sorted(path.name for path in (EXAMPLES / "courtyard").glob("*.mesh"))[:2]
    scenes = _scene_with_wall(Path("one/one.scene"), first), _scene_with_wall(Path("two/two.scene"), second)
    for _ in range(2):
        status, outputs = batch(*scenes, "--bundle", "--update", "--jobs", jobs)
        (kept,) = (Path(name).stem for name, state in outputs.items() if state != "failed")
        assert status == 2
        assert Path("build/wall.mesh").read_bytes() == Path(kept, "wall.mesh").read_bytes()
    said = cli("convert", *scenes, "--bundle", "--out-dir", "build", "--to", "bscene", "--jobs", 1).stderr
    assert "one/one.scene and two/two.scene each need another file of this name" in said


@pytest.mark.parametrize("jobs", [1, 2])
def test_scenes_that_share_a_side_file_stay_up_to_date(batch, jobs):
    scenes = [_scene_with_wall(Path(f"yard/{name}.scene"), "courtyard_crate.mesh") for name in "ab"]

    def statuses():
        return list(batch(*scenes, "--bundle", "--update", "--jobs", jobs)[1].values())

    assert statuses() == ["converted", "converted"]
    assert statuses() == ["up-to-date", "up-to-date"]
    os.utime(scenes[0], (1, 1))
    assert statuses() == ["converted", "up-to-date"]


def test_an_output_that_cannot_be_written_fails_alone(batch, assets):
    Path("build/a.bscene").mkdir(parents=True)
    status, outputs = batch(assets)
    assert (status, list(outputs.values())) == (2, ["failed", "converted", "converted"])


def test_outputs_inside_the_input_folder_are_not_converted_again(cli, assets):
    for _ in range(2):
        assert "3 converted" in cli("convert", assets, "--out-dir", assets / "build", "--to", "bscene").stdout


def test_update_redoes_what_changed_and_nothing_else(batch, assets):
    batch(assets)
    (assets / "a.scene").write_text(SCENE.format("changed"))
    (assets / "new.scene").write_text(SCENE)
    Path("build/b.bscene").unlink()
    _, outputs = batch(assets, "--update")
    assert [name for name, status in outputs.items() if status == "up-to-date"] == ["deep er/c.bscene"]
    assert set(batch(assets, "--update")[1].values()) == {"up-to-date"}
    assert set(batch(assets, "--update", "--scale", 2)[1].values()) == {"converted"}


@pytest.mark.parametrize("resource", ["courtyard_crate.mesh", "courtyard.material", "courtyard_marble.png"])
def test_update_notices_a_resource_that_changes_goes_or_appears(batch, resource):
    shutil.copytree(EXAMPLES / "courtyard", "yard")

    def redone():
        return batch("yard/courtyard.scene", "--update", to="glb")[1] == {"courtyard.glb": "converted"}

    assert redone()
    assert not redone()
    os.utime(f"yard/{resource}", (1, 1))
    assert redone()
    Path(f"yard/{resource}").rename("aside")
    assert redone()
    assert not redone()
    Path("aside").rename(f"yard/{resource}")
    assert redone()


def test_make_understands_the_depfile(cli, assets):
    if not shutil.which("make"):
        pytest.skip("needs make")
    source = (assets / "deep er" / "c.scene").rename(assets / "deep er" / "#$c.scene")
    assert cli("convert", source, "c.bscene", "--depfile", "c.d").exit_code == 0
    Path("Makefile").write_text("c.bscene:\n\ttrue\ninclude c.d\n")
    os.utime(source, (1, 1))
    assert subprocess.run(["make", "-q"], check=False).returncode == 0
    os.utime("c.bscene", (0, 0))
    assert subprocess.run(["make", "-q"], check=False).returncode == 1


def test_a_damaged_pk3_does_not_fail_the_maps_beside_it(batch, cli):
    _write_pak("good", {"maps/one.bsp": level_bytes(room())})
    Path("game/bad.pk3").write_bytes(b"PK\3\4 cut off")
    assert batch("game") == (1, {"bad.bscene": "failed", "one.bscene": "converted"})
    for source in ("game", "game/good.pk3"):
        result = cli("convert", source, "one.scene")
        assert (result.exit_code, "warning: game/bad.pk3" in result.stderr) == (0, True)
    assert cli("convert", "game/good.pk3", "one.scene", "-r", "game/bad.pk3").exit_code == 2


@pytest.mark.parametrize("source", ["assets", "assets/**/*scene"])
def test_a_folder_is_converted_into_itself_again_and_again(cli, source):
    arguments = ("convert", source, "--out-dir", "assets", "--to", "bscene", "--update")
    assert "3 converted" in cli(*arguments).stdout
    assert "0 converted, 3 up to date" in cli(*arguments).stdout


@pytest.mark.parametrize("name", ["Two", "maps/two.bsp"])
def test_map_picks_among_loose_levels_too(batch, name):
    Path("game/maps").mkdir(parents=True)
    for each in ("one", "two"):
        Path(f"game/maps/{each}.bsp").write_bytes(level_bytes(room()))
    assert batch("game", "--map", name) == (0, {"maps/two.bscene": "converted"})


def _write_pak(name, files):
    Path("game").mkdir(exist_ok=True)
    with zipfile.ZipFile(f"game/{name}.pk3", "w") as archive:
        for member, data in files.items():
            archive.writestr(member, data)


def test_the_maps_of_a_game_folder_get_the_games_newest_files(batch):
    _write_pak("pak0", {"maps/one.bsp": level_bytes(room()), f"{WALL}.tga": picture((1, 1, 1))})
    _write_pak("pak1", {f"{WALL}.tga": picture((2, 2, 2))})
    assert batch("game")[0] == 0
    assert Path("build/one_wall.tga").read_bytes() == picture((2, 2, 2))


def test_update_notices_a_map_that_a_new_pk3_replaces(batch):
    _write_pak("pak0", {"maps/one.bsp": level_bytes(room())})
    assert [batch("game", "--update")[1]["one.bscene"] for _ in range(2)] == ["converted", "up-to-date"]
    _write_pak("pak1", {"maps/one.bsp": level_bytes(room())})
    assert batch("game", "--update")[1] == {"one.bscene": "converted"}


def test_a_source_is_not_replaced_by_way_of_its_own_binary(cli, assets):
    assert cli("convert", assets, "--out-dir", assets, "--to", "bscene").exit_code == 0
    result = cli("convert", assets, "--out-dir", assets, "--to", "scene")
    assert (result.exit_code, (assets / "a.scene").read_text()) == (2, SCENE.format("a"))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["assets/a.scene", "out/", "--to", "bscene"], "--out-dir names a folder"),
        (["assets/a.scene", "a.glb", "--object", "a"], "--object exports to a mesh"),
        (["assets/a.scene", "a.bsp", "--entities", "a.ent"], "this is a scene"),
        (["assets/a.scene", "a.nothing"], "--to takes"),
        (["assets", "--out-dir", "build"], "needs --to"),
        (["assets", "--out-dir", "build", "--to", "glb", "--dialect", "ogitr"], "did you mean 'ogitor'"),
    ],
)
def test_a_wrong_call_is_refused_once(cli, arguments, said):
    result = cli("convert", *arguments)
    assert (result.exit_code, result.stderr.count(said)) == (2, 1)
