"""OGRE's rigs as glTF, and back: the posed vertices must be the same."""

from dataclasses import replace

import numpy as np
import pytest

import ogretool
from ogretool.geometry.transform import Transform
from ogretool.model.mesh import Mesh, SubMesh
from ogretool.model.mesh.extras import MorphKey, VertexAnimation, VertexTrack
from ogretool.model.mesh.posing import weight_records
from ogretool.model.mesh.skeleton import Clip, Link
from ogretool.model.scene import Entity, Node, Scene
from tests.gltf.building import messages
from tests.rigs.building import JOINTS, POINTS, WEIGHTS, arm, save_arm, skeleton, track, turn, wave
from tests.rigs.judges import MOMENTS, Player, gap, ogre_corners, our_corners


def stretched(folder):
    rig = skeleton()
    rig.bones[0].rest = rig.bones[0].rest._replace(scale=(1, 2, 1))
    rig.animations[0].tracks[0].keys["scale"][1] = (0.5, 2, 1.25)
    return save_arm(folder, rig)


def linked(folder):
    ogretool.save(skeleton(wave(), wave("own")), folder / "moves.skeleton")
    return save_arm(folder, skeleton(Clip("own", 1), links=[Link("moves.skeleton", 0.5)]))


def odd_times(folder):
    """A key before the start, a step, and an end after the last key."""
    keys = [(time, Transform((x, 0, 0), turn((0, 0, 1), x))) for time, x in ((-1, 1), (0.5, 0), (0.5, 2), (1, 1))]
    return save_arm(folder, skeleton(Clip("wave", 2, [track(1, *keys)])))


def odd_weights(folder):
    """They do not add up to 1, and two vertices have none."""
    mesh = arm()
    mesh.submeshes[0].vertices.weights = weight_records(np.maximum(JOINTS, 1), WEIGHTS * (POINTS[:, 1:2] < 3) * 3)
    return save_arm(folder, mesh=mesh)


def morph_keys(folder):
    """On shared vertices, with no skeleton."""
    vertices = replace(arm().submeshes[0].vertices, weights=arm().submeshes[0].vertices.weights[:0])
    keys = [MorphKey(time, POINTS * np.float32([1 + time, 1, 1]) + time**2) for time in (0, 0.5, 2)]
    submeshes = [SubMesh("BaseWhite", None, indices) for indices in np.split(arm().submeshes[0].indices, [6])]
    animation = VertexAnimation("wave", 2, [VertexTrack(None, True, keys)])
    return ogretool.save(Mesh(submeshes, vertices, animations=[animation]), folder / "arm.mesh").output


def relative(folder):
    return save_arm(folder, skeleton(wave(base=("still", 1)), wave("still")))


RIGS = [save_arm, stretched, linked, odd_times, odd_weights, morph_keys, relative]


def trip(make, folder):
    """The mesh, its glTF, and the mesh that comes back."""
    mesh = make(folder / "in")
    glb = ogretool.convert(mesh, folder / "arm.glb", strict=True).output
    return mesh, glb, ogretool.convert(glb, folder / "back" / "arm.mesh", strict=True).output


@pytest.mark.parametrize("make", RIGS)
def test_poses_are_the_same_in_gltf_and_after_the_way_back(make, tmp_path):
    mesh, glb, back = trip(make, tmp_path)
    player = Player(glb)
    assert player.length("wave") == 2
    assert gap(player.corners(), our_corners(mesh, "", 0)) < 1e-6
    for time in np.linspace(0.11, 1.9, 9):
        wanted = our_corners(mesh, "wave", time)
        assert gap(wanted, player.corners()) > 0.01
        assert gap(player.corners("wave", time), wanted) < 5e-4
        assert gap(our_corners(back, "wave", time), wanted) < 5e-4


def test_ogre_poses_as_we_do_and_khronos_finds_no_error(tmp_path, engines, khronos):
    meshes, glbs, backs = zip(*(trip(make, tmp_path / make.__name__) for make in RIGS), strict=True)
    assert [report["errors"] for report in khronos(glbs)] == [[]] * len(RIGS)
    for mesh, poses in zip(meshes + backs, ogre_corners(*meshes, *backs), strict=True):
        assert len(poses) >= len(MOMENTS)
        for moment, corners in poses.items():
            assert gap(our_corners(mesh, *moment), corners) < 1e-5, (mesh, moment)


