import json
import math
import random

import numpy as np
import pytest

import ogretool
from ogretool.core.errors import AssetError, LimitError
from ogretool.core.limits import Limits, use_limits
from ogretool.formats.context import ReadContext
from ogretool.formats.registry import format_named
from ogretool.model.level.facing import entity_angles
from ogretool.model.material import ALPHA_BLEND
from ogretool.model.material.uv_transform import UvTransform
from ogretool.model.mesh import Operation, Semantic
from ogretool.model.scene import Camera, Light
from tests.gltf.building import (
    CORNERS,
    Foreign,
    Written,
    bundle_of,
    data_uri,
    first_entity,
    first_material,
    first_mesh,
    messages,
    picture,
)
from tests.gltf.judges import our_triangles, reference_triangles, same_extent, trimesh_triangles

QUARTER = math.sqrt(0.5)


@pytest.fixture
def file():
    return Foreign()


def vertices(bundle):
    mesh = first_mesh(bundle)
    return mesh.vertices_of(mesh.submeshes[0])


def test_interleaved_and_normalised_accessors(file, tmp_path):
    records = np.zeros(4, [("position", "<f4", 3), ("uv", "<u2", 2), ("normal", "i1", 4), ("colour", "u1", 4)])
    records["position"], records["uv"], records["normal"], records["colour"] = CORNERS, (65535, 0), (0, -128, 0, 0), 51
    shared = {"bufferView": file.view(records.tobytes(), byteStride=24), "count": 4}
    layout = {"TEXCOORD_0": (12, 5123, "VEC2"), "NORMAL": (16, 5120, "VEC3"), "COLOR_0": (20, 5121, "VEC3")}
    file.attributes["POSITION"] = file.add("accessors", {**shared, "componentType": 5126, "type": "VEC3"})
    for name, (offset, component, kind) in layout.items():
        item = {**shared, "byteOffset": offset, "componentType": component, "type": kind, "normalized": True}
        file.attributes[name] = file.add("accessors", item)
    bundle = file.load(tmp_path)
    read = vertices(bundle)
    assert (read.positions == CORNERS).all()
    assert read.uvs[0].tolist() == [[1, 0]] * 4 and read.normals.tolist() == [[0, -1, 0]] * 4
    assert read.colours[0] == pytest.approx([0.2, 0.2, 0.2, 1])
    assert first_material(bundle).passes[0].vertex_colour


@pytest.mark.parametrize("has_base", [True, False])
def test_sparse_accessors(file, tmp_path, has_base):
    accessor = file.json["accessors"][0]
    indices = {"bufferView": file.view(bytes([2])), "componentType": 5121}
    accessor["sparse"] = {
        "count": 1,
        "indices": indices,
        "values": {"bufferView": file.view(np.float32([5, 6, 0]).tobytes())},
    }
    if not has_base:
        del accessor["bufferView"]
    expected = CORNERS * has_base
    expected[2] = (5, 6, 0)
    assert (our_triangles(file.load(tmp_path))[0] == expected[:3]).all()


def test_primitive_modes(file, tmp_path):
    del file.primitive["indices"]
    file.json["meshes"][0]["primitives"] = [{**file.primitive, "mode": mode} for mode in (0, 1, 2, 3, 5, 6)] + [{}]
    mesh = first_mesh(file.load(tmp_path))
    assert [len(mesh.primitives_of(each)) for each in mesh.submeshes] == [4, 2, 4, 3, 2, 2]
    assert mesh.submeshes[2].operation == Operation.LINE_STRIP


def test_missing_normals_are_flat(file, tmp_path):
    assert vertices(file.load(tmp_path)).normals.tolist() == [[0, 0, 1]] * 4
    file.attributes["POSITION"] = file.accessor([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])
    assert vertices(file.load(tmp_path)).normals.tolist() == [[0, 0, 1]] * 3 + [[1, 0, 0]] * 3


def unread(bundle):
    return " | ".join(each.label for each in bundle.report.unread)


def test_a_white_first_colour_set_stands_for_unused_colours(file, tmp_path):
    file.attributes |= {"COLOR_0": file.accessor(np.ones((4, 3), "f4")), "COLOR_1": file.accessor(CORNERS)}
    file.material()
    bundle = file.load(tmp_path)
    assert (vertices(bundle).colours[:, :3] == CORNERS).all() and not first_material(bundle).passes[0].vertex_colour
    file.attributes["COLOR_0"] = file.attributes["COLOR_1"]
    assert "COLOR_1 of mesh 'square'" in unread(file.load(tmp_path))


