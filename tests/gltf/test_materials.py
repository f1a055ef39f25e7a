"""PBR materials and lights: from glTF to glTF, and to OGRE's scripts and back."""

import copy
import json
import math

import numpy as np
import pytest
from PIL import Image

import ogretool
from ogretool.formats.images import read_image
from ogretool.formats.material_script.writer import write_materials
from ogretool.model.mesh import Semantic
from ogretool.model.scene import Light, Node
from ogretool.operations.pbr_for_ogre import fit_pbr_to_ogre
from tests.gltf.building import CORNERS, Foreign, Written, bundle_of, data_uri, messages, picture, square

LIGHTS = "KHR_lights_punctual"
FLAT, UPWARDS = (128, 128, 255), (128, 218, 218)


@pytest.fixture
def file():
    square = Foreign()
    square.attributes["NORMAL"] = square.accessor([[0, 0, 1]] * 4)
    square.attributes["TEXCOORD_0"] = square.accessor(CORNERS[:, :2] * np.float32([1, -1]))
    return square


def texture(file, colour, **sampler):
    members = {"sampler": file.add("samplers", sampler)} if sampler else {}
    return file.texture({"uri": data_uri(picture(colour))}, **members)


def add_every_value(file):
    moved = {"KHR_texture_transform": {"offset": [0.25, 0.5], "scale": [2, 3], "rotation": 0.5}}
    file.attributes["TEXCOORD_1"] = file.attributes["TEXCOORD_0"]
    file.material(
        pbrMetallicRoughness={
            "baseColorFactor": [0.9, 0.6, 0.3, 0.8],
            "baseColorTexture": texture(file, (9, 8, 7), wrapS=33071, wrapT=33648, magFilter=9728, minFilter=9985)
            | {"extensions": moved},
            "metallicFactor": 0.7,
            "roughnessFactor": 0.3,
            "metallicRoughnessTexture": texture(file, (0, 100, 200)),
        },
        normalTexture=texture(file, UPWARDS) | {"scale": 0.5},
        occlusionTexture=texture(file, (100, 0, 0)) | {"strength": 0.4, "texCoord": 1},
        emissiveTexture=texture(file, (0, 50, 0)),
        emissiveFactor=[0.2, 0.4, 0.6],
        alphaMode="MASK",
        alphaCutoff=0.3,
        doubleSided=True,
        extensions={
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
            "KHR_materials_transmission": {"transmissionFactor": 0.9, "transmissionTexture": texture(file, (7, 0, 0))},
        },
    )


def resolved(document, image_of, value):
    """A material with each texture's index replaced by its image and sampler."""
    if not isinstance(value, dict):
        return value
    result = {key: resolved(document, image_of, each) for key, each in value.items() if key != "name"}
    if "index" in value:
        number = document["textures"][value["index"]].get("sampler")
        sampler = {"wrapS": 10497, "wrapT": 10497} | ({} if number is None else document["samplers"][number])
        result["index"] = (image_of(value), sampler)
    return result


def numbers_in(value, path=()):
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from numbers_in(each, (*path, key))
    elif isinstance(value, float):
        yield path


def to_ogre(file, folder, **options):
    """What converting said, and the mesh and material as they are read back."""
    done = ogretool.convert(file.save(folder), folder / "ogre" / "a.mesh", **options)
    bundle = ogretool.load(done.output)
    return messages(done), bundle, bundle.material(bundle.root.submeshes[0].material)


def texel(bundle, source):
    return read_image(bundle.file(source.image))[0, 0, :3].tolist()


def test_gltf_to_gltf_keeps_every_value(file, tmp_path):
    add_every_value(file)
    written = Written(file.load(tmp_path), tmp_path)
    assert not written.result.findings

    def source_image(reference):
        return file.json["images"][file.json["textures"][reference["index"]]["source"]]["uri"]

    ours = resolved(written.json, lambda reference: data_uri(written.image(reference)), written.material)
    assert ours == resolved(file.json, source_image, file.json["materials"][0])


def test_diff_sees_any_number_of_a_material(file, tmp_path, cli):
    add_every_value(file)
    first = file.save(tmp_path).rename(tmp_path / "first.gltf")
    material = file.json["materials"][0]
    paths = list(numbers_in(material))
    assert len(paths) == 16
    for *owners, key in paths:
        holder = file.json["materials"][0] = copy.deepcopy(material)
        for owner in owners:
            holder = holder[owner]
        holder[key] *= 0.999
        assert cli("diff", first, file.save(tmp_path)).exit_code == 1, (owners, key)


