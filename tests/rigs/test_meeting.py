"""Where rigs meet the other features: file versions, bundles, batches, `diff` and `inspect`."""

import json
from dataclasses import replace

import numpy as np
import pytest

import ogretool
from ogretool.formats.mesh import writer
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.mesh.extras import LodLevel, MorphKey, VertexAnimation, VertexTrack
from ogretool.model.mesh.posing import misfit_morphs
from ogretool.model.mesh.skeleton import Link
from tests.gltf.building import messages
from tests.outside import REPOSITORY
from tests.rigs.building import NORMALS, ORDER, POINTS, arm, save_arm, skeleton
from tests.rigs.judges import gap, ogre_corners, our_corners

GRUB = REPOSITORY / "examples" / "grub" / "grub.mesh"


def scene_of(path, *meshes):
    nodes = (
        f'<node name="n{n}"><position x="{n}" y="0" z="0"/><entity name="e{n}" meshFile="{mesh}"/></node>'
        for n, mesh in enumerate(meshes)
    )
    path.write_text(f'<scene formatVersion="1.1"><nodes>{"".join(nodes)}</nodes></scene>')
    return path


def morphing(*key_normals, normals=NORMALS):
    """With all its attributes in one vertex buffer."""
    keys = [MorphKey(time, POINTS * (1 + time), each) for time, each in enumerate(key_normals)]
    vertices = VertexData.from_arrays(POINTS, normals=normals, uvs=[POINTS[:, :2]])
    grow = VertexAnimation("grow", 1, [VertexTrack(0, True, keys, [])])
    return Mesh([SubMesh("BaseWhite", vertices, ORDER)], animations=[grow])


MORPHS = {
    "positions": (morphing(None, None), False),
    "normals": (morphing(NORMALS, NORMALS), False),
    "some_normals": (morphing(NORMALS, None), True),
    "only_keys_have_normals": (morphing(NORMALS, NORMALS, normals=None), True),
}


@pytest.mark.parametrize("name", MORPHS)
def test_morphs_are_written_to_fit_their_buffer(name, tmp_path):
    mesh, loses_normals = MORPHS[name]
    result = ogretool.save(mesh, tmp_path / "a.mesh")
    assert misfit_morphs(mesh) == [0] and not misfit_morphs(ogretool.load(result.output).root)
    assert ("morph key" in messages(result)) == loses_normals


def test_a_version_without_morph_normals_gets_a_buffer_without_them(tmp_path):
    ogretool.save(morphing(NORMALS, NORMALS), tmp_path / "a.mesh")
    old = ogretool.convert(tmp_path / "a.mesh", tmp_path / "old.mesh", mesh_version="1.41").output
    assert not misfit_morphs(ogretool.load(old).root)


def test_ogre_plays_the_morphs(ogre_live, tmp_path):
    paths = [ogretool.save(mesh, tmp_path / f"{name}.mesh").output for name, (mesh, _) in MORPHS.items()]
    for path, poses in zip(paths, ogre_corners(*paths), strict=True):
        assert max(gap(corners, our_corners(path, *moment)) for moment, corners in poses.items()) < 1e-6


