import numpy as np
import pytest

from ogretool import AssetError
from ogretool.formats.mesh.reader import read_chunks
from ogretool.model.mesh import Mesh, Semantic, SubMesh, VertexData, VertexElement
from ogretool.model.mesh.extras import LodLevel
from ogretool.model.mesh.vertex_types import VERTEX_TYPES, from_floats, to_floats
from tests.meshes.binary_files import big, little
from tests.meshes.samples import SQUARE, decode, edge_list, encode, everything, plain, square

chunk, pack = little.chunk, little.pack


def refusal(data):
    with pytest.raises(AssetError) as caught:
        decode(data)
    return caught.value


def test_everything_survives():
    mesh = everything()
    mesh.submeshes[0].texture_aliases = [("skin", "red.png")]
    mesh.lods.append(LodLevel(30.0, "far.mesh"))
    data, losses = encode(mesh)
    again, findings = decode(data)
    assert (plain(again), losses, findings) == (plain(mesh), [], [])
    assert encode(again)[0] == data
    assert again.lods[0].submeshes[0].buffer is again.lods[1].submeshes[0].buffer
    assert all(each.size == each.stated_size for each in read_chunks(data))


@pytest.mark.parametrize("wide", [False, True])
def test_a_small_submesh_gets_the_same_bytes_as_any_other(monkeypatch, wide):
    mesh = Mesh(shared_vertices=VertexData.from_arrays(np.eye(3)))
    mesh.submeshes.append(SubMesh("Stone", None, np.array([0, 1, 2]), wide_indices=wide))
    quick = encode(mesh)
    monkeypatch.setattr("ogretool.formats.mesh.writer._FEW_INDICES", 0)
    assert encode(mesh) == quick


def test_version_1_8_holds_as_much():
    data, losses = encode(everything(), mesh_version="1.8")
    assert (plain(decode(data)[0]), losses) == (plain(everything()), [])


@pytest.mark.parametrize("version", ["1.41", "1.40"])
def test_older_versions_say_what_they_lose(version):
    data, losses = encode(everything(), mesh_version=version)
    mesh = decode(data)[0]
    assert losses == [
        f"version {version} cannot hold the normals of 1 pose",
        f"version {version} cannot hold the normals in 2 morph keys",
        f"version {version} cannot hold the base key of 1 animation",
    ]
    assert plain(mesh.lods) == plain(everything().lods)
    assert np.array_equal(mesh.poses[0].offsets, everything().poses[0].offsets)


def test_levels_of_detail_that_old_versions_cannot_hold():
    mesh = square()
    mesh.lods = [LodLevel(100.0, "far.mesh")]
    assert decode(encode(mesh, mesh_version="1.40")[0])[0].lods[0].mesh == "far.mesh"
    mesh.lod_strategy = "pixel_count"
    assert decode(encode(mesh, mesh_version="1.41")[0])[0].lod_strategy == "pixel_count"
    assert "cannot hold the strategy pixel_count" in encode(mesh, mesh_version="1.40")[1][0]
    mixed = everything()
    mixed.lods.append(LodLevel(30.0, "far.mesh"))
    data, losses = encode(mixed, mesh_version="1.8")
    assert (decode(data)[0].lods, "3 levels of detail left out" in losses[0]) == ([], True)


def with_element(number, semantic=Semantic.UV):
    mesh = square()
    kind = VERTEX_TYPES[number]
    data = np.random.default_rng(number).integers(1, 100, (4, kind.components)).astype(kind.component)
    mesh.submeshes[0].vertices.elements[2] = VertexElement(semantic, number, data)
    return mesh


@pytest.mark.parametrize("number", VERTEX_TYPES)
def test_every_vertex_type_survives_binary_and_xml(number):
    for semantic in (Semantic.UV, Semantic.DIFFUSE, Semantic.TANGENT):
        mesh = with_element(number, semantic)
        for name in ("mesh", "mesh-xml"):
            assert plain(decode(encode(mesh, name)[0], name)[0].submeshes) == plain(mesh.submeshes)


def test_packed_and_swapped_types_decode_as_a_shader_sees_them():
    packed = np.array([[511 | (1024 - 511) << 10 | 3 << 30]], np.uint32)
    assert to_floats(35, packed).tolist() == [[1, -1, 0, -1]]
    assert from_floats(35, np.array([[1, -1, 0, -1]])).tolist() == packed.tolist()
    assert to_floats(10, np.array([[0, 0, 255, 255]], np.uint8)).tolist() == [[1, 0, 0, 1]]


