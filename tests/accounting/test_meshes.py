import struct

import numpy as np
import pytest

import ogretool
from ogretool.formats.mesh.reader import read_chunks
from ogretool.model.mesh import Semantic, VertexElement
from ogretool.model.mesh.extras import LodLevel, Pose
from ogretool.model.scene import Entity, Node, Scene
from tests.accounting.fields import Account, byte_changes, word_changes, xml_changes
from tests.meshes.samples import SQUARE, encode, everything, square

OBJ = """o roof
v 0.5 0.5 0.5
v 1.5 0.5 0.5 1
v 0.5 1.5 0.5
vt 0.25 0.5 0
vn 0.6 0.0 0.8
f 1/1/1 2/1/1 3/1/1
"""
PLY = """ply
format ascii 1.0
element vertex 3
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face 1
property list uchar int vertex_indices
end_header
0.5 0.5 0.5 10 20 30
1.5 0.5 0.5 40 50 60
0.5 1.5 0.5 70 80 90
3 0 1 2
"""
OFF = "OFF\n3 1 0\n0.5 0.5 0.5\n1.5 0.5 0.5\n0.5 1.5 0.5\n3 0 1 2 10 20 30\n"
STL = """solid roof
facet normal 0.0 0.0 1.0
outer loop
vertex 0.5 0.5 0.5
vertex 1.5 0.5 0.5
vertex 0.5 1.5 0.5
endloop
endfacet
endsolid roof
"""


def additions(text):
    """More numbers at the end of each line, and another line after it."""
    lines = text.splitlines()
    for number, line in enumerate(lines):
        for label, added in (("+numbers", " 7"), ("+line", "\nvp 7")):
            yield f"{line} {label}", "\n".join([*lines[:number], line + added, *lines[number + 1 :]]) + "\n"


@pytest.mark.parametrize(
    ("name", "text", "meaningless"),
    [
        ("a.obj", OBJ, "(?!)"),
        ("a.ply", PLY, r"^(ply|format)|^(element|property).*\+line"),
        ("a.off", OFF, r"^3 1 0 (@0|\+numbers)"),
        ("a.stl", STL, r"^(solid|endsolid|facet|outer|end\w+).* (@|\+numbers)"),
    ],
    ids=["obj", "ply", "off", "stl"],
)
def test_any_one_word(tmp_path, name, text, meaningless):
    account = Account(tmp_path, name, text, ["a.mesh"])
    assert not account.warnings("a.mesh")
    account.check([*word_changes(text), *additions(text)], 15, meaningless)


def test_any_one_byte_of_a_binary_stl(tmp_path):
    data = bytes(80) + struct.pack("<I12fH", 1, 0, 0, 1, *[0.5, 0.5, 0.5, 1.5, 0.5, 0.5, 0.5, 1.5, 0.5], 0)
    changes = [*byte_changes(data, 98, 4), ("colour", data[:-1] + b"\x80"), ("tail", data + b"x")]
    Account(tmp_path, "a.stl", data, ["a.mesh"]).check(changes, 10, "^byte 133")


def whole_mesh():
    mesh = everything()
    mesh.submeshes[1].material, mesh.submeshes[0].texture_aliases, mesh.edge_lists = "Glass", [("a", "b.png")], []
    return mesh


def test_any_one_field_of_xml(tmp_path):
    text = encode(whole_mesh(), "mesh-xml")[0]
    account = Account(tmp_path, "a.mesh.xml", text, ["a.mesh"])
    assert not account.warnings("a.mesh")
    account.check(
        xml_changes(text),
        130,
        "@(count|vertexcount|num\\w+|manual)|stored_bounds@[xyzr]|use32bit|usesharedv|normal@z|tangent@x",
    )


