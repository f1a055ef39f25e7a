import struct

import numpy as np
import pytest
import trimesh
from PIL import Image

import ogretool
from ogretool import AssetError
from ogretool.core.errors import LimitError
from ogretool.core.limits import Limits, use_limits
from ogretool.geometry.arrays import area_normals
from ogretool.geometry.polygons import Triangulator
from ogretool.model.material import ALPHA_BLEND
from ogretool.model.mesh import Operation
from tests.meshes.samples import coloured_quad, decode, encode, everything, square, triangle_corners

CORNERS = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"


def area(mesh):
    return np.linalg.norm(area_normals(triangle_corners(mesh)), axis=1).sum() / 2


def first_vertices(mesh):
    return mesh.submeshes[0].vertices


@pytest.mark.parametrize("suffix", ["obj", "ply", "stl", "off"])
def test_trimesh_reads_back_the_solid_that_it_wrote(tmp_path, suffix):
    ball = trimesh.creation.icosphere(1)
    ball.export(tmp_path / f"in.{suffix}")
    ogretool.convert(tmp_path / f"in.{suffix}", tmp_path / "ball.mesh", strict=True)
    assert ogretool.validate(tmp_path / "ball.mesh").findings in ((), [])
    vertices = first_vertices(ogretool.load(tmp_path / "ball.mesh").root)
    assert ((vertices.normals * vertices.positions).sum(axis=1) > 0.9).all()
    ogretool.convert(tmp_path / "ball.mesh", tmp_path / f"out.{suffix}", strict=True)
    assert trimesh.load_mesh(tmp_path / f"out.{suffix}").volume == pytest.approx(ball.volume, rel=1e-5)


@pytest.mark.parametrize("suffix", ["obj", "ply"])
def test_v_runs_up_outside_ogre_and_colours_survive(tmp_path, suffix):
    path = tmp_path / f"quad.{suffix}"
    ogretool.save(coloured_quad(), path)
    assert trimesh.load_mesh(path, process=False).visual.uv[:3].tolist() == [[0, 1], [1, 1], [1, 0]]
    again, original = first_vertices(ogretool.load(path).root), first_vertices(coloured_quad())
    assert np.array_equal(again.uvs, original.uvs)
    assert np.array_equal(again.normals, original.normals)
    assert np.array_equal(again.colours[:, :3], original.colours[:, :3])


@pytest.mark.parametrize(
    "text",
    [
        CORNERS + "f 1 2 3 4",
        "f 1 2 3 4\n" + CORNERS,
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nf -3 -2 -1\nv 0 1 0\nf -4 -2 -1",
        "\ufeff# caf\u00e9\r\n" + CORNERS.replace(" ", "\t").replace("\n", "\r\n") + "  f 1 2 \\\r\n 3 4 # all \\",
        CORNERS.replace("1", "1,0") + "vt 0\nvn 0 0 1\ns off\nf 1/1/1 2//1 3/1\nf 1 3 4/ \\",
    ],
)
def test_obj_as_people_write_it(text):
    mesh, findings = decode(text, "obj")
    assert (area(mesh), findings) == (1, [])
    assert (first_vertices(mesh).normals == (0, 0, 1)).all()


@pytest.mark.parametrize(
    ("smoothing", "count"), [(("", ""), 4), (("s 1", ""), 4), (("s off", ""), 6), (("s 1", "s 2"), 6)]
)
def test_smoothing_groups_decide_which_corners_share_a_normal(smoothing, count):
    text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n{}\nf 1 2 3\n{}\nf 1 3 4".format(*smoothing)
    assert first_vertices(decode(text, "obj")[0]).count == count


def test_lines_points_and_objects_of_an_obj():
    mesh, findings = decode(CORNERS + "o wall\nf 1 2 3\nf 1 2\no wire\nl 1 2 3\np 4\ncurv 0 1", "obj")
    assert [(each.name, each.operation, len(each.indices)) for each in mesh.submeshes] == [
        ("wall", 4, 3),
        (None, 2, 4),
        (None, 1, 1),
    ]
    assert [finding.message for finding in findings] == [
        "left out: 1 face of fewer than three corners",
        "faces are grouped by material, so no submesh has the name of 1 object (wire)",
    ]
    again = decode(encode(mesh, "obj")[0], "obj")[0]
    assert [each.operation for each in again.submeshes] == [4, 2, 1]
    cloud = decode(CORNERS, "obj")[0]
    assert cloud.submeshes[0].operation == Operation.POINT_LIST
    assert first_vertices(decode(encode(cloud, "ply")[0], "ply")[0]).count == 4


