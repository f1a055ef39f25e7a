"""`--translate`, `--rotate` and `--center`."""

import numpy as np
import pytest

import ogretool
from ogretool.geometry.arrays import dot
from ogretool.model.mesh import Semantic
from tests.mesh_operations.shapes import at_corners, converted, cube, face_normals, sheet, skinned
from tests.meshes.samples import everything
from tests.rigs.judges import gap, ogre_corners, our_corners

SKELETON = """<skeleton><bones>
<bone id="0" name="hip"><position x="0.1" y="0" z="0"/><rotation angle="0.3"><axis x="0" y="1" z="0"/></rotation></bone>
<bone id="1" name="knee"><position x="0.4" y="0" z="0"/><rotation angle="0"><axis x="1" y="0" z="0"/></rotation></bone>
</bones><bonehierarchy><boneparent bone="knee" parent="hip"/></bonehierarchy>
<animations><animation name="kick" length="1"><tracks>{}</tracks></animation></animations></skeleton>"""
TRACK = """<track bone="{}"><keyframes><keyframe time="0"/><keyframe time="1"><translate x="0" y="0.2" z="0"/>
<rotate angle="1"><axis x="0" y="0" z="1"/></rotate></keyframe></keyframes></track>"""
SCENE = """<scene formatVersion="1.1"><nodes><node name="a"><position x="10" y="0" z="0"/>
<entity name="a" meshFile="cube.mesh"/></node>
<node name="b"><position x="20" y="0" z="0"/><entity name="b" meshFile="cube.mesh"/></node></nodes></scene>"""
MOVE = {"rotate": "90,0,30", "translate": (1, 2, 3)}


def moved(points, shift=(1, 2, 3)):
    x, y, z = np.moveaxis(points, -1, 0)
    cos, sin = np.cos(np.pi / 6), 0.5
    return np.stack([x * cos + z * sin, x * sin - z * cos, y], axis=-1) + shift


def test_places_move_and_directions_only_turn(tmp_path):
    original = everything()
    original.skeleton = None
    mesh, _ = converted(original, tmp_path, **MOVE)
    assert np.allclose(at_corners(mesh), moved(at_corners(original)), atol=1e-6)
    assert np.allclose(mesh.shared_vertices.normals, face_normals(mesh)[0], atol=1e-6)
    assert np.allclose(mesh.submeshes[1].vertices.floats(Semantic.TANGENT), (0.75**0.5, 0.5, 0, -1))
    assert np.allclose(mesh.poses[0].offsets, moved(original.poses[0].offsets, 0), atol=1e-6)
    keys = [each.animations[0].tracks[1].morph_keys[1].positions for each in (mesh, original)]
    assert np.allclose(keys[0], moved(keys[1]), atol=1e-6)
    assert mesh.bounds.holds(mesh.measure_bounds())
    assert mesh.bounds.radius >= mesh.measure_bounds().radius


def test_quarter_turns_are_exact_and_edge_lists_follow(tmp_path):
    original, _ = converted(sheet(2), tmp_path, edge_lists=True)
    mesh, _ = converted(original, tmp_path, rotate=(90, 0, 0), center=True, translate="0,0,5")
    assert (mesh.bounds.minimum, mesh.bounds.maximum) == ((-0.5, -0.5, 5), (0.5, 0.5, 5))
    planes = mesh.edge_lists[0].triangles["plane"]
    assert (dot(planes[:, :3], at_corners(mesh)[:, 0]) == -planes[:, 3]).all()


@pytest.mark.parametrize("name", ["b.scene", "b.bscene", "b.glb"])
def test_a_scene_moves_as_a_whole_and_its_meshes_stay(tmp_path, name):
    ogretool.save(cube(), tmp_path / "cube.mesh")
    (tmp_path / "a.scene").write_text(SCENE)
    done = ogretool.convert(tmp_path / "a.scene", tmp_path / name, rotate="0,90,0", center=True, translate="0,1,0")
    places = {node.name: world.position for node, world in ogretool.load(done.output).root.placed_nodes()}
    assert np.allclose([places["a"], places["b"]], [(0, 1, 5), (0, 1, -5)], atol=1e-5)
    assert not any(path.suffix == ".mesh" for path in done.files)


@pytest.fixture
def legs(tmp_path):
    """A rigged mesh, and the same moved."""
    (tmp_path / "rig.skeleton.xml").write_text(SKELETON.format(TRACK.format("hip") + TRACK.format("knee")))
    ogretool.convert(tmp_path / "rig.skeleton.xml", tmp_path / "rig.skeleton")
    mesh = skinned(sheet(4), lambda positions: positions[:, 0])
    mesh.skeleton, mesh.submeshes[0].material = "rig.skeleton", "BaseWhite"
    source = ogretool.save(mesh, tmp_path / "leg.mesh").output
    return source, ogretool.convert(source, tmp_path / "out" / "moved.mesh", **MOVE).output


def test_a_moved_rig_poses_as_before(legs):
    before, after = (our_corners(path, "kick", 0.7) for path in legs)
    assert gap(after, moved(before)) < 1e-5 < 0.1 < gap(before, our_corners(legs[0], "kick", 0))


def test_a_moved_rig_poses_as_before_in_ogre(legs, ogre_live):
    before, after = ogre_corners(*legs)
    assert max(gap(after[moment], moved(before[moment])) for moment in before) < 1e-5
