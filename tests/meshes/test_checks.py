from dataclasses import replace

import numpy as np
import pytest

import ogretool
from ogretool.checks.mesh import RULES
from ogretool.model.mesh import Bounds, Mesh, Semantic, SubMesh, VertexData, VertexElement
from ogretool.model.mesh.extras import VertexTrack
from tests.meshes.binary_files import little
from tests.meshes.samples import SQUARE, encode, everything, square, weights


@pytest.fixture
def rules_of(tmp_path):
    """Validates a file beside a skeleton of two bones."""
    (tmp_path / "rig.skeleton").write_bytes(little.rig())

    def check(subject, name="subject.mesh", **options):
        (tmp_path / name).write_bytes(encode(subject)[0] if isinstance(subject, Mesh) else subject)
        result = ogretool.validate(tmp_path / name, ignore=["reference"], **options)
        assert not result.failures
        return sorted({finding.rule.removeprefix("mesh/") for finding in result.findings})

    return check


def changed(**fields):
    return replace(everything(), **fields)


def with_element(semantic, number, rows):
    mesh = square()
    elements = mesh.submeshes[0].vertices.elements
    elements[:] = [*(each for each in elements if each.semantic != semantic), VertexElement(semantic, number, rows)]
    return mesh


def with_submesh(**fields):
    return Mesh([replace(square().submeshes[0], **fields)])


def with_weights(*first_vertex):
    rows = [(0, bone, weight) for bone, weight in first_vertex] + [(vertex, 0, 1) for vertex in (1, 2, 3)]
    return changed(shared_vertices=replace(everything().shared_vertices, weights=weights(*rows)))


def with_tracks(*tracks):
    return changed(animations=[replace(everything().animations[0], tracks=list(tracks))])


HALVES = with_element(Semantic.UV, 37, SQUARE[:, :2].astype(np.float16))
NOT_FINITE = np.where(SQUARE == 1, np.nan, SQUARE)
XML = encode(square(), "mesh-xml")[0]
WIDE = Mesh([SubMesh("M", VertexData.from_arrays(np.tile(SQUARE, (16385, 1))), np.array([0, 1, 65538]))])
OLD = encode(everything(), mesh_version="1.8")[0]
FAULTS = [
    ("unsupported-version", little.triangle("1.00")),
    ("old-version", little.triangle("1.41")),
    ("bad-index", little.triangle("1.100").replace(little.pack("3H", 0, 1, 2), little.pack("3H", 0, 1, 3))),
    ("non-finite", with_element(Semantic.POSITION, 2, NOT_FINITE)),
    ("non-finite-attribute", with_element(Semantic.NORMAL, 2, NOT_FINITE)),
    ("non-finite-attribute", changed(poses=[replace(everything().poses[0], offsets=NOT_FINITE[:2])])),
    ("bad-bounds", changed(bounds=Bounds((1, 1, 1), (0, 0, 0), 2))),
    ("small-bounds", changed(bounds=Bounds((0, 0, 0), (1, 0.9, 1), 2))),
    ("small-bounds", little.mesh("1.100", little.submesh(little.geometry()))),
    ("small-radius", changed(bounds=Bounds((0, 0, 0), (1, 1, 1), 1))),
    ("empty", Mesh()),
    ("empty", with_submesh(vertices=VertexData(0, []), indices=np.empty(0, int))),
    ("partial-primitive", with_submesh(indices=np.arange(4))),
    ("degenerate-triangles", with_submesh(indices=np.array([0, 1, 1]))),
    ("colour-order", with_element(Semantic.DIFFUSE, 4, np.eye(4, dtype=np.uint8))),
    ("texture-alias", with_submesh(texture_aliases=[("a", "b.png")])),
    ("lod-order", changed(lods=everything().lods[::-1])),
    ("lod-order", changed(lod_strategy="pixel_count")),
    ("bad-animation", changed(animations=everything().animations * 2)),
    ("bad-animation", with_tracks(VertexTrack(0, False))),
    ("bad-animation", with_tracks(VertexTrack(1, False), VertexTrack(1, True))),
    ("bad-skeleton", little.rig() + little.bone("bone0", 2)),
    ("bad-skeleton", little.rig() + little.bone("far", 5)),
    ("bad-skeleton", little.rig() + little.animation("walk") * 2),
    ("bad-skeleton", little.rig(257)),
    ("bad-skeleton", little.rig() + little.animation("walk").replace(b"\n\0\0\0\0", b"run\n\0\0\0\0", 1)),
    ("bad-bone-parent", little.rig() + little.chunk(0x3000, little.pack("HH", 1, 1))),
    ("bone-order", little.skeleton(little.bone("hand", 1), little.bone("arm", 0))),
    ("bone-keys", little.rig() + little.animation("walk").replace(little.pack("f", 2.5), little.pack("f", -1))),
    ("missing-bone", with_weights((2, 1))),
    ("bad-weights", with_weights((0, 0))),
    ("bad-weights", with_weights((0, 2), (1, -1))),
    ("unnormalised-weights", with_weights((0, 0.5))),
    ("too-many-weights", with_weights(*[(0, 0.2)] * 5)),
    ("unweighted-vertices", with_weights()),
    ("unused-data", changed(skeleton=None)),
    ("unknown-chunk", little.triangle("1.100") + bytes(6)),
    ("cut-short", OLD[: OLD.index(b"talk") - 12]),
    ("wrong-count", XML.replace(b'count="2"', b'count="3"')),
    ("narrow-indices", encode(WIDE, "mesh-xml")[0].replace(b'use32bitindexes="true"', b"")),
    ("decimal-comma", XML.replace(b'x="1"', b'x="1,0"')),
]


@pytest.mark.parametrize(("rule", "subject"), FAULTS, ids=[rule for rule, _ in FAULTS])
def test_each_fault_fires_its_rule_alone(rules_of, rule, subject):
    assert rules_of(subject) == [rule]


def test_a_type_is_unsupported_only_in_the_release_that_lacks_it(rules_of):
    assert (rules_of(HALVES, ogre="1.12"), rules_of(HALVES)) == (["unsupported-type"], [])


def test_a_material_library_has_to_be_there(rules_of):
    text = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    assert (rules_of(b"mtllib gone.mtl\n" + text, "a.obj"), rules_of(text, "a.obj")) == (["missing-mtl"], [])


def test_a_damaged_skeleton_is_reported_once(rules_of, tmp_path):
    (tmp_path / "rig.skeleton").write_bytes(little.rig()[:-1])
    assert rules_of(everything()) == ["file/unreadable"]


def test_every_rule_has_a_test():
    tested = {rule for rule, _ in FAULTS} | {"unsupported-type", "missing-mtl", "chunk-length", "chunk-past-end"}
    assert {f"mesh/{rule}" for rule in tested} == {rule.name for rule in RULES}


@pytest.mark.parametrize(
    "subject",
    [
        everything(),
        OLD,
        encode(everything(), "mesh-xml")[0].replace(b"\xe9", b""),
        little.rig() + little.animation("walk"),
        changed(bounds=Bounds((0, 0, 0), (0.999999, 1, 0.333333), 1.45296)),
        changed(skeleton="elsewhere.skeleton"),
        with_submesh(indices=np.array([0, 1, 1, 2]), operation=5),
        with_element(Semantic.DIFFUSE, 4, np.full((4, 4), 200, np.uint8)),
    ],
    ids=lambda _: "",
)
def test_no_rule_fires_on_a_sound_file(rules_of, subject):
    assert rules_of(subject, ogre="1.12") == []
