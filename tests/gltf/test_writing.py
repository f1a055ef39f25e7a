import json
import math
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st

import ogretool
from ogretool.core.errors import AssetError
from ogretool.formats.images import image_info, read_image
from ogretool.geometry.transform import about_axis
from ogretool.inspection.differences import compare
from ogretool.model.material import ADD, ALPHA_BLEND, MODULATE, REPLACE, Material, Pass, TextureUnit
from ogretool.model.mesh import Mesh, Operation, Semantic, SubMesh, VertexData, VertexElement
from ogretool.model.scene import (
    Animation,
    BillboardSet,
    Camera,
    Entity,
    Fog,
    Keyframe,
    Light,
    Node,
    Plane,
    SkyBox,
    Target,
    Unknown,
)
from ogretool.model.scene.element import Element
from tests.gltf.building import CORNERS, QUAD, Written, bundle_of, first_mesh, messages, picture, shown, square
from tests.gltf.judges import our_triangles, trimesh_triangles
from tests.level_to_scene.game import crate, install
from tests.levels.building import arch, room
from tests.outside import EXAMPLES

TURN = about_axis((0, 0, 1), 0.7)
GREY = np.full((4, 4), (128, 128, 128, 255), np.uint8)


def painted(tmp_path, *passes, mesh=None, **files):
    files = {name.replace("_", "."): data for name, data in files.items()} or {"a.png": picture()}
    return Written(bundle_of(mesh=mesh, materials=[Material("Stone", list(passes))], files=files), tmp_path)


def unit(name="a.png", **fields):
    return TextureUnit([name], **fields)


def awkward_bundle():
    """All that glTF forbids and OGRE allows."""
    odd = np.array([[0, 0, 0], [0, 0, 5], [math.nan, 0, 0], [math.inf, 1, 1]])
    vertices = VertexData.from_arrays(odd, normals=odd, uvs=[odd])
    vertices.elements.append(VertexElement.of_floats(Semantic.TANGENT, odd))
    many = VertexData.from_arrays(np.zeros((65536, 3)))
    submeshes = [SubMesh("Stone", None, QUAD[:5], operation) for operation in Operation]
    submeshes += [SubMesh("", None, QUAD[:2]), SubMesh("Stone", many, np.array([0, 1, 65535]))]
    lights = [Light("a", "spot", (4, -1, 0, 1), inner_angle=9, outer_angle=5, range=0, constant=0), Light("b", "rect")]
    cameras = [Camera("c", near=0, far=-1, aspect=0, fov_y=9), Camera("d", "orthographic", far=0)]
    keys = [Keyframe(1), Keyframe(-1, rotation=(0, 0, 0, 0)), Keyframe(1), Keyframe(1)]
    clips = [Animation("a", 1, keys, "spline"), Animation("a", 1, keys), Animation("empty")]
    node = Node("\udcff\n", rotation=(3, 0, 4, 0), objects=[*lights, *cameras], animations=clips)
    node.user_data = {"nan": math.nan}
    stone = Material("Stone", [Pass([unit(uv_set=3, address_mode="border")], diffuse=(2, -1, 0, 1), emissive=(3,) * 4)])
    return bundle_of(shown(), node, mesh=Mesh(submeshes, vertices), materials=[stone], files={"a.png": picture()})


def test_khronos_finds_no_error(tmp_path, khronos):
    level = install(tmp_path, room(crate(), arch()))
    sources = [*sorted(EXAMPLES.glob("*/*.scene")), EXAMPLES / "courtyard" / "courtyard_crate.mesh", level]
    outputs = [ogretool.convert(path, tmp_path / f"{n}.glb").output for n, path in enumerate(sources)]
    outputs += [ogretool.convert(sources[0], tmp_path / "a b#é.gltf").output, Written(awkward_bundle(), tmp_path).path]
    outputs += [ogretool.save(ogretool.Scene(), tmp_path / f"empty.{suffix}").output for suffix in ("glb", "gltf")]
    assert [report["errors"] for report in khronos(outputs)] == [[]] * len(outputs)


def test_khronos_finds_no_error_in_a_real_level(tmp_path, khronos, openarena):
    output = ogretool.convert(openarena / "pak1-maps.pk3", tmp_path / "a.glb", map="oa_dm1").output
    assert khronos([output])[0]["errors"] == []