def test_concave_polygons_keep_their_outline():
    comb = np.array([(4, 2), (3, 2), (3, 1), (2, 1), (2, 2), (1, 2), (1, 1), (0, 1), (0, 0), (2, 0), (4, 0)], float)
    for axes in ([0, 1, 2], [1, 0, 2], [2, 0, 1]):
        points = np.pad(comb, ((0, 0), (0, 1)))[:, axes]
        triangulator = Triangulator()
        triangles = triangulator.triangles(np.vstack([points[:3], points]), np.array([3, len(comb)]))
        normals = area_normals(points[triangles[1:] - 3])
        assert (np.abs(normals).sum() / 2, abs(normals.sum()) / 2, triangulator.unclipped) == (6, 6, 0)


def test_a_polygon_past_the_ration_of_work_stays_a_fan_and_is_said(monkeypatch):
    monkeypatch.setattr("ogretool.geometry.polygons._STEPS_AT_FIRST", 0)
    star = "".join(f"v {(2 + n % 2) * np.cos(n / 16)} {(2 + n % 2) * np.sin(n / 16)} 0\n" for n in range(100))
    mesh, (finding,) = decode(star + "f " + " ".join(map(str, range(1, 101))), "obj")
    assert (len(triangle_corners(mesh)), "1 concave polygon" in finding.message) == (98, True)


def test_one_library_under_many_names_counts_against_the_limit(crate):
    crate.write_text("".join(f"mtllib {n}/my crate.mtl\n" for n in range(20)) + CORNERS)
    with use_limits(Limits(file_bytes=1000)), pytest.raises(LimitError, match="material libraries"):
        ogretool.load(crate)


@pytest.fixture
def crate(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "old wood.PNG")
    (tmp_path / "my crate.mtl").write_text(
        "newmtl Material #25\nKa 1 1 1\nKd 0.5 0.25 0\nKs 0.1\nNs 500\nd 0.5\n"
        "newmtl wood\nKd 0 0 0\nillum 1\nKs 1 1 1\nmap_Kd -s 1 1 1 -clamp on C:\\art\\old wood.PNG\n"
        "map_d C:\\art\\old wood.PNG\n"
    )
    text = f"mtllib my crate.mtl\n{CORNERS}vt 0 0\nusemtl Material #25\nf 1 2 3\nusemtl wood\nf 1/1 3/1 4/1\n"
    (tmp_path / "crate.obj").write_text(text)
    return tmp_path / "crate.obj"


def test_an_obj_brings_its_materials_and_images(crate, tmp_path):
    done = ogretool.convert(crate, tmp_path / "out/box.mesh", strict=True)
    assert [path.name for path in done.files] == ["box_old_wood.png", "box.material", "box.mesh"]
    bundle = ogretool.load(done.output)
    glass, wood = (bundle.material(submesh.material).passes[0] for submesh in bundle.root.submeshes)
    assert (glass.diffuse, glass.ambient, glass.blend, glass.shininess) == (
        (0.5, 0.25, 0, 0.5),
        (0.5, 0.25, 0, 1),
        ALPHA_BLEND,
        128,
    )
    assert (wood.diffuse, wood.specular[:3], wood.units[0].address_mode) == ((1, 1, 1, 1), (0, 0, 0), "clamp")
    back = ogretool.convert(done.output, tmp_path / "back/again.obj", strict=True)
    assert len(back.files) == 3
    again = ogretool.load(back.output)
    assert again.material(again.root.submeshes[0].material).passes == [glass]


def test_an_obj_becomes_a_scene(crate, tmp_path):
    ogretool.convert(crate, tmp_path / "out/crate.scene", strict=True)
    assert not ogretool.validate(tmp_path / "out").findings


def test_what_an_obj_lacks_or_has_too_much_of_is_said(crate, tmp_path):
    (tmp_path / "my crate.mtl").write_text("newmtl wood\nmap_Kd -s 2 2 gone.png\nbump b.png\n")
    assert [finding.message for finding in ogretool.convert(crate, tmp_path / "a.mesh").findings] == [
        "no material library defines 'Material #25', so it is plain white",
        "the image 'gone.png' was not found; the material names it all the same",
        "not read, and so left out: 1 map option (-s of 'gone.png')",
        "not read, and so left out: 1 MTL statement (bump of 'wood')",
    ]
    (tmp_path / "my crate.mtl").write_text("newmtl wood\n\nKd red")
    with pytest.raises(AssetError, match=r"my crate\.mtl:3: 'red' is not a number"):
        ogretool.load(crate)
    (tmp_path / "my crate.mtl").unlink()
    assert [finding.rule for finding in ogretool.load(crate).report.findings] == ["mesh/missing-mtl"]


