"""`--scale`, `--up-axis` and `--thin-keys` on rigs, and pictures of poses."""

import numpy as np
import pytest
from PIL import Image

import ogretool
from ogretool import Animation, Entity, Keyframe, Node, Scene
from ogretool.geometry.arrays import level_to_scene_axes
from ogretool.geometry.keys import keys_of, sample
from ogretool.model.mesh.extras import PoseKey
from ogretool.model.scene.motion import pose_at
from tests.gltf.building import messages
from tests.rigs.building import arm, save_arm, skeleton, turn
from tests.rigs.judges import gap, our_corners
from tests.rigs.test_to_gltf import linked, stretched


@pytest.mark.parametrize("make", [stretched, linked])
def test_scale_and_up_axis_reach_the_clips_in_copies(make, tmp_path):
    mesh = make(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.skeleton")}
    wanted = level_to_scene_axes(our_corners(mesh, "wave", 0.6)) * 3
    ogretool.convert(mesh, mesh, scale=3, up_axis="z", force=True, strict=True)
    assert gap(our_corners(mesh, "wave", 0.6), wanted) < 1e-6
    assert ogretool.load(mesh).root.skeleton == "arm_moved.skeleton"
    assert {path: path.read_bytes() for path in before} == before


def test_a_skeleton_converted_alone_fits_its_mesh(tmp_path):
    mesh = stretched(tmp_path)
    ogretool.convert(mesh, tmp_path / "big.mesh", scale=3, up_axis="z")
    alone = ogretool.convert(tmp_path / "arm.skeleton", tmp_path / "alone.skeleton", scale=3, up_axis="z").output
    assert alone.read_bytes() == (tmp_path / "big.skeleton").read_bytes()


def test_a_missing_skeleton_is_said_to_be_unchanged(tmp_path):
    assert "is not moved: arm.skeleton" in messages(ogretool.save(arm(), tmp_path / "a.mesh", scale=2))


def baked(rig):
    """With a key every hundredth of a second."""
    times = np.arange(201) / 100
    for track in rig.animations[0].tracks:
        track.keys = keys_of(times, sample(track.keys, times))
    return rig


def test_thinning_gives_back_the_keys_that_were_baked(tmp_path):
    mesh = arm()
    mesh.animations[0].tracks[0].pose_keys = [PoseKey(n / 8, [(0, min(n / 8, 1))]) for n in range(17)]
    path = save_arm(tmp_path, baked(skeleton()), mesh)
    result = ogretool.convert(path, tmp_path / "thin.mesh", thin_keys=True)
    assert result.figures["keys_after"] < 20 and result.figures["keys_before"] == 419
    assert [key.time for key in ogretool.load(result.output).root.animations[0].tracks[0].pose_keys] == [0, 1, 2]
    for time in np.linspace(0, 2, 14):
        assert gap(our_corners(result.output, "wave", time), our_corners(path, "wave", time)) < 3e-4


def test_a_skeleton_is_thinned_by_itself(tmp_path):
    assert ogretool.save(baked(skeleton()), tmp_path / "a.skeleton", thin_keys=True).figures["keys_after"] < 20


def test_a_scene_gets_thinned_copies_of_its_meshes_and_their_skeleton(tmp_path):
    save_arm(tmp_path, baked(skeleton()))
    ogretool.save(arm(), tmp_path / "leg.mesh")
    node = Node("a", objects=[Entity(name, f"{name}.mesh") for name in ("arm", "leg")])
    scene = ogretool.save(Scene(Node(children=[node])), tmp_path / "a.scene").output
    result = ogretool.convert(scene, tmp_path / "b.scene", thin_keys=True)
    assert {path.name for path in result.files} == {"b.scene", "b_arm.mesh", "b_leg.mesh", "b.skeleton"}
    assert ogretool.load(tmp_path / "b.skeleton").root.animations[0].key_count < 20


def thinned(keys, folder, **fields):
    scene = Scene(Node(children=[Node("a", animations=[Animation("go", keys[-1].time, keys, **fields)])]))
    output = ogretool.save(scene, folder / "a.scene", thin_keys=True).output
    return [key.time for key in ogretool.load(output).root.root.children[0].animations[0].keyframes]


def test_a_line_needs_two_keys_and_a_corner_three(tmp_path):
    line = [Keyframe(n / 25, (n / 10, 0, 0)) for n in range(251)]
    assert thinned(line, tmp_path) == [0, 10]
    assert thinned([Keyframe(n, (min(n, 7), 0, 0)) for n in range(251)], tmp_path) == [0, 7, 250]
    assert len(thinned(line, tmp_path, interpolation="spline")) == 251


def test_a_whole_turn_is_not_thinned_to_none(tmp_path):
    keys = [Keyframe(n, rotation=turn((0, 1, 0), n * np.pi / 8)) for n in range(17)]
    assert 3 <= len(thinned(keys, tmp_path, rotation_interpolation="spherical")) <= 5


def test_a_spline_passes_its_keys_and_bends_between_them():
    keys = [Keyframe(time, (x, 0, 0)) for time, x in enumerate((0, 1, 3, 4))]
    animation = Animation("go", 3, keys, "spline")
    assert [pose_at(Node(), animation, time).position[0] for time in (0.5, 1, 1.5)] == [0.375, 1, 2]


def picture(cli, path, *flags):
    result = cli("render", path, path.with_suffix(".png"), "--size", "48", "--mode", "wireframe", *flags)
    assert result.exit_code == 0, result.stderr
    return np.array(Image.open(path.with_suffix(".png")), int)


def test_a_pose_is_drawn_alike_from_a_mesh_and_its_gltf(tmp_path, cli):
    mesh = save_arm(tmp_path)
    glb = ogretool.convert(mesh, tmp_path / "copy.glb").output
    pose = ("--animation", "wave", "--time", "0.7")
    assert np.abs(picture(cli, mesh, *pose) - picture(cli, glb, *pose)).mean() < 0.1
    assert np.abs(picture(cli, mesh, *pose) - picture(cli, mesh)).mean() > 2
    upright = ogretool.convert(mesh, tmp_path / "upright.mesh", up_axis="z").output
    assert np.abs(picture(cli, mesh, *pose, "--up-axis", "z") - picture(cli, upright, *pose)).mean() < 0.1


def test_a_node_is_drawn_where_its_animation_has_it(tmp_path, cli):
    save_arm(tmp_path)
    paths = []
    for x, animations in ((0, [Animation("slide", 2, [Keyframe(), Keyframe(2, (2, 0, 0))])]), (1, [])):
        node = Node("a", (x, 0, 0), objects=[Entity("a", "arm.mesh")], animations=animations)
        paths.append(ogretool.save(Scene(Node(children=[node])), tmp_path / f"{x}.scene").output)
    view = ("--eye", "0,1,6", "--look", "0,1,0")
    assert (picture(cli, paths[0], *view, "--animation", "slide", "--time", "1") == picture(cli, paths[1], *view)).all()


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--animation", "wav"], 2, "did you mean 'wave'"),
        (["--time", "1"], 2, "that --animation names"),
        (["--animation", "wave", "--time", "9"], 0, "lasts 2 seconds"),
    ],
)
def test_a_wrong_clip_or_time_is_said(tmp_path, cli, flags, status, words):
    result = cli("render", save_arm(tmp_path), tmp_path / "a.png", "--size", "8", "--mode", "wireframe", *flags)
    assert result.exit_code == status and words in result.stderr
