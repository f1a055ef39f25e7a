import json

import pytest

import ogretool
from ogretool.model.material import Material, Pass
from tests.gltf.building import bundle_of, first_mesh, shown, square

LATIN, PROPER = "Caf\udce9", "Caf\xe9"


@pytest.mark.parametrize("suffix", ["glb", "gltf"])
def test_bytes_that_are_not_utf_8_are_unicode_in_the_file_and_come_back(tmp_path, suffix):
    nodes = [shown(LATIN, user_data={LATIN: f'"{LATIN}\\\udc81', "smile": "\U0001f400"}), shown(PROPER)]
    bundle = bundle_of(*nodes, mesh=square("\udcfc"), materials=[Material("\udcfc", [Pass()])])
    data = ogretool.save(bundle, tmp_path / f"a.{suffix}").output.read_bytes()
    document = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")] if suffix == "glb" else data)
    json.dumps(document, ensure_ascii=False).encode()  # fails on half a surrogate pair
    assert [node["name"] for node in document["nodes"]] == [PROPER + "_", PROPER]
    again = ogretool.load(tmp_path / f"a.{suffix}")
    assert [(each.name, each.user_data) for each in again.root.root.children] == [
        (each.name, each.user_data) for each in nodes
    ]
    assert first_mesh(again).submeshes[0].material.endswith("\udcfc")


def test_a_damaged_table_is_located(tmp_path):
    document = {"asset": {"version": "2.0"}, "extensions": {"OGRETOOL_scene": {"bytes": {"a": "xyz"}}}}
    (tmp_path / "a.gltf").write_text(json.dumps(document))
    with pytest.raises(ogretool.AssetError, match="OGRETOOL_scene/bytes/a"):
        ogretool.load(tmp_path / "a.gltf")