def test_losses_on_the_way_out_are_counted():
    losses = [loss.removeprefix("left out of the STL: ") for loss in encode(everything(), "stl")[1]]
    assert set(losses) == {
        "2 UV sets", "1 set of tangents", "1 skeleton link", "9 bone weights", "2 levels of detail", "1 pose",
        "1 vertex animation", "2 materials", "1 set of extreme points",
    }  # fmt: skip
    lines = square()
    lines.submeshes[0].operation = Operation.LINE_LIST
    with pytest.raises(AssetError, match="no triangle to write as OFF"):
        encode(lines, "off")
    with pytest.raises(AssetError, match="no geometry to write as OBJ"):
        encode(ogretool.Mesh(), "obj")


def test_names_stay_single_words_in_an_obj():
    mesh = square("a b\nv 9 9 9")
    mesh.submeshes += square("a_b v_9_9#9").submeshes
    assert len(decode(encode(mesh, "obj")[0], "obj")[0].submeshes) == 2


def ply(encoding, faces, face_properties="", comment=""):
    header = (
        f"ply\nformat {encoding} 1.0\n{comment}element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\n{face_properties}end_header\n"
    ).encode()
    if encoding == "ascii":
        return header + (CORNERS.replace("v ", "") + "\n".join(faces)).encode()
    order = ">" if "big" in encoding else "<"
    rows = [[int(word) for word in face.split()] for face in faces]
    body = b"".join(struct.pack(f"{order}B{len(row) - 1}i", *row) for row in rows)
    return header + struct.pack(order + "12f", 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0) + body


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
@pytest.mark.parametrize("faces", [["3 0 1 2", "4 0 1 2 3"], ["4 0 1 2 3", "3 0 1 2"], ["3 0 1 2"] * 3])
def test_ply_with_mixed_polygons(encoding, faces):
    assert area(decode(ply(encoding, faces), "ply")[0]) == 1.5


def test_ply_with_colours_and_uvs_on_its_faces():
    properties = "property list uchar float texcoord\n" + "".join(
        f"property uchar {name}\n" for name in ("red", "green", "blue", "flags")
    )
    faces = ["3 0 1 2 6 0 0 1 0 1 1 255 0 0 7", "3 0 2 3 6 0 0 1 1 0 1 0 0 1 7"]
    mesh, findings = decode(ply("ascii", faces, properties, "comment TextureFile skin.png\n"), "ply")
    vertices = first_vertices(mesh)
    assert np.rint(vertices.colours[:, :3] * 255).tolist() == [[255, 0, 0]] * 3 + [[0, 0, 1]] * 3
    assert vertices.uvs[0][:3].tolist() == [[0, 1], [1, 1], [1, 0]]
    assert [finding.rule for finding in findings] == ["convert/missing-image"]


@pytest.mark.parametrize(
    ("text", "colour"),
    [
        ("# a square\nOFF\n4 1 0\n\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3 255 0 0", [1, 0, 0, 1]),
        ("COFF4 1\n" + CORNERS.replace("v ", "").replace("\n", " 0 1 0 1\n") + "4 0 1 2 3", [0, 1, 0, 1]),
        (
            "STCNOFF 4 1 0\n" + CORNERS.replace("v ", "").replace("\n", " 0 0 1 0 0 255 .5 .5\n") + "4 0 1 2 3",
            [0, 0, 1, 1],
        ),
    ],
)
def test_off_with_colours(text, colour):
    mesh = decode(text, "off")[0]
    assert (area(mesh), first_vertices(mesh).colours[0].tolist()) == (1, colour)


FACET = "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
STL = encode(square(), "stl")[0]


