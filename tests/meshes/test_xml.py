import numpy as np
import pytest
from hypothesis import given, strategies as st

from ogretool import AssetError
from ogretool.formats.common.numbers import format_float
from ogretool.formats.common.rows import format_rows, parse_words
from ogretool.formats.mesh_xml.runs import cut_runs
from ogretool.model.mesh import OPERATION_NAMES, Mesh, Semantic, SubMesh, VertexData, VertexElement
from ogretool.model.mesh.extras import LodLevel
from tests.meshes.samples import SQUARE, decode, encode, everything, plain, square

VERTEX = '<vertex><position x="{}" y="0" z="0"/>{}</vertex>'


def read(text):
    return decode(text, "mesh-xml")


def document(submesh="", faces='<face v1="0" v2="1" v3="2"/>', buffer="", each="", after="", x="1"):
    vertices = "\n".join(VERTEX.format(value, each) for value in (0, x, 2))
    return (
        f'<mesh><submeshes>\n<submesh material="M" {submesh}>\n<faces>{faces}</faces>\n<geometry vertexcount="3">\n'
        f'<vertexbuffer positions="True" {buffer}>\n{vertices}\n</vertexbuffer></geometry></submesh></submeshes>\n'
        f"{after}</mesh>"
    )


def test_all_but_edge_lists_survives():
    mesh = everything()
    mesh.submeshes[0].texture_aliases = [("skin", "red.png")]
    mesh.lods.append(LodLevel(30.0, "far.mesh"))
    data, losses = encode(mesh, "mesh-xml")
    mesh.edge_lists = []
    assert (plain(read(data)[0]), losses) == (plain(mesh), ["left out of the XML: 1 edge list"])


def random_mesh(count=3000):
    random = np.random.default_rng(1)
    positions = (random.normal(size=(count, 3)) * 10.0 ** random.integers(-6, 6, (count, 1))).astype(np.float32)
    positions[5:7] = (-0.0, np.inf, 1e-45), (-405145616384, 1e6, 3e38)
    colours = random.integers(0, 256, (count, 4)).astype(np.uint8)
    vertices = VertexData.from_arrays(positions, colours=colours, uvs=[random.random((count, 2))] * 2)
    return Mesh([SubMesh("M", vertices, random.integers(0, count, 3 * count))])


@pytest.mark.parametrize(
    "restyle",
    [
        lambda data: data,
        lambda data: data.replace(b'"', b"'"),
        lambda data: data.replace(b"\n", b"\r\n").replace(b"/>", b" />"),
        lambda data: data.replace(b"\n", b""),
        lambda data: data.replace(b'1"/></vertex>', b'1"/><!-- odd --></vertex>'),
        lambda data: data.replace(b'7" v2', b'7"  v2'),
        lambda data: data.replace(b'value="0.2', b'value=" 0.2'),
        lambda data: data.decode().encode("utf-16"),
    ],
)
def test_floats_are_exact_in_bulk_and_one_by_one(restyle):
    mesh = random_mesh()
    again, findings = read(restyle(encode(mesh, "mesh-xml")[0]))
    assert encode(again) == encode(mesh)
    assert all(finding.severity == "note" for finding in findings)


def test_regular_records_never_reach_the_parser():
    data = encode(random_mesh(), "mesh-xml")[0]
    rest, runs = cut_runs(data)
    assert [(run.tag, run.count) for run in runs] == [("face", 2998), ("vertex", 2998)]
    assert rest.count(b"\n") == data.count(b"\n")


def test_a_run_inside_a_comment_is_no_data():
    faces = '<face v1="2" v2="1" v3="0"/>\n' * 50
    mesh = read(document(faces=f'<!-- {faces} --><face v1="0" v2="1" v3="2"/>'))[0]
    assert mesh.submeshes[0].indices.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("bad", "words"), [("3", "out of range"), ("1.5", "whole number"), ("1_0", "not a number"), ("", "not a number")]
)
def test_a_fault_deep_in_a_run_has_its_own_line(bad, words):
    faces = ['<face v1="0" v2="1" v3="2"/>'] * 2000
    faces[1500] = faces[0].replace('"1"', f'"{bad}"')
    with pytest.raises(AssetError, match=words) as caught:
        read(document(faces="\n".join(faces)))
    assert caught.value.line == 1503