def test_an_extension_of_looks_is_a_loss_even_if_required(file, tmp_path):
    file.material(extensions={"KHR_materials_sheen": {"sheenRoughnessFactor": 0.5}})
    file.json["extensionsUsed"] = file.json["extensionsRequired"] = ["KHR_materials_sheen"]
    assert "KHR_materials_sheen" in messages(ogretool.convert(file.save(tmp_path), tmp_path / "a.glb"))


def test_a_texture_that_nothing_uses_is_only_noted(file, tmp_path):
    texture(file, FLAT)
    (finding,) = ogretool.convert(file.save(tmp_path), tmp_path / "a.glb", strict=True).findings
    assert "1 unused texture" in finding.message


def test_a_webp_image_becomes_png(file, tmp_path):
    Image.new("RGB", (2, 2), (10, 20, 30)).save(tmp_path / "wall.webp", lossless=True)
    webp = {"extensions": {"EXT_texture_webp": {"source": file.add("images", {"uri": "wall.webp"})}}}
    file.material(emissiveTexture={"index": file.add("textures", webp)})
    file.json["extensionsRequired"] = ["EXT_texture_webp"]
    assert read_image(file.load(tmp_path).file("in_wall.png"))[0, 0].tolist() == [10, 20, 30, 255]


def test_plain_metal_goes_to_ogre_and_back(file, tmp_path):
    surface = {"baseColorFactor": [1, 0.5, 0.125, 1], "roughnessFactor": 0.3}
    strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
    file.material(pbrMetallicRoughness=surface, emissiveFactor=[1, 0.5, 0], extensions=strength)
    said, bundle, _ = to_ogre(file, tmp_path)
    script = (tmp_path / "ogre" / "a.material").read_text()
    assert not said and "specular 0.3 1 " in script and "lighting_stage metal_roughness\n" in script
    back = Written(bundle, tmp_path).material
    assert back["pbrMetallicRoughness"].pop("baseColorFactor") == pytest.approx([1, 0.5, 0.125, 1], abs=1e-5)
    assert back["pbrMetallicRoughness"] == {"metallicFactor": 1, "roughnessFactor": 0.3}
    assert (back["emissiveFactor"], back["extensions"]) == ([1, 0.5, 0], strength)


@pytest.mark.parametrize("roughness", [0.1, 0.5, 1])
def test_what_is_no_metal_needs_no_shader_generator(file, tmp_path, roughness):
    file.material(pbrMetallicRoughness={"metallicFactor": 0, "roughnessFactor": roughness})
    said, bundle, material = to_ogre(file, tmp_path)
    assert not said and material.pbr is None
    assert Written(bundle, tmp_path).material["pbrMetallicRoughness"].get("roughnessFactor", 1) == roughness


def test_factors_go_into_the_images(file, tmp_path):
    add_every_value(file)
    said, bundle, material = to_ogre(file, tmp_path)
    assert said == "OGRE has no transmission, so alpha blending stands in for that of 1 material (a/paint)"
    pbr = material.pbr
    assert texel(bundle, pbr.metal_roughness_map)[1:] == [30, 140]
    assert texel(bundle, pbr.occlusion_map) == [193] * 3 and pbr.occlusion_map.uv_set == 1
    assert texel(bundle, pbr.normal_map) == [128, 185, 242]
    assert pbr.emission == pytest.approx((0.8, 1.6, 2.4), abs=1e-5) and texel(bundle, pbr.emissive_map) == [0, 50, 0]
    assert pbr.base_colour_map.address_modes == ("clamp", "mirror")
    assert pbr.base_colour_map.filtering == ("linear", "point", "point")
    assert {path.name for path in (tmp_path / "ogre").glob("*.png")} == set(material.images)
    assert not Written(bundle, tmp_path).result.findings


def test_ogre_14_6_takes_occlusion_in_the_metal_roughness_map(file, tmp_path):
    surface = {"metallicRoughnessTexture": texture(file, (0, 100, 200))}
    file.material(pbrMetallicRoughness=surface, occlusionTexture=texture(file, (50, 0, 0)))
    bundle = fit_pbr_to_ogre(file.load(tmp_path), "14.6")
    (tmp_path / "a.material").write_bytes(write_materials(bundle.generated.materials.values()))
    (material,) = ogretool.load(tmp_path / "a.material").root.materials
    assert material.pbr.occlusion_map == material.pbr.metal_roughness_map and not material.passes[0].units
    assert texel(bundle, material.pbr.occlusion_map) == [50, 100, 200]


