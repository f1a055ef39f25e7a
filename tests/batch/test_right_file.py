"""Which file a name leads to, which files are inputs, and what a bundle or pk3 takes in."""

import errno
import json
import os
import zipfile
from pathlib import Path

import pytest

import ogretool
from tests.batch.props import files_in, material, mesh_xml, put, put_mesh, scene, triangles_in
from tests.levels.building import WALL, level_bytes, room
from tests.levels.editing import image, pk3, with_lumps

SHADER = f"{WALL}\n{{\n{{\nmap textures/test/glow.tga\n}}\n}}\n"


def rules_of(result):
    return [finding.rule for finding in result.findings]


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("own", ["pawn", "pawn/meshes"])
def test_a_name_resolves_in_the_scenes_own_folder_first(cli, own):
    for name in ("knight", "pawn"):
        put(f"art/{name}/{name}.scene", scene("Plane.mesh"))
    put_mesh(Path("art/knight/Plane.mesh"), 2)
    put(f"art/{own}/Plane.mesh.xml", mesh_xml(1))
    assert cli("convert", "art", "--out-dir", "o", "--to", "glb", "--strict").exit_code == 0
    assert [triangles_in(f"o/{name}/{name}.glb") for name in ("knight", "pawn")] == [2, 1]
    assert cli("convert", "art", "--out-dir", "b", "--to", "scene", "--bundle", "--strict").exit_code == 0
    assert triangles_in("b/pawn/pawn.scene") == 1


def test_a_scene_in_a_zip_has_an_own_folder_too():
    pk3("a.zip", {"x.mesh.xml": mesh_xml(2), "b/a.scene": scene("x.mesh"), "b/x.mesh.xml": mesh_xml(1)})
    result = ogretool.convert("a.zip", "a.glb")
    assert triangles_in(result.output) == 1
    (left_out,) = (each for each in result.findings if each.severity == "warning")
    assert left_out.rule == "convert/loss" and "(x.mesh.xml)" in left_out.message


def test_a_name_from_elsewhere_with_a_namesake_is_a_warning():
    put("pawn/scenes/a.scene", scene("x.mesh"))
    for triangles, name in enumerate(["knight", "pawn"], start=1):
        put_mesh(f"{name}/media/x.mesh", triangles, "Skin")
        put(f"{name}/media/x.material", material("Skin", triangles / 2))
    result = ogretool.convert("pawn/scenes/a.scene", "a.glb", resources=["."])
    assert [finding.message for finding in result.findings] == [
        "'x.mesh' is taken from pawn/media/x.mesh, but knight/media/x.mesh has one too",
        "'Skin' is taken from pawn/media/x.material, but knight/media/x.material has one too",
    ]
    assert triangles_in("a.glb") == 2


def test_an_earlier_bundle_does_not_hide_its_originals():
    put("a.scene", scene("x.mesh"))
    for triangles in (1, 2):
        put_mesh("media/x.mesh", triangles, "Skin")
        put("media/x.material", material("Skin", triangles / 2))
        assert ogretool.convert("a.scene", "build/a.scene", bundle=True).findings == ()
        assert files_in("build").items() > files_in("media").items()


def test_a_resource_folder_holds_its_zips_after_its_loose_files(cli):
    put("a.scene", scene("x.mesh"))
    data = put_mesh("packs/x.mesh", 2).read_bytes()
    Path("packs/x.mesh").unlink()
    pk3("packs/art.zip", {"x.mesh": data})
    assert cli("validate", "a.scene", "-r", ".").exit_code == 0
    assert triangles_in(ogretool.convert("a.scene", "z.glb", resources=["."], strict=True).output) == 2
    put_mesh("zoo/x.mesh", 3)
    assert triangles_in(ogretool.convert("a.scene", "z.glb", resources=["."]).output) == 3


