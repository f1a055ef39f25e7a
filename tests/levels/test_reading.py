import struct
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st

from ogretool.core.errors import AssetError, LimitError
from ogretool.core.limits import Limits, use_limits
from ogretool.formats import bsp
from ogretool.formats.bsp.entities import format_entities, parse_entities
from ogretool.formats.context import ReadContext
from ogretool.jobs.convert import load
from ogretool.model.level import LevelEntity
from ogretool.model.level.records import FOG, VERTEX_LIT, Contents, Surface
from tests.levels.building import arch, level_bytes, read_level, room
from tests.levels.editing import LUMPS, game, image, join, poke, quake_live, raven, split, with_lumps

SOUND = level_bytes(room(arch()))
PATCH = 36 * 104


@pytest.mark.parametrize(
    ("data", "rule", "where"),
    [
        (SOUND[:-100], "bad-lump", "light_grid"),
        (poke(SOUND, None, 8 + 8 * 2, -4), "bad-lump", "planes"),
        (poke(SOUND, None, 8 + 8 * 2, 2**31 - 1), "bad-lump", "planes"),
        (poke(SOUND, None, 12 + 8 * 3, -36), "bad-lump", "nodes"),
        (poke(SOUND, None, 12 + 8 * 3, 37), "bad-lump", "nodes"),
        (with_lumps(SOUND, models=b""), "bad-lump", "models"),
        (poke(SOUND, "nodes", 36, 9999), "bad-index", "nodes[1]"),
        (poke(SOUND, "nodes", 4, 9999), "bad-index", "nodes[0]"),
        (poke(SOUND, "nodes", 8, -(2**31)), "bad-index", "nodes[0]"),
        (poke(SOUND, "nodes", 2 * 36 + 4, 0), "bad-tree", "nodes[2]"),
        (poke(SOUND, "nodes", 8, 1), "bad-tree", "nodes[0]"),
        (poke(SOUND, "leaves", 48 + 36, 2**31 - 1), "bad-index", "leaves[1]"),
        (poke(SOUND, "leaves", 0, -2), "bad-index", "leaves[0]"),
        (poke(SOUND, "leaves", 0, 2), "bad-visibility", "leaves[0]"),
        (poke(SOUND, "leaf_faces", 8, -1), "bad-index", "leaf_faces[2]"),
        (poke(SOUND, "brushes", 12 + 4, -1), "bad-index", "brushes[1]"),
        (poke(SOUND, "brush_sides", 4, 1), "bad-index", "brush_sides[0]"),
        (poke(SOUND, "indices", 4 * 7, 4), "bad-index", "faces[1]"),
        (poke(SOUND, "indices", 0, -1), "bad-index", "faces[0]"),
        (poke(SOUND, "faces", PATCH + 96, 2), "bad-face", "faces[36]"),
        (poke(SOUND, "faces", PATCH + 96, 5), "bad-face", "faces[36]"),
        (poke(SOUND, "vertices", 44 * 3, np.nan, "<f"), "not-finite", "vertices[3]"),
        (with_lumps(SOUND, visibility=b"\2\0"), "bad-visibility", "visibility[0]"),
        (with_lumps(SOUND, visibility=struct.pack("<iiB", 2, 1, 3)), "bad-visibility", "visibility[1]"),
        (with_lumps(SOUND, visibility=struct.pack("<ii", 2, 0)), "bad-visibility", "visibility[0]"),
        (with_lumps(SOUND, entities=b'{ "a" "b" } x'), "bad-entity-text", "entities[1]"),
        (with_lumps(SOUND, entities=b'{ "a" }'), "bad-entity-text", "entities[0]"),
        (with_lumps(SOUND, entities=b'{ "a" "b }'), "bad-entity-text", "entities[0]"),
        (with_lumps(SOUND, entities=b'{ "a" "b"'), "bad-entity-text", "entities[0]"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named_by_lump_and_record(data, rule, where):
    with pytest.raises(AssetError) as caught:
        read_level(data)
    assert (caught.value.rule, caught.value.where) == (f"level/{rule}", where)
    assert 0 <= caught.value.offset <= len(data)


@pytest.mark.parametrize(
    ("start", "named"),
    [
        (b"\x1d\0\0\0", "Quake 1"),
        (b"IBSP\x26\0\0\0", "Quake 2"),
        (b"VBSP\x14\0\0\0", "Source"),
        (b"IBSP\x30\0\0\0", "version 48"),
        (b"hello", "not a Quake 3 level"),
    ],
)
def test_other_games_are_refused_by_name(cli, tmp_path, start, named):
    (tmp_path / "a.bsp").write_bytes(start + bytes(200))
    result = cli("inspect", tmp_path / "a.bsp")
    assert result.exit_code == 1
    assert named in result.stderr


@pytest.mark.parametrize("limits", [Limits(triangles=50), Limits(nesting=3), Limits(objects=3)])
def test_limits_apply(limits):
    with use_limits(limits), pytest.raises(LimitError):
        read_level(SOUND)


def test_patches_cannot_share_points_without_end():
    level = room(arch())
    with pytest.raises(LimitError, match="share their control points"):
        read_level(level_bytes(replace(level, faces=level.faces[-1:].repeat(10_000))))


def test_entity_text_is_split_as_the_engine_splits_it():
    text = b'// note\r\n{ "A" "x // y"\r\n/* gone */ bare word "a" "" "\xe9" "{" }\0junk'
    (entity,) = parse_entities(text, 100)
    assert entity.pairs == [("A", "x // y"), ("bare", "word"), ("a", ""), ("\udce9", "{")]
    assert entity.offset == 109


_TOKENS = st.text(st.characters(exclude_characters='"\0', codec="utf-8"), max_size=8)


@given(st.lists(st.lists(st.tuples(_TOKENS, _TOKENS), max_size=3).map(LevelEntity), max_size=3))
def test_entity_text_round_trips(entities):
    assert parse_entities(format_entities(entities)) == entities


def test_a_quote_cannot_be_written():
    with pytest.raises(AssetError, match="double quote"):
        format_entities([LevelEntity([("message", 'a "b"')])])


@pytest.mark.parametrize(
    ("data", "version"),
    [
        (quake_live(SOUND), "IBSP 47"),
        (poke(SOUND, None, 4, 47), "IBSP 47"),
        (raven(SOUND), "RBSP 1"),
        (raven(SOUND, b"FBSP"), "FBSP 1"),
    ],
    ids=["quake-live", "wolfenstein", "rbsp", "fbsp"],
)
def test_relatives_read_into_the_same_arrays(data, version):
    context = ReadContext()
    level, original = bsp.read(data, context), read_level(SOUND)
    assert context.version == version
    assert level.entities == original.entities
    for name in set(LUMPS) - {"entities", "lightmaps"}:
        assert np.array_equal(getattr(level, name), getattr(original, name)), name
    assert [page.mean() for page in level.lightmaps] == [48, 32]
    assert level_bytes(level) == data


def test_ravens_flags_are_renumbered():
    shader = read_level(raven(poke(poke(SOUND, "shaders", 64, 0x200000), "shaders", 68, 0x8011))).shaders[0]
    assert (shader["surface_flags"], shader["contents"]) == (Surface.NODRAW, Contents.SOLID | Contents.PLAYERCLIP)


def test_a_raven_level_may_have_no_grid():
    assert len(read_level(raven(with_lumps(SOUND, light_grid=b""))).light_grid) == 0


@pytest.mark.parametrize(
    "data",
    [
        SOUND,
        join(split(SOUND), marker=b"I LOVE MY Q3MAP2", gap=b"\xaa\xbb\xcc") + b"trailer",
        join(split(SOUND) | {"eighteenth": b""}, marker=b"marker"),
        with_lumps(SOUND, entities=b'{"classname" "x"}'.replace(b"{", b"{ "), visibility=bytes(8)),
        with_lumps(SOUND, visibility=b"", lightmaps=b"", light_grid=b"ragged"),
        poke(poke(SOUND, "faces", 4, 77), "vertices", 20, np.nan, "<f"),
        poke(SOUND, "faces", PATCH + 24, 99999),
    ],
    ids=["plain", "gaps", "18-lumps", "no-nul", "bare", "odd-values", "patch-with-indices"],
)
def test_an_unchanged_level_keeps_its_bytes(data):
    assert level_bytes(read_level(data)) == data


def test_an_edit_changes_only_its_lump_and_keeps_order_and_marker():
    data = join(split(SOUND), marker=b"MARK", gap=b"\1")
    level = read_level(data)
    vertices = level.vertices.copy()
    vertices["colour"] = 9
    written = level_bytes(replace(level, vertices=vertices))
    assert split(written) == split(SOUND) | {"vertices": vertices.tobytes()}
    assert written[144:148] == b"MARK"
    offsets = [offset for offset, _ in struct.iter_unpack("<ii", written[8:144])]
    assert offsets == sorted(offsets, reverse=True)
    assert not any(offset % 4 for offset in offsets)


def test_entities_changed_in_place_are_written():
    level = read_level(SOUND)
    level.entities[0].pairs.append(("message", "new"))
    assert read_level(level_bytes(level)).entities[0].get("message") == "new"


def test_references_that_engines_survive_are_mended_and_reported():
    fogs = np.array([(b"fog", 0, 6), (b"global", -1, -1)], FOG).tobytes()
    context = ReadContext()
    level = bsp.read(with_lumps(poke(poke(SOUND, "faces", 4, 2), "faces", 104 + 28, 2), fogs=fogs), context)
    assert (level.faces["fog"][0], level.faces["lightmap"][1], level.fogs["visible_side"][0]) == (-1, VERTEX_LIT, -1)
    assert [(each.rule, each.where) for each in context.report.findings] == [
        ("level/missing-lightmap", "faces[1]"),
        ("level/bad-fog", "faces[0]"),
        ("level/bad-fog", "fogs[0]"),
    ]


def test_external_lightmaps_of_any_size_and_type(tmp_path):
    pages = {"maps/test/lm_0000.tga": image(10, 64), "maps/test/lm_0001.png": image(20, 256, "PNG")}
    level = load(game(tmp_path, with_lumps(SOUND, lightmaps=b""), pages)).root
    assert [(page.shape, page.max()) for page in level.lightmaps] == [((64, 64, 3), 10), ((256, 256, 3), 20)]


def test_another_maps_lightmaps_are_not_taken(tmp_path):
    bundle = load(game(tmp_path, with_lumps(SOUND, lightmaps=b""), {"maps/other/lm_0000.tga": image()}))
    assert bundle.root.lightmaps == []
    assert [finding.rule for finding in bundle.report.findings] == ["level/missing-lightmap"]


def test_deluxemaps_are_odd_pages_that_are_unused_and_not_black():
    level = room()
    assert not level.has_deluxemaps
    level.faces["lightmap"] = 0
    assert level.has_deluxemaps
    level.lightmaps[1][:] = 0
    assert not level.has_deluxemaps


@given(st.sampled_from(LUMPS[1:14]), st.integers(0, 17), st.sampled_from([-(2**31), -2, -1, 0, 3, 40, 2**31 - 1]))
def test_any_changed_number_is_refused_or_rewritten(lump, word, value):
    data = poke(SOUND, lump, 4 * word, value)
    try:
        level = read_level(data)
    except AssetError as error:
        assert error.where
    else:
        assert level_bytes(level) == data
