"""Skins and morphs as other programs write them: OGRE must put the vertices where glTF does."""

import numpy as np
import pytest

import ogretool
from ogretool import AssetError
from ogretool.converters.route import as_scene
from ogretool.render.pose import posed_scene
from tests.gltf.building import first_mesh, messages
from tests.gltf.judges import our_triangles
from tests.rigs.building import JOINTS, POINTS, WEIGHTS, Limb, dressed, xyzw
from tests.rigs.judges import Player, gap, ogre_corners, our_corners

UPRIGHT = xyzw((1, 0, 0), np.pi / 2)


def in_centimetres():
    """As from Mixamo. The transform of the mesh's own node counts for nothing."""
    limb = Limb(scale=[0.01] * 3, rotation=UPRIGHT, translation=[1, 2, 3])
    limb.node["translation"] = [50, 0, 0]
    return limb


def resting_elsewhere():
    limb = Limb()
    limb.foot |= {"rotation": xyzw((1, 0, 0), 1), "translation": [0, 1.5, 0], "scale": [2, 2, 2]}
    limb.hip["rotation"] = xyzw((0, 0, 1), 0.5)
    return limb


def stepped_and_cubic():
    limb = Limb()
    limb.animate("rotation", [0, 0.9, 1.7], [xyzw((0, 0, 1), angle) for angle in (0, 1, 2)], "STEP", node=3)
    curve = [[0, 0, 0], [0, 1, 0], [4, 0, 0], [0, 0, 3], [0, 2, 0], [0, 0, 0]]
    limb.animate("translation", [0, 2], curve, "CUBICSPLINE", node=2)
    limb.animate("scale", [0, 1, 2], [[1, 1, 1], [0, 0, 0], [2, 2, 2]], node=3)
    return limb


def moving_armature():
    limb = Limb(scale=[2, 2, 2])
    limb.animate("rotation", [0, 2], [xyzw((0, 1, 0), angle) for angle in (0, 3)], node=4)
    return limb


def stretched_along_the_model():
    """The knee turns under an unevenly scaled armature only about that scale's odd axis."""
    limb = Limb(scale=[1, 3, 1])
    del limb.json["animations"], limb.knee["rotation"]
    limb.json["skins"][0] = limb.skin([1, 2, 3])
    limb.animate("rotation", [0, 2], [xyzw((0, 1, 0), angle) for angle in (0, 2)], node=2)
    limb.animate("scale", [0, 2], [[1, 1, 1], [1, 2, 1]], node=1)
    return limb


def two_meshes_two_skins():
    """The second has its own bind shape, and lists the joints in another order."""
    limb = Limb()
    limb.hang(limb.armature, skin=0)
    limb.hang(limb.armature, skin=limb.add("skins", limb.skin([3, 2, 1], np.diag([2, 1, 3, 1]))))
    return limb


def two_bind_poses():
    limb = Limb()
    limb.foot["rotation"] = xyzw((1, 0, 0), 1)
    limb.hang(limb.armature, skin=limb.add("skins", limb.skin([1, 2, 3])))
    return limb


def without_normals_or_matrices():
    """So that vertices are split for flat shading. A node that is no joint stands between two that are."""
    limb = dressed()
    del limb.attributes["NORMAL"], limb.json["skins"][0]["inverseBindMatrices"]
    limb.hip["children"] = [limb.add("nodes", {"children": [2], "translation": [0, 0, 1]})]
    return limb


def resting_morphs():
    limb = Limb()
    limb.morph(POINTS * [1, 0, 0], POINTS[:, [2, 0, 1]], np.zeros((8, 3)))
    limb.json["meshes"][0]["weights"] = [0.5, 0, 0]
    keys = [[0, 0, 0], [0, 1, 0], [2, -2, 0], [0, 0, 0], [1, 0, 0], [0, 0, 0]]
    limb.animate("weights", [0, 2], np.float32(keys).ravel(), "CUBICSPLINE")
    return limb


def tiny_morphs():
    """OGRE drops an offset under a thousandth from a pose without normals."""
    limb = Limb()
    limb.morph(np.full((8, 3), 5e-4), np.zeros((8, 3)))
    limb.animate("weights", [0, 2], [0, 0, 9, 0])
    return limb


def with_scenery():
    limb = Limb(translation=[0, 0, 2])
    limb.hang(limb.armature, name="ground", translation=[4, 0, 0])
    return limb