@pytest.mark.parametrize("seed", range(12))
def test_matrices_and_shear_land_where_trimesh_puts_them(file, tmp_path, seed):
    draw = random.Random(seed)
    file.attributes |= {"NORMAL": file.accessor([[0, 0, 1]] * 4), "TANGENT": file.accessor([[1, 0, 0, 1]] * 4)}
    for number in range(1, 5):
        turn = np.array([draw.gauss(0, 1) for _ in range(4)])
        scale = [draw.choice([1, 1, 2, 0.5, -1]) for _ in range(3)]
        node = {"rotation": (turn / np.linalg.norm(turn)).tolist(), "scale": scale, "translation": [1, 2, number]}
        if draw.random() < 0.3:
            node = {"matrix": [0, scale[0], 0, 0, -scale[1], 0, 0, 0, 0, 0, scale[2], 0, 4, 5, 6, 1]}
        file.json["nodes"][-1]["children"] = [number]
        file.add("nodes", {"mesh": 0, **node})
    bundle = file.load(tmp_path)
    ours, theirs = our_triangles(bundle), trimesh_triangles(tmp_path / "in.gltf")
    assert np.sort(ours.reshape(-1, 3), axis=0) == pytest.approx(np.sort(theirs.reshape(-1, 3), axis=0), abs=1e-4)
    for mesh in bundle.generated.meshes.values():
        read = mesh.submeshes[0].vertices
        assert read.normals[0] @ (read.positions[2] - read.positions[0]) == pytest.approx(0, abs=1e-5)
        assert read.element(Semantic.TANGENT).data.shape == (4, 4)


def test_nodes_share_a_mesh_and_a_file_without_scenes_is_read_whole(file, tmp_path):
    file.add("nodes", {"name": "twin", "mesh": 0, "children": [file.add("nodes", {"name": "leaf"})]})
    del file.json["scenes"], file.json["scene"]
    bundle = file.load(tmp_path)
    assert [node.name for node in bundle.root.nodes()] == ["", "thing", "twin", "leaf"]
    assert list(bundle.generated.meshes) == ["in_square.mesh"]


def test_extras_become_flat_user_data(file, tmp_path):
    file.node["extras"] = {
        "classname": "light", "on": True, "count": 3, "big": 2**40, "mass": 0.1, "huge": 1e300, "none": None,
        "_color": [1, 0.5, 0], "terrain": {"north": "a"}, "tags": ["a", "b"], "odd": "\udcff\ud800",
    }  # fmt: skip
    file.json["meshes"][0]["extras"] = "note"
    bundle = file.load(tmp_path)
    assert bundle.root.root.children[0].user_data == {
        "classname": "light", "on": True, "count": 3, "big": str(2**40), "mass": pytest.approx(0.1), "huge": "1e+300",
        "_color": "1 0.5 0", "terrain.north": "a", "tags": '["a", "b"]', "odd": "\udcff\ufffd",
    }  # fmt: skip
    assert first_entity(bundle).user_data == {"extras": "note"}


def test_materials(file, tmp_path):
    sampler = file.add("samplers", {"wrapS": 33648, "minFilter": 9729})
    texture = file.texture(sampler=sampler)
    texture["extensions"] = {"KHR_texture_transform": {"offset": [0.25, 0], "scale": [2, 4], "rotation": 0.5}}
    surface = {"baseColorTexture": texture, "baseColorFactor": [1, 0.5, 0.25, 0.5], "roughnessFactor": 0.5}
    glow = {"emissiveTexture": file.texture({"uri": data_uri(picture(kind="JPEG"))}), "emissiveFactor": [1, 0, 0]}
    file.material(pbrMetallicRoughness=surface, alphaMode="BLEND", doubleSided=True, normalTexture=texture, **glow)
    bundle = file.load(tmp_path)
    base, added = first_material(bundle).passes
    assert (base.diffuse, base.blend, base.cull, base.shininess) == ((1, 0.5, 0.25, 0.5), ALPHA_BLEND, "none", 30)
    unit = base.units[0]
    assert (bundle.file(unit.images[0]), unit.address_mode, unit.mipmaps) == (picture(), "mirror", False)
    transform = UvTransform.of(unit)
    assert [*transform.scale, *transform.offset, transform.radians] == pytest.approx([2, 4, 0.25, 0, math.tau - 0.5])
    assert (added.units[0].images, added.units[-1].colour.manual) == (["in_image1.jpg"], (1, 0, 0))
    assert not unread(bundle)