@pytest.mark.parametrize("odd_one", [0, 30_000, 79_000])
def test_a_run_long_enough_for_threads_keeps_every_record_in_its_place(odd_one, monkeypatch):
    monkeypatch.setattr("ogretool.formats.mesh_xml.runs._LONG_RUN", 0)
    rows = np.random.default_rng(0).integers(3, size=(80_000, 3))
    faces = [f'<face v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in rows.tolist()]
    faces[odd_one] = faces[odd_one].replace(" v2", "  v2")
    assert read(document(faces="\n".join(faces)))[0].submeshes[0].indices.tolist() == rows.ravel().tolist()


WORDS = st.one_of(st.from_regex(r"-?[0-9]{0,9}\.?[0-9]{1,9}", fullmatch=True), st.text("0123456789.-+e", max_size=4))


@given(st.lists(WORDS, max_size=3), st.integers(0, 20))
def test_bulk_parsing_agrees_with_float(words, place):
    words = ["-0", "12.5"] * place + words + ["7."] * (20 - place)
    text = "".join(f"{word} " for word in words).encode()
    try:
        expected = np.array([float(word) for word in words])
    except ValueError:
        with pytest.raises(ValueError, match="could not convert"):
            parse_words(text)
    else:
        assert parse_words(text).tobytes() == expected.tobytes()


def test_bulk_formatting_agrees_with_formatting_one_by_one():
    random = np.random.default_rng(0)
    edges = [
        0,
        -0.0,
        1e-4,
        9.9999e-5,
        0.1,
        999.99994,
        1000.0001,
        10000,
        999999.94,
        -1.1754944e-38,
        np.nan,
        -np.inf,
    ]
    floats = np.float32([*edges, *(random.normal(size=5000) * 10.0 ** random.integers(-6, 6, 5000))])
    wholes = np.array([0, 9999, 10000, 100000001, 2**32 - 1, *range(len(floats) - 5)], np.uint32)
    expected = "".join(
        f"<{whole}% {format_float(value)}>" for whole, value in zip(wholes, floats.tolist(), strict=True)
    )
    assert b"".join(format_rows("<{}% {}>", [wholes, floats])).decode() == expected


@pytest.mark.parametrize("operation", [1, 2, 3, 5, 6, 9, 68])
def test_every_operation_keeps_its_indices(operation):
    mesh = square()
    mesh.submeshes[0].operation = operation
    data = encode(mesh, "mesh-xml")[0]
    assert OPERATION_NAMES[operation].encode() in data
    assert plain(read(data)[0]) == plain(mesh)


def test_stored_bounds_give_way_to_moved_vertices():
    data = encode(everything(), "mesh-xml")[0]
    assert read(data)[0].bounds == everything().bounds
    assert read(data.replace(b'<position x="1"', b'<position x="50"'))[0].bounds is None


def test_what_xml_cannot_hold_is_counted():
    mesh = square()
    vertices = mesh.submeshes[0].vertices
    vertices.elements += [
        VertexElement.of_floats(Semantic.BLEND_WEIGHTS, SQUARE),
        VertexElement.of_floats(Semantic.NORMAL, SQUARE, 1),
        VertexElement(Semantic.UV, 12, np.full((4, 1), 0.1), 5),
    ]
    mesh.submeshes[0].indices = np.arange(4)
    assert [loss.removeprefix("left out of the XML: ") for loss in encode(mesh, "mesh-xml")[1]] == [
        "1 index that makes no whole face",
        "1 blend element",
        "1 repeated vertex element",
        "1 gap in the numbers of UV sets",
        "1 vertex element's last digits",
    ]


def test_uv_sets_keep_their_numbers_whatever_their_buffers():
    mesh = square()
    elements = mesh.submeshes[0].vertices.elements
    elements[2].source = 1
    elements.append(VertexElement.of_floats(Semantic.UV, SQUARE[:, :2] * 5, 1))
    uvs = read(encode(mesh, "mesh-xml")[0])[0].submeshes[0].vertices.uvs
    assert [uv.max() for uv in uvs] == [1, 5]


@pytest.mark.parametrize(
    ("buffer", "each", "stored"),
    [
        ('colours_diffuse="true"', '<colour_diffuse value="1 0.5 0.498039"/>', [255, 127, 127, 255]),
        ('texture_coords="1" texture_coord_dimensions_0="short2"', '<texcoord u="0.25" v="1"/>', [16384, -1]),
        (
            'texture_coords="1" texture_coord_dimensions_0="ubyte4"',
            '<texcoord u="1" v="0" w="0" x="0.2"/>',
            [255, 0, 0, 51],
        ),
        ('texture_coords="1" texture_coord_dimensions_0="colour_argb"', '<texcoord u="1 0 0 1"/>', [0, 0, 255, 255]),
        ('texture_coords="1" tangents="False" tangent_dimensions="0"', '<texcoord v="2" u="1"/>', [1, 2]),
    ],
)
def test_ogres_own_element_types(buffer, each, stored):
    mesh, findings = read(document(buffer=buffer, each=each))
    assert (mesh.submeshes[0].vertices.elements[1].data[0].tolist(), findings) == (stored, [])


def test_old_and_sloppy_spellings():
    detail = '<levelofdetail strategy="Distance"><lodmanual fromdepthsquared="400" meshname="a"/></levelofdetail>'
    text = document('usesharedvertices="true"', after=f'<sharedgeometry vertexcount="0"/>{detail}', x="-1.#INF00")
    mesh = read(text)[0]
    assert (mesh.shared_vertices, mesh.lod_strategy, mesh.lods[0].value) == (None, "distance_box", 20)
    assert mesh.submeshes[0].vertices.positions[1, 0] == -np.inf


WEIGHT = '<boneassignments><vertexboneassignment vertexindex="0" boneindex="0" weight="1"/></boneassignments>'


@pytest.mark.parametrize(
    ("text", "rule", "line"),
    [
        (document(x="1,5"), "mesh/decimal-comma", 7),
        (document().replace('count="3"', 'count="0"'), "mesh/wrong-count", 4),
        (document(each='<normal x="0" y="0" z="1"/>'), "mesh/unused-data", 6),
        (document(after="<materials/>"), "mesh/unused-data", 10),
        (document(after=WEIGHT), "mesh/unused-data", 10),
        (document(after='<submeshnames><submeshname name="a" index="4"/></submeshnames>'), "mesh/unused-data", 10),
    ],
)
def test_what_ogre_reads_otherwise_is_reported(text, rule, line):
    mesh, findings = read(text)
    assert [(finding.rule, finding.line) for finding in findings] == [(rule, line)]
    assert mesh.submeshes[0].vertices.count == 3


def test_indices_past_16_bits_are_kept_without_the_flag():
    mesh = Mesh([SubMesh("M", VertexData.from_arrays(np.zeros((65540, 3))), np.array([0, 1, 65538]))])
    again, findings = read(encode(mesh, "mesh-xml")[0].replace(b'use32bitindexes="true"', b""))
    assert (again.submeshes[0].indices[2], [finding.rule for finding in findings]) == (65538, ["mesh/narrow-indices"])


def animated(track, keys=""):
    tracks = f"<tracks><track {track}><keyframes>{keys}</keyframes></track></tracks>"
    return document(after=f'<animations><animation name="a" length="1">{tracks}</animation></animations>')


DAMAGE = {
    "not <mesh>": "<scene/>",
    "did you mean 'triangle_list'": document('operationtype="triangles_list"'),
    "<face> has no v3": document(faces='<face v1="0" v2="1"/>'),
    "has no <normal>": document(buffer='normals="true"'),
    "<texcoord> has no v": document(buffer='texture_coords="1"', each='<texcoord u="0"/>'),
    "three or four numbers": document(buffer='colours_diffuse="true"', each='<colour_diffuse value="1"/>'),
    "cannot have 99 UV sets": document(buffer='texture_coords="99"'),
    "not a whole number from 0 up": document(buffer='texture_coords="-1"'),
    "names no type of UV set": document(buffer='texture_coords="1" texture_coord_dimensions_0="5"'),
    "names no vertex type": document(buffer='stored_position="float9"'),
    "the one before it has 3": document().replace("</geometry>", '<vertexbuffer normals="true"/></geometry>'),
    "cannot have 65 elements": "<mesh><sharedgeometry>"
    + '<vertexbuffer normals="1"/>' * 70
    + "</sharedgeometry></mesh>",
    "has no <geometry>": '<mesh><submeshes><submesh material="M"/></submeshes></mesh>',
    "the mesh has none": animated('target="mesh" type="pose"'),
    "submesh index 3": animated('target="submesh" index="3" type="pose"'),
    "not 'bend'": animated('target="submesh" index="0" type="bend"'),
    "0 positions and 0 normals for 3": animated('target="submesh" index="0" type="morph"', '<keyframe time="0"/>'),
    "pose index 0": animated(
        'target="submesh" index="0" type="pose"', '<keyframe time="0"><poseref poseindex="0"/></keyframe>'
    ),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_damage_is_named_with_its_line(words):
    with pytest.raises(AssetError) as caught:
        read(DAMAGE[words])
    assert words in caught.value.message
    assert caught.value.line