def test_the_judge_can_fail(tmp_path, khronos):
    (tmp_path / "a.gltf").write_text('{"asset": {"version": "2.0"}, "scene": 3}')
    assert khronos([tmp_path / "a.gltf"])[0]["errors"]


_NUMBERS = st.floats(-4, 4, width=32)
_SCALES = st.sampled_from([1.0, 1.0, 2.0, 0.25, -1.0, 0.0])
_TURNS = st.sampled_from([(1.0, 0.0, 0.0, 0.0), TURN, about_axis((1, 2, 3), 2.5)])
_POSES = st.tuples(st.tuples(_NUMBERS, _NUMBERS, _NUMBERS), _TURNS, st.tuples(_SCALES, _SCALES, _SCALES))


@given(st.lists(st.tuples(st.integers(0, 9), _POSES), min_size=1, max_size=5))
def test_world_positions_are_ogres_and_the_tree_comes_back(tmp_path_factory, rows):
    bundle = bundle_of()
    nodes = list(bundle.root.root.children)
    for number, (parent, (position, rotation, scale)) in enumerate(rows):
        nodes.append(shown(f"n{number}", position=position, rotation=rotation, scale=scale))
        nodes[parent % (len(nodes) - 1)].children.append(nodes[-1])
    written = Written(bundle, tmp_path_factory.mktemp("tree"))
    ours, theirs = (
        np.sort(each.reshape(-1, 3), axis=0) for each in (our_triangles(bundle), trimesh_triangles(written.path))
    )
    assert theirs == pytest.approx(ours, abs=1e-3)
    back = written.back()
    assert len(back.generated.meshes) == len(written.json["meshes"]) == 1
    for before, after in zip(bundle.root.nodes(), back.root.nodes(), strict=True):
        assert (after.name, len(after.children)) == (before.name, len(before.children))
        assert [*after.position, *after.scale] == pytest.approx([*before.position, *before.scale], abs=1e-5)
        assert abs(np.dot(after.rotation, before.rotation)) == pytest.approx(1, abs=1e-6)


def test_objects_and_user_data_come_back(tmp_path):
    objects = [
        Camera("eye", near=0.5, far=0, fov_y=1, user_data={"on": False, "lens": 35}),
        Light("lamp", "spot", (2, 1, 0.5, 1), (1, 1, 1, 1), 3, 50, 1, 0.5, 0.25, 0.25, 0.5, 2, False),
        Light("", "directional", visible=False, user_data={"a": "b"}),
        Entity("gone", "gone.mesh", "Red", {2: "Blue"}, cast_shadows=False, extension=Element("entity", {"id": "<1>"})),
        Plane("floor", "BaseWhite", width=4, height=2, x_segments=2),
        Camera("top", "orthographic", ortho_height=8),
    ]
    data = {"on": True, "count": 1, "mass": 1.0, "text": "1", "é\udcff": ""}
    node = Node("all", objects=objects, user_data=data, look_target=Target("all", relative_to="world"))
    bundle = bundle_of(node, ambient=(0.5, 0.25, 0, 1), fog=Fog("exp", density=0.5))
    bundle.root.root.user_data = {"title": "x"}
    written = Written(bundle, tmp_path)
    back = written.back().root
    assert back == bundle.root
    assert list(map(type, back.root.children[0].user_data.values())) == [bool, int, float, str, str]
    assert written.json["nodes"][0]["extras"] == {
        "on": True,
        "count": 1,
        "mass": 1.0,
        "text": "1",
        "éÿ": "",
        "lens": 35,
    }
    assert "the mesh 'gone.mesh' was not found" in messages(written.result)


def test_a_root_with_a_transform_stays_the_root(tmp_path):
    bundle = bundle_of(Node("a"))
    bundle.root.root.position = (1, 2, 3)
    assert Written(bundle, tmp_path).back().root == bundle.root