@pytest.mark.parametrize(
    ("number", "options", "written", "losses"),
    [
        (37, {}, 37, 0),
        (37, {"ogre": "1.12"}, 1, 1),
        (31, {"ogre": "1.12"}, 31, 0),
        (30, {"mesh_version": "1.8"}, 11, 0),
    ],
)
def test_vertex_types_are_fitted_to_the_target(number, options, written, losses):
    mesh = with_element(number)
    data, said = encode(mesh, **options)
    vertices = decode(data)[0].submeshes[0].vertices
    assert (vertices.elements[2].type, len(said)) == (written, losses)
    assert np.array_equal(vertices.floats(Semantic.UV), mesh.submeshes[0].vertices.floats(Semantic.UV))


@pytest.mark.parametrize(("index", "bits"), [(65535, 16), (65536, 32)])
def test_indices_widen_only_when_needed(index, bits):
    vertices = VertexData.from_arrays(np.zeros((70000, 3)))
    submesh = decode(encode(Mesh([SubMesh("M", vertices, np.array([0, 1, index]))]))[0])[0].submeshes[0]
    assert (submesh.index_bits, submesh.indices.tolist()) == (bits, [0, 1, index])


def test_the_writer_refuses_what_would_make_a_damaged_file():
    with pytest.raises(AssetError, match="line break"):
        encode(square("two\nlines"))
    mesh = square()
    mesh.submeshes[0].indices = np.array([0, 1, -1])
    with pytest.raises(AssetError, match="submesh 0: index -1 is out of range"):
        encode(mesh)
    with pytest.raises(AssetError, match="shaped"):
        encode(Mesh([], VertexData(5, [VertexElement.of_floats(Semantic.POSITION, SQUARE)])))
    with pytest.raises(AssetError, match="at most 65,535 submeshes"):
        encode(Mesh(square().submeshes * 65536))


@pytest.mark.parametrize("builder", [little, big])
@pytest.mark.parametrize(("version", "v"), [("1.10", 0.75), ("1.20", 0.25)])
def test_early_versions(builder, version, v):
    arrays = [
        builder.chunk(0x5100, builder.corners(), size=0),
        builder.chunk(0x5200, builder.pack("3I", *[0x04030201] * 3)),
        builder.chunk(0x5300, builder.pack("H6f", 2, *[0.25] * 6)),
        builder.chunk(0x5300, builder.pack("H9f", 3, *[0.25] * 9)),
    ]
    geometry = builder.chunk(0x5000, builder.pack("I", 3), builder.corners(), *arrays)
    mesh, findings = decode(builder.mesh(version, builder.submesh(geometry), builder.bounds()) + builder.chunk(0x2201))
    rows = [element.data[1].tolist() for element in mesh.submeshes[0].vertices.elements]
    assert rows == [[1, 0, 0], [1, 0, 0], [1, 2, 3, 4], [0.25, v], [0.25] * 3]
    assert [finding.rule for finding in findings] == ["mesh/colour-order"] * (builder is big)


def test_big_endian_chunks_read_like_little_ones():
    def file(builder):
        weight = builder.chunk(0x4100, builder.pack("IHf", 2, 1, 0.5))
        move = builder.chunk(0xC111, builder.pack("I3f", 1, 1, 2, 3))
        poses = builder.chunk(0xC000, builder.chunk(0xC100, b"p\n", builder.pack("H?", 1, False), move))
        return builder.mesh("1.100", builder.submesh(builder.geometry(), weight), builder.bounds(), poses)

    assert encode(decode(file(big))[0]) == encode(decode(file(little))[0])


def test_edge_lists_of_1_30_are_grouped_by_vertex_set():
    triangles = [pack("8I4f", 0, vertex_set, *[0, 1, 2] * 2, 0, 0, 1, 0) for vertex_set in (1, 0)]
    groups = [chunk(0xB110, pack("II6I?", each, 1, 1 - each, 99, 0, 1, 0, 1, True)) for each in (0, 1)]
    lists = chunk(0xB000, chunk(0xB100, pack("H?II", 0, False, 2, 2), *triangles, *groups))
    submesh = little.submesh(little.geometry())
    (edges,) = decode(little.mesh("1.30", submesh, submesh, little.bounds(), lists))[0].edge_lists
    assert (edges.closed, edges.triangles["vertex_set"].tolist()) == (False, [0, 1])
    assert [(g.first_triangle, g.triangle_count, g.edges["triangles"][0, 0]) for g in edges.groups] == [
        (0, 1, 0),
        (1, 1, 1),
    ]


