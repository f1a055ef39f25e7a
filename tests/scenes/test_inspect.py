import json
import zipfile

import pytest

import ogretool
from ogretool.jobs.convert import load, save
from ogretool.model.mesh import Mesh
from tests.gltf.building import square
from tests.outside import EXAMPLES
from tests.scenes.helpers import DATA, OGREMAX, document, on_node, triangles

COUNTS = {"nodes": 4, "entities": 1, "lights": 2, "cameras": 1, "billboard_sets": 1, "animations": 1, "unknown": 1}


@pytest.mark.parametrize(("name", "version"), [("everything.scene", "1.1"), ("version-1.bscene", "1")])
def test_the_summary(cli, tmp_path, name, version):
    save(triangles("A", "B"), tmp_path / "crate.mesh")
    data = json.loads(cli("inspect", DATA / name, "-r", tmp_path, "--json").stdout)
    assert (data["version"], data["counts"], data["triangles"]) == (version, COUNTS, 2)
    assert data["node_bounds"] == {"min": [0, -2, 0], "max": [1.5, 5, 10]}
    shown = cli("inspect", DATA / name, "--limit", 1).stdout
    for words in (
        "4 nodes, 1 entity, 2 lights",
        "exp2, density 0.02",
        "Box (off)",
        "extension data  externals",
        "and 1 more",
    ):
        assert words in shown


def test_the_producer_is_shown(cli, tmp_path):
    (tmp_path / "a.scene").write_text(on_node('<light name="l" type="spot"/><manualObject/>', OGREMAX))
    assert "OgreMax (dialect ogremax)" in cli("inspect", tmp_path / "a.scene").stdout
    assert (
        json.loads(cli("inspect", tmp_path / "a.scene", "--dialect", "ogitor", "--tree", "--json").stdout)["producer"]
        == "ogitor"
    )


def test_terrain_in_a_scene_is_summed_up_too(cli, tmp_path):
    (tmp_path / "a.scene").write_text(on_node('<userData><property name="terrain.north" data=""/></userData>'))
    assert "Terrain" in cli("inspect", tmp_path / "a.scene").stdout.splitlines()


def test_the_tree(cli):
    lines = cli("inspect", DATA / "everything.scene", "--tree").stdout.splitlines()
    assert "│  └─ lamp" in lines
    assert "│     tracks lamp" in lines
    assert "      billboard set leaves  Leaf, 2 billboards" in lines
    assert cli("inspect", DATA / "everything.scene", "--tree", "--depth", 0).stdout.endswith("and 4 more nodes\n")
    data = json.loads(cli("inspect", DATA / "everything.scene", "--tree", "--limit", 3, "--json").stdout)
    assert [(node["name"], node["parent"]) for node in data["nodes"]] == [
        ("", None),
        ("crate", 0),
        ("lamp", 1),
        ("eye", 0),
    ]


def test_names_stay_plain_text(cli, tmp_path):
    (tmp_path / "a.scene").write_text(document('<node name="[red]a&#27;[2J&#10;"/>'))
    assert r"└─ [red]a\x1b[2J\n" in cli("inspect", tmp_path / "a.scene", "--tree").stdout


def test_the_places_that_a_scene_names_are_searched_within_its_folder(tmp_path):
    home = tmp_path / "game"
    for folder in (home / "Materials", home / "scripts", tmp_path / "outside"):
        folder.mkdir(parents=True)
        (folder / f"{folder.name}.material").write_text(f"material {folder.name} {{ }}")
    with zipfile.ZipFile(home / "pack.zip", "w") as archive:
        archive.writestr("a.material", "material packed { }")
    places = (".//Materials/", "pack.zip", "../outside", tmp_path / "outside")
    locations = "".join(f'<resourceLocation name="{name}"/>' for name in places)
    externals = r'<externals><item><file name="C:\old\scripts.material"/></item></externals>'
    (home / "a.scene").write_text(document(rest=f"<resourceLocations>{locations}</resourceLocations>{externals}"))
    scripts = load(home / "a.scene").resources.scripts
    assert [bool(scripts.material(name)) for name in ("Materials", "packed", "scripts", "outside")] == [
        True,
        True,
        True,
        False,
    ]


def test_what_reading_loses_is_shown_since_validate_has_no_rule_for_it(tmp_path, cli):
    assert cli("convert", EXAMPLES / "ramp" / "ramp.scene", tmp_path / "a.gltf").exit_code == 0
    document = json.loads((tmp_path / "a.gltf").read_text())
    next(node for node in document["nodes"] if "mesh" in node)["extensions"] = {"ACME_wind": {"gust": 1}}
    (tmp_path / "a.gltf").write_text(json.dumps(document))
    shown = cli("inspect", tmp_path / "a.gltf").stdout
    assert ("ACME_wind" in shown, "`ogretool validate`" in shown) == (True, False)


def test_the_tree_says_where_each_submesh_gets_its_material(cli, tmp_path):
    ogretool.save(Mesh([*square("Stone").submeshes, *square("Wood").submeshes]), tmp_path / "two.mesh")
    (tmp_path / "a.material").write_text("material Stone\n{\n}\nmaterial Gold\n{\n}\n")
    own = '<subentities><subentity index="1" materialName="Gold"/></subentities>'
    entities = f'<entity meshFile="two.mesh">{own}</entity><entity meshFile="two.mesh" material="Lost"/>'
    (tmp_path / "a.scene").write_text(f'<scene formatVersion="1.1"><nodes><node>{entities}</node></nodes></scene>')
    shown = cli("inspect", tmp_path / "a.scene", "--tree").stdout.replace(f"{tmp_path.as_posix()}/", "")
    assert [line.strip() for line in shown.splitlines() if "  submesh" in line] == [
        "submesh 0 Stone  from the mesh; defined in a.material:1",
        "submesh 1 Gold  from the subentity; defined in a.material:4",
        "submesh 0 Lost  from the entity; defined in no script at hand",
        "submesh 1 Lost  from the entity; defined in no script at hand",
    ]
