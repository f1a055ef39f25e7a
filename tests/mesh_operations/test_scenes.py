"""Mesh operations on the meshes of scenes, terrains and batches."""

import shutil

import numpy as np
import pytest

import ogretool
from ogretool.model.mesh import Mesh
from tests.mesh_operations.shapes import at_corners, face_normals, mesh_of, messages, open_sides, sheet, torus
from tests.outside import EXAMPLES

SCENE = """<scene formatVersion="1.1"><nodes>
<node name="a"><entity name="a" meshFile="ring.mesh"/></node>
<node name="b"><entity name="b" meshFile="ring.mesh" material="Old/Gold"/></node>
</nodes></scene>"""
LEAKY = """<scene formatVersion="1.1"><nodes><node name="a"><userData>
<property name="cycles" type="str" data="&lt;bpy id prop&gt;"/><property name="x" type="IDPropertyGroup" data="?"/>
<property name="health" type="int" data="3"/><property name="terrain.north" type="str" data="-"/>
</userData></node></nodes></scene>"""


@pytest.fixture
def scene(tmp_path):
    ring = torus(24, 12)
    ring.submeshes[0].material = "Old/Iron"
    ogretool.save(ring, tmp_path / "ring.mesh")
    (tmp_path / "a.scene").write_text(SCENE)
    return tmp_path / "a.scene"


def entities(bundle):
    return [entity for _, entity in bundle.root.objects(ogretool.Entity)]


def test_a_scene_gets_one_copy_of_a_changed_mesh_under_a_new_name(scene):
    source = scene.with_name("ring.mesh").read_bytes()
    done = ogretool.convert(scene, scene.with_name("b.scene"), simplify=50, tangents=True, lod=50)
    assert [path.name for path in done.files] == ["b_ring.mesh", "b.scene"]
    assert scene.with_name("ring.mesh").read_bytes() == source
    result = ogretool.load(done.output)
    assert [entity.mesh for entity in entities(result)] == ["b_ring.mesh"] * 2
    assert [len(at_corners(result.mesh("b_ring.mesh"), level)) for level in (0, 1)] == [288, 144]
    assert (done.figures["triangles_before"], done.figures["triangles_after"]) == (576, 288)


def test_a_bundle_keeps_the_names_but_never_replaces_its_source(scene):
    done = ogretool.convert(scene, scene.parent / "out" / "a.scene", simplify=50, bundle=True)
    assert ogretool.load(done.output.with_name("ring.mesh")).root.triangles_drawn == 288
    with pytest.raises(ogretool.JobError, match=r"ring\.mesh"):
        ogretool.convert(scene, scene.with_name("b.scene"), simplify=50, bundle=True)


@pytest.mark.parametrize(("name", "triangles"), [("b.glb", 288), ("b.obj", 576)])
def test_embedded_and_merged_meshes_are_changed_too(scene, name, triangles):
    done = ogretool.convert(scene, scene.with_name(name), simplify=50, lod=50)
    result = ogretool.load(done.output)
    mesh = result.root if isinstance(result.root, Mesh) else result.mesh(entities(result)[0].mesh)
    assert mesh.triangles_drawn == triangles
    assert any(message.startswith("--lod can do nothing") for message in messages(done))
    assert not any(path.suffix == ".mesh" for path in done.files)


def test_an_unchanged_mesh_is_not_copied_and_a_missing_one_is_named(scene):
    assert len(ogretool.convert(scene, scene.with_name("b.scene"), weld=True).files) == 1
    scene.with_name("ring.mesh").unlink()
    done = ogretool.convert(scene, scene.with_name("c.scene"), weld=True)
    assert messages(done) == ["not found, and so not changed: 1 mesh (ring.mesh); -r adds a place to look in"]


def test_saving_leaves_a_loaded_scene_as_it_was(scene):
    bundle = ogretool.load(scene)
    ogretool.save(bundle, scene.with_name("b.scene"), simplify=50)
    assert (entities(bundle)[0].mesh, bundle.mesh("ring.mesh").triangles_drawn) == ("ring.mesh", 576)