@pytest.mark.parametrize("size", [0, 100, 150])
def test_wrong_lengths_are_no_damage(size):
    mesh, findings = decode(little.mesh("1.40", little.submesh(little.geometry()), little.bounds(), size=size))
    assert (mesh.submeshes[0].indices.tolist(), findings) == ([0, 1, 2], [])


@pytest.mark.parametrize(
    ("version", "words"), [("1.00", "version 1.00"), ("2.1 R2", "Ogre-next"), ("1.9", "1.9 is unknown")]
)
def test_other_versions_are_refused_by_name(version, words):
    error = refusal(little.triangle(version))
    assert (error.rule, words in error.message) == ("mesh/unsupported-version", True)


def test_every_truncation_is_refused_with_an_offset():
    data = encode(everything())[0]
    for length in range(len(data)):
        assert 0 <= refusal(data[:length]).offset <= length


def test_an_old_file_cut_between_its_parts_is_noticed():
    data = encode(everything(), mesh_version="1.8")[0]
    starts = {each.name: each.offset for each in read_chunks(data)}
    assert "before its bounds" in refusal(data[: starts["bounds"]]).message
    assert "inside the poses chunk" in refusal(data[: starts["pose vertex"]]).message
    assert [finding.rule for finding in decode(data[: starts["poses"]])[1]] == ["mesh/cut-short"]


def altered(name, skip, fields, value):
    """`everything`, with a field overwritten in the last chunk of a name; and where that field is."""
    data = encode(everything())[0]
    offset = [each.offset for each in read_chunks(data) if each.name == name][-1] + 6 + skip
    field = pack(fields, value)
    return data[:offset] + field + data[offset + len(field) :], offset


@pytest.mark.parametrize(
    ("name", "skip", "fields", "noun"),
    [
        ("submesh", 21, "I", "vertex"),
        ("bone weight", 16, "I", "vertex"),
        ("shared bone weight", 0, "I", "vertex"),
        ("generated level", 12, "I", "earlier level"),
        ("generated level", 4, "I", "buffer"),
        ("pose", 6, "H", "submesh"),
        ("pose vertex", 0, "I", "vertex"),
        ("track", 2, "H", "submesh"),
        ("pose reference", 0, "H", "pose"),
        ("extremes", 0, "H", "submesh"),
    ],
)
def test_a_bad_index_is_refused_at_its_offset(name, skip, fields, noun):
    data, offset = altered(name, skip, fields, 99)
    error = refusal(data)
    assert (error.rule, error.offset, error.message.startswith(f"{noun} index")) == ("mesh/bad-index", offset, True)


@pytest.mark.parametrize(
    ("name", "skip"), [("submesh", 16), ("geometry", 0), ("edge list", 4), ("edge list", 8), ("edge group", 12)]
)
def test_an_oversized_count_is_refused(name, skip):
    data, offset = altered(name, skip, "I", 0xFFFFFFFF)
    assert refusal(data).offset >= offset


@pytest.mark.parametrize(("name", "skip"), [("edge list", 0), ("edge list", 16), ("edge list", 20), ("edge group", 24)])
def test_an_edge_list_with_a_bad_index_is_reported_and_left_out(name, skip):
    mesh, (finding,) = decode(altered(name, skip, "H", 99)[0])
    assert (mesh.edge_lists, finding.rule, finding.severity) == ([], "mesh/bad-index", "error")
    assert finding.offset


def test_edge_lists_mark_manual_levels():
    mesh = square()
    mesh.lods, mesh.edge_lists = [LodLevel(5.0, "far.mesh")], [edge_list()]
    data = encode(mesh)[0]
    assert sum(each.name == "edge list" for each in read_chunks(data)) == 2
    assert len(decode(data)[0].edge_lists) == 1


def with_geometry(geometry, version="1.100"):
    return little.mesh(version, little.submesh(geometry), little.bounds())