def test_maps_in_subfolders_exist(cli):
    level = level_bytes(room())
    Path("game").mkdir()
    files = {"maps/one.bsp": level, "maps/mp/One.bsp": level, "maps/mp/ffa1.bsp": b"IBSP", f"{WALL}.tga": image()}
    pk3("game/a.pk3", files)
    result = cli("convert", "game", "--out-dir", "o", "--to", "bsp", "--json")
    outputs = [(each["map"], each["output"]) for each in json.loads(result.stdout)["results"]]
    assert outputs == [("mp/ffa1", "o/mp/ffa1.bsp"), ("mp/one", "o/mp/One.bsp"), ("one", "o/one.bsp")]
    for name in ("mp/ffa1", "ffa1", "maps/mp/ffa1.bsp"):
        assert "maps/mp/ffa1.bsp" in cli("validate", "game", "--map", name).stdout
    assert ogretool.load("game", map="mp/one").path == "game/a.pk3/maps/mp/One.bsp"
    assert ogretool.load("game", map="one").path == "game/a.pk3/maps/one.bsp"


def test_a_loose_map_in_a_subfolder_finds_its_game_and_lightmaps():
    put("game/maps/mp/ffa1.bsp", with_lumps(level_bytes(room()), lightmaps=b""))
    put("game/maps/mp/ffa1/lm_0000.tga", image(7, 128))
    for source in ("game", "game/maps/mp/ffa1.bsp"):
        assert [page.max() for page in ogretool.load(source).root.lightmaps] == [7]


@pytest.mark.parametrize("source", ["art", "art/*"])
def test_one_form_of_an_asset_is_taken_and_named(cli, source):
    put_mesh("art/tri.mesh", 2)
    put("art/tri.mesh.xml", mesh_xml(1))
    put("art/tri.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    result = cli("convert", source, "--out-dir", "o", "--to", "mesh", "--strict")
    assert "art/tri.mesh: this is converted, and not tri.mesh.xml, tri.obj" in result.stderr
    assert files_in("o") == {"tri.mesh": Path("art/tri.mesh").read_bytes()}


def test_the_finders_notes_are_passed_over(cli):
    put("art/a.scene", scene())
    note = b"\0\5\x16\7"
    for name in ("._a.scene", "._a.material", "._a.zip", "._a.pk3"):
        put(f"art/{name}", note)
    pk3("art/b.pk3", {"maps/._b.bsp": note, "__MACOSX/maps/._b.bsp": note})
    assert cli("validate", "art", "art/._a.scene", "--strict").exit_code == 0
    assert cli("convert", "art", "art/._a.scene", "--out-dir", "o", "--to", "glb", "--strict").exit_code == 0
    assert list(files_in("o")) == ["a.glb"]


COMMANDS = [
    ("validate", "art", "--notes"),
    ("convert", "art", "--out-dir", "o", "--to", "glb"),
    ("convert", "art/a.scene", "a.glb", "-r", "art"),
]


@pytest.mark.parametrize("command", COMMANDS)
def test_an_unreadable_subfolder_stops_the_job(cli, monkeypatch, command):
    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path)

    put("art/a.scene", scene())
    put("art/locked/b.scene", scene())
    monkeypatch.setattr(os, "scandir", scandir)
    result = cli(*command)
    assert (result.exit_code, "art/locked: cannot read this folder" in result.stderr) == (2, True)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_linked_folder_that_is_not_followed_is_a_note(cli, command):
    put("art/a.scene", scene())
    Path("art/more").symlink_to(put("elsewhere/b.scene", scene()).parent.resolve())
    result = cli(*command)
    assert (result.exit_code, (result.stdout + result.stderr).count("is not followed")) == (0, 1)


@pytest.mark.parametrize(("asked", "version"), [(None, "1.41"), ("1.100", "1.100"), ("1.8", "1.8")])
def test_a_bundle_honours_the_mesh_version(asked, version):
    put("a.scene", scene("old.mesh", "text.mesh"))
    put_mesh("old.mesh", mesh_version="1.41")
    put("text.mesh.xml", mesh_xml())
    ogretool.convert("a.scene", "o/a.scene", bundle=True, mesh_version=asked)
    assert [ogretool.load(f"o/{name}.mesh").version for name in ("old", "text")] == [version, asked or "1.100"]