def test_stl_in_its_disguises():
    assert area(decode(f"SOLID vertex normal\n{FACET.upper()}ENDSOLID\nsolid\n{FACET}endsolid", "stl")[0]) == 1
    mesh = decode(b"solid x\nfacet".ljust(80) + STL[80:], "stl")[0]
    assert (area(mesh), first_vertices(mesh).count) == (1, 4)
    assert [finding.rule for finding in decode(STL + bytes(50), "stl")[1]] == ["mesh/unused-data"]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("obj", "hello", ":1: not an OBJ file"),
        ("obj", CORNERS + "v 1 2", ":5: 3 numbers are needed"),
        ("obj", CORNERS + "f 1 2 5", ":5: vertex index 5 is out of range"),
        ("obj", CORNERS + "f 1 2 0", ":5: vertex index 0 is out of range"),
        ("obj", CORNERS + "f 1/1 2 3", ":5: UV index 1 is out of range"),
        ("obj", CORNERS + "f 1 2 x", ":5: 'x' is not a whole number"),
        ("ply", "ply\nformat ascii 1.0\n", ":1: not a PLY file"),
        ("ply", "ply\nend_header\n", ":2: the header names no format"),
        ("ply", "ply\nformat ascii 1.0\nend_header\n", "no vertex with x, y and z"),
        ("ply", ply("ascii", [], "property quad q\n"), ":9: 'property quad q' is no line"),
        ("ply", ply("ascii", ["3 0 1 2", "3 0 1 4"]), ":15: vertex index 4 is out of range"),
        ("ply", ply("ascii", ["3 0 1"]), ":14: face 0 ends before its vertex_indices"),
        ("ply", ply("ascii", ["3 0 1 2", ""]), ":7: the header counts 2 of 'face'"),
        ("ply", ply("binary_big_endian", ["3 0 1 -1"]), "byte 214: vertex index -1"),
        ("ply", ply("binary_big_endian", ["3 0 1 2"] * 2)[:-1], "the file ends inside the 2 rows of 'face'"),
        ("off", "4OFF", ":1: not an OFF file"),
        ("off", "OFF", "counts of vertices and faces are missing"),
        ("off", "OFF 3 1\n0 0 0", "counts 3 vertices, but the file ends after 1"),
        ("off", "OFF 1 1\n0 0 0\n3 0 0", ":3: the face counts 3 corners, but has 2"),
        ("off", "OFF 1 1\n0 0 0\n3 0 0 1", ":3: vertex index 1 is out of range"),
        ("stl", STL[:-1], "byte 84: the file ends inside 2 triangles"),
        ("stl", bytes(84), "holds no vertex"),
        ("stl", f"solid\n{FACET}", ":8: the file ends before its endsolid"),
        ("stl", f"solid\n{FACET}endsolid".replace("vertex 0 0 0\n", ""), ":7: the facet that ends here has 2 vertices"),
    ],
)
def test_damage_is_named_with_its_place(name, data, words):
    with pytest.raises(AssetError) as caught:
        decode(data, name)
    assert words in str(caught.value)


def test_only_the_part_of_an_obj_that_has_colours_is_coloured_by_them(tmp_path):
    painted = "v 0 0 1 1 0 0\nv 1 0 1 1 0 0\nv 0 1 1 1 0 0\n"
    (tmp_path / "a.obj").write_text(CORNERS + painted + "usemtl plain\nf 1 2 3\nusemtl painted\nf 5 6 7\n")
    bundle = ogretool.load(tmp_path / "a.obj")
    assert [each.vertices.colours is not None for each in bundle.root.submeshes] == [False, True]
    assert [bundle.material(each.material).passes[0].vertex_colour for each in bundle.root.submeshes] == [False, True]


def test_objects_of_an_obj_that_are_joined_are_named(tmp_path):
    (tmp_path / "a.obj").write_text(CORNERS + "o Door\nf 1 2 3\no Wall\nf 1 3 4\n")
    (finding,) = ogretool.convert(tmp_path / "a.obj", tmp_path / "a.mesh", strict=True).findings
    assert (finding.severity, "2 objects (Door, Wall)" in finding.message) == ("note", True)


@pytest.mark.parametrize(
    ("header", "ending", "is_lost"),
    [(b"", 0xFC00, True), (b"COLOR=abcd", 0x001F, True), (b"COLOR=abcd", 0x8000, False), (b"", 0x2020, False)],
)
def test_the_colours_of_an_stl_are_a_loss(tmp_path, header, ending, is_lost):
    facet = struct.pack("<12fH", 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, ending)
    (tmp_path / "a.stl").write_bytes(header.ljust(80) + struct.pack("<I", 1) + facet)
    findings = ogretool.convert(tmp_path / "a.stl", tmp_path / "a.mesh").findings
    assert any("1 set of colours (of 1 triangle)" in finding.message for finding in findings) == is_lost