def test_entities_with_their_own_materials_share_vertices(tmp_path):
    red, hidden = Entity("red", "square.mesh", "Red"), Entity("hidden", "square.mesh", None, {0: "Red"}, visible=False)
    materials = [Material(name, [Pass()]) for name in ("Stone", "Red")]
    written = Written(bundle_of(Node("a", objects=[red, hidden]), shown(), materials=materials), tmp_path)
    first, *_, second = (mesh["primitives"][0] for mesh in written.json["meshes"])
    assert first["attributes"] == second["attributes"] and first["material"] != second["material"]
    assert len(trimesh_triangles(written.path)) == 4
    back = written.back()
    assert back.root.root.children[0].objects == [
        replace(red, mesh="out_square.mesh", material="out/Red"),
        replace(hidden, mesh="out_square.mesh", submesh_materials={0: "out/Red"}),
    ]
    assert [mesh.submeshes[0].material for mesh in back.generated.meshes.values()] == ["out/Stone"]


def test_vertices_come_back_bit_for_bit(tmp_path):
    colours = np.arange(16, dtype=np.uint8).reshape(4, 4)
    vertices = square(colours=colours, uvs=[CORNERS[:, :2] / 3, CORNERS[:, 1:] / 7]).submeshes[0].vertices
    vertices.elements.append(VertexElement.of_floats(Semantic.TANGENT, np.eye(4, 3) * 0.999))
    mesh = Mesh([SubMesh("Stone", None, QUAD, name="top"), SubMesh("Stone", None, QUAD[:4], 5)], vertices)
    back = first_mesh(painted(tmp_path, Pass(lighting=False), mesh=mesh).back())
    assert [(each.name, each.operation) for each in back.submeshes] == [("top", 4), (None, 5)]
    assert [each.data.tobytes() for each in back.shared_vertices.elements] == [
        e.data.tobytes() for e in vertices.elements
    ]


@pytest.mark.parametrize(
    ("drawn", "multiplier"),
    [(Pass(vertex_colour=True), 0.502), (Pass(lighting=False), 0.216), (Pass([unit(colour=REPLACE)], False), 1)],
)
def test_a_viewer_multiplies_by_vertex_colours_only_where_ogre_does(tmp_path, drawn, multiplier):
    written = painted(tmp_path, drawn, mesh=square(colours=GREY))
    first = written.values(written.primitive["attributes"]["COLOR_0"])
    assert first[0, 0] / np.iinfo(first.dtype).max == pytest.approx(multiplier, abs=1e-3)
    assert (first_mesh(written.back()).submeshes[0].vertices.element(Semantic.DIFFUSE).data == GREY).all()


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TGA", "DDS"])
def test_png_and_jpeg_are_copied_and_the_rest_become_png(tmp_path, kind):
    data = picture(kind=kind)
    written = painted(tmp_path, Pass([unit("a.img")]), a_img=data)
    image = written.image(written.material["pbrMetallicRoughness"]["baseColorTexture"])
    assert image == data if kind in ("PNG", "JPEG") else image_info(image).format == "PNG"
    assert (read_image(image) == read_image(data)).all()


def test_many_images_keep_their_order(tmp_path):
    files = {f"{n}.tga": picture((n, 0, 0, 9), "TGA") for n in range(12)}
    mesh = Mesh([replace(square().submeshes[0], material=name) for name in files])
    materials = [Material(name, [Pass([unit(name)])]) for name in files]
    written = Written(bundle_of(mesh=mesh, materials=materials, files=files), tmp_path)
    assert [read_image(written.view(each))[0, 0].tolist() for each in written.json["images"]] == [
        [n, 0, 0, 9] for n in range(12)
    ]


def test_blending_alpha_test_and_culling(tmp_path):
    masked = painted(tmp_path, Pass(alpha_test=("greater_equal", 51), cull="none")).material
    assert (masked["alphaMode"], masked["alphaCutoff"], masked["doubleSided"]) == ("MASK", 0.2, True)
    glass = painted(tmp_path, Pass(blend=ALPHA_BLEND, diffuse=(1, 1, 1, 0.5), specular=(1,) * 4, shininess=30)).material
    assert glass["alphaMode"] == "BLEND" and "doubleSided" not in glass
    assert glass["pbrMetallicRoughness"] == {
        "baseColorFactor": [1, 1, 1, 0.5],
        "metallicFactor": 0,
        "roughnessFactor": 0.5,
    }
    shadow = painted(tmp_path, Pass(blend=MODULATE, diffuse=(0.25, 0.25, 0.25, 1))).material
    assert shadow["pbrMetallicRoughness"]["baseColorFactor"][3] == 0.75