def test_unlit_masked_and_older_materials(file, tmp_path):
    older = {"diffuseTexture": file.texture(), "diffuseFactor": [0.2159, 1, 1, 1]}
    file.material(
        alphaMode="MASK", extensions={"KHR_materials_unlit": {}, "KHR_materials_pbrSpecularGlossiness": older}
    )
    (base,) = first_material(file.load(tmp_path)).passes
    assert (base.lighting, base.alpha_test) == (False, ("greater_equal", 128))
    assert base.units[1].colour.manual == pytest.approx((128 / 255, 1, 1), abs=1e-3)


@pytest.mark.parametrize("uri", ["sub/my%20wall.png", "sub\\my wall.png"])
def test_external_images_are_copied(file, tmp_path, uri):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "my wall.png").write_bytes(picture())
    file.material(pbrMetallicRoughness={"baseColorTexture": file.texture({"uri": uri})})
    assert file.load(tmp_path).generated.files == {"in_my_wall.png": picture()}


@pytest.mark.parametrize(
    "uri", ["../outside.png", "{}/outside.png", "file://{}/outside.png", "https://a.invalid/a.png"]
)
def test_uris_reach_nothing_outside_the_folder(file, tmp_path, uri):
    (tmp_path / "outside.png").write_bytes(picture())
    (tmp_path / "assets").mkdir()
    file.material(pbrMetallicRoughness={"baseColorTexture": file.texture({"uri": uri.format(tmp_path)})})
    bundle = file.load(tmp_path / "assets")
    assert not bundle.generated.files and "was not found" in messages(bundle.report)


@pytest.mark.parametrize(("generator", "white"), [("", math.pi), ("Khronos glTF Blender I/O v4.2", 683 * math.pi)])
def test_lights_and_cameras(file, tmp_path, generator, white):
    file.json["asset"]["generator"] = generator
    spot = {"type": "spot", "intensity": 4 * white, "range": 9, "color": [1, 0, 0], "spot": {"outerConeAngle": 0.5}}
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [spot]}}
    lens = {"xmag": 4, "ymag": 2, "znear": 0, "zfar": 50}
    file.node |= {"camera": file.add("cameras", {"type": "orthographic", "orthographic": lens})}
    file.node |= {"extensions": {"KHR_lights_punctual": {"light": 0}}}
    scene = file.load(tmp_path).root
    light, camera = next(scene.objects(Light))[1], next(scene.objects(Camera))[1]
    assert (light.type, light.diffuse, light.range, light.outer_angle) == ("spot", (1, 0, 0, 1), 9, 1)
    assert light.power / (light.constant + light.quadratic * 2**2) == pytest.approx(1)
    assert (camera.projection, camera.ortho_height, camera.aspect, camera.far) == ("orthographic", 4, 2, 50)
    assert camera.near > 0


def test_channels_merge_into_keys_relative_to_the_rest_pose(file, tmp_path):
    file.node |= {"translation": [1, 0, 0], "scale": [2, 2, 2]}
    file.animate("translation", [0, 2], [[1, 0, 0], [5, 0, 0]])
    file.animate("rotation", [0, 2], [[0, 0, 0, 1], [0, -1, 0, -1e-9]])
    file.animate("scale", [0, 1], [[2, 2, 2], [6, 6, 6]], "STEP")
    (animation,) = file.load(tmp_path).root.root.children[0].animations
    keys = animation.keyframes
    assert (animation.name, animation.length) == ("act", 2)
    assert [key.time for key in keys] == pytest.approx([0, 0.99975, 1, 2])
    assert [key.scale[0] for key in keys] == [1, 1, 3, 3]
    assert keys[2].position == (2, 0, 0) and keys[2].rotation == pytest.approx((QUARTER, 0, QUARTER, 0), abs=1e-6)


def test_cubic_splines_are_sampled(file, tmp_path):
    file.animate(
        "translation", [0, 2], [[0, 0, 0], [0, 0, 0], [2, 0, 0], [0, 0, 0], [0, 8, 0], [0, 0, 0]], "CUBICSPLINE"
    )
    keys = file.load(tmp_path).root.root.children[0].animations[0].keyframes
    assert [key.position for key in keys[::2]] == [(0, 0, 0), (0.5, 4, 0), (0, 8, 0)]