FILES = [
    Limb, in_centimetres, resting_elsewhere, stepped_and_cubic, moving_armature, stretched_along_the_model,
    two_meshes_two_skins, two_bind_poses, dressed, without_normals_or_matrices, resting_morphs, tiny_morphs,
    with_scenery,
]  # fmt: skip


def as_mesh(make, folder):
    folder.mkdir(exist_ok=True)
    path = make().save(folder)
    return Player(path), ogretool.convert(path, folder / "out" / "limb.mesh", strict=True).output


@pytest.mark.parametrize("make", FILES)
def test_a_mesh_a_scene_and_a_gltf_pose_as_the_file_does(make, tmp_path):
    player, mesh = as_mesh(make, tmp_path)
    scene = ogretool.load(
        ogretool.convert(tmp_path / "in.gltf", tmp_path / "scene" / "limb.bscene", strict=True).output
    )
    again = Player(ogretool.convert(tmp_path / "in.gltf", tmp_path / "again.glb", strict=True).output)
    for time in (0, 0.3, 0.89, 1.3, 2):
        wanted = player.corners("act", time)
        assert gap(our_corners(mesh, "act", time), wanted) < 5e-4
        assert gap(again.corners("act", time), wanted) < 5e-4
        assert gap(our_triangles(posed_scene(scene, "act", time)).reshape(-1, 3), wanted) < 5e-4


def test_ogre_poses_them_as_gltf_does(tmp_path, engines):
    players, meshes = zip(*(as_mesh(make, tmp_path / make.__name__) for make in FILES), strict=True)
    for player, mesh, poses in zip(players, meshes, ogre_corners(*meshes), strict=True):
        assert {clip for clip, _ in poses} == {"act"}
        for moment, corners in poses.items():
            assert gap(corners, player.corners(*moment)) < 5e-4, (mesh, moment)


def test_the_mesh_has_the_worlds_axes_and_units_and_its_bones_no_scale(tmp_path):
    bundle = in_centimetres().load(tmp_path)
    assert first_mesh(bundle).submeshes[0].vertices.positions == pytest.approx(POINTS - (1, 2, 3), abs=1e-4)
    assert {bone.rest.scale for bone in bundle.skeleton("in.skeleton").bones.values()} == {(1, 1, 1)}
    assert [node.name for node in bundle.root.nodes()] == ["", "rig", "thing"]


def test_with_no_clip_the_pose_at_rest_is_the_bind_pose(tmp_path):
    limb = resting_elsewhere()
    assert "do not rest in their bind pose" in messages(limb.load(tmp_path).report)
    del limb.json["animations"]
    corners = our_triangles(as_scene(limb.load(tmp_path))).reshape(-1, 3)
    assert gap(corners, Player(tmp_path / "in.gltf").corners()) < 1e-6


def test_meshes_share_a_skeleton_unless_their_bind_poses_differ(tmp_path):
    counts = [
        len(make().load(tmp_path).generated.skeletons) for make in (two_meshes_two_skins, dressed, two_bind_poses)
    ]
    assert counts == [1, 1, 2]


def test_what_moves_has_a_vertex_buffer_of_its_own(tmp_path):
    limb = dressed()
    limb.attributes["TEXCOORD_0"] = limb.accessor(POINTS[:, :2].copy())
    for has_normals, wanted in (
        (False, [["position"], ["normal"], ["uv0"]]),
        (True, [["position", "normal"], ["uv0"]]),
    ):
        if has_normals:
            limb.primitive["targets"][0]["NORMAL"] = limb.accessor(np.tile(np.float32([1, 0, -1]), (8, 1)))
        mesh = first_mesh(limb.load(tmp_path))
        assert [[each.label for each in buffer] for buffer in mesh.submeshes[0].vertices.buffers().values()] == wanted
    assert mesh.poses[0].name == "wide" and mesh.poses[0].normals == pytest.approx(np.tile([1, 0, 0], (8, 1)), abs=1e-6)


def test_unweighted_vertices_stand_still(tmp_path):
    limb = Limb()
    limb.weigh(JOINTS, WEIGHTS * (POINTS[:, 1:2] < 3))
    result = ogretool.convert(limb.save(tmp_path), tmp_path / "out" / "limb.mesh")
    assert "2 vertices have no weight" in messages(result)
    assert our_corners(result.output, "act", 1.5)[-4:-2] == pytest.approx(POINTS[[7, 7]], abs=1e-6)


