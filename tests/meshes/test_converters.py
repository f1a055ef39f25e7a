import numpy as np
import pytest

import ogretool
from ogretool import AssetError
from ogretool.core.errors import JobError, LimitError
from ogretool.core.limits import Limits, use_limits
from ogretool.geometry.arrays import area_normals
from ogretool.model.mesh import ADJACENCY, Mesh, Operation, Semantic, SubMesh, VertexData
from ogretool.model.scene import Camera, Entity, Light, ManualGeometry, Node, Plane, Scene
from ogretool.resources.bundle import Bundle
from tests.meshes.samples import SQUARE, coloured_quad, encode, everything, flatten, plain, square, triangle_corners


def scene_of(*nodes):
    return Scene(Node(children=list(nodes)))


def saved(model, folder, **options):
    done = ogretool.save(model, folder / "out.mesh", **options)
    return ogretool.load(done.output).root, [finding.message for finding in done.findings]


def test_a_mirrored_node_keeps_its_fronts_and_tangents():
    scene = scene_of(Node("a", (5, 0, 0), scale=(-2, 1, 1), objects=[Entity("e", everything())]))
    for part in flatten(Bundle(scene, "scene")):
        assert (area_normals(part.positions[part.triangles])[:, 2] > 0).all()
        assert (part.normals == (0, 0, 1)).all()
        assert (part.positions[:, 0].min(), part.positions[:, 0].max()) == (3, 5)
    assert part.tangents[0].tolist() == [-1, 0, 0, 1]


def test_parts_have_only_the_shared_vertices_that_they_use():
    mesh = Mesh([SubMesh("M", None, np.array([3, 1, 2]))], VertexData.from_arrays(SQUARE))
    (part,) = flatten(Bundle(scene_of(Node(objects=[Entity("e", mesh, "Other")])), "scene"))
    assert (len(part.positions), part.material) == (3, "Other")
    assert np.array_equal(part.positions[part.triangles[0]], SQUARE[[3, 1, 2]])


@pytest.mark.parametrize(
    ("operation", "primitives"),
    [(2, [[1, 2], [5, 6]]), (3, [[n, n + 1] for n in range(1, 6)]), (4, [[0, 2, 4]]), (5, [[0, 2, 4], [4, 2, 6]])],
)
def test_adjacency_indices_are_not_drawn(operation, primitives):
    mesh = Mesh([SubMesh("M", VertexData.from_arrays(np.zeros((8, 3))), np.arange(8), operation + ADJACENCY)])
    assert mesh.primitives_of(mesh.submeshes[0]).tolist() == primitives


def test_a_missing_mesh_is_reported_once_and_hidden_entities_are_passed_over():
    entities = [Entity("a", "gone.mesh"), Entity("b", "gone.mesh"), Entity("c", square(), visible=False)]
    bundle = Bundle(scene_of(Node(objects=entities)), "scene")
    assert list(flatten(bundle)) == []
    assert ["2 entities are left out" in finding.message for finding in bundle.report.findings] == [True]
    assert len(list(flatten(bundle, hidden=True))) == 1


def test_instances_count_against_the_limit():
    bundle = Bundle(scene_of(Node(objects=[Entity("e", square())] * 6)), "scene")
    with use_limits(Limits(triangles=11)), pytest.raises(LimitError):
        flatten(bundle)


def test_a_plane_needs_an_up_vector_across_it():
    with pytest.raises(AssetError, match="plane 'p': its up vector"):
        flatten(Bundle(scene_of(Node(objects=[Plane("p", normal=(0, 1, 0), up=(0, 2, 0))])), "scene"))


def test_a_scene_flattens_to_a_submesh_for_each_material(tmp_path):
    bare, wire = Mesh([SubMesh("M", VertexData.from_arrays(SQUARE[:3]), np.empty(0, int))]), square("M")
    wire.submeshes[0].operation = Operation.LINE_STRIP
    objects = [
        ManualGeometry("q", mesh=coloured_quad()),
        Entity("b", bare),
        Entity("w", wire),
        Entity("e", everything()),
    ]
    scene = scene_of(Node("a", objects=[*objects, Light("l"), Light("m"), Camera("c")], user_data={"k": 1}))
    mesh, losses = saved(scene, tmp_path)
    assert [(each.material[:5], each.operation) for each in mesh.submeshes] == [
        ("M", 4),
        ("M", 2),
        ("Stone", 4),
        ("Glass", 4),
    ]
    merged = mesh.submeshes[0].vertices
    assert (merged.colours[-1].tolist(), merged.normals[-1].tolist()) == ([1, 1, 1, 1], [0, 0, 1])
    assert [loss.rpartition("leaves out ")[2] for loss in losses] == [
        "2 lights", "1 camera", "1 user data value", "1 skeleton link", "9 bone weights", "2 levels of detail",
        "1 pose", "1 vertex animation",
        "1 set of extreme points",
    ]  # fmt: skip