def test_losses_are_named_and_counted(file, tmp_path, cli):
    file.node |= {"scale": [0, 1, 2], "children": [file.add("nodes", {"name": "arm"})]}
    file.animate("pointer", [0], [0])
    file.animate("scale", [0], [[1, 1, 1]])
    file.animate("rotation", [0], [[0.4, 0, 0, 0.9]], node=1)
    file.add("scenes", {"name": "spare", "nodes": [1]})
    file.material(extensions={"KHR_materials_sheen": {}, "KHR_materials_unlit": {}})
    said = messages(ogretool.convert(file.save(tmp_path), tmp_path / "a.scene"))
    for words in (
        "1 animation channel",
        "1 unused scene ('spare')",
    ):
        assert words in said
    assert "1 glTF extension (KHR_materials_sheen of material 'paint')" in said
    assert "of zero" in said and "cannot shear 1 node (arm)" in said
    assert cli("convert", tmp_path / "in.gltf", tmp_path / "out" / "a.scene", "--strict").exit_code == 1


SPOILS = {
    "requires KHR_draco": lambda f: f.json.update(extensionsRequired=["KHR_draco_mesh_compression"]),
    "this is glTF 1.0": lambda f: f.json["asset"].update(version="1.0"),
    "there is no version": lambda f: f.json.update(asset={}),
    "/nodes/0: the node has two parents": lambda f: f.node.update(children=[0]),
    "/nodes/0/mesh: index 7 is out of range": lambda f: f.node.update(mesh=7),
    "/nodes/0/mesh: a whole number": lambda f: f.node.update(mesh=-1),
    "/nodes/0/name: a string is expected, not an array": lambda f: f.node.update(name=[]),
    "/nodes/0/scale: 3 finite numbers": lambda f: f.node.update(scale=[1, 1e39, 1]),
    "too large for 32-bit": lambda f: f.node.update(scale=[1e30] * 3, children=[f.add("nodes", {"scale": [1e30] * 3})]),
    "mode: one of": lambda f: f.primitive.update(mode=9),
    "'count' is missing": lambda f: f.json["accessors"][0].pop("count"),
    "elements end at byte": lambda f: f.json["accessors"][0].update(count=10**12),
    "the view ends at byte": lambda f: f.json["bufferViews"][0].update(byteLength=999),
    "stride must be": lambda f: f.json["bufferViews"][0].update(byteStride=4),
    "the index 9, and there are 4": lambda f: f.primitive.update(indices=f.accessor(np.uint8([0, 1, 9]))),
    "do not make whole primitives": lambda f: f.primitive.pop("indices"),
    "element 1 is not a finite": lambda f: f.attributes.update(NORMAL=f.accessor([[0] * 3, [math.nan] * 3])),
    "and POSITION has 4": lambda f: f.attributes.update(NORMAL=f.accessor(CORNERS[:2])),
    "has no URI": lambda f: f.json.update(buffers=[{}]),
    "'gone.bin' is not beside": lambda f: f.json.update(buffers=[{"uri": "gone.bin"}]),
    "data URI cannot be decoded": lambda f: f.json.update(buffers=[{"uri": "data:;base64,A"}]),
    "alphaCutoff: a finite number": lambda f: f.material(alphaMode="MASK", alphaCutoff="x"),
    "2 times and 1 values": lambda f: f.animate("scale", [0, 1], [[1, 1, 1]]),
    "do not rise": lambda f: f.animate("scale", [1, 0], [[1, 1, 1]] * 2),
    "leaves the range": lambda f: (f.node.update(scale=[1e-30] * 3), f.animate("scale", [0], [[1e30] * 3])),
    "OGRETOOL_scene/extension": lambda f: f.node.update(extensions={"OGRETOOL_scene": {"extension": "<a><b></a>"}}),
}


@pytest.mark.parametrize("words", SPOILS)
def test_a_fault_is_named_with_its_place(file, tmp_path, words):
    SPOILS[words](file)
    with pytest.raises(AssetError, match=r"in\.gltf") as caught:
        file.load(tmp_path)
    assert words in str(caught.value)


def test_a_small_file_cannot_ask_for_much(file, tmp_path):
    file.json["meshes"][0]["primitives"] *= 100
    with use_limits(Limits(triangles=20)), pytest.raises(LimitError):
        file.load(tmp_path)
    file.json["accessors"][0] = {"componentType": 5126, "type": "VEC3", "count": 10**30}
    with pytest.raises(LimitError):
        file.load(tmp_path)


@pytest.mark.parametrize(
    ("text", "words"),
    [('{\n"asset": }', ":2:10: the JSON is malformed"), ("[]", "not an object"), ("[" * 10**5, "deeply")],
)
def test_bad_json(tmp_path, text, words):
    (tmp_path / "a.gltf").write_text(text)
    with pytest.raises(AssetError, match=words):
        ogretool.load(tmp_path / "a.gltf")


