import json
import os
import pickle

import pytest

from ogretool.checks import checker
from ogretool.checks.runner import Run, validate
from ogretool.core.errors import JobError
from tests.levels.building import level_bytes, room
from tests.outside import EXAMPLES
from tests.validate.assets import entity, image, mesh, project, scene, textured, write, zipped


def test_exit_status(cli, here):
    write(here, project({"soft/a.mesh": mesh("Moss"), "hard/a.scene": scene(entity("no.mesh")), "empty/a.txt": ""}))
    assert cli("validate", "level.scene").stdout == "Checked 1 file: no findings.\n"
    statuses = {
        "level.scene": 0,
        "soft": 0,
        "soft --strict": 1,
        "hard": 1,
        "hard --exit-zero": 0,
        "empty": 2,
        "absent": 2,
        "absent --exit-zero": 2,
        "": 2,
        "level.scene -r absent": 2,
        "empty/a.txt": 1,
    }
    assert {words: cli("validate", *words.split()).exit_code for words in statuses} == statuses


def test_unrelated_files_are_passed_over(check):
    others = {
        "build.xml": "<project/>",
        "mitsuba.xml": "<scene version='2'/>",
        "save.dat": b"\1\2\3",
        "main.obj": b"\x64\x86\0\0",
        "._level.scene": b"\0\5\26\7",
        ".git/old.scene": "broken",
        "unity.scene": "%YAML 1.1\n",
        "a.material": "<material>\n</material>",
    }
    assert [(each.severity, each.path) for each in check(others)] == [("note", "a.material"), ("note", "unity.scene")]
    assert [each.rule for each in check(others, "unity.scene")] == ["file/unreadable"]


def test_a_scene_in_an_xml_file_is_recognised(check):
    assert [each.path for each in check({"room.xml": scene(entity("no.mesh"))})] == ["room.xml"]


def test_archives_are_looked_into(cli, here):
    write(here, {"assets/pack.zip": zipped(project({"stone.png": None}))})
    for path in ("assets", "assets/pack.zip"):
        first, excerpt, *_ = cli("validate", path).stdout.splitlines()
        assert first.startswith("assets/pack.zip/stone.material:10: error [reference/missing-texture]")
        assert excerpt.endswith("10 | texture stone.png")


def test_only_the_maps_in_effect_count(here):
    level = level_bytes(room())
    old = {"maps/a.bsp": b"IBSP broken", "maps/b.bsp": level, "models/gun.obj": "v nonsense", "gfx/a.tga": "broken"}
    write(
        here,
        {
            "game/pak0.pk3": zipped(old),
            "game/pak1.pk3": zipped({"maps/A.bsp": level, "textures/test/wall.png": image()}),
        },
    )
    write(here, {"game/pak2.pk3": "damaged"})
    result = validate("game", select=["file", "image", "level/missing-shader"])
    assert result.files == ("game/pak0.pk3/maps/b.bsp", "game/pak1.pk3/maps/A.bsp", "game/pak2.pk3")
    assert [each.path for each in result.findings] == ["game/pak2.pk3"]
    assert validate("game/pak0.pk3", map="B").files == ("game/pak0.pk3/maps/b.bsp",)
    with pytest.raises(JobError, match="no map 'c'"):
        validate("game", map="c")


def test_a_resources_cfg_stands_for_its_locations(here):
    files = {
        "media/level.scene": scene(entity()),
        "media/deep/wall.mesh": mesh(),
        "media/pack.zip": zipped({"a.material": textured()}),
    }
    write(here, files | {"bin/resources.cfg": "[General]\nFileSystem=../media\nZip=../media/pack.zip\n"})
    found = {(each.rule, each.path) for each in validate("bin/resources.cfg").findings}
    assert found == {
        ("reference/wrong-folder", "media/level.scene"),
        ("reference/missing-texture", "media/pack.zip/a.material"),
    }


def many_scenes(folder):
    scenes = {
        f"set{number % 3}/{number:02}.scene": scene(entity(), entity(f"gone{number % 5}.mesh", "b"))
        for number in range(70)
    }
    write(folder / "assets", scenes)
    write(folder / "media", project({"level.scene": None, "stone.png": None}))


def test_the_report_does_not_depend_on_the_job_count(cli, here):
    many_scenes(here)
    reports = {cli("validate", "assets", "-r", "media", "--format", "json", "--jobs", jobs).stdout for jobs in (1, 3)}
    (report,) = reports
    assert json.loads(report)["summary"]["errors"] == 71


def test_a_circle_of_imports_is_the_same_from_any_start(check):
    circle = {f"{name}.material": f"import * from {other}.material" for name, other in ("ab", "bc", "cd", "db")}
    for start in circle:
        assert [each.path for each in check(circle, start)] == ["b.material", "c.material", "d.material"]


def test_a_shared_mesh_is_read_once(here, monkeypatch):
    from ogretool.checks.assets import auditor

    many_scenes(here)
    loads, load = [], auditor.load_referenced
    monkeypatch.setattr(auditor, "load_referenced", lambda entry, *rest: loads.append(entry.name) or load(entry, *rest))
    run = Run([here / "assets"], {"resources": ["media"]})
    worker = pickle.loads(pickle.dumps(run.checker))  # as a spawned process gets it
    assert len(worker(range(len(run.targets)))) == 70
    assert loads == ["wall.mesh"]


@pytest.mark.usefixtures("forked_workers")
@pytest.mark.parametrize(("mishap", "reason"), [(lambda: os._exit(9), "died"), (lambda: 1 / 0, "ZeroDivisionError")])
def test_a_mishap_costs_one_file(cli, here, monkeypatch, mishap, reason):
    many_scenes(here)
    monkeypatch.setattr(checker, "checks_for", lambda _: [lambda bundle, _: mishap() if "/07." in bundle.path else []])
    result = cli("validate", "assets", "-r", "media", "--format", "json", "--exit-zero")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["summary"]["errors"]) == (2, 70)
    assert [each["path"] for each in report["failures"]] == ["assets/set1/07.scene"]
    assert reason in result.stderr and "Traceback" not in result.stderr


def test_names_reach_nothing_outside(check, here):
    write(
        here, {"secret.mesh": mesh(), "in/a.scene": scene(entity("../secret.mesh"), entity(here / "secret.mesh", "b"))}
    )
    assert [each.rule for each in check(paths="in")] == ["reference/missing-mesh"] * 2


def test_fix_and_diff(cli, here):
    table = "block,north,south\na,b,\nb,,\n"
    write(here, project({"land.terrain.csv": table}))
    assert cli("validate", ".").exit_code == 1
    shown = cli("validate", ".", "--diff")
    assert (shown.exit_code, shown.stdout.splitlines()[-2:]) == (1, ["-b,,", "+b,,a"])
    assert (here / "land.terrain.csv").read_text() == table
    assert cli("validate", ".", "--fix").exit_code == 0
    assert cli("validate", ".", "--diff").exit_code == 0
    assert cli("validate", ".", "--start", "nowhere").exit_code == 2


def test_the_pages_of_a_folder_are_checked_together(corpus):
    folder = next((corpus / "terrain").rglob("*_0000000?.dat")).parent
    result = validate(folder, select=["terrain", "file"])
    assert folder.as_posix() in result.files and not result.failures
    assert not [name for name in result.files if name.endswith(".dat")]


def test_the_examples_are_sound():
    result = validate(EXAMPLES / "courtyard")
    assert result.passed, result.findings
