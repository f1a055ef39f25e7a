import json

import numpy as np
import pytest

import ogretool
from ogretool.core.findings import Report
from ogretool.formats.quake_map.parser import parse_map
from tests.maps.sources import ARCH, ASE, box, entity, md3, primitive_box, room, save_game

CUBE = (0, 0, 0), (8, 8, 8)
TOP = 5


def parsed(text):
    return parse_map(text.encode(), Report())


@pytest.mark.parametrize(
    ("brush", "expected"),
    [
        (box(*CUBE, texture="3 4 0 0.5 2"), [[2, 0, 0, 3], [0, -0.5, 0, 4]]),
        (box(*CUBE, texture="0 0 90 1 0"), [[0, 1, 0, 0], [1, 0, 0, 0]]),
        (box(*CUBE, texture="[ 0 1 0 3 ] [ 0.6 0 0.8 4 ] 45 0.5 2"), [[0, 2, 0, 3], [0.3, 0, 0.4, 4]]),
        (primitive_box(*CUBE, "( ( 0.5 0 3 ) ( 0 0.25 4 ) )"), [[0, 0.5, 0, 3], [0.25, 0, 0, 4]]),
    ],
)
def test_each_form_gives_its_projection(brush, expected):
    (world,) = parsed(entity("worldspawn", brush))
    assert world.brushwork.planes()[0][TOP].tolist() == [0, 0, 1]
    assert np.allclose(world.brushwork.sides["projection"][TOP], expected)
    assert world.brushwork.sides["in_pixels"][TOP] == ("brushDef" not in brush)


def test_quotes_and_backslashes_are_read_as_each_editor_means_them():
    (world,) = parsed('{\n"path" "C:\\maps\\"\n"message" "say \\"hi\\" // now"\n}')
    assert world.keys.pairs == [("path", "C:\\maps\\"), ("message", 'say "hi" // now')]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("t/wall 0 0 0 0.5", "t/wall 0 x 0 0.5", 4, "needs a number here, not 'x'"),
        (" 0.5 0.5 0 0 0", " 0.5", 4, "ends before its last number"),
        ("( 0 0 0 )", "( 0 1e99 0 )", 4, "too large"),
        ('"worldspawn"', '"worldspawn', 2, "two quotes"),
        ("( 3 3 0", "( 3 4 0", 11, "odd sizes"),
        (")\n}\n}\n}\n", ")\n}\n}\n", 23, "the entity of line 1"),
    ],
)
def test_damage_is_told_with_its_line(old, new, line, words):
    with pytest.raises(ogretool.AssetError, match=words) as caught:
        parsed(entity("worldspawn", box(*CUBE), ARCH).replace(old, new, 1))
    assert caught.value.line == line


def test_what_is_not_read_is_recorded():
    report = Report()
    parse_map(entity("worldspawn", "{ terrainDef { 1 { 2 } } }").encode(), report)
    assert [(each.noun, each.line) for each in report.unread] == [("terrainDef block", 3)]


def test_groups_hold_their_members_and_a_circle_of_them_loses_none(tmp_path):
    text = entity("func_group", _tb_type="_tb_group", _tb_id=1, _tb_name="a", _tb_group=2)
    text += entity("func_group", _tb_type="_tb_group", _tb_id=2, _tb_name="b", _tb_group=1)
    scene = ogretool.load(save_game(tmp_path, room(entities=text + entity("light", _tb_group=1)))).root
    assert [node.name for node in scene.nodes()][3:] == ["b_3", "a_2", "light_4"]
    assert len(scene.root.children) == 3


def test_diff_sees_a_moved_texture_and_not_a_comment(tmp_path, cli):
    texts = {"a": room(), "b": "// more\n\n" + room(), "c": room().replace("t/wall 0", "t/wall 1", 1)}
    for name, text in texts.items():
        (tmp_path / f"{name}.map").write_text(text)
    assert [cli("diff", tmp_path / "a.map", tmp_path / f"{name}.map").exit_code for name in "bc"] == [0, 1]


@pytest.mark.parametrize("name", ["a.md3", "a.ase"])
def test_a_model_is_a_mesh_with_y_up_and_its_image(tmp_path, name):
    save_game(tmp_path, room())
    bundle = ogretool.load(tmp_path / "models" / "t" / name)
    (submesh,) = bundle.root.submeshes
    vertices, (triangle,) = submesh.vertices, bundle.root.triangles_of(submesh)
    assert vertices.positions[triangle].tolist() == [[0, 0, 8], [32, 0, 0], [0, 0, -8]]
    assert vertices.uvs[0][triangle].tolist() == [[0, 0], [1, 0.5], [0, 1]]
    assert np.allclose(vertices.normals, (0, 1, 0))
    assert bundle.file(bundle.material(submesh.material).passes[0].units[0].images[0])


def test_further_frames_and_cameras_are_reported_as_lost(tmp_path):
    files = {"a.md3": (md3(frames=2), "vertex animation"), "b.ase": ((ASE + "*CAMERAOBJECT { }").encode(), "CAMERA")}
    for name, (data, words) in files.items():
        (tmp_path / name).write_bytes(data)
        findings = ogretool.convert(tmp_path / name, tmp_path / f"{name}.mesh").findings
        assert any(words in each.message and each.severity == "warning" for each in findings)


def test_a_folders_models_are_validated_against_the_games_shaders(tmp_path, cli):
    save_game(tmp_path, room())
    for name, shader in (("wet", r"textures\t\water"), ("lost", r"models\t\lost")):
        (tmp_path / f"{name}.ase").write_text(ASE.replace(r"models\t\skin", shader))
    (tmp_path / "cut.md3").write_bytes(md3()[:200])
    findings = json.loads(cli("validate", tmp_path, "--format", "json").stdout)["findings"]
    faults = {each["path"].rpartition("/")[2]: each["severity"] for each in findings if each["severity"] != "note"}
    assert faults == {"cut.md3": "error", "lost.ase": "warning"}


def test_a_damaged_model_is_told_with_its_place(tmp_path):
    (tmp_path / "a.ase").write_text(ASE.replace("B: 1 C", "B: 7 C"))
    (tmp_path / "a.md3").write_bytes(md3()[:272] + b"\x09" + md3()[273:])
    with pytest.raises(ogretool.AssetError, match=r"a\.ase:17: .*names number 7"):
        ogretool.load(tmp_path / "a.ase")
    with pytest.raises(ogretool.AssetError, match=r"byte 272.*names vertex 9"):
        ogretool.load(tmp_path / "a.md3")
