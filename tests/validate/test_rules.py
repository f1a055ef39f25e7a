"""Each rule about files, references, scripts, images and budgets: where it fires, and where it does not."""

import pytest

from ogretool.checks.assets import RULES
from ogretool.core.limits import Limits, use_limits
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
from tests.validate.script_cases import SCRIPT_CASES

PROGRAM = block("vertex_program Wave glsl", "source wave.vert")
WAVING = material("Stone", block("vertex_program_ref Wave"))
SMOKING = scene('<particleSystem name="smoke" template="Smoke"/>')
SKY = scene(environment='<skyBox material="Stone" active="true"/>')
FACES = {f"sky_{face}.png": image() for face in ("rt", "lf", "up", "dn", "fr", "bk")}
LEVEL_DATA = scene('<userData><property name="level.data" type="str" data="a.leveldata"/></userData>')
LIGHTS = scene('<light name="a" type="point"/>', '<light name="b" type="point"/>')
SECOND_UVS = material("Stone", unit("texture stone.png", "tex_coord_set 1"))
TWO_WALLS = {"level.scene": scene(entity(), entity(name="other"))}


def script(text):
    return {"stone.material": text}


def particles(header, *lines):
    return {"a.particle": block("particle_system Smoke", block(header, *lines))}


def budget(**limits):
    return {"ogretool.toml": "[budgets]\n" + "".join(f"{name} = {limit}\n" for name, limit in limits.items())}


