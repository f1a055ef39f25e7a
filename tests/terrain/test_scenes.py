import json
from xml.etree import ElementTree

import pytest
from PIL import Image

import ogretool
from tests.outside import EXAMPLES
from tests.terrain.worlds import WORLDS, changed, grid, table

SOUND, BROKEN = EXAMPLES / "terrain/world.terrain.csv", EXAMPLES / "terrain/broken/world.terrain.csv"


@pytest.mark.parametrize("suffix", ["scene", "bscene"])
@pytest.mark.parametrize("source", [SOUND, BROKEN])
def test_a_table_comes_back_from_a_scene(tmp_path, source, suffix):
    ogretool.convert(source, tmp_path / f"w.{suffix}", strict=True)
    ogretool.convert(tmp_path / f"w.{suffix}", tmp_path / "w.terrain.csv", strict=True)
    assert (tmp_path / "w.terrain.csv").read_bytes() == source.read_bytes()


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("north", ["-z", "+x"])
def test_blocks_without_positions_are_laid_out_soundly(write, tmp_path, findings, world, north):
    ogretool.convert(write(table(WORLDS[world], positions=False)), tmp_path / "w.scene", north=north)
    assert findings(tmp_path / "w.scene", "--north", north) == []
    first, second = ogretool.load(tmp_path / "w.scene").root.root.children[:2]
    assert (first.name, second.name) != ("b0_0", "b1_0") or second.position == {"-z": (100, 0, 0), "+x": (0, 0, 100)}[
        north
    ]


def test_a_block_without_a_position_is_placed_among_the_rest(write, tmp_path):
    rows = {name: row | {"x": row["x"] * 2 + 7} for name, row in grid(3, 3).items()}
    ogretool.convert(write(table(changed(rows, "b1_1", x="", y="", z=""))), tmp_path / "w.scene")
    assert ogretool.load(tmp_path / "w.scene").root.root.children[4].position == (207, 0, 100)


def test_what_a_table_cannot_hold_is_said(tmp_path):
    block = ogretool.Node(
        "a", scale=(2, 2, 2), user_data={"terrain.north": "", "hp": 3}, objects=[ogretool.Light("sun")]
    )
    scene = ogretool.Scene(ogretool.Node(children=[ogretool.Node("group", (5, 0, 0), children=[block])]))
    said = " ".join(each.message for each in ogretool.save(scene, tmp_path / "w.terrain.csv").findings)
    assert all(words in said for words in ("1 light", "1 node that is no block", "1 user data value", "scale"))
    assert (tmp_path / "w.terrain.csv").read_text().endswith("a,,,,,,,,,5,0,0\n")
    with pytest.raises(ogretool.AssetError, match="holds no terrain"):
        ogretool.save(ogretool.Scene(), tmp_path / "w.terrain.csv")


def test_a_scenes_finding_is_on_the_line_of_the_link(tmp_path, findings):
    path = ogretool.convert(BROKEN, tmp_path / "w.scene").output
    (line,) = [each["line"] for each in findings(path) if each["rule"] == "terrain/unknown-neighbour"]
    assert 'data="hal"' in path.read_text().splitlines()[line - 1]


def test_a_repeated_node_is_a_duplicate_block(write, findings):
    node = '<node name="a"><userData><property name="terrain.north" type="str" data=""/></userData></node>\n'
    found = findings(write(f'<scene formatVersion="1.1"><nodes>{node}{node}</nodes></scene>', "w.scene"))
    assert [(each["rule"], each["line"]) for each in found if "terrain/" in each["rule"]] == [
        ("terrain/duplicate-block", 2)
    ]


def test_the_examples(findings):
    assert findings(SOUND) == []
    assert [each["line"] for each in findings(BROKEN)] == [5, 12, 14, 22]


def test_inspect_draws_the_grid(cli):
    shown = " ".join(cli("inspect", BROKEN).stdout.split())
    assert "a3 - b3! - c3 X d3! X e3" in shown
    assert "< ramp! X hall - lake" in shown
    data = json.loads(cli("inspect", SOUND, "--json").stdout)
    assert (data["counts"]["blocks"], data["counts"]["layers"], data["faults"]) == (23, 2, [])


def test_a_large_grid_is_shown_around_its_fault(cli, write, tmp_path):
    path = write(table(changed(grid(60, 60), "b50_40", east="")))
    shown = cli("inspect", path).stdout
    assert "b50_40!" in shown
    assert " b0_0 " not in shown
    assert cli("render", path, tmp_path / "map.png", "--size", "400x400").exit_code == 0


def test_maps_mark_faults_and_keep_names_as_text(cli, write, tmp_path):
    for source, is_marked in ((SOUND, False), (BROKEN, True)):
        assert cli("render", source, tmp_path / "map.png").exit_code == 0
        colours = {colour for _, colour in Image.open(tmp_path / "map.png").getcolors(1 << 16)}
        assert ((0xD1, 0x24, 0x2F) in colours) == is_marked
    assert cli("render", write("name,east\n<b>&\x1b,\n"), tmp_path / "map.svg").exit_code == 0
    assert "<b>&\\x1b" in ElementTree.parse(tmp_path / "map.svg").getroot().itertext()


@pytest.mark.parametrize(
    ("key", "meant"),
    [("Terrain.North", "north"), ("terrain.sout", "south"), ("terrain.lodmesh", "lod_mesh"), ("terrain.biome", None)],
)
def test_a_slip_for_a_key_is_reported(tmp_path, findings, key, meant):
    ogretool.save(
        ogretool.Scene(ogretool.Node(children=[ogretool.Node("a", user_data={key: "b"})])), tmp_path / "w.scene"
    )
    found = [(each["rule"], each["message"].rpartition(" ")[2]) for each in findings(tmp_path / "w.scene")]
    assert found == ([("terrain/unknown-key", f"'terrain.{meant}'?")] if meant else [])