def test_a_normal_map_brings_tangents(file, tmp_path):
    file.material(normalTexture=texture(file, FLAT))
    _, bundle, _ = to_ogre(file, tmp_path)
    assert bundle.root.submeshes[0].vertices.floats(Semantic.TANGENT).tolist() == [[1, 0, 0, 1]] * 4
    said, bundle, material = to_ogre(file, tmp_path, ogre="1.12")
    assert "1.12 leaves out the normal map" in said and material.pbr is None
    assert not bundle.root.submeshes[0].vertices.element(Semantic.TANGENT)


def test_a_shared_transform_goes_into_the_vertices(file, tmp_path):
    tiled = {"extensions": {"KHR_texture_transform": {"scale": [4, 2]}}}
    surface = {"baseColorTexture": texture(file, (1, 2, 3)) | tiled, "metallicFactor": 0}
    file.material(pbrMetallicRoughness=surface, normalTexture=texture(file, FLAT) | tiled)
    said, bundle, material = to_ogre(file, tmp_path)
    assert not said and not any(each.is_transformed for each in material.pbr.maps)
    assert np.ptp(bundle.root.submeshes[0].vertices.uvs[0], axis=0).tolist() == [4, 2]
    del surface["baseColorTexture"]["extensions"]
    assert "cannot move or scale a normal map" in to_ogre(file, tmp_path)[0]


def test_one_image_with_two_samplers_is_declared_one_way(file, tmp_path):
    first = texture(file, (1, 2, 3), minFilter=9729)
    file.material(pbrMetallicRoughness={"baseColorTexture": first})
    other = {"pbrMetallicRoughness": {"baseColorTexture": {"index": file.add("textures", {"source": 0})}}}
    file.json["meshes"][0]["primitives"].append(file.primitive | {"material": file.add("materials", other)})
    _, bundle, _ = to_ogre(file, tmp_path)
    plain, mipmapped = (bundle.material(each.material).passes[0].units[0] for each in bundle.root.submeshes)
    assert plain.mipmaps and mipmapped.mipmaps
    assert (plain.filtering, mipmapped.filtering) == (("linear", "linear", "none"), None)


SCRIPTS = {
    "in the pass": "rtshader_system\n{\nlighting_stage metal_roughness texture mr.png\n"
    "lighting_stage normal_map n.png\n}",
    "in a unit": "texture_unit\n{\ntexture n.png\nrtshader_system\n{\nnormal_map tangent_space\n}\n}\n"
    "rtshader_system\n{\nlighting_stage metal_roughness texture mr.png\n}",
}


@pytest.mark.parametrize("form", SCRIPTS)
def test_a_scripts_maps_reach_gltf(tmp_path, form):
    images = {"base.png": picture(), "mr.png": picture((0, 1, 2)), "n.png": picture(FLAT), "e.png": picture((5, 0, 0))}
    for name, data in images.items():
        (tmp_path / name).write_bytes(data)
    units = "texture_unit\n{\ntexture base.png\n}\ntexture_unit\n{\ntexture e.png\ncolour_op add\n}"
    (tmp_path / "m.material").write_text(
        f"material Stone\n{{\ntechnique\n{{\npass\n{{\n{SCRIPTS[form]}\n{units}\n}}\n}}\n}}"
    )
    written = Written(ogretool.load(ogretool.save(square(), tmp_path / "a.mesh").output), tmp_path)
    members = written.material | written.material["pbrMetallicRoughness"]
    keys = ("baseColorTexture", "metallicRoughnessTexture", "normalTexture", "emissiveTexture")
    assert [written.image(members[key]) for key in keys] == list(images.values())
    assert (members["metallicFactor"], members["emissiveFactor"]) == (1, [1, 1, 1]) and not written.result.findings


WHITES = [
    ("Khronos glTF Blender I/O v3.3.36", "directional", math.pi),
    ("Khronos glTF Blender I/O v1.8.19", "point", 4 * math.pi**2),
    ("Khronos glTF Blender I/O v3.4.50", "point", 683 * math.pi),
    ("Khronos glTF Blender I/O v10.0.1", "directional", 683 * math.pi),
    ("ogretool 0.1.0", "directional", math.pi),
]


