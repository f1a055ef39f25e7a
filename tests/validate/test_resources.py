"""resources.cfg, the script library, `--deps` and `--bundle`."""

import json

import pytest

from ogretool.checks.runner import validate
from ogretool.core.errors import AssetError, JobError
from ogretool.jobs.convert import convert, load, save
from ogretool.model.material import Material
from ogretool.resources import scripts
from ogretool.resources.library import PlaceCache
from tests.levels.building import level_bytes, room
from tests.validate.assets import (
    LFS_POINTER,
    block,
    entity,
    image,
    material,
    mesh,
    project,
    scene,
    textured,
    unit,
    write,
    zipped,
)

FACES = [f"sky_{face}.png" for face in ("px", "nx", "py", "ny", "pz", "nz")]
MEDIA = {
    "models/Wall.mesh": mesh(),
    "models/door.mesh.xml": mesh("Wood", form="mesh-xml"),
    "models/unused.mesh": mesh(),
    "scripts/stone.material": '\ufeffimport * from "base.material"\n'
    + block("material Stone : Base", "set $t stone.png"),
    "scripts/base.material": material("abstract material Base", unit("texture $t")),
    "scripts/unused.material": textured("Unused", "unused.png"),
    "other/stone.material": textured("Wood", "art/wood.png")
    + textured("Sky", "sky.png cubic")
    + textured("Spare", "spare.png"),
    **{f"images/{name}": image() for name in ("stone.png", "wood.png", "spare.png", "unused.png", *FACES)},
}
SCENE = scene(entity(), entity("door.mesh", "door"), environment='<skyBox material="Sky" active="true"/>')


def test_resources_cfg(here):
    lines = ["\ufeff# Zip=no.zip", "[A]", "Zip=../a.zip", "FileSystem = ..\\one", "[B]", "FileSystem:two", "Zip=absent"]
    text = "\r\n".join(lines)
    write(here, {"bin/resources.cfg": text, "a.zip": zipped({}), "one/x": "", "two/x": "", "plugins.cfg": "Plugin=A"})
    assert [place.path.name for place in PlaceCache().given(here / "bin/resources.cfg")] == ["one", "a.zip", "two"]
    with pytest.raises(JobError, match="no FileSystem= or Zip="):
        PlaceCache().given(here / "plugins.cfg")


def test_only_scripts_that_mention_a_name_are_parsed(here, monkeypatch):
    write(
        here, project({f"{number}.material": textured(f"M{number}") for number in range(20)} | {"bad.material": b"\0"})
    )
    parsed, parse = [], scripts.parse_script
    monkeypatch.setattr(scripts, "parse_script", lambda data, path: parsed.append(path) or parse(data, path))
    bundle = load("level.scene")
    assert [bool(bundle.material(name)) for name in ("M7", "M7", "m7", "Absent")] == [True, True, False, False]
    assert parsed == ["7.material"]


def test_deps(cli, here):
    write(write(here, {"level.scene": SCENE}) / "media", MEDIA | {"images/stone.png": None, "images/sky_nz.png": None})
    report = json.loads(cli("inspect", "level.scene", "--deps", "-r", "media", "--json").stdout)
    rows = {each["name"]: (each["status"], each["path"]) for each in report["dependencies"]}
    assert report["counts"] == {"dependencies": 14, "missing": 2}
    assert rows["wall.mesh"] == ("other-case", "media/models/Wall.mesh")
    assert rows["door.mesh"] == ("uncompiled", "media/models/door.mesh.xml")
    assert rows["Stone"] == ("found", "media/scripts/stone.material")
    assert rows["base.material"] == ("found", "media/scripts/base.material")
    assert rows["art/wood.png"] == ("other-folder", "media/images/wood.png")
    assert (
        "missing (needed by media/scripts/stone.material)"
        in cli("inspect", "level.scene", "--deps", "-r", "media").stdout
    )


