import json
import struct

import numpy as np
import pytest

import ogretool
from tests.accounting.fields import Account, json_changes
from tests.gltf.building import CORNERS, Foreign, data_uri

FACING = [[0, 0, 1]] * 4
BOOKKEEPING = (
    r"^asset/(generator|version)|/(min|max)/|^extensionsUsed|byteLength|mimeType|^bufferViews/\d+/target"
    r"|^(scenes|accessors|textures|samplers|images)/\d+/name|^buffers/0/uri"
)


def document(file):
    return {"buffers": [{"byteLength": len(file.buffer), "uri": data_uri(file.buffer)}], **file.json}


def rich():
    """All of it can be kept, so that no standing loss hides a silent one."""
    file = Foreign()
    file.json["asset"]["generator"] = "A modeller"
    file.json["scenes"][0] |= {"name": "Scene", "nodes": [0, 1, 2], "extras": {"gravity": 9.5}}
    file.json["accessors"][0] |= {"name": "corners", "min": [0, 0, 0], "max": [1, 1, 0]}
    file.json["bufferViews"][0]["target"] = 34962
    file.attributes |= {"NORMAL": file.accessor(FACING), "TEXCOORD_0": file.accessor(CORNERS[:, :2].copy())}
    surface = {"baseColorTexture": file.texture(), "metallicFactor": 0, "roughnessFactor": 0.5}
    file.material(pbrMetallicRoughness=surface, doubleSided=True)
    file.node |= {"translation": [1.0, 2, 3], "rotation": [0.6, 0, 0, 0.8], "scale": [2.0, 2, 2], "extras": {"hp": 3}}
    lens = {"yfov": 0.75, "aspectRatio": 1.5, "znear": 0.5, "zfar": 50.0}
    camera = file.add("cameras", {"name": "lens", "type": "perspective", "perspective": lens})
    file.add("nodes", {"name": "eye", "camera": camera})
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 2.0, "range": 9.0}]}}
    file.json["extensionsUsed"] = ["KHR_lights_punctual"]
    file.add("nodes", {"name": "lamp", "extensions": {"KHR_lights_punctual": {"light": 0}}})
    file.animate("translation", [0, 1], [[0, 0, 0], [0, 4, 0]])
    return file


def test_any_one_field(tmp_path):
    sample = document(rich())
    account = Account(tmp_path, "a.gltf", json.dumps(sample), ["a.bscene"])
    assert not account.warnings("a.bscene")
    account.check(((label, json.dumps(each)) for label, each in json_changes(sample)), 120, BOOKKEEPING)


def spare_mesh(file, height=1):
    primitive = {"attributes": {"POSITION": file.accessor(CORNERS[:3] * np.float32(height))}}
    return file.add("meshes", {"name": "spare", "primitives": [primitive]})


def further_scene(file, height=1):
    file.add(
        "scenes", {"name": "cellar", "nodes": [file.add("nodes", {"name": "n", "mesh": spare_mesh(file, height)})]}
    )


def instancing(file, height=1):
    places = {"attributes": {"TRANSLATION": file.accessor([[0, height, 0]])}}
    file.node["extensions"] = {"EXT_mesh_gpu_instancing": places}


def own_buffer(file, height=1):
    file.json["extensions"] = {"EXT_table": {"values": file.view(bytes([height]))}}


def own_attribute(file, height=1):
    file.attributes["_WIND"] = file.accessor([height] * 4)


def differences(cli, folder, first, second):
    for name, file in (("a.gltf", first), ("b.gltf", second)):
        (folder / name).write_text(json.dumps(document(file)))
    return json.loads(cli("diff", folder / "a.gltf", folder / "b.gltf", "--json").stdout)["differences"]


@pytest.mark.parametrize("add", [spare_mesh, further_scene, instancing, own_buffer, own_attribute])
def test_diff_sees_the_data_behind_unread_content(cli, tmp_path, add):
    first, second = Foreign(), Foreign()
    add(first)
    add(second, 2)
    assert differences(cli, tmp_path, first, second)
    assert cli("convert", tmp_path / "a.gltf", tmp_path / "out" / "a.scene", "--strict").exit_code == 1


@pytest.mark.parametrize("add", [spare_mesh, further_scene, instancing, own_attribute])
def test_unread_content_is_the_same_in_another_layout(cli, tmp_path, add):
    first, second = Foreign(), Foreign()
    second.view(bytes(8))
    second.json["accessors"].append(dict(second.json["accessors"][0]))
    second.attributes["POSITION"] = 2
    second.node |= {"scale": [1, 1, 1], "extras": {}, "weights": []}
    add(first)
    add(second)
    second.json["accessors"][0] = second.json["accessors"][-1]
    second.json["bufferViews"][2] = second.json["bufferViews"][-1]
    assert differences(cli, tmp_path, first, second) == []


def test_what_only_unread_content_uses_is_not_reported_again(tmp_path):
    file = Foreign()
    further_scene(file)
    labels = [each.label for each in ogretool.load(file.save(tmp_path)).report.unread]
    assert labels == ["unused scene 'cellar'", "unused node 'n'"]


def test_a_further_chunk_of_a_glb(cli, tmp_path):
    plain = ogretool.convert(Foreign().save(tmp_path), tmp_path / "a.glb").output
    data = plain.read_bytes() + struct.pack("<I4s4s", 4, b"MINE", b"data")
    (tmp_path / "b.glb").write_bytes(data[:8] + struct.pack("<I", len(data)) + data[12:])
    assert cli("convert", plain, tmp_path / "c.glb", "--strict").exit_code == 0
    assert "after the GLB's JSON and buffer" in cli("convert", tmp_path / "b.glb", tmp_path / "c.glb").stderr
    assert cli("diff", plain, tmp_path / "b.glb").stdout.startswith("added    unread run of bytes")