@pytest.mark.parametrize(("blend", "behind"), [(ADD, 0), (MODULATE, 255)])
def test_added_and_multiplied_images_get_an_alpha(tmp_path, blend, behind):
    written = painted(tmp_path, Pass([unit()], blend=blend))
    *colour, alpha = read_image(written.image(written.material["pbrMetallicRoughness"]["baseColorTexture"]))[0, 0] / 255
    assert np.multiply(colour, 255) * alpha + behind * (1 - alpha) == pytest.approx([200, 100, 50], abs=1)
    assert alpha < 1 and "only alpha blending" in messages(written.result)


def test_a_lightmap_is_on_the_second_uv_set_with_and_without_the_extension(tmp_path):
    passes = [Pass([unit(colour=REPLACE), unit("light.png", uv_set=1)], False), Pass([unit("glow.png")], blend=ADD)]
    images = {"a_png": picture(), "light_png": picture((128, 128, 128)), "glow_png": picture((1, 2, 3))}
    written = painted(tmp_path, *passes, mesh=square(uvs=[CORNERS[:, :2]] * 2), **images)
    occlusion, lightmap = written.material["occlusionTexture"], written.material["extensions"]["MOZ_lightmap"]
    assert occlusion["texCoord"] == lightmap["texCoord"] == 1 and "extensionsRequired" not in written.json
    assert read_image(written.image(occlusion))[0, 0, 0] == 66  # 0.35 x 0.5 as linear light, over 0.35 as linear light
    assert written.image(lightmap) == images["light_png"]
    assert written.image(written.material["emissiveTexture"]) == images["glow_png"] and not written.result.findings
    base, glow = written.back().material("out/Stone").passes
    assert (base.lighting, base.units[1].is_lightmap, glow.blend) == (False, True, ADD)


def test_uv_transforms_come_back(tmp_path):
    moved = unit(scroll=(0.25, 0.5), scale=(0.5, 4), rotate=30)
    (back,) = painted(tmp_path, Pass([moved])).back().material("out/Stone").passes[0].units
    assert [*back.scroll, *back.scale, back.rotate] == pytest.approx([0.25, 0.5, 0.5, 4, 30], abs=1e-5)


def test_what_is_missing_or_lost_is_said(tmp_path):
    node = Node("n", objects=[BillboardSet("sparks"), Unknown("x")], track_target=Target("n"), scale=(1e-35, 1, 1))
    node.children = [shown(rotation=TURN)]
    node.animations = [Animation("grow", 1, [Keyframe(scale=(1, 2, 3))]), Animation("far", 1, [Keyframe(math.inf)])]
    units = [unit("gone.png", scroll_speed=(1, 0)), unit("bad.png", uv_set=1), unit(environment_map="planar")]
    mesh = replace(square(), skeleton="a.skeleton")
    bundle = bundle_of(node, mesh=mesh, materials=[Material("Stone", [Pass(units)])], files={"bad.png": b"?"})
    bundle.root.skies = [SkyBox("Sky")]
    said = messages(Written(bundle, tmp_path).result)
    for words in (
        "1 billboard set (sparks)", "1 unknown object", "1 sky (Sky)", "follow a target", "extreme scale", "stretches",
        "not finite", "'gone.png' was not found", "'bad.png' is left out", "move or animate", "cube maps", "skeleton",
    ):  # fmt: skip
        assert words in said


@pytest.mark.parametrize("interpolation", ["linear", "spline"])
def test_animations_replace_the_rest_pose_and_come_back(tmp_path, interpolation):
    keys = [Keyframe(0), Keyframe(1, (0, 4, 0), TURN, (2, 2, 2)), Keyframe(3, (0, 6, 0))]
    clip = Animation("hop", 5, keys, interpolation, enabled=True, loop=True)
    child = Node("child", (1, 1, 1), about_axis((1, 0, 0), 1), animations=[clip])
    written = Written(bundle_of(Node("parent", scale=(1, 3, 1), children=[child])), tmp_path)
    moved = written.values(written.json["animations"][0]["samplers"][0]["output"])[:, 1]
    # In-tangent, value and out-tangent: OGRE's tangent is 9 a segment, and the segments last 1 and 2 seconds.
    assert moved.tolist() == [3, 15, 21] if interpolation == "linear" else moved[3:6].tolist() == [9, 15, 4.5]
    (back,) = written.back().root.root.children[0].children[0].animations
    assert replace(back, keyframes=keys) == clip
    for before, after in zip(keys, back.keyframes, strict=True):
        numbers = [[key.time, *key.position, *key.rotation, *key.scale] for key in (before, after)]
        assert numbers[1] == pytest.approx(numbers[0], abs=1e-5)