def test_morphs_that_do_not_fit_are_found_and_mended_in_a_bundle(cli, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(writer, "fit_to_target", lambda mesh, *_: mesh)
        ogretool.save(morphing(None, None), tmp_path / "a.mesh")
    assert "mesh/bad-animation" in cli("validate", tmp_path / "a.mesh").stdout
    ogretool.convert(scene_of(tmp_path / "a.scene", "a.mesh"), tmp_path / "out" / "a.scene", bundle=True)
    assert cli("validate", tmp_path / "out").exit_code == 0


def test_a_rewritten_skeleton_tells_of_its_unread_content(tmp_path):
    mesh = save_arm(tmp_path)
    xml = ogretool.convert(tmp_path / "arm.skeleton", tmp_path / "arm.skeleton.xml").output
    (tmp_path / "arm.skeleton").unlink()
    xml.write_text(xml.read_text().replace("<bones>", '<sockets hand="2"/><bones>'))
    assert "sockets" in messages(ogretool.convert(mesh, tmp_path / "big.mesh", scale=2))
    scene = scene_of(tmp_path / "a.scene", "arm.mesh", "arm.mesh")
    assert "sockets" in messages(ogretool.convert(scene, tmp_path / "thin.scene", thin_keys=True))
    assert "sockets" in messages(ogretool.convert(scene, tmp_path / "joined.mesh"))


def test_inspect_lists_the_clips_of_a_gltf(cli, tmp_path):
    glb = ogretool.convert(save_arm(tmp_path), tmp_path / "a.glb").output
    clips = json.loads(cli("inspect", glb, "--json").stdout)["clips"]
    assert [(each["name"], each["moves"], each["length"]) for each in clips] == [
        ("wave", "bones", 2),
        ("wave", "vertices", 2),
    ]


def test_diff_sees_materials_across_the_two_forms_of_gltf(cli, tmp_path):
    text = ogretool.convert(GRUB, tmp_path / "a.gltf").output
    binary = ogretool.convert(text, tmp_path / "b.glb").output
    assert cli("diff", text, binary).exit_code == 0
    document = json.loads(text.read_text())
    document["materials"][0]["pbrMetallicRoughness"] |= {"metallicFactor": 1, "roughnessFactor": 1}
    text.write_text(json.dumps(document))
    assert "pbr.metallic: 1 -> 0" in cli("diff", text, binary).stdout
    ogretool.convert(text, binary, strict=True)  # OGRE gets a matte colour for wholly rough metal, but glTF keeps it
    assert cli("diff", text, binary).exit_code == 0


def test_the_summary_puts_before_and_after_on_one_line(cli, tmp_path):
    mesh = arm(None)
    mesh.submeshes[0] = replace(mesh.submeshes[0], indices=np.tile(ORDER[:3], 2))
    words = "convert", ogretool.save(mesh, tmp_path / "a.mesh").output, tmp_path / "b.mesh", "--normals", "180"
    assert "triangles  2 -> 2" in cli(*words).stdout


def two_arms(folder):
    """`arm.mesh` and `leg.mesh`, on one skeleton."""
    return save_arm(folder), ogretool.save(arm(), folder / "leg.mesh").output


def test_the_meshes_of_a_batch_go_on_sharing_a_skeleton(cli, tmp_path):
    meshes, out = two_arms(tmp_path / "in"), tmp_path / "out"
    assert cli("convert", tmp_path / "in", "--out-dir", out, "--to", "mesh", "--scale", 2, "--thin-keys").exit_code == 0
    assert len({ogretool.load(out / each.name).root.skeleton for each in meshes}) == 1
    assert cli("convert", meshes[1], "--out-dir", out, "--to", "mesh", "--scale", 3).exit_code == 0
    for mesh, factor in zip(meshes, (2, 3), strict=True):
        assert gap(our_corners(out / mesh.name, "wave", 0.6), our_corners(mesh, "wave", 0.6) * factor) < 3e-4


def test_scenes_of_a_batch_can_bundle_one_thinned_mesh(cli, tmp_path):
    save_arm(tmp_path / "in")
    scenes = [scene_of(tmp_path / "in" / f"{name}.scene", "arm.mesh") for name in "ab"]
    done = cli("convert", *scenes, "--out-dir", tmp_path / "out", "--to", "scene", "--thin-keys", "--bundle")
    assert (done.exit_code, len([*(tmp_path / "out").glob("*.skeleton")])) == (0, 1)


def test_a_mesh_that_replaces_itself_again_leaves_the_shared_skeleton(tmp_path):
    mesh, _ = two_arms(tmp_path)
    shared, corners = (tmp_path / "arm.skeleton").read_bytes(), our_corners(mesh, "wave", 0.6)
    for _ in range(3):
        ogretool.convert(mesh, mesh, scale=2, force=True)
    assert (tmp_path / "arm.skeleton").read_bytes() == shared
    assert gap(our_corners(mesh, "wave", 0.6), corners * 8) < 1e-6


def test_two_outputs_of_one_loaded_gltf_keep_their_own_changes(tmp_path):
    mesh, out = save_arm(tmp_path), tmp_path / "out"
    bundle = ogretool.load(ogretool.convert(mesh, tmp_path / "source.glb").output)
    for factor in (2, 3):
        ogretool.save(bundle, out / f"times{factor}.mesh", scale=factor)
    assert gap(our_corners(out / "times2.mesh", "wave", 0.6), our_corners(mesh, "wave", 0.6) * 2) < 1e-3
    flat, smooth = ({*ogretool.save(bundle, out / f"{n}.scene", normals=n).files} for n in (0, 180))
    assert {path.suffix for path in flat & smooth} == {".skeleton"}


def test_a_big_endian_skeleton_stays_so(tmp_path):
    mesh = save_arm(tmp_path, skeleton(is_big_endian=True))
    ogretool.convert(mesh, tmp_path / "big.mesh", scale=2)
    assert (tmp_path / "big.skeleton").read_bytes().startswith(b"\x10\0[Serializer")
    little = save_arm(tmp_path / "little")
    assert gap(our_corners(tmp_path / "big.mesh", "wave", 0.6), our_corners(little, "wave", 0.6) * 2) < 1e-6


def test_ogre_plays_a_big_endian_skeleton(ogre_live, tmp_path):
    big, little = ogre_corners(save_arm(tmp_path / "big", skeleton(is_big_endian=True)), save_arm(tmp_path / "little"))
    assert big and all(np.array_equal(corners, little[moment]) for moment, corners in big.items())


def test_renaming_says_that_it_does_not_reach_a_named_level(tmp_path):
    mesh = replace(arm(None), lods=[LodLevel(50.0, "far.mesh")])
    assert "far.mesh" in messages(ogretool.save(mesh, tmp_path / "a.mesh", rename_material="*=Steel"))


def test_a_skeleton_has_no_geometry_to_centre(tmp_path):
    source = ogretool.save(skeleton(links=[Link("more.skeleton")]), tmp_path / "a.skeleton").output
    result = ogretool.convert(source, tmp_path / "b.skeleton", center=True)
    assert result.output.read_bytes() == source.read_bytes() and "--center can do nothing" in messages(result)