def chain(count):
    """A limb with so many more joints on its foot."""
    limb = Limb()
    limb.foot["children"] = [limb.add("nodes", {"name": f"toe{n}", "translation": [0, 0, n]}) for n in range(count)]
    limb.json["skins"][0] = limb.skin([1, 2, 3, *limb.foot["children"]])
    return limb


def test_the_four_largest_weights_are_kept(tmp_path):
    limb = chain(2)
    limb.weigh(np.tile([0, 1, 2, 3], (8, 1)), np.tile([0.05, 0.3, 0.2, 0.2], (8, 1)))
    limb.weigh(np.tile([4, 1, 0, 0], (8, 1)), np.tile([0.15, 0.1, 0, 0], (8, 1)), 1)
    bundle = limb.load(tmp_path)
    weights = first_mesh(bundle).submeshes[0].vertices.weights[:5]
    assert weights["bone"].tolist() == [1, 2, 3, 4, 1]
    assert weights["weight"][:4] == pytest.approx(np.array([0.4, 0.2, 0.2, 0.15]) / 0.95)
    assert "OGRE allows 4 weights, so the smallest are left out on 8 vertices" in messages(bundle.report)


def test_past_the_limit_the_bones_that_matter_least_go(tmp_path):
    limb = chain(300)
    limb.weigh(np.where(JOINTS == 2, 302, JOINTS.astype(int)), WEIGHTS)
    result = ogretool.convert(limb.save(tmp_path), tmp_path / "out" / "limb.mesh")
    assert "OGRE allows 256 bones and the skin has 303, which leaves out 47 bones" in messages(result)
    assert gap(our_corners(result.output, "act", 1.3), Player(tmp_path / "in.gltf").corners("act", 1.3)) < 5e-4


def test_what_a_skeleton_cannot_hold_is_said(tmp_path):
    limb = Limb()
    limb.animate("scale", [0, 2], [[1, 1, 1], [1, 3, 1]], node=3)
    limb.foot |= {"camera": limb.add("cameras", {"type": "perspective", "perspective": {"yfov": 1, "znear": 1}})}
    limb.knee["extras"] = {"twist": 2}
    limb.animate("scale", [0], [[2, 2, 2]], node=limb.add("nodes", {"name": "stray"}))
    result = ogretool.convert(limb.save(tmp_path), tmp_path / "out" / "limb.scene")
    for words in ("cannot stretch 1 bone (foot)", "camera on a bone", "extras of node 'knee'", "'stray' in 'act'"):
        assert words in messages(result)
    assert len(list(ogretool.load(result.output).root.objects(ogretool.Camera))) == 1


def test_diff_sees_skins_and_their_clips(tmp_path, cli):
    paths = []
    for name, make in (("a", Limb), ("b", Limb), ("c", stepped_and_cubic)):
        paths.append(make().save(tmp_path).rename(tmp_path / f"{name}.gltf"))
    assert [cli("diff", paths[0], other).exit_code for other in paths[1:]] == [0, 1]
    assert not [each for each in ogretool.validate(paths[0]).findings if each.severity != "note"]


SPOILS = {
    "names joint 9, and the skin has 3": lambda limb: limb.weigh(JOINTS + 9, WEIGHTS),
    "and POSITION 8": lambda limb: limb.weigh(JOINTS[:4], WEIGHTS[:4]),
    "4 joints and 3 inverse bind matrices": lambda limb: limb.json["skins"][0]["joints"].append(4),
    "has no joints": lambda limb: limb.json["skins"][0].update(joints=[]),
    "two parents": lambda limb: limb.foot.update(children=[1]),
    "its own ancestor": lambda limb: limb.foot.update(children=[4]),
    "2 weights a key for 1 morph targets": lambda limb: (limb.morph(POINTS), limb.animate("weights", [0], [0, 1])),
    "and POSITION has 8": lambda limb: limb.morph(POINTS[:2]),
}


@pytest.mark.parametrize("words", SPOILS)
def test_a_fault_is_named(tmp_path, words):
    limb = Limb()
    SPOILS[words](limb)
    with pytest.raises(AssetError, match=words):
        limb.load(tmp_path)