# The rule, a change to the sound project that makes it fire, and a further change that mends it.
CASES = [
    ("file/unreadable", {"wall.mesh": mesh()[:60]}, {"wall.mesh": mesh()}),
    ("file/unreadable", {"pack.zip": b"PK\3\4 cut off"}, {"pack.zip": zipped({"a.txt": ""})}),
    ("file/unreadable", {"other.scene": "<html><body>404</body></html>"}, {"other.scene": scene()}),
    ("image/unreadable", script(textured(texture="wall.mesh")), script(textured())),
    ("file/lfs-pointer", {"wall.mesh": LFS_POINTER}, {"wall.mesh": mesh()}),
    ("file/lfs-pointer", {"stone.png": LFS_POINTER}, {"stone.png": image()}),
    ("file/lfs-pointer", {"pak0.pk3": LFS_POINTER}, {"pak0.pk3": zipped({})}),
    ("file/unrelated", {"other.scene": '[{"__type__": "cc.SceneAsset"}]'}, {"other.scene": scene()}),
    ("reference/missing-mesh", {"level.scene": scene(entity("door.mesh"))}, {"models/door.mesh": mesh()}),
    (
        "reference/missing-mesh",
        {"level.scene": scene(entity("Prefab_Cone"))},
        {"level.scene": scene(entity("Prefab_Cube"))},
    ),
    (
        "reference/missing-mesh",
        {"level.scene": scene(entity("door.mesh"))},
        {"pack.zip": zipped({"door.mesh": mesh()})},
    ),
    ("reference/missing-skeleton", {"wall.mesh": mesh(skeleton="a.skeleton")}, {"wall.mesh": mesh()}),
    (
        "reference/missing-material",
        {"level.scene": scene(entity(extra='material="Moss"'))},
        {"a/b.material": material("Moss")},
    ),
    (
        "reference/missing-material",
        {"a.particle": block("particle_system Smoke", "material Puff")},
        {"b.material": material("Puff")},
    ),
    ("reference/missing-mesh-material", {"wall.mesh": mesh("Moss")}, {"wall.mesh": mesh("BaseWhite")}),
    ("reference/no-material", {"wall.mesh": mesh("")}, {"wall.mesh": mesh("BaseWhite")}),
    ("reference/missing-texture", {"stone.png": None}, {"textures/stone.png": image()}),
    ("reference/missing-texture", script(textured(texture="stone")), script(textured())),
    ("reference/missing-texture", script(textured(texture="sky.png cubic")) | FACES | {"sky_up.png": None}, FACES),
    ("reference/run-time-texture", script(textured(texture="Mirror")), script(textured())),
    ("reference/missing-particle-system", {"level.scene": SMOKING}, {"a.particle": block("particle_system Smoke")}),
    ("reference/missing-program", script(WAVING), {"a.program": PROGRAM, "wave.vert": ""}),
    ("reference/missing-program", script(PROGRAM + WAVING), {"wave.vert": ""}),
    (
        "reference/missing-import",
        script("import * from b.material\n" + block("material Stone : B")),
        {"b.material": material("B")},
    ),
    ("reference/missing-level-data", {"level.scene": LEVEL_DATA}, {"a.leveldata": ""}),
    ("reference/wrong-case", {"level.scene": scene(entity("Wall.mesh"))}, {"level.scene": scene(entity())}),
    ("reference/wrong-case", {"stone.png": None, "art/Stone.PNG": image()}, {"other/stone.png": image()}),
    ("reference/wrong-folder", script(textured(texture="art/stone.png")), {"level1/art/stone.png": image()}),
    (
        "reference/backslash",
        script(textured(texture="art\\a.png")) | {"art/a.png": image()},
        script(textured(texture="art/a.png")),
    ),
    ("reference/uncompiled", {"wall.mesh": None, "wall.mesh.xml": mesh(form="mesh-xml")}, {"wall.mesh": mesh()}),
    ("reference/missing-uv-set", script(SECOND_UVS), {"wall.mesh": mesh(uv_sets=2)}),
    (
        "reference/missing-uv-set",
        {"wall.mesh": mesh(uv_sets=0)},
        script(material("Stone", unit("texture stone.png", "env_map spherical"))),
    ),
    (
        "reference/missing-uv-set",
        {"wall.mesh": mesh("BaseWhite", 0), "level.scene": scene(entity(extra='material="Stone"'))},
        {"wall.mesh": mesh("BaseWhite")},
    ),
    ("reference/sky-not-cubic", {"level.scene": SKY}, script(textured(texture="sky.png cubic")) | FACES),
    (
        "reference/missing-location",
        {"ogretool.toml": 'resources = ["a.cfg"]', "a.cfg": "FileSystem=.\nZip=a.zip"},
        {"a.zip": zipped({})},
    ),
    (
        "reference/unused-file",
        {"ogretool.toml": 'extend-select = ["reference/unused-file"]', "b.mesh": mesh()},
        {"b.scene": scene(entity("b.mesh"))},
    ),
    ("script/syntax", script(textured() + "}"), script(textured())),
    ("script/syntax", script(textured() + 'material "Open\n{\n}'), script(textured())),
    ("script/syntax", script(textured() + "material Open\n{"), script(textured())),
    ("script/syntax", script(textured() + "material {\n}"), script(textured())),
    ("script/syntax", script(textured() + "material A\n"), script(textured())),
    ("script/syntax", script(textured() + "material A :\n{\n}"), script(textured())),
    ("script/syntax", script(textured() + "{\n}"), script(textured())),
    ("script/syntax", script("set x y\n" + textured()), script("set $x y\n" + textured())),
    ("script/syntax", script("import *\n" + textured()), script(textured())),
    ("script/duplicate-name", {"old/stone.material": textured()}, {"ogretool.toml": 'exclude = ["old"]'}),
    ("script/duplicate-name", script(textured() * 2), script(textured() + textured("stone"))),
    (
        "script/missing-base",
        {"b.material": block("material B : Stone")},
        {"b.material": "import Stone from stone.material\n" + block("material B : Stone")},
    ),
    (
        "script/missing-base",
        {"b.material": "import Moss from stone.material"},
        {"b.material": "import * from stone.material"},
    ),
    (
        "script/late-base",
        script(textured() + block("material A : B") + block("material B : Stone")),
        script(block("material A : Stone") + textured()),
    ),
    (
        "script/import-cycle",
        {"a.material": "import * from b.material", "b.material": "import * from a.material"},
        {"b.material": ""},
    ),
    ("script/variable", script(textured(texture="$file")), script("set $file stone.png\n" + textured(texture="$file"))),
    ("script/unknown-word", script(material("Stone", "difuse 1 1 1")), script(material("Stone", "diffuse 1 1 1"))),
    ("script/unknown-word", script(block("material Stone", block("pass"))), script(material())),
    ("script/bad-value", script(material("Stone", "diffuse 1 1")), script(material("Stone", "diffuse vertexcolour"))),
    (
        "script/bad-value",
        script(material("Stone", "scene_blend alpha")),
        script(material("Stone", "scene_blend one zero")),
    ),
    ("script/bad-value", script(material("Stone", unit("scale big 1"))), script(material("Stone", unit("scale 2 1")))),
    ("script/bad-value", script(material("Stone", unit("anim_texture a.png 99999 1"))), script(textured())),
    ("script/bad-value", script(material("Stone", unit("cubic_texture a.png"))), script(textured())),
    ("script/unquoted-name", script(textured("Stone Wall")), script(textured() + textured('"Stone Wall"'))),
    ("script/bad-value", script(material("Stone", "diffuse 0,5 1 1")), script(material("Stone", "diffuse 0.5 1 1"))),
    ("script/bad-value", script(material("Stone", "shading smooth")), script(material("Stone", "shading phong"))),
    ("script/bad-value", script(material(own="receive_shadows maybe")), script(material(own="receive_shadows off"))),
    (
        "script/bad-value",
        script(material("Stone", unit("filtering linear"))),
        script(material("Stone", unit("filtering linear linear point"))),
    ),
    ("script/unknown-word", particles("emitter Pointt"), particles("emitter Point")),
    ("reference/missing-texture", particles("affector ColourImage", "image fade.png"), {"fade.png": image()}),
    ("script/duplicate-name", {"b.material": material("BaseWhite")}, {"b.material": material("White")}),
    ("script/dollar-name", {"b.material": material("$a")}, {"b.material": material('"$a"')}),
    ("script/texture-name", script(textured(texture='""')), script(textured())),
    ("script/texture-name", script(material("Stone", unit('anim_texture "" stone.png 1'))), script(textured())),
    (
        "script/texture-name",
        script(textured(texture="my wall.png")) | {"my wall.png": image()},
        script(textured(texture='"my wall.png" 2d')),
    ),
    ("reference/parent-folder", script(textured(texture="../art/a.png")) | {"art/a.png": image()}, script(textured())),
    ("script/encoding", script("\ufeff" + textured()), script("\ufeff// Stone\n" + textured())),
    ("script/encoding", script(textured().encode("utf-16")), script(textured())),
    ("image/unreadable", {"stone.png": "not an image"}, {"stone.png": image(kind="JPEG")}),
    ("image/unreadable", {"stone.png": image(64)[:5000]}, {"stone.png": image(64)}),
    ("image/unreadable", {"a.dds": image(8, "DDS")[:-9]}, {"a.dds": image(8, "DDS")}),
    ("image/unreadable", {"a.dds": image(8)}, {"a.dds": image(8, "DDS")}),
    ("image/unreadable", {"stone.png": image(8, "DDS")}, {"stone.png": image(8)}),
    ("image/unreadable", {"stone.png": image(8)[:-12]}, {"stone.png": image(8) + b"more"}),
    ("image/needs-codec", script(textured(texture="a.jfif")) | {"a.jfif": image(kind="JPEG")}, script(textured())),
    ("image/unreadable", {"a.dds": image(8, "DDS")[:90]}, {"a.dds": image(8, "DDS")}),
    (
        "image/needs-codec",
        script(textured(texture="a.tif")) | {"a.tif": image(kind="TIFF")},
        script(textured(texture="a.ktx")) | {"a.ktx": b"\xabKTX"},
    ),
    ("budget/triangles", TWO_WALLS | budget(triangles=3), budget(triangles=4)),
    ("budget/batches", TWO_WALLS | budget(batches=1), budget(batches=2)),
    ("budget/lights", {"level.scene": LIGHTS} | budget(lights=1), budget(lights=2)),
    ("budget/texture-size", budget(texture_size=3), budget(texture_size=4)),
    ("budget/texture-memory", budget(texture_memory=84), budget(texture_memory='"1K"')),
]


