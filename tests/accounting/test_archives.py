import json

import pytest

import ogretool
from tests.levels.building import START, level_bytes, room
from tests.levels.editing import image, pk3
from tests.meshes.samples import encode, square

SCENE = '<scene formatVersion="1.1"><nodes><node name="a"><entity name="a" meshFile="a.mesh"/></node></nodes></scene>'
LEVEL = {"maps/a.bsp": level_bytes(room()), "textures/test/wall.tga": image(), "Thumbs.db": b"x"}
ZIPPED = {"a.scene": SCENE, "a.mesh": encode(square())[0]}


def differences(cli, folder, first, second):
    result = cli("diff", pk3(folder / "a.pk3", first), pk3(folder / "b.zip", second), "--json")
    return [(each["change"], each["where"]) for each in json.loads(result.stdout)["differences"]]


@pytest.mark.parametrize(
    ("members", "output"), [(LEVEL, "a.bsp"), (LEVEL, "a.scene"), (ZIPPED, "a.glb"), (ZIPPED, "a.bscene")]
)
def test_members_that_the_asset_does_not_use_are_a_loss(tmp_path, members, output):
    def warnings(files):
        result = ogretool.convert(pk3(tmp_path / "a.pk3", files), tmp_path / "out" / output)
        return [each.message for each in result.findings if each.severity != "note"]

    assert warnings(members) == []
    assert warnings(members | {"sound/a.wav": b"x"}) == [
        "not read, and so left out: 1 file of the archive (sound/a.wav)"
    ]


@pytest.mark.parametrize("members", [LEVEL, ZIPPED, {}], ids=["level", "scene", "neither"])
def test_diff_and_dump_see_every_member(cli, tmp_path, members):
    first = members | {"readme.txt": "one", "a.wav": "x"}
    assert differences(cli, tmp_path, first, dict(reversed(first.items()))) == []
    found = differences(cli, tmp_path, first, members | {"readme.txt": "two", "b.wav": "x"})
    assert found == [("removed", "member 'a.wav'"), ("changed", "member 'readme.txt'"), ("added", "member 'b.wav'")]
    old, new = (set(cli("inspect", tmp_path / name, "--dump").stdout.splitlines()) for name in ("a.pk3", "b.zip"))
    assert {line.partition(":")[0] for line in old - new} == {"member 'a.wav'", "member 'readme.txt'"}


def test_maps_pair_by_name_unless_each_archive_has_one(cli, tmp_path):
    level, moved = LEVEL["maps/a.bsp"], level_bytes(room(entities=[START | {"angle": "90"}]))
    assert (
        differences(cli, tmp_path, {"maps/a.bsp": level, "maps/a.aas": "x"}, {"maps/b.bsp": level, "maps/b.aas": "x"})
        == []
    )
    first, second = {"maps/a.bsp": level, "maps/b.bsp": level}, {"maps/b.bsp": moved, "maps/c.bsp": level}
    removed, changed, added = differences(cli, tmp_path, first, second)
    assert (removed, added) == (("removed", "map a"), ("added", "map c")) and changed[1].startswith("map b: entity")


def test_a_bot_file_that_no_longer_fits_its_map_is_a_warning(tmp_path):
    def warns(source, output, **options):
        return any(
            ".aas" in each.message
            for each in ogretool.convert(source, output, **options).findings
            if each.severity != "note"
        )

    packed, loose = pk3(tmp_path / "a.pk3", LEVEL | {"maps/a.aas": "x"}), tmp_path / "maps" / "a.bsp"
    (tmp_path / "new.ent").write_text('{\n"classname" "worldspawn"\n}\n')
    assert not warns(packed, tmp_path / "out" / "b.pk3")
    assert warns(packed, tmp_path / "out" / "b.pk3", entities=tmp_path / "new.ent")
    first = ogretool.convert(packed, tmp_path / "out" / "first.bsp").output
    ogretool.convert(first, loose)
    loose.with_suffix(".aas").write_text("x")
    assert not warns(first, loose)
    assert warns(first, loose, entities=tmp_path / "new.ent")
