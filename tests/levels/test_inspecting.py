import csv
import io
import json
import subprocess
import sys

import pytest

from ogretool.formats.images import read_image
from ogretool.jobs.convert import save
from ogretool.model.level.records import Contents, Surface
from ogretool.model.scene import Entity, Node, Scene
from tests import outside
from tests.levels.building import START, Box, arch, level_bytes, room
from tests.levels.editing import LUMPS, game, image, pk3, raven, split

GLASS = "textures/test/glass"
SCRIPT = f"{GLASS}\n{{\ncull none\n{{\nmap textures/test/gone.tga\nblendFunc add\n}}\n}}\n"
PANES = [Box((x, -50, 0), (x + 1, 50, 100), GLASS, Contents.WATER, Surface.NOMARKS) for x in (-90, -70)]
SEES = [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
LEVEL = level_bytes(room(*PANES, arch(), entities=[START | {"note": "=1+\x1b[2J"}], splits=(-50, 50), sees=SEES))


@pytest.fixture
def path(tmp_path):
    return game(tmp_path, LEVEL, {"scripts/test.shader": SCRIPT})


@pytest.fixture
def inspect(cli, path):
    """The JSON and the text of one view."""

    def both(*flags):
        results = [cli("inspect", path, *flags, *more) for more in (["--json"], [])]
        assert [result.exit_code for result in results] == [0, 0], results[0].stderr + results[1].stderr
        return json.loads(results[0].stdout), results[1].stdout

    return both


def test_summary(inspect):
    data, text = inspect()
    assert (data["format"], data["version"]) == ("bsp", "IBSP 46")
    assert [data["counts"][name] for name in ("polygons", "triangles", "patches", "patch_cells")] == [48, 96, 1, 1]
    assert data["shaders"][1] == {
        "name": GLASS,
        "faces": 12,
        "area": 40800,
        "missing_images": ["textures/test/gone.tga"],
    }
    assert data["player_starts"][0]["origin"] == [-128, 0, 32]
    assert data["visibility"] == {"average": pytest.approx(7 / 9), "worst": 1, "worst_cluster": 1}
    assert f"{GLASS}  (missing textures/test/gone.tga)" in text


def test_counts_of_a_real_map(cli, openarena):
    """The figures come from a reader that shares no code with ours."""
    counts = json.loads(cli("inspect", openarena / "pak1-maps.pk3", "--map", "am_galmevish", "--json").stdout)["counts"]
    assert counts == {
        "entities": 57,
        "shaders": 27,
        "planes": 464,
        "nodes": 151,
        "leaves": 160,
        "clusters": 58,
        "areas": 1,
        "models": 8,
        "brushes": 171,
        "brushsides": 1106,
        "vertices": 9802,
        "indices": 2205,
        "fogs": 1,
        "faces": 309,
        "polygons": 228,
        "patches": 0,
        "meshes": 81,
        "flares": 0,
        "triangles": 9716,
        "zero_area_triangles": 48,
        "patch_cells": 0,
        "lightmaps": 8,
    }


def test_lumps_of_a_damaged_file(inspect, path):
    path.write_bytes(LEVEL[:-50])
    data, text = inspect("--lumps")
    assert [lump["name"] for lump in data["lumps"]] == list(LUMPS)
    assert [lump["name"] for lump in data["lumps"] if lump["fault"]] == ["light_grid", "visibility"]
    assert [lump["records"] for lump in data["lumps"][:2]] == [2, 2]
    assert "but the file ends at" in text
    assert inspect("--lump", "models")[0]["count"] == 1


@pytest.mark.parametrize("data", [LEVEL, raven(LEVEL)], ids=["ibsp", "rbsp"])
def test_every_lump_as_a_table_json_and_csv(cli, inspect, path, data):
    path.write_bytes(data)
    for lump in inspect("--lumps")[0]["lumps"]:
        found, _ = inspect("--lump", lump["name"], "--limit", 2)
        assert (found["count"], len(found["records"])) == (lump["records"], min(lump["records"], 2))
        rows = list(csv.reader(io.StringIO(cli("inspect", path, "--lump", lump["index"], "--csv").stdout)))
        assert len(rows) == 1 + (5 if lump["name"] == "entities" else lump["records"])


def test_records_are_decoded(inspect):
    assert inspect("--lump", "Textures", "--range", "1")[0]["records"] == [
        {"index": 1, "name": GLASS, "surface_flags": ["nomarks"], "contents": ["water"]}
    ]
    assert [row["sees"] for row in inspect("--lump", "vis", "--range", "1:")[0]["records"]] == ["0-2", "1-2"]
    assert inspect("--lump", "faces", "--range", "48:99")[0]["records"][0]["type"] == "patch"
    assert inspect("--lump", "faces", "--range", "9:3")[0]["records"] == []


def test_names_stay_text(cli, inspect, path):
    assert "\x1b" not in inspect("--lump", "entities")[1]
    assert "1,note,'=1+\\x1b[2J\n" in cli("inspect", path, "--lump", "entities", "--csv").stdout


def test_a_closed_pipe_is_quiet(path):
    path.write_bytes(level_bytes(room(*PANES * 100)))
    command = [sys.executable, "-m", "ogretool", "inspect", path, "--lump", "vertices"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=outside.REPOSITORY) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_tree(cli, inspect, path):
    data, text = inspect("--tree")
    assert [data["figures"][name] for name in ("nodes", "leaves", "min_depth", "max_depth")] == [8, 9, 1, 8]
    assert "node 6  x >= -50 (3 leaves)" in text
    assert [row["depth"] for row in inspect("--tree", "--depth", 1)[0]["tree"]] == [0, 1, 1]
    assert '"node 6" -> "leaf 0" [label="back"];' in cli("inspect", path, "--tree", "--dot").stdout


def test_extract(inspect, tmp_path):
    inspect("--extract", tmp_path / "out")
    assert (tmp_path / "out/test.ent").read_bytes() + b"\0" == split(LEVEL)["entities"]
    assert (tmp_path / "out/test_13_faces.lump").read_bytes() == split(LEVEL)["faces"]
    assert (read_image((tmp_path / "out/test_lm_0001.png").read_bytes())[..., :3] == 32).all()


def test_at_and_sees(inspect):
    data, _ = inspect("--at", "-89.5,0,9", "--sees", "100,0,9")
    assert [data[name] for name in ("leaf", "cluster", "area", "visible_clusters")] == [0, 0, 0, 2]
    assert (data["contents"], data["visible_faces"], data["sees"]["visible"]) == (["water"], 38, False)
    assert inspect("--at", "0,0,9999")[0]["visible_clusters"] == 3


def test_touched_leaves(inspect):
    assert inspect("--at", "0,0,99", "--radius", 60)[0]["touches"]["clusters"] == [0, 1, 2]
    assert inspect("--at", "40,0,99", "--box", "player")[0]["touches"]["leaves"] == [1, 2]


def test_trace(inspect):
    trace = inspect("--at", "0,0,100", "--trace", "0,0,0", "--box", "-1,-1,-10,1,1,10")[0]["trace"]
    assert (trace["point"], trace["plane"]) == ([0, 0, 10.125], {"normal": [0, 0, 1], "distance": 0})
    assert inspect("--at", "0,0,9", "--trace", "-99,0,9", "--mask", "solid,water")[0]["trace"]["shader"] == GLASS
    assert "nothing is hit" in inspect("--at", "0,0,9", "--trace", "-99,0,9")[1]


def test_what_a_camera_draws(inspect):
    data, _ = inspect("--at", "-200,0,50", "--look", "0,0,50", "--fov", 60)
    draws = data["draws"]
    assert draws["faces"] + draws["facing_away"] + draws["never_drawn"] == data["visible_faces"]
    assert draws["batches"] == len(draws["opaque"] + draws["transparent"])
    assert sorted(batch["lightmap"] for batch in draws["opaque"]) == [0, 1]
    panes = [face for batch in draws["transparent"] for face in batch["faces"]]
    assert sorted(panes) == list(range(36, 48))
    assert panes.index(42) < panes.index(36) == 11
    assert draws["triangles"] == 2 * draws["faces"]


def test_objects_of_a_scene(inspect, tmp_path):
    places = {"ahead": (0, 50, 0), "hidden": (200, 50, 0), "behind": (-240, 50, 0)}
    nodes = [Node(name, at, scale=(0.1,) * 3, objects=[Entity(name, "Prefab_Cube")]) for name, at in places.items()]
    save(Scene(Node(children=nodes)), tmp_path / "things.scene")
    data, _ = inspect("--at", "-200,0,50", "--look", "0,0,50", "--objects", tmp_path / "things.scene")
    assert [(row["leaves"], row["visible"]) for row in data["objects"]] == [([1], True), ([2], False), ([0], False)]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--look 1,2,3", "needs --at"),
        ("--tree --lumps", "together"),
        ("--lump plane", "did you mean 'planes'"),
        ("--lump 2 --range x", "not of the form"),
        ("--at 1,2,3 --look 1,2,3", "must differ"),
        ("--at 1e300,0,0", "within"),
        ("--at 0,0,0 --trace 1,1,1 --mask watr", "did you mean 'water'"),
    ],
)
def test_wrong_flags(cli, path, flags, said):
    result = cli("inspect", path, *flags.split())
    assert result.exit_code == 2
    assert said in result.stderr


def test_an_archive_lists_its_maps(cli, tmp_path):
    archive = pk3(tmp_path / "a.pk3", {"maps/one.bsp": LEVEL, "maps/Two.bsp": LEVEL, "x.tga": image()})
    for given in (archive, tmp_path):
        maps = json.loads(cli("inspect", given, "--json").stdout)["maps"]
        assert [(row["name"], row["bytes"]) for row in maps] == [("one", len(LEVEL)), ("two", len(LEVEL))]
    assert "maps/Two.bsp" in cli("inspect", archive).stdout


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ("# OGRE\r\nPak0Location: a.pk3\r\nMap: maps/two.bsp\r\n", 0),
        ('Archive="C:\\Games\\a.pk3"  # moved\nMap=two', 0),
        ("Pak0Location: gone.pk3", 2),
        ("Map: two", 1),
    ],
)
def test_quake_settings(cli, tmp_path, settings, status):
    pk3(tmp_path / "a.pk3", {"maps/one.bsp": b"", "maps/two.bsp": LEVEL})
    (tmp_path / "quake3settings.cfg").write_text(settings)
    result = cli("inspect", tmp_path / "quake3settings.cfg")
    assert result.exit_code == status
    assert ("two.bsp" in result.stdout) == (status == 0)