@pytest.mark.parametrize(("rule", "fault", "mend"), CASES, ids=[case[0] for case in CASES])
def test_rule(check, rule, fault, mend):
    assert {each.rule for each in check(fault)} == {rule}
    assert check(fault | mend) == ()


def test_over_limit(check):
    large = {"big.material": "// padding\n" * 500}
    with use_limits(Limits(file_bytes=2000)):
        assert [(each.rule, each.path) for each in check(large)] == [("file/over-limit", "big.material")]
    assert check(large) == ()


def test_level_budgets(check):
    level = {"maps/room.bsp": level_bytes(room()), "textures/test/wall.png": image(8)}
    tight = {"triangles": 5, "batches": 0, "visible-triangles": 5, "texture-memory": 100, "texture-size": 4}
    found = check(level, "maps/room.bsp", select=["budget"], budgets=tight)
    assert {each.rule for each in found} == {f"budget/{name}" for name in tight}
    assert check(level, "maps/room.bsp", select=["budget"], budgets=dict.fromkeys(tight, 1000)) == ()


def test_a_level_names_a_damaged_image(check):
    pk3 = zipped({"maps/room.bsp": level_bytes(room()), "textures/test/wall.jpg": "text", "unused.jpg": "text"})
    assert [each.path for each in check({"a.pk3": pk3}, select=["image"])] == ["a.pk3/textures/test/wall.jpg"]


TESTED_ELSEWHERE = {
    *("file/over-limit", "file/unread-content", "file/not-checked", "file/linked-folder", "budget/visible-triangles"),
    *("script/newer-word", "reference/order-of-files", "reference/unknown-root", "reference/resources-cfg"),
}


def test_every_rule_is_tested():
    tested = {case[0] for case in CASES + SCRIPT_CASES} | TESTED_ELSEWHERE
    assert tested == {rule.name for rule in RULES}