@pytest.mark.parametrize(("generator", "kind", "white"), WHITES)
def test_a_light_is_read_in_its_makers_unit_and_written_in_it_again(file, tmp_path, generator, kind, white):
    file.json["asset"]["generator"] = generator
    file.json["extensions"] = {LIGHTS: {"lights": [{"type": kind, "intensity": 2 * white}]}}
    file.node["extensions"] = {LIGHTS: {"light": 0}}
    written = Written(file.load(tmp_path), tmp_path)
    assert written.json["extensions"][LIGHTS]["lights"][0]["intensity"] == pytest.approx(2 * white)
    for bundle in (file.load(tmp_path), written.back()):
        _, light = next(bundle.root.objects(Light))
        assert light.power / (light.constant + light.quadratic) == pytest.approx(2)


def test_a_sun_survives_an_editor_that_drops_our_extension(tmp_path):
    path = ogretool.save(bundle_of(Node("sun", objects=[Light("sun", "directional")])), tmp_path / "a.gltf").output
    document = json.loads(path.read_text().replace("OGRETOOL_scene", "DROPPED_scene"))
    document["asset"]["generator"] = "Khronos glTF Blender I/O v5.0.21"
    path.write_text(json.dumps(document))
    assert next(ogretool.load(path).root.objects(Light))[1].power == pytest.approx(1)


def test_khronos_finds_no_error(file, tmp_path, khronos):
    add_every_value(file)
    _, bundle, _ = to_ogre(file, tmp_path)
    outputs = [Written(file.load(tmp_path), tmp_path, "direct").path, Written(bundle, tmp_path, "back").path]
    assert khronos(outputs) == [{"errors": [], "required": []}] * 2


def test_ogre_draws_each_map(file, tmp_path, ogre_live):
    """Squares side by side, under a sun that shines from above them."""
    clear, red = texture(file, (255, 255, 255, 0)), texture(file, (255, 0, 0))
    matte = {"metallicFactor": 0}
    glow = {"emissiveTexture": red, "emissiveFactor": [1, 1, 1]}
    materials = {
        "flat": {"pbrMetallicRoughness": matte},
        "tilted": {"pbrMetallicRoughness": matte, "normalTexture": texture(file, UPWARDS)},
        "clamped": {"pbrMetallicRoughness": matte, "normalTexture": texture(file, UPWARDS, wrapS=33071)},
        "occluded": {"pbrMetallicRoughness": matte, "occlusionTexture": texture(file, (128, 0, 0))},
        "cut": {"pbrMetallicRoughness": {"baseColorTexture": clear}, "alphaMode": "MASK", **glow},
        "faded": {"pbrMetallicRoughness": {"baseColorTexture": clear}, "alphaMode": "BLEND", **glow},
        "hot": {"pbrMetallicRoughness": {"roughnessFactor": 0.1}, "emissiveFactor": [0, 1, 0]},
        "empty": None,
    }
    file.json["nodes"][0] = {"rotation": [-0.5, 0, 0, 0.75**0.5], "extensions": {LIGHTS: {"light": 0}}}
    file.json["extensions"] = {LIGHTS: {"lights": [{"type": "directional", "intensity": math.pi}]}}
    for place, material in enumerate(filter(None, materials.values())):
        mesh = file.add("meshes", {"primitives": [file.primitive | {"material": file.add("materials", material)}]})
        file.json["scenes"][0]["nodes"].append(file.add("nodes", {"mesh": mesh, "translation": [place - 4, -0.5, 0]}))
    scene = ogretool.convert(file.save(tmp_path), tmp_path / "ogre" / "a.scene").output
    report = ogre_live(scene, "-o", tmp_path / "a.png", "--eye", "0,0,4", "--look", "0,0,0", "--fov", 90)
    assert report["ok"] and not report["warnings"]
    shown = dict(zip(materials, read_image((tmp_path / "a.png").read_bytes())[300, 50::100, :3].tolist(), strict=True))
    assert shown["flat"] == pytest.approx([128] * 3, abs=3) and shown["occluded"] == pytest.approx([64] * 3, abs=3)
    assert shown["tilted"] == shown["clamped"] == pytest.approx([246] * 3, abs=3)
    assert shown["cut"] == shown["faded"] == shown["empty"]
    assert shown["hot"][1] == 255 and shown["hot"][0] < 60


def test_the_fallback_of_a_specular_glossiness_material_is_only_a_note(file, tmp_path):
    older = {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [1, 0, 0, 1]}}
    file.material(extensions=older, pbrMetallicRoughness={"metallicFactor": 0, "baseColorTexture": file.texture()})
    result = ogretool.convert(file.save(tmp_path), tmp_path / "a.glb", strict=True)
    assert "1 metal-roughness fallback (of material 'paint')" in messages(result)
