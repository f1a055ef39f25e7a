import zipfile
from dataclasses import replace

import pytest

from ogretool.core.errors import AssetError
from ogretool.formats.context import ReadContext
from ogretool.formats.registry import format_named
from ogretool.jobs.convert import convert, load, save
from tests.levels.building import Box, level_bytes, read_level, room
from tests.levels.editing import game, image, poke, quake_live, raven, split, with_lumps

SOUND = level_bytes(room())
TEXT = b'{\r\n"classname" "worldspawn"\r\n"message" "caf\xe9" // kept\r\n}\r\n'


def rewrite(tmp_path, data, **options):
    result = convert(game(tmp_path, data), tmp_path / "out/new.bsp", **options)
    return result.output.read_bytes(), [finding.message for finding in result.findings]


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_entities_are_replaced(tmp_path, mark):
    (tmp_path / "new.ent").write_bytes(mark + TEXT)
    written, _ = rewrite(tmp_path, SOUND, entities=str(tmp_path / "new.ent"))
    assert split(written) == split(SOUND) | {"entities": (TEXT.replace(b"\r", b"") if mark else TEXT) + b"\0"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (TEXT + b'{\n"key" }', "new.ent:6: entities[1]: the key 'key' has no value"),
        (TEXT + b'{ "model" "*1" }', "new.ent:5: entities[1]: it names the brush model *1"),
        (b"", "new.ent:1: the first entity must be worldspawn"),
    ],
)
def test_wrong_entity_text_writes_nothing(cli, tmp_path, text, said):
    (tmp_path / "new.ent").write_bytes(text)
    result = cli("convert", game(tmp_path, SOUND), tmp_path / "new.bsp", "--entities", tmp_path / "new.ent")
    assert result.exit_code == 1
    assert said in result.stderr
    assert not (tmp_path / "new.bsp").exists()


@pytest.mark.parametrize(
    ("data", "loss"),
    [
        (quake_live(SOUND, 0), None),
        (quake_live(SOUND, 2), "no advertisements: 2"),
        (quake_live(SOUND, 0) + b"\0\0\0\0BSPX", "after the last lump"),
        (raven(SOUND), None),
        (raven(SOUND, second_style=1), "one light style"),
    ],
    ids=["47", "advertisements", "trailer", "rbsp", "styles"],
)
def test_version_46(tmp_path, data, loss):
    written, losses = rewrite(tmp_path, data, bsp_version=46, overbright=2)
    assert (written[:8], split(written)) == (SOUND[:8], split(SOUND))
    assert [loss in message for message in losses] == ([True] if loss else [])


def test_foliage_is_left_out_of_version_46(tmp_path):
    written, (loss,) = rewrite(tmp_path, quake_live(poke(SOUND, "faces", 8, 5), 0), bsp_version=46)
    assert read_level(written).faces[["type", "index_count"]][0].tolist() == (3, 0)
    assert "foliage" in loss


def test_an_edited_raven_level_becomes_quakes(tmp_path):
    level = read_level(raven(SOUND))
    result = save(replace(level, light_grid=level.light_grid[:0]), tmp_path / "new.bsp")
    assert load(result.output).version == "IBSP 46"
    assert "written as IBSP 46" in result.findings[0].message


def test_external_lightmaps_follow_the_level(tmp_path):
    data = with_lumps(SOUND, lightmaps=b"")
    path = game(tmp_path, data, {f"maps/test/lm_000{page}.tga": image(page, 128) for page in (0, 1)})
    assert convert(path, tmp_path / "out/new.bsp").output.read_bytes() == data
    for output in (tmp_path / "out/new.bsp", convert(path, tmp_path / "packed/new.pk3").output):
        assert [page.max() for page in load(output).root.lightmaps] == [0, 1]


def test_a_pk3_holds_what_the_level_needs_and_no_more(tmp_path):
    script = "textures/test/lamp\n{\n{\nmap textures/test/glow.tga\n}\n}\nunused\n{\n}\n"
    things = [Box((0, 0, 0), (9, 9, 9), f"textures/test/{name}") for name in ("lamp", "gone")]
    data = level_bytes(room(*things, entities=[{"classname": "target_speaker", "noise": "sound/hum.wav"}]))
    path = game(tmp_path, data, {"scripts/all.shader": script, "textures/test/glow.png": image(), "x.tga": image()})
    result = convert(path, tmp_path / "out/new.pk3")
    with zipfile.ZipFile(result.output) as archive:
        names = ["maps/new.bsp", "scripts/new.shader", "textures/test/glow.png", "textures/test/wall.tga"]
        assert archive.namelist() == names
        assert archive.read(names[0]) == data
        assert archive.read(names[1]).decode() == script.partition("unused")[0]
    assert [finding.rule for finding in result.findings] == ["convert/missing-image", "convert/not-packed"]
    assert convert(path, tmp_path / "again/new.pk3").output.read_bytes() == result.output.read_bytes()


def test_a_pk3_cannot_hold_any_name(cli, tmp_path):
    result = cli("convert", game(tmp_path, SOUND), tmp_path / "a\udce9.pk3")
    assert result.exit_code == 1
    assert "cannot be the name" in result.stderr


def test_an_archive_in_an_archive_is_refused():
    with pytest.raises(AssetError, match="inside another"):
        format_named("pk3").read(b"PK", ReadContext())


def test_ioquake3_loads_a_downgraded_level(tmp_path, probe):
    result = convert(game(tmp_path, quake_live(SOUND)), tmp_path / "out/new.pk3", bsp_version=46)
    loaded = probe("q3", result.output)
    assert (loaded["ok"], loaded["entities"]["info_player_deathmatch"]) == (True, 1)