def test_a_missing_name_is_placed_counted_and_corrected(check):
    (finding,) = check({"level.scene": scene(entity(), entity("wal.mesh", "a"), entity("wal.mesh", "b"))})
    assert (finding.path, finding.line, finding.where) == ("level.scene", 4, "wal.mesh")
    assert finding.message == "mesh 'wal.mesh' is missing (used by entity 'a' and 1 more); did you mean 'wall.mesh'?"


def test_a_shared_extension_alone_suggests_nothing(check):
    (finding,) = check({"level.scene": scene(entity(), entity("car.mesh", "car"))})
    assert "did you mean" not in finding.message


def test_a_lone_scene_is_followed_to_its_textures_and_no_further(check):
    unused = textured("Unused", "gone.png") + material("Sloppy", "difuse 1 1 1")
    (finding,) = check(script(textured(texture="ston.png") + unused), "level.scene")
    assert (finding.rule, finding.path, finding.line) == ("reference/missing-texture", "stone.material", 10)


@pytest.mark.parametrize(
    ("change", "rules"),
    [
        ({"wall.mesh": mesh()[:60]}, {"file/unreadable"}),
        ({"wall.mesh": scene()}, {"file/unreadable"}),
        ({"stone.png": "text"}, {"image/unreadable"}),
        (script(textured()[:-2]), {"script/syntax", "reference/missing-mesh-material"}),
        ({"wall.mesh": None, "sub/wall.mesh": mesh()}, {"reference/wrong-folder"}),
        ({"stone.material": None, "sub/stone.material": textured()}, {"reference/wrong-folder"}),
        ({"copy.material": textured()}, {"script/duplicate-name"}),
        ({"sub/copy.material": textured()}, set()),
    ],
)
def test_what_breaks_a_lone_scene(check, change, rules):
    assert {each.rule for each in check(change, "level.scene")} == rules


@pytest.mark.parametrize(
    "rule",
    [
        "missing-mesh",
        "missing-material",
        "missing-texture",
        "missing-particle-system",
        "wrong-case",
        "wrong-folder",
        "uncompiled",
    ],
)
def test_ogre_confirms_the_error(probe, here, rule):
    fault = next(case[1] for case in CASES if case[0] == f"reference/{rule}")
    assert probe("scene", write(here, project(fault)) / "level.scene")["errors"]


@pytest.mark.parametrize(
    ("text", "engine"),
    [
        (textured(texture='""'), "14"),
        (textured() + material("BaseWhite"), "14"),
        (textured() + material("$a"), "1.12"),
    ],
)
def test_a_script_that_makes_ogre_throw_is_an_error(check, probe, here, text, engine):
    assert [each.severity for each in check(script(text), ogre=engine)] == ["error"]
    assert probe("scene", here / "level.scene", "--engine", engine)["exception"]


def test_a_windows_path_without_quotes_is_named_whole(check):
    found = check(script(textured(texture="C:\\art\\stone.png")), select=["script"])
    assert [each.message for each in found] == ["'C:\\art\\stone.png' has no quotes, so OGRE looks for 'C'"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(textured()[:-2], "is lost to the syntax error at stone.material:1"), ("abstract " + textured(), "abstract")],
)
def test_a_material_that_is_written_but_not_defined_says_why(check, text, cause):
    (finding,) = check(script(text), select=["reference"])
    assert cause in finding.message


def test_a_name_that_climbs_to_no_file_is_in_the_wrong_folder(check):
    (finding,) = check(script(textured(texture="../art/stone.png")))
    assert finding.rule == "reference/wrong-folder"


def test_a_packed_image_with_a_long_header_is_measured(check):
    jpeg = image(8, "JPEG")
    commented = jpeg[:2] + b"\xff\xfe" + (5002).to_bytes(2, "big") + bytes(5000) + jpeg[2:]
    pk3 = zipped({"maps/room.bsp": level_bytes(room()), "textures/test/wall.jpg": commented})
    found = check({"a.pk3": pk3}, "a.pk3", select=["image", "budget"], budgets={"texture-size": 4})
    assert [each.rule for each in found] == ["budget/texture-size"]


def test_only_an_image_is_suggested_for_a_texture(check):
    (finding,) = check(script(textured(texture="smoke.png")) | {"smoke.particle": ""})
    assert "did you mean" not in finding.message


def test_a_link_that_leads_out_is_named_as_such(check, here):
    write(here, {"art/a.png": image(), "assets/a.material": textured(texture="a.png")})
    (here / "assets/a.png").symlink_to("../art/a.png")
    (finding,) = check(paths="assets")
    assert "is a link" in finding.message