def test_a_light_is_as_bright_as_in_ogre(tmp_path):
    lamp = Node("lamp", (0, 10, 0), objects=[Light("a", linear=0.1), Light("b", "directional", power=2)])
    near, sun = Written(bundle_of(shown(), lamp), tmp_path).json["extensions"]["KHR_lights_punctual"]["lights"]
    white = 683 * math.pi
    assert [near["intensity"] / 10**2 / white, sun["intensity"] / white] == pytest.approx([0.5, 2])


def test_gltf_has_side_files_and_the_same_bytes_each_time(tmp_path):
    source = EXAMPLES / "courtyard" / "courtyard.scene"
    first, second = (ogretool.convert(source, tmp_path / folder / "yard.gltf") for folder in "ab")
    assert [path.read_bytes() for path in first.files] == [path.read_bytes() for path in second.files]
    document = json.loads(first.output.read_text())
    uris = [each["uri"] for each in document["images"] + document["buffers"]]
    assert sorted(uris) == sorted(path.name for path in first.files[:-1]) and all(u.startswith("yard") for u in uris)
    assert len(our_triangles(ogretool.load(first.output))) == len(our_triangles(ogretool.load(source)))


def test_a_level_keeps_its_entities(tmp_path):
    result = ogretool.convert(install(tmp_path, room()), tmp_path / "a.glb")
    data = [node.user_data for node in ogretool.load(result.output).root.nodes()]
    assert {"worldspawn", "info_player_deathmatch"} <= {each.get("classname") for each in data}
    assert not any(key.startswith("level.") for each in data for key in each) and "brushes" in messages(result)


def test_a_transform_that_is_not_finite_is_refused(tmp_path):
    with pytest.raises(AssetError, match="finite"):
        Written(bundle_of(Node("a", (math.nan, 0, 0))), tmp_path)


@pytest.mark.parametrize("suffix", ["glb", "gltf"])
def test_the_example_comes_back_with_only_its_reported_losses(cli, tmp_path, suffix):
    source, middle = EXAMPLES / "courtyard" / "courtyard.scene", tmp_path / f"middle.{suffix}"
    ogretool.convert(source, middle)
    ogretool.convert(middle, tmp_path / "back.scene")
    *differences, _ = cli("diff", source, tmp_path / "back.scene").stdout.splitlines()
    assert len(differences) == 5
    assert all(re.match("removed .*(sky dome|billboard set|particle system)", line) for line in differences)
    assert cli("validate", tmp_path / "back.scene", middle).exit_code == 0


def test_real_scenes_come_back_with_no_difference(cli, tmp_path, corpus):
    for source in (corpus / "projects").rglob("*.scene"):
        ogretool.convert(source, tmp_path / "middle.glb", resources=[corpus / "projects"])
        ogretool.convert(tmp_path / "middle.glb", tmp_path / "back.scene")
        result = cli("diff", source, tmp_path / "back.scene")
        assert result.exit_code == 0, result.stdout


@pytest.mark.parametrize("own_sets", [0, 1])
def test_uv_sets_that_are_made_up_for_a_texture_do_not_come_back(tmp_path, own_sets):
    stone = Material("Stone", [Pass([TextureUnit(["a.png"], uv_set=1)])])
    bundle = bundle_of(mesh=square(uvs=[CORNERS[:, :2]] * own_sets), materials=[stone], files={"a.png": picture()})
    written = Written(bundle, tmp_path)
    assert "TEXCOORD_1" in written.primitive["attributes"]
    assert compare(bundle, ogretool.load(written.path)) == []


def test_tangents_without_normals_are_a_loss(tmp_path):
    mesh = square(normals=None)
    mesh.submeshes[0].vertices.elements.append(VertexElement.of_floats(Semantic.TANGENT, CORNERS))
    assert "tangents without normals" in messages(Written(bundle_of(mesh=mesh), tmp_path).result)