@pytest.fixture
def yard():
    ramp = Node("slope", (9, 9, 9), objects=[ManualGeometry("ramp", mesh=coloured_quad()), Light("sun")])
    crate = Node("lid", (0, 0, 2), objects=[Entity("crate", square(), "Wood")])
    return scene_of(ramp, Node("shed", (5, 0, 0), children=[crate]), Node(objects=[Entity("lost", "gone.mesh")]))


def test_one_object_is_exported_in_its_own_space(yard, tmp_path):
    assert saved(yard, tmp_path, object="ramp")[1] == []
    assert (tmp_path / "out.mesh").read_bytes() == encode(coloured_quad())[0]
    crate = saved(yard, tmp_path, object="crate", scale=2, prefix="x_")[0]
    assert (crate.submeshes[0].material, crate.bounds.maximum) == ("Wood", (2, 2, 0))
    assert saved(yard, tmp_path, object="shed", scale=2)[0].bounds.maximum == (2, 2, 4)


def test_a_whole_scene_is_scaled_once(yard, tmp_path):
    assert saved(yard, tmp_path, scale=2)[0].bounds.maximum == (20, 20, 18)


def test_names_that_lead_nowhere_or_to_two_objects(yard, tmp_path):
    with pytest.raises(JobError, match="did you mean 'ramp'"):
        saved(yard, tmp_path, object="rampe")
    with pytest.raises(AssetError, match=r"'gone\.mesh' was not found"):
        saved(yard, tmp_path, object="lost")
    with pytest.raises(AssetError, match=r"no geometry to make a mesh of: gone\.mesh not found"):
        saved(scene_of(yard.root.children[2]), tmp_path)
    assert list(tmp_path.iterdir()) == []
    yard.root.objects.append(Plane("ramp"))
    assert saved(yard, tmp_path, object="ramp")[1] == ["2 objects are named 'ramp'; taking the first"]


def test_scale_and_up_axis_reach_all_of_a_mesh(tmp_path):
    original = everything()
    mesh, warnings = saved(original, tmp_path, scale=3, up_axis="z")
    assert plain(original) == plain(everything())

    def moved(rows):
        return (rows[..., [0, 2, 1]] * (3, 3, -3)).astype(np.float32)

    assert np.array_equal(triangle_corners(mesh), moved(triangle_corners(original)))
    assert np.array_equal(mesh.poses[0].offsets, moved(original.poses[0].offsets))
    assert np.array_equal(mesh.submeshes[0].extremes, moved(SQUARE[:2]))
    key = mesh.animations[0].tracks[1].morph_keys[0]
    assert np.array_equal(key.positions, moved(SQUARE))
    assert (
        key.normals[0].tolist()
        == mesh.poses[0].normals[0].tolist()
        == mesh.shared_vertices.normals[0].tolist()
        == [0, 1, 0]
    )
    assert mesh.submeshes[1].vertices.floats(Semantic.TANGENT)[0].tolist() == [1, 0, 0, -1]
    assert (mesh.bounds.minimum, mesh.bounds.radius, mesh.lods[0].value) == ((-3, -3, -6), 12, 30)
    assert mesh.edge_lists[0].triangles["plane"].tolist() == [[0, 1, 0, -6]]
    assert ["rig.skeleton" in warning for warning in warnings] == [True]


def test_a_scale_past_float32_is_refused(tmp_path):
    with pytest.raises(AssetError, match="past the range of 32-bit floats"):
        saved(square(), tmp_path, scale=1e39)


def test_a_mesh_becomes_a_scene_beside_itself(tmp_path):
    ogretool.save(square(), tmp_path / "a.mesh")
    ogretool.convert(tmp_path / "a.mesh", tmp_path / "a.scene", strict=True)
    (part,) = flatten(ogretool.load(tmp_path / "a.scene"))
    assert (part.node.name, len(part.triangles)) == ("a", 2)


def triangle_mesh(*name):
    shape = ogretool.ManualObject()
    shape.begin()
    shape.position([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
    shape.end()
    return shape.convert_to_mesh(*name)


def test_a_hidden_manual_object_is_left_out_as_a_hidden_entity_is(tmp_path):
    objects = [ManualGeometry(name, mesh=triangle_mesh(), visible=name == "seen") for name in ("seen", "trigger")]
    result = ogretool.save(ogretool.Scene(ogretool.Node(objects=objects)), tmp_path / "all.mesh")
    assert len(ogretool.load(result.output).root.submeshes[0].indices) == 3
    assert ["1 hidden entity" in finding.message for finding in result.findings] == [True]


def test_the_name_given_to_convert_to_mesh_names_its_file(tmp_path):
    entity = ogretool.Entity("first", triangle_mesh("ramp.mesh"))
    ogretool.save(ogretool.Scene(ogretool.Node(objects=[entity])), tmp_path / "a.bscene")
    assert (tmp_path / "a_ramp.mesh").exists()
