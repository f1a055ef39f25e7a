import json
import struct
import zlib

import numpy as np
import pytest

import ogretool
from ogretool.formats import terrain_page
from ogretool.formats.context import ReadContext
from tests.outside import read_table


def heights_of(x=0, y=0, size=9):
    across = np.linspace(0, 1, size, dtype=np.float32)
    return 8 * (across + x) + 64 * (across + y)[:, None]


def page(heights, position=(0, 0, 0), *, version=2, order="<", real="f", alignment=0, world_size=64):
    def chunk(name, version, body):
        return struct.pack(order + "IHII", int.from_bytes(name, "little"), version, len(body), 0) + body

    size = len(heights)
    body = struct.pack(f"{order}BH{real}HH3{real}", alignment, size, world_size, 5, 3, *position)
    if version == 1:
        body += heights.astype(order + "f4").tobytes()
    else:
        body, coarsest = chunk(b"TGIN", 1, body), (size - 1) // 2
        for step in (1 << level for level in reversed(range(coarsest.bit_length()))):
            places = [(row, column) for row in range(0, size, step) for column in range(0, size, step)]
            new = [heights[at] for at in places if step == coarsest or at[0] % (2 * step) or at[1] % (2 * step)]
            body += chunk(b"TLDA", 1, zlib.compress(np.array(new * 2, order + "f4").tobytes()))
    return chunk(b"\1\0\0\0", 1, bytes([real == "d"])) + chunk(b"TERR", version, body)


@pytest.mark.parametrize(
    "data",
    [
        page(heights_of(), (1, 2, 3)),
        page(heights_of(), (1, 2, 3), order=">", real="d"),
        page(heights_of(), (1, 2, 3), version=1),
        zlib.compress(page(heights_of(), (1, 2, 3), version=1)),
    ],
    ids=["1.9", "big-endian doubles", "1.7", "1.8"],
)
def test_every_version_is_read(data):
    read = terrain_page.read(data, ReadContext())
    assert (read.heights == heights_of()).all()
    assert (read.position, read.world_size) == ((1, 2, 3), 64)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"savegame", "not an OGRE terrain page"),
        (b"xylophone", "compressed data is damaged"),
        (page(heights_of())[:-1], "cut off"),
        (page(heights_of(), version=3), "version 3"),
        (page(heights_of()).replace(b"TERR", b"TERG"), "terrain group"),
        (page(heights_of(), alignment=3), "alignment"),
        (page(heights_of(size=8), version=1), "power of two"),
        (page(heights_of(), world_size=0), "world size"),
        (page(heights_of() * np.nan), "not a finite"),
        (page(heights_of()).replace(b"\x09\0\0\0\x80B\5\0\3", b"\x09\0\0\0\x80B\5\0\x09"), "bytes of heights"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_page_names_the_byte(data, words):
    with pytest.raises(ogretool.AssetError, match=words) as caught:
        terrain_page.read(data, ReadContext())
    assert caught.value.offset is not None


@pytest.fixture
def folder(write, tmp_path):
    for x, y in ((0, 0), (1, 0), (0, -1), (-1, -1)):
        write(page(heights_of(x, y), (64 * x + 5, 0, -64 * y)), f"t_{x & 0xFFFF:04x}{y & 0xFFFF:04x}.dat")
    return tmp_path


def test_a_folder_is_a_graph(folder, findings, cli):
    assert findings(folder) == []
    data = json.loads(cli("simulate", folder, "--path", "t_00000000,t_ffffffff", "--json").stdout)
    assert (data["steps"][1]["move"], data["peak_triangles"]) == ("southwest", 4 * 128)
    assert json.loads(cli("inspect", folder / "t_0000ffff.dat", "--json").stdout)["slot"] == [0, -1]
    assert "those of 4 pages" in cli("convert", folder, folder / "w.terrain.csv").stderr


@pytest.mark.parametrize(
    ("name", "data", "rule"),
    [
        ("t_00010000.dat", page(heights_of(1) + 1, (69, 0, 0)), "terrain/seam"),
        ("t_00010000.dat", page(heights_of(1, size=17), (69, 0, 0)), "terrain/resolution-mismatch"),
        ("t_00010000.dat", page(heights_of(1), (5, 0, 0)), "terrain/misplaced-block"),
        ("t_00010000.dat", page(heights_of(1))[:60], "file/unreadable"),
        ("t_00090000.dat", page(heights_of(9), (581, 0, 0)), "terrain/unreachable"),
        ("t_00010000.ogt", page(heights_of(1), (69, 0, 0)), "terrain/duplicate-block"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_lies_in_its_page(folder, write, findings, name, data, rule):
    write(data, name)
    ((found, path),) = [(each["rule"], each["path"]) for each in findings(folder)]
    assert (found, path.rpartition("/")[2]) == (rule, name)


@pytest.mark.parametrize(
    ("group", "element"),
    [
        ('<terrainGroup worldSize="64" size="9">{}</terrainGroup>', '\n<terrain x="{}" y="0" dataFile="{}"/>'),
        (
            '<terrain worldSize="64"><terrainPages>{}</terrainPages></terrain>',
            '\n<terrainPage pageX="{}" pageY="0" name="{}"/>',
        ),
    ],
)
def test_the_pages_that_a_scene_lists(folder, write, findings, group, element):
    def found(*files):
        pages = "".join(element.format(x, file) for x, file in enumerate(files))
        path = write(f'<scene formatVersion="1.1">{group.format(pages)}</scene>', "w.scene")
        return [(each["rule"], each["line"]) for each in findings(path, "--select", "terrain")]

    assert found("t_00000000.dat", "t_00010000.dat") == []
    assert found("t_00000000.dat", "t_00000000.dat") == [("terrain/seam", 3)]
    assert found("t_00000000.dat", "gone.dat") == [("terrain/missing-page", 3)]


def test_the_pages_that_ogre_wrote(corpus, cli, findings):
    for row in read_table(corpus / "terrain/expected.tsv"):
        path = corpus / "terrain" / row["file"]
        data = json.loads(cli("inspect", path, "--json").stdout)
        for key in ("size", "world_size", "min_height", "max_height", "height_sw", "height_ne"):
            assert data[key] == float(row[key])
        assert data["slot"] == [int(row["slot_x"]), int(row["slot_y"])]
        if row["file"].startswith("hill"):
            x = np.linspace(-32, 32, 33) + data["position"][0]
            z = np.linspace(32, -32, 33)[:, None] + data["position"][2]
            assert (ogretool.load(path).root.heights == x / 4 - z / 2 + x * z / 256).all()
    mixed, seam = (each for each in findings(corpus / "terrain") if each["rule"] != "file/unread-content")
    assert (mixed["rule"], mixed["where"]) == ("terrain/resolution-mismatch", "block mixed_00010000")
    assert (seam["rule"], seam["where"]) == ("terrain/seam", "block seam_00010000")
    assert "west edge is up to 2 higher" in seam["message"]
    assert "rows 10 to 12" in seam["message"]