LEVELS = chunk(0x8000, b"distance_box\n", pack("H", 2), chunk(0x8110, pack("f", 1), b"far.mesh\n"))
DAMAGE = {
    "not an OGRE mesh: it starts": b"garbage here",
    "its version reads": little.rig(),
    "no vertex element type 77": with_geometry(little.geometry([(0, 77, 1, 0, 0)])),
    "no vertex element semantic 0": with_geometry(little.geometry([(0, 2, 0, 0, 0)])),
    "starts at byte 4": with_geometry(little.geometry([(0, 2, 1, 4, 0)])),
    "its elements take 12": with_geometry(little.geometry(stride=16)),
    "has no declared element": with_geometry(little.geometry([(1, 2, 1, 0, 0)])),
    "buffer 1 is declared": with_geometry(little.geometry([(0, 2, 1, 0, 0), (1, 2, 4, 0, 0)])),
    "cannot have 65 elements": with_geometry(little.geometry([(0, 0, 7, 0, 0)] * 65, 260, bytes(780))),
    "no data follows": with_geometry(chunk(0x5000, pack("I", 3))),
    "not 9": with_geometry(chunk(0x5000, pack("I", 3), little.corners(), chunk(0x5300, pack("H", 9))), "1.20"),
    "a geometry chunk (5000) has to come": with_geometry(little.bounds()),
    "no operation 50": little.triangle("1.100", before=chunk(0x4010, pack("H", 50))),
    "no chunk of id 1234": little.triangle("1.8", before=chunk(0x1234)),
    "shared vertices are repeated": little.triangle("1.100", little.geometry(), little.geometry()),
    "levels of detail are repeated": little.triangle("1.100", LEVELS, LEVELS),
    "edge lists are repeated": little.triangle("1.100", chunk(0xB000), chunk(0xB000)),
    "after the levels of detail": little.triangle("1.100", LEVELS, little.submesh(b"")),
    "no whole number of extreme": little.triangle("1.100", chunk(0xE000, bytes(6))),
    "the mesh has none": little.triangle("1.100", chunk(0xC000, chunk(0xC100, b"p\n", bytes(3)))),
    "(pose), not 3": little.triangle(
        "1.8", chunk(0xD000, chunk(0xD100, b"a\n", bytes(4), chunk(0xD110, pack("HH", 3, 1))))
    ),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_damage_is_named(words):
    error = refusal(DAMAGE[words])
    assert words in error.message
    assert error.offset is not None


@pytest.mark.parametrize(
    ("data", "rule"),
    [
        (little.triangle("1.100") + bytes(8), "mesh/unknown-chunk"),
        (little.triangle("1.100", chunk(0x7000, pack("IHf", 0, 0, 1))), "mesh/unused-data"),
        (little.triangle("1.100", chunk(0xA000, chunk(0xA100, pack("H", 5), b"x\n"))), "mesh/unused-data"),
    ],
)
def test_what_ogre_passes_over_is_reported(data, rule):
    mesh, findings = decode(data)
    assert (len(mesh.submeshes), [finding.rule for finding in findings]) == (1, [rule])


def test_a_long_run_of_weights_is_one_chunk():
    run = chunk(0x4100, pack("IHf", 1, 2, 0.5)) * 500
    data = little.mesh("1.100", little.submesh(little.geometry(), run), little.bounds())
    assert [each.count for each in read_chunks(data) if each.name == "bone weight"] == [500]
    assert decode(data)[0].submeshes[0].vertices.weights.tolist() == [(1, 2, 0.5)] * 500


def test_a_skeleton_lists_its_bones_animations_and_links():
    for builder in (little, big):
        parts = [
            builder.bone("hip", 0),
            builder.bone("knee", 1, scale=(2, 2, 2)),
            builder.chunk(0x3000, builder.pack("HH", 1, 0)),
        ]
        data = builder.skeleton(*parts, builder.animation("walk"), builder.chunk(0x5000, b"more.skeleton\n", bytes(4)))
        skeleton = decode(data, "skeleton")[0]
        knee, (walk,) = skeleton.bones[1], skeleton.animations
        assert (knee.name, knee.parent, knee.rest) == ("knee", 0, ((1, 2, 3), (1, 0, 0, 0), (2, 2, 2)))
        assert (walk.name, walk.length, len(walk.tracks), walk.key_count, walk.base) == ("walk", 2.5, 1, 2, ("", 0))
        assert [link.skeleton for link in skeleton.links] == ["more.skeleton"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (little.skeleton(version="1.00"), "version 1.00"),
        (little.rig() + little.bone("twin", 1), "both have handle 1"),
        (little.rig() + little.animation("walk", bone=7), "no bone with handle 7"),
        (little.rig() + little.animation("walk")[:-50], "inside the track chunk"),
        (little.rig() + chunk(0x1234), "no chunk of id 1234"),
    ],
)
def test_a_damaged_skeleton_is_refused(data, words):
    with pytest.raises(AssetError, match=words):
        decode(data, "skeleton")
