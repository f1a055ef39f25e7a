import pytest

import ogretool
from ogretool.inspection.differences import compare
from tests.accounting.fields import word_changes
from tests.level_to_scene.game import CRATE, crate, install
from tests.levels.building import level_bytes, room
from tests.levels.editing import LUMPS, game, join, quake_live, raven, split

SHADER = f"""{CRATE}
{{
surfaceparm metalsteps
sort 5
deformVertexes wave 9 sin 0 1 0 1
{{
map {CRATE}.tga
blendFunc GL_SRC_ALPHA GL_ONE
rgbGen const ( 0.5 0.75 1.0 )
alphaGen const 0.5
tcMod scroll 0.5 2
tcMod scale 2 3
}}
}}
"""


@pytest.fixture(scope="module")
def level():
    return level_bytes(room())


def test_diff_sees_any_one_lump(tmp_path, level):
    path, lumps = game(tmp_path, level), split(level)
    original, tried = ogretool.load(path), 0
    for name in (name for name in LUMPS if lumps[name]):
        for offset in (3, len(lumps[name]) // 8 * 4 + 3) if name not in ("entities", "shaders") else (3,):
            data = lumps[name]
            path.write_bytes(join(lumps | {name: data[:offset] + bytes([data[offset] ^ 0x41]) + data[offset + 1 :]}))
            try:
                assert compare(original, ogretool.load(path)), (name, offset)
                tried += 1
            except ogretool.AssetError:
                continue
    assert tried > 10


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda data, n: quake_live(data, n), "1 advertisement"),
        (lambda data, n: raven(data, second_style=n), "further light styles"),
        (lambda data, n: data + bytes(-len(data) % 4) + b"BSPX" + bytes([n]), "5 bytes after the last lump"),
    ],
    ids=["advertisements", "styles", "trailer"],
)
def test_what_quake_3_has_no_lump_for(cli, tmp_path, level, make, words):
    a, b = game(tmp_path / "a", make(level, 1)), game(tmp_path / "b", make(level, 2))
    assert cli("diff", a, b).exit_code == 1
    assert cli("convert", a, tmp_path / "copy.bsp", "--strict").exit_code == 0
    assert cli("convert", a, tmp_path / "a.scene").stderr.count(words) == 1


def test_any_one_word_of_a_shader(tmp_path):
    def converted(script):
        path = install(tmp_path, level, script)
        result = ogretool.convert(path, tmp_path / "out" / "a.scene", force=True)
        return [each.read_bytes() for each in result.files], [each.message for each in result.findings]

    level = room(crate())
    original = converted(SHADER)
    assert any("deformVertexes" in message for message in original[1])
    silent = [label for label, script in word_changes(SHADER, r"\s(){}") if converted(script) == original]
    # The level has the surface's parameters already, and the game takes an unknown factor for one and mends a suffix.
    assert [
        label for label in silent if not label.startswith(("deformVertexes", "surfaceparm", "map", "blendFunc"))
    ] == []
