"""A level through glTF and a stand-in for Blender, which renames, reorders and splits all that it can."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ogretool
from ogretool.core.errors import JobError
from ogretool.formats.images import read_image, write_image
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import Contents
from ogretool.model.material.pbr import Map
from ogretool.model.mesh import VertexData
from ogretool.model.scene import Entity, Node
from tests.gltf.judges import has_validator, khronos_reports
from tests.level_to_scene.game import CRATE, install, node_named, picture
from tests.levels.building import START, Box, room
from tests.round_trip.trips import floor_under, original

WATER = "textures/test/water"
QUICK = {"light": "none", "vis": "none"}
IN_THE_POOL = (-150, -150, 16)
SKY = "textures/test/sky\n{\nsurfaceparm sky\nskyparms env/day 512 -\n}\n"

both_layouts = pytest.mark.parametrize("editable", [True, False])


class Editor:
    def __init__(self, folder, level=None, script="", files=None, editable=True):
        self.folder, self.level = folder, level or original()
        self.written = ogretool.convert(install(folder, self.level, script, files), folder / "a.glb", editable=editable)
        self.bundle = ogretool.load(self.written.output)
        self.nodes = self.bundle.root.root.children

    def node(self, start):
        return next(node for node in self.bundle.root.nodes() if node.name.startswith(start))

    def delete(self, start):
        node_named(self.bundle, "worldspawn").children.remove(self.node(start))

    def change(self, material, **fields):
        (found,) = (each for name, each in self.bundle.generated.materials.items() if name.endswith(material))
        found.pbr = replace(found.pbr, **fields)
        return found.pbr

    def compile(self):
        for number, node in enumerate(self.bundle.root.nodes()):
            node.name = f"Object.{number:03}"
            node.children.reverse()
        for mesh in self.bundle.generated.meshes.values():
            mesh.submeshes = [split(mesh, submesh) for submesh in reversed(mesh.submeshes)]
        materials, names = self.bundle.generated.materials, {}
        for submesh in (each for mesh in self.bundle.generated.meshes.values() for each in mesh.submeshes):
            old = submesh.material
            submesh.material = names.setdefault(old, old if "[volume]" in old else f"Material.{len(names):03}")
            materials[submesh.material] = materials[old]
        ogretool.save(self.bundle, self.folder / "b.glb")
        result = ogretool.convert(self.folder / "b.glb", self.folder / "a.bsp", vis="none")
        self.said = " | ".join(finding.message for finding in result.findings)
        return ogretool.load(result.output).root


def split(mesh, submesh):
    corners = np.roll(mesh.triangles_of(submesh)[::-1], 1, axis=1).ravel()
    elements = [replace(each, data=each.data[corners]) for each in mesh.vertices_of(submesh).elements]
    return replace(submesh, vertices=VertexData(len(corners), elements), indices=np.arange(len(corners)))


def contents_at(level, point):
    return int(LevelQueries(level).contents_at(point))


@both_layouts
def test_an_untouched_level_is_what_a_scene_would_give(tmp_path, editable):
    editor = Editor(tmp_path, editable=editable)
    level = editor.compile()
    assert editor.said == ""
    ogretool.convert(tmp_path / "game" / "maps" / "test.bsp", tmp_path / "c.scene")
    expected = ogretool.load(ogretool.convert(tmp_path / "c.scene", tmp_path / "c.bsp", vis="none").output).root
    assert level.entities == expected.entities
    for lump in ("vertices", "faces", "brushes", "planes", "fogs", "light_grid", "lightmaps"):
        assert np.array_equal(getattr(level, lump), getattr(expected, lump)), lump


def test_a_gltf_and_side_file_of_version_1_still_give_their_level(tmp_path):
    bundle = ogretool.load(Path(__file__).parent / "data/version-1/a.glb")
    ogretool.save(bundle, tmp_path / "first.bsp", vis="none")  # which must leave the bundle as it is
    result = ogretool.save(bundle, tmp_path / "a.bsp", vis="none")
    level = ogretool.load(result.output).root
    assert not result.findings and contents_at(level, IN_THE_POOL) == Contents.WATER
    assert (len(level.models), len(level.fogs), len(level.lightmaps)) == (2, 1, 2)


@both_layouts
def test_a_door_moves_with_its_brush(tmp_path, editable):
    editor = Editor(tmp_path, editable=editable)
    editor.node("func_door").position = (100, 0, 0)
    assert abs(editor.compile().models["min"][1][0] - 92) <= 1


def test_water_moves_with_its_surface(tmp_path):
    pool = Box((-200, -200, 0), (-100, -100, 32), WATER, Contents.WATER)
    editor = Editor(tmp_path, room(pool), files={f"{WATER}.tga": picture()})
    x, y, z = editor.node("water").position
    editor.node("water").position = (x + 300, y, z)
    level = editor.compile()
    assert (contents_at(level, IN_THE_POOL), contents_at(level, (150, -150, 16))) == (0, Contents.WATER)
    faces = np.flatnonzero(level.faces["shader"] == level.shader_names.index(WATER))
    assert level.vertices["position"][level.face_triangles(faces)[0]][..., 0].min() == 100


def test_volumes_can_be_deleted(tmp_path):
    editor = Editor(tmp_path)
    editor.delete("water")
    editor.delete("fog")
    level = editor.compile()
    assert (contents_at(level, IN_THE_POOL), len(level.fogs), level.faces["fog"].max()) == (0, 0, -1)


def test_fog_leaves_its_faces_when_it_moves(tmp_path):
    editor = Editor(tmp_path)
    editor.node("fog").position = (0, 1000, 0)
    level = editor.compile()
    assert (len(level.fogs), level.faces["fog"].max()) == (1, -1)


def test_a_trigger_is_one_object(tmp_path):
    box = Box((0, 0, 0), (32, 32, 32), "textures/common/trigger", Contents.TRIGGER, drawn=False)
    editor = Editor(tmp_path, room(entities=[START, {"classname": "trigger_hurt", "model": "*1"}], models=[[box]]))
    trigger = editor.node("trigger_hurt")
    assert (len(trigger.objects), trigger.children) == (1, [])
    trigger.position = (0, 64, 0)
    level = editor.compile()
    assert abs(level.models["min"][1][2] - 64) <= 1
    assert (level.models["face_count"][1], editor.said) == (0, "")


def test_the_rest_keeps_its_lightmaps_when_a_piece_goes(tmp_path):
    editor = Editor(tmp_path)
    editor.delete("crate")
    level = editor.compile()
    assert CRATE not in drawn_shaders(level)
    assert (level.faces["lightmap"][level.is_drawn] >= 0).all()
    assert "the brushes and baked light have not" in editor.said


def test_an_added_object_is_solid(tmp_path):
    editor = Editor(tmp_path)
    editor.nodes.append(Node("box", (-150, 40, 0), scale=(0.4, 0.4, 0.4), objects=[Entity("box", "Prefab_Cube")]))
    assert floor_under(editor.compile(), -150, 0) == 60


def test_the_sky_is_shown_and_left_behind(tmp_path):
    sides = {f"env/day_{side}.tga": picture() for side in ("rt", "bk", "lf", "ft", "up", "dn")}
    editor = Editor(tmp_path, room(Box((0, 0, 200), (64, 64, 256), "textures/test/sky")), SKY, sides)
    mesh = editor.bundle.mesh(editor.node("sky").objects[0].mesh)
    assert [bool(editor.bundle.material(each.material).pbr.base_colour_map) for each in mesh.submeshes] == [True] * 6
    assert len(editor.compile().brushes) == len(editor.level.brushes)


@pytest.mark.skipif(not has_validator(), reason="needs Khronos's validator")
def test_the_validator_accepts_it(tmp_path):
    (report,) = khronos_reports([Editor(tmp_path).written.output])
    assert report["errors"] == []


def test_a_missing_side_file_is_an_error(tmp_path):
    editor = Editor(tmp_path)
    (tmp_path / "a.edit.json").unlink()
    with pytest.raises(JobError, match=r"a\.edit\.json"):
        editor.compile()


def test_a_plain_gltf_compiles_without_its_side_file_and_says_what_is_lost(tmp_path):
    editor = Editor(tmp_path, editable=False)
    (tmp_path / "a.edit.json").unlink()
    level = editor.compile()
    assert "'a.edit.json' was not found, so its lightmaps" in editor.said
    assert not any("ogretool" in key for entity in level.entities for key, _ in entity.pairs)


def test_a_plain_gltf_shows_only_what_the_game_draws(tmp_path):
    editor = Editor(tmp_path, editable=False)
    assert not any(node.children for node in editor.nodes)
    assert editor.change("crate").lightmap


def test_a_plain_gltf_without_extras_is_noticed_by_its_world(tmp_path):
    editor = Editor(tmp_path, editable=False)
    for node in editor.nodes:
        node.user_data = {}
    result = ogretool.convert(ogretool.save(editor.bundle, tmp_path / "b.glb").output, tmp_path / "b.bsp", **QUICK)
    assert any("Custom Properties" in finding.message for finding in result.findings)


def test_a_scene_of_a_plain_gltf_is_compiled_as_any_other(tmp_path):
    scene = ogretool.convert(Editor(tmp_path, editable=False).written.output, tmp_path / "b.scene")
    assert not any("user data" in finding.message for finding in scene.findings)
    result = ogretool.convert(scene.output, tmp_path / "b.bsp", **QUICK)
    assert any("made from a level's glTF" in finding.message for finding in result.findings)


def drawn_shaders(level):
    return {level.shader_names[each] for each in level.faces["shader"][level.is_drawn]}


@both_layouts
def test_another_image_in_a_material_gives_a_new_shader(tmp_path, editable):
    editor = Editor(tmp_path, editable=editable)
    editor.bundle.generated.files["moss.png"] = write_image(np.full((4, 4, 3), (0, 99, 0), np.uint8))
    editor.change("crate", base_colour_map=Map("moss.png"))
    assert CRATE not in drawn_shaders(editor.compile())
    assert "another image" in editor.said
    images = [read_image(path.read_bytes())[0, 0, :3].tolist() for path in (tmp_path / "textures").rglob("*.tga")]
    assert images == [[0, 99, 0]]


@pytest.mark.parametrize("fields", [{"base_colour": (1, 0, 0, 1)}, {"two_sided": True}, {"blending": "alpha"}, {}])
def test_any_other_change_to_a_material_is_said_to_have_no_effect(tmp_path, fields):
    editor = Editor(tmp_path)
    image = editor.change("crate", **fields).base_colour_map.image
    if not fields:
        editor.bundle.generated.files[image] = write_image(np.zeros((4, 4, 3), np.uint8))
    assert CRATE in drawn_shaders(editor.compile())
    assert "has no effect" in editor.said


def test_a_clear_materials_jpeg_may_come_back_as_a_png(tmp_path):
    script = f"{CRATE}\n{{\n{{\nmap textures/test/pane.jpg\nblendFunc blend\n}}\n}}\n"
    files = {"textures/test/pane.jpg": write_image(np.full((8, 8, 3), 99, np.uint8), "JPEG")}
    editor = Editor(tmp_path, script=script, files=files, editable=False)
    image, images = editor.change(CRATE).base_colour_map.image, editor.bundle.generated.files
    assert image.endswith(".jpg")
    images[image] = write_image(read_image(images[image])[..., :3])
    assert CRATE in drawn_shaders(editor.compile()) and editor.said == ""


def test_an_added_object_has_the_light_of_its_surroundings(tmp_path):
    editor = Editor(tmp_path)
    editor.nodes.append(Node("box", (-150, 40, 0), scale=(0.4, 0.4, 0.4), objects=[Entity("box", "Prefab_Cube")]))
    level = editor.compile()
    added = np.flatnonzero([level.shader_names[each].startswith("textures/a/") for each in level.faces["shader"]])
    indices, faces = level.face_triangles(added)
    columns, rows = (level.vertices["lightmap_uv"][indices].mean(axis=1) * 128).astype(int).T
    texels = np.array(level.lightmaps)[level.faces["lightmap"][faces], rows, columns]
    assert len(texels) == 12
    assert np.abs(texels - editor.level.light_grid["ambient"][0].astype(int)).max() <= 2


def test_an_export_without_extras_is_noticed(tmp_path):
    editor = Editor(tmp_path)
    for node in editor.bundle.root.nodes():
        node.user_data = {}
    editor.compile()
    assert "Custom Properties" in editor.said


def test_only_a_level_can_be_editable(tmp_path):
    with pytest.raises(JobError, match="--editable"):
        ogretool.save(ogretool.Scene(), tmp_path / "a.glb", editable=True)