def test_names_handles_and_the_blend_mode_come_back(tmp_path):
    _, glb, back = trip(lambda folder: save_arm(folder, skeleton(blend_mode="cumulative")), tmp_path)
    bundle = ogretool.load(back)
    rig = bundle.skeleton(bundle.root.skeleton)
    assert (
        Player(glb).json["meshes"][0]["extras"]["targetNames"] == [pose.name for pose in bundle.root.poses] == ["bulge"]
    )
    assert rig.blend_mode == "cumulative"
    for bone, given in zip(rig.bones.values(), skeleton().bones.values(), strict=True):
        assert (bone.handle, bone.name, bone.parent) == (given.handle, given.name, given.parent)
        assert np.concatenate(bone.rest) == pytest.approx(np.concatenate(given.rest), abs=1e-6)


def test_diff_holds_a_mesh_against_its_gltf_by_their_motion(tmp_path, cli):
    mesh = save_arm(tmp_path, mesh=replace(arm(), poses=[], animations=[]))
    glb = ogretool.convert(mesh, tmp_path / "copy.glb").output
    assert cli("diff", mesh, glb).stdout == ""
    ogretool.save(skeleton(wave(base=("", 0.5))), tmp_path / "arm.skeleton")
    assert "skeleton animation 'wave' poses" in cli("diff", mesh, glb).stdout


def test_joints_for_stretching_are_no_bones_on_the_way_back(tmp_path):
    _, glb, _ = trip(stretched, tmp_path)
    assert len(Player(glb).json["skins"][0]["joints"]) == 6
    assert len(ogretool.load(tmp_path / "back" / "arm.skeleton").root.bones) == 3


def test_entities_have_joints_of_their_own_and_share_a_skeleton_again(tmp_path, khronos):
    save_arm(tmp_path)
    nodes = [
        Node(name, (x, 0, 0), objects=[Entity(name, "arm.mesh", visible=x < 9)])
        for name, x in (("a", 0), ("b", 5), ("c", 9))
    ]
    scene = ogretool.save(Scene(Node(children=nodes)), tmp_path / "three.scene").output
    result = ogretool.convert(scene, tmp_path / "three.glb")
    assert messages(result) == "glTF cannot hold 1 animation (wave) of a hidden mesh"
    assert not khronos([result.output])[0]["errors"]
    first, second = np.split(Player(result.output).corners("wave", 1), 2)
    assert second - first == pytest.approx(np.tile([5, 0, 0], (len(first), 1)), abs=1e-5)
    back = ogretool.load(result.output)
    assert [node.name for node in back.root.nodes()] == ["", "a", "b", "c"] and not back.report.unread
    assert (
        {mesh.skeleton for mesh in back.generated.meshes.values()} == {*back.generated.skeletons} == {"three.skeleton"}
    )


def test_a_skeleton_alone_goes_to_gltf_and_back(tmp_path):
    glb = ogretool.save(skeleton(), tmp_path / "moves.glb").output
    back = ogretool.load(ogretool.convert(glb, tmp_path / "moves.skeleton", scale=2).output).root
    wanted = skeleton().skinning_matrices(wave(), 1)
    wanted[:, :3, 3] *= 2
    assert back.skinning_matrices(back.animations[0], 1) == pytest.approx(wanted, abs=1e-3)
    with pytest.raises(ogretool.JobError, match="convert the mesh that uses it"):
        ogretool.save(skeleton(), tmp_path / "moves.obj")


@pytest.mark.parametrize(
    ("content", "words"), [(None, "was not found"), (b"\0\x10[Serializer_v1.00]\n", "cannot be read")]
)
def test_without_its_skeleton_a_mesh_is_still_and_says_so(tmp_path, content, words):
    mesh = ogretool.save(arm(), tmp_path / "arm.mesh").output
    if content:
        (tmp_path / "arm.skeleton").write_bytes(content)
    result = ogretool.convert(mesh, tmp_path / "arm.glb")
    assert words in messages(result) and "leaves out the skeleton and bone weights" in messages(result)
    assert "skins" not in Player(result.output).json