def test_a_cut_or_altered_glb_gives_an_offset(tmp_path):
    data = Written(bundle_of(), tmp_path).path.read_bytes()
    altered = [data[:place] + b"\1" + data[place + 1 :] for place in (0, 4, 16, 20)]
    for damaged in [*altered, *(data[:size] for size in range(0, len(data), 7))]:
        with pytest.raises(AssetError) as caught:
            format_named("glb").read(damaged, ReadContext())
        assert caught.value.offset is not None


def test_text_as_windows_saves_it(file, tmp_path):
    text = json.dumps(json.loads(file.save(tmp_path).read_text()), indent=1).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "in.gltf").write_bytes(text.encode(encoding))
        assert len(our_triangles(ogretool.load(tmp_path / "in.gltf"))) == 2


def test_assimp_models_agree_with_trimesh_or_are_refused(assimp_files, khronos):
    compared = 0
    for path, report in zip(assimp_files, khronos(assimp_files), strict=True):
        is_sound = not (report["errors"] or report["required"])
        try:
            ours = our_triangles(ogretool.load(path))
        except AssetError:
            assert not is_sound, path
            continue
        assert not is_sound or same_extent(ours, reference_triangles(path)), path
        compared += is_sound
    assert compared > 20


def test_ogre_loads_an_imported_scene(file, tmp_path, probe):
    file.attributes |= {"TEXCOORD_0": file.accessor(CORNERS[:, :2]), "COLOR_0": file.accessor(CORNERS)}
    file.material(pbrMetallicRoughness={"baseColorTexture": file.texture(), "baseColorFactor": [1, 0, 0, 1]})
    file.node["matrix"] = [2, 0, 0, 0, 0, 0, 3, 0, 0, -1, 0, 0, 5, 0, 0, 1]
    file.animate("translation", [0, 1], [[0, 0, 0], [1, 1, 1]])
    seen = probe("scene", ogretool.convert(file.save(tmp_path), tmp_path / "out" / "a.scene").output, "--strict")
    assert seen["ok"] and not seen["missing_materials"]
    assert seen["geometry"]["area"] == pytest.approx(6) and seen["geometry"]["centroid"] == pytest.approx(
        [6, 0, 1.5], abs=1e-5
    )


def test_a_start_placed_in_blender_makes_a_playable_level(file, tmp_path):
    file.json["asset"]["generator"] = "Khronos glTF Blender I/O v4.2.57"
    file.node |= {"rotation": [-QUARTER, 0, 0, QUARTER], "scale": [20, 20, 1], "translation": [-10, 0, 10]}
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 54351}]}}
    file.add("nodes", {"translation": [0, 8, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}})
    file.add("nodes", {"translation": [1, 1, 2], "extras": {"classname": "info_player_deathmatch"}})
    file.json["scenes"][0]["nodes"] += [1, 2]
    level = ogretool.load(ogretool.convert(file.save(tmp_path), tmp_path / "a.bsp", scale=32, vis="none").output).root
    (start,) = level.player_starts
    assert start.vector("origin") == (32, -64, 32) and entity_angles(start)[1] == 90
    # From 8 m, this lamp of 1,000 W gives 0.396 of white, which a display shows as 0.662. A level stores a quarter.
    assert level.lightmaps[0].max() == pytest.approx(0.662 * 255 / 4, rel=0.05)


def test_what_nodes_share_is_counted_for_each(file, tmp_path):
    file.json["meshes"][0]["extras"] = {"note": "x" * 12800}
    file.json["scenes"][0]["nodes"] += [file.add("nodes", {"mesh": 0}) for _ in range(20)]
    with use_limits(Limits(objects=1000)), pytest.raises(LimitError, match="shared user data"):
        file.load(tmp_path)


def test_one_file_under_many_names_is_counted_for_each(file, tmp_path):
    (tmp_path / "a.bin").write_bytes(file.buffer.ljust(6000))
    file.json["buffers"] = [{"uri": "a.bin"}, {"uri": "./a.bin"}]
    file.json["bufferViews"][1]["buffer"] = 1
    with use_limits(Limits(file_bytes=10000)), pytest.raises(LimitError, match="buffers and images"):
        file.load(tmp_path)


def test_what_blender_can_export_and_ogre_cannot_hold_is_said(file, tmp_path):
    file.material(extras={"friction": 2})
    file.attributes["_WIND"] = file.attributes["POSITION"]
    file.add("meshes", {"name": "spare", "primitives": [file.primitive]})
    said = messages(ogretool.convert(file.save(tmp_path), tmp_path / "a.scene"))
    for words in ("user data of materials, which leaves out 1 value (friction)", "_WIND", "1 unused mesh ('spare')"):
        assert words in said