def test_materials_are_renamed_in_meshes_and_entities(scene):
    done = ogretool.convert(
        scene, scene.with_name("b.scene"), rename_material=["Old/G*=Brass", "Old/*=New/*", "Olx/Iron=A"]
    )
    result = ogretool.load(done.output)
    assert [entity.material for entity in entities(result)] == [None, "Brass"]
    assert result.mesh("b_ring.mesh").submeshes[0].material == "New/Iron"
    assert messages(done) == ["--rename-material finds no material 'Olx/Iron'; did you mean 'Old/Iron'?"]


def test_a_generated_material_takes_its_new_name(tmp_path):
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl wood\nf 1 2 3\n")
    (tmp_path / "a.mtl").write_text("newmtl wood\nKd 1 0 0\n")
    ogretool.convert(tmp_path / "a.obj", tmp_path / "b.mesh", rename_material={"*/wood": "Oak"})
    result = ogretool.load(tmp_path / "b.mesh")
    assert result.root.submeshes[0].material == result.material("Oak").name == "Oak"


@pytest.mark.parametrize(
    ("what", "left"),
    [
        ("user-data", ["terrain.north"]),
        ("user-data=cycles,user-data=?", ["health", "terrain.north"]),
        ("user-data=*", []),
    ],
)
def test_user_data_is_stripped(tmp_path, what, left):
    (tmp_path / "a.scene").write_text(LEAKY)
    done = ogretool.convert(tmp_path / "a.scene", tmp_path / "b.scene", strip=what)
    assert list(ogretool.load(done.output).root.root.children[0].user_data) == left
    assert "IDPropertyGroup" not in done.output.read_text()


@pytest.mark.parametrize("name", ["low.terrain.csv", "low.scene"])
def test_the_example_terrain_gets_low_meshes_that_meet_at_every_level(tmp_path, name):
    folder = shutil.copytree(EXAMPLES / "terrain", tmp_path / "terrain")
    done = ogretool.convert(folder / "world.terrain.csv", folder / name, simplify=25)
    assert ogretool.validate(done.output).findings == ()
    ogretool.convert(done.output, folder / "table.terrain.csv")
    table = ogretool.load(folder / "table.terrain.csv")
    for full_name, low_name in set(zip(table.root.meshes, table.root.lod_meshes, strict=True)):
        full, low = table.mesh(full_name), table.mesh(low_name)
        assert (full.triangles_drawn, low.triangles_drawn) == (128, 32)
        assert open_sides(low) == open_sides(full)
        assert (face_normals(low)[:, 1] > 0).all()


def test_a_skirted_block_keeps_its_rim_in_levels_of_detail(tmp_path):
    (block,) = sheet(18, lambda u, v: 0.1 * np.sin(9 * u) * np.cos(7 * v)).submeshes
    positions = block.vertices.positions.copy()
    flat = np.clip(positions[:, ::2], (1 / 18, -17 / 18), (17 / 18, -1 / 18))
    positions[:, 1] -= np.abs(flat - positions[:, ::2]).max(axis=1) > 0.01
    positions[:, ::2] = flat
    ogretool.save(mesh_of(positions, block.indices), tmp_path / "block.mesh")
    (tmp_path / "a.terrain.csv").write_text("name,north,mesh\na,,block.mesh\n")
    ogretool.convert(tmp_path / "a.terrain.csv", tmp_path / "b.terrain.csv", lod=50)
    mesh = ogretool.load(tmp_path / "b_block.mesh").root

    def rim(level):
        points = at_corners(mesh, level).reshape(-1, 3).round(4)
        return {tuple(point) for point in points[np.abs(points[:, ::2] - (0.5, -0.5)).max(axis=1) > 0.44].tolist()}

    assert rim(1) == rim(0)
    assert len(at_corners(mesh, 1)) == 324


def test_low_meshes_that_gltf_cannot_hold_are_a_loss(tmp_path):
    done = ogretool.convert(EXAMPLES / "terrain" / "world.terrain.csv", tmp_path / "a.glb", simplify=25)
    assert any("low-detail meshes of blocks: a_cave_floor_low.mesh" in message for message in messages(done))