def test_deps_of_a_level(cli, here):
    shader = "textures/test/wall\n{\n{\nmap textures/a.tga\n}\n{\nmap textures/b.tga\n}\n}"
    write(here, {"maps/room.bsp": level_bytes(room()), "scripts/a.shader": shader, "textures/a.png": image()})
    rows = json.loads(cli("inspect", "maps/room.bsp", "--deps", "--json").stdout)["dependencies"]
    assert [(each["kind"], each["status"]) for each in rows] == [
        ("shader", "found"),
        ("texture", "found"),
        ("texture", "missing"),
    ]


@pytest.fixture
def bundled(here):
    write(here, {"source/level.scene": SCENE})
    return convert("source/level.scene", "out/level.scene", resources=[write(here / "media", MEDIA)], bundle=True)


def test_a_bundle_has_all_that_it_needs_and_no_more(bundled):
    expected = {"level.scene", "wall.mesh", "door.mesh", "stone.material", "level_stone.material", "base.material"}
    images = {"stone.png", "art/wood.png", "spare.png", *FACES}
    assert {path.relative_to("out").as_posix() for path in bundled.files} == expected | images
    assert validate("out").findings == bundled.findings == ()


def test_ogre_loads_a_bundle_alone(bundled, probe):
    loaded = probe("scene", bundled.output.absolute())
    assert loaded["ok"] and not loaded["errors"] and not loaded["missing_materials"]
    assert "stone.png" in json.dumps(loaded["materials"]["Stone"])


def test_a_mesh_is_bundled_with_its_programs(here):
    files = {
        "a.program": block("vertex_program V glsl", "source v.vert"),
        "v.vert": '#include "lib.glsl"\n#include <OgreUnifiedShader.h>',
        "lib.glsl": "",
    }
    write(here, project(files | {"stone.material": material("Stone", block("vertex_program_ref V"))}))
    assert {path.name for path in convert("wall.mesh", "out/b.mesh", bundle=True).files} == {
        "b.mesh",
        "stone.material",
        *files,
    }


def test_a_copied_script_keeps_its_name_beside_a_generated_one(here):
    bundle = load(write(here, project()) / "level.scene")
    bundle.generated.materials["Made"] = Material("Made")
    save(bundle, "out/stone.scene", bundle=True)
    assert (here / "out/stone.material").read_text() == textured()
    assert load("out/stone.scene").material("Made")


def test_what_cannot_be_bundled_is_said(here):
    text = material("Stone", unit("texture gone.png"), unit("texture ../stone.png"))
    write(
        here,
        project({"stone.material": text, "wall.mesh": mesh(skeleton="a.skeleton")}),
    )
    result = convert("level.scene", "out/level.scene", bundle=True)
    assert [each.rule for each in result.findings] == ["convert/missing-file"] * 2 + ["convert/outside-name"]
    assert all(path.parent.name == "out" for path in result.files)


@pytest.mark.parametrize("change", [{"wall.mesh": mesh()[:60]}, {"stone.png": LFS_POINTER}])
def test_a_damaged_file_is_not_bundled(here, change):
    write(here, project(change))
    with pytest.raises(AssetError, match=next(iter(change))):
        convert("level.scene", "out/level.scene", bundle=True)
    assert not (here / "out").exists()


def test_terrain_files_are_bundled_and_count_as_used(here):
    block_data = '<userData><property name="terrain.lod_mesh" type="str" data="far.mesh"/></userData>'
    pages = '<terrainGroup size="3" worldSize="9"><terrain x="0" y="0" dataFile="page.dat"/></terrainGroup></scene>'
    write(
        here,
        project(
            {
                "level.scene": scene(entity() + block_data).replace("</scene>", pages),
                "far.mesh": mesh(),
                "page.dat": "x",
            }
        ),
    )
    assert validate(".", select=["reference/unused-file"]).findings == ()
    assert {"far.mesh", "page.dat"} <= {path.name for path in convert("level.scene", "out/a.scene", bundle=True).files}