@pytest.mark.parametrize("where", [0, 150, 299])
def test_an_unknown_value_among_many_regular_vertices(cli, tmp_path, where):
    def save(name, heats, gap=""):
        rows = "".join(f'<vertex><position x="1" y="2" z="3" heat="{heat}"/></vertex>{gap * heat}' for heat in heats)
        buffer = f'<geometry vertexcount="300"><vertexbuffer positions="true">{rows}</vertexbuffer></geometry>'
        (tmp_path / name).write_text(f"<mesh><submeshes><submesh>{buffer}</submesh></submeshes></mesh>")
        return tmp_path / name

    heats = list(range(300))
    original = save("a.mesh.xml", heats)
    assert cli("diff", original, save("spaced.mesh.xml", heats, " ")).exit_code == 0
    heats[where] = 1000
    assert "heat of <position>" in cli("diff", original, save("b.mesh.xml", heats)).stdout


def test_any_one_byte_of_a_mesh(tmp_path):
    """The lengths of chunks mean nothing to OGRE, and any byte but 0 is true."""
    data = encode(whole_mesh())[0]
    account = Account(tmp_path, "a.mesh", data, ["a.mesh"])
    for label, changed in [*byte_changes(data, 30, 11), ("tail", data + bytes(8))]:
        account.change(label, changed)
    starts = [each.offset + n * each.size // each.count for each in read_chunks(data) for n in range(each.count)]
    silent = {int(label.split()[1]) for label in account.silent}
    assert {data[offset] for offset in silent - {start + n for start in starts for n in range(2, 6)}} <= {1}
    assert account.tried > 70 and "tail" not in account.unseen


def with_element(semantic, width, index=0):
    def add(mesh):
        element = VertexElement.of_floats(semantic, np.ones((4, width), np.float32), index)
        elements = mesh.submeshes[0].vertices.elements
        elements[:] = [each for each in elements if (each.semantic, each.index) != (semantic, index)] + [element]

    return add


FEATURES = {
    "alias": lambda mesh: mesh.submeshes[0].texture_aliases.append(("a", "b.png")),
    "extremes": lambda mesh: setattr(mesh.submeshes[0], "extremes", SQUARE[:2]),
    "skeleton": lambda mesh: setattr(mesh, "skeleton", "a.skeleton"),
    "pose": lambda mesh: mesh.poses.append(Pose("p", 0, np.array([1]), SQUARE[1:2])),
    "lod": lambda mesh: mesh.lods.append(LodLevel(9.0, "far.mesh")),
    "binormal": with_element(Semantic.BINORMAL, 3),
    "specular": with_element(Semantic.SPECULAR, 4),
    "second UVs": with_element(Semantic.UV, 2, 1),
}


@pytest.mark.parametrize("output", ["a.mesh.xml", "a.glb", "a.obj", "a.ply", "a.stl", "a.off"])
def test_any_one_feature_of_a_mesh(tmp_path, output):
    def changed(add):
        add(mesh := square())
        return encode(mesh)[0]

    plain = square()
    plain.submeshes[0].vertices.elements.pop()
    account = Account(tmp_path, "a.mesh", encode(square() if output[2:] not in ("stl", "off") else plain)[0], [output])
    assert not account.warnings(output)
    account.check(((label, changed(add)) for label, add in FEATURES.items()), len(FEATURES))


@pytest.mark.parametrize(
    ("output", "options", "is_rewritten"),
    [
        ("a.glb", {}, True),
        ("a.obj", {}, True),
        ("a.bscene", {}, False),
        ("a.bscene", {"bundle": True}, True),
        ("a.mesh", {}, True),
        ("a.bscene", {"tangents": True}, True),
        ("a.glb", {"tangents": True}, True),
    ],
)
def test_a_named_mesh_loses_what_was_not_read_only_if_it_is_rewritten(tmp_path, output, options, is_rewritten):
    text = encode(square(), "mesh-xml")[0].replace(b"<submeshes>", b'<submeshes kind="hull">')
    (tmp_path / "b.mesh.xml").write_bytes(text)
    nodes = [Node(name, objects=[Entity(name, "b.mesh")]) for name in "ab"]
    ogretool.save(Scene(Node(children=nodes)), tmp_path / "a.scene")
    result = ogretool.convert(tmp_path / "a.scene", tmp_path / "out" / output, **options)
    losses = [(each.path.rpartition("/")[2], each.line) for each in result.findings if "kind of" in each.message]
    assert losses == [("b.mesh.xml", 3)] * is_rewritten