@pytest.mark.parametrize(
    ("name", "script", "said"),
    [
        ("all.material", material("Used") + material("Spare") * 2, "throws at material 'Spare'"),
        ("all.material", material("Used") + "material Heir : Gone\n{\n}\n", "Gone"),
        ("o/earlier.material", material("Used"), "all.material:1 defines too"),
    ],
)
def test_a_bundle_that_ogre_would_not_load_says_why(cli, name, script, said):
    put("a.scene", scene("x.mesh"))
    put_mesh("x.mesh", material="Used")
    put("all.material", material("Used"))
    put(name, script)
    result = cli("convert", "a.scene", "o/a.scene", "--bundle", "--strict")
    assert (result.exit_code, said in result.stderr, Path("o/a.scene").exists()) == (1, True, False)


@pytest.mark.parametrize("spares", [1, 2])
def test_ogre_loads_a_bundle_unless_we_say_that_it_will_not(ogre_live, spares):
    put("a.scene", scene("x.mesh"))
    put("models/x.mesh.xml", mesh_xml(material="Used"))
    put("scripts/all.material", material("Used") + material("Spare") * spares)
    result = ogretool.convert("a.scene", "o/a.scene", bundle=True, mesh_version="1.8")
    assert ogre_live(result.output.resolve())["ok"] == (result.findings == ()) == (spares == 1)


def test_bundles_of_a_batch_that_define_one_name_are_told(cli):
    for name in "ab":
        put(f"{name}/{name}.scene", scene(f"{name}.mesh"))
        put_mesh(f"{name}/{name}.mesh", material="Skin")
        put(f"{name}/{name}.material", material("Skin"))
    result = cli("convert", "a/a.scene", "b/b.scene", "--out-dir", "o", "--to", "scene", "--bundle")
    assert "o/b.material:1: OGRE throws at material 'Skin', which a.material:1" in result.stderr


EXTRAS = {
    "scripts/r.shader": f"{SHADER}unused\n{{\n}}\n".encode(),
    "textures/test/glow.tga": image(),
    "maps/r.aas": b"bots",
    "levelshots/r.jpg": b"shot",
    "scripts/r.arena": b'{ map "other" }\n{ map "r" longname "r" }',
    "sound/a.wav": b"sound",
    "readme.txt": b"licence",
}


def test_pk3_to_pk3_keeps_every_member():
    pk3("room.pk3", {"maps/r.bsp": level_bytes(room()), **EXTRAS})
    assert members(ogretool.convert("room.pk3", "o/r.pk3", strict=True).output) == members("room.pk3")
    assert members(ogretool.convert("room.pk3", "o/b.pk3", strict=True).output) == EXTRAS | {
        "maps/b.bsp": level_bytes(room()),
        "maps/b.aas": b"bots",
        "levelshots/b.jpg": b"shot",
        "scripts/b.arena": b'{ map "b" longname "r" }\n',
    }


def test_one_map_of_a_pk3_leaves_the_others_and_says_so():
    pk3("two.pk3", {"maps/r.bsp": level_bytes(room()), "maps/s.bsp": b"other", "maps/s.aas": b"", **EXTRAS})
    result = ogretool.convert("two.pk3", "o/r.pk3", map="r")
    assert (set(members(result.output)), rules_of(result)) == ({"maps/r.bsp", *EXTRAS}, ["convert/other-maps"])


def test_a_compiled_pk3_packs_what_it_uses_of_the_game_again_and_again():
    Path("game").mkdir()
    pk3("game/first.pk3", {"maps/r.bsp": level_bytes(room()), **EXTRAS})
    ogretool.convert("game/first.pk3", "s/a.scene")
    for _ in range(2):
        result = ogretool.convert("s/a.scene", "game/second.pk3", resources=["game"], vis="none")
        packed = members(result.output)
        menu = ["levelshots/second.jpg", "scripts/second.arena"]
        assert list(packed) == sorted(["maps/second.bsp", "scripts/second.shader", "textures/test/glow.tga", *menu])
        assert packed["scripts/second.shader"] == SHADER.encode()
