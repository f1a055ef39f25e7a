import json

import numpy as np
import pytest

from ogretool.model.mesh import Semantic, VertexElement
from tests.meshes.binary_files import little
from tests.meshes.samples import SQUARE, encode, everything, square


@pytest.fixture
def inspect(cli, tmp_path):
    def run(data, *flags):
        (tmp_path / "subject").write_bytes(data)
        result = cli("inspect", tmp_path / "subject", *flags)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout) if "--json" in flags else " ".join(result.stdout.split())

    return run


def test_the_summary_as_json(inspect):
    data = inspect(encode(everything())[0], "--json")
    assert (data["format"], data["version"], data["oldest_ogre"]) == ("mesh", "1.100", "1.10")
    assert data["counts"] == {"submeshes": 2, "vertices": 8, "triangles": 4}
    vertices, indices, lods, morphs = 4 * 32 + 4 * 48, 6 * 2 + 4 * 4, 6 * 2 + 6 * 4, 2 * 4 * 24
    assert data["gpu_bytes"] == vertices + indices + lods + morphs
    assert data["submeshes"][1]["vertices"]["layout"][-1] == {
        "element": "uv0",
        "type": "float2",
        "source": 1,
        "offset": 16,
    }
    assert data["lods"][1] == {"value": 20, "mesh": None, "triangles": 2}


def test_the_summary_for_a_person(inspect):
    text = inspect(encode(everything())[0])
    for words in (
        "OGRE 1.10 and later",
        "0 floor Stone triangle_list shared 2 16-bit",
        "layout of 1: 48 bytes",
        "talk 1 2 4",
    ):
        assert words in text


def test_vertex_types_decide_the_oldest_release_too(inspect):
    mesh = square()
    assert inspect(encode(mesh, mesh_version="1.41")[0], "--json")["oldest_ogre"] == "1.7"
    mesh.submeshes[0].vertices.elements.append(VertexElement(Semantic.TANGENT, 38, SQUARE.astype(np.float16)))
    assert inspect(encode(mesh)[0], "--json")["oldest_ogre"] == "14.3"


def test_triangles_without_indices_are_shown_apart(inspect):
    mesh = square()
    mesh.submeshes[0].indices = np.empty(0, int)
    assert "triangles 0 without indices 1 more triangle" in inspect(encode(mesh, "mesh-xml")[0])


def test_the_tree_shows_offsets_and_wrong_lengths(inspect):
    data = little.mesh("1.40", little.submesh(little.geometry()), little.bounds(), size=99)
    chunks = inspect(data, "--tree", "--depth", 1, "--json")["chunks"]
    assert [(each["id"], each["offset"]) for each in chunks] == [("3000", 25), ("4000", 32), ("9000", len(data) - 34)]
    assert f"25 3000 mesh {len(data) - 25} states 99 and 7 more" in inspect(data, "--tree", "--limit", 1)


def test_only_a_binary_mesh_has_a_tree(cli, tmp_path):
    (tmp_path / "a.mesh.xml").write_bytes(encode(square(), "mesh-xml")[0])
    assert cli("inspect", tmp_path / "a.mesh.xml", "--tree").exit_code == 2


def test_what_the_reader_left_out_is_said(cli, tmp_path):
    (tmp_path / "a.mesh").write_bytes(little.triangle("1.100") + bytes(8))
    result = cli("inspect", tmp_path / "a.mesh")
    assert (result.exit_code, "the last 8 bytes are left out" in result.stderr) == (0, True)


def test_a_skeleton(inspect):
    data = little.rig() + little.chunk(0x3000, little.pack("HH", 1, 0)) + little.animation("walk")
    assert inspect(data, "--json")["counts"] == {"bones": 2, "animations": 1}
    assert "1 bone1 bone0 1 2 3" in inspect(data)
