from dataclasses import replace

import numpy as np
import pytest

from ogretool.checks.level import RULES, check_level, whole
from ogretool.checks.rule import CheckSettings
from ogretool.core.errors import AssetError
from ogretool.jobs.convert import load
from ogretool.model.level.records import FOG, Surface
from tests.levels.building import START, WALL, Box, Patch, arch, build_level, level_bytes, room
from tests.levels.editing import game, image, poke, quake_live, with_lumps

LEVEL = room(arch())
SOUND = level_bytes(LEVEL)
CUBE = Box((0, 0, 0), (64, 64, 64))


def edited(**lumps):
    return level_bytes(replace(LEVEL, **lumps))


def peopled(*entities, things=(), **options):
    return level_bytes(room(*things, entities=[START, *entities], **options))


def item(origin, classname="item_health", **keys):
    return {"classname": classname, "origin": origin, **keys}


def with_faces(**columns):
    faces = LEVEL.faces.copy()
    for name, value in columns.items():
        faces[name][0] = value
    return edited(faces=faces, vertices=np.resize(LEVEL.vertices, 1200))


def script(body, name=WALL):
    return f"{name}\n{{\n{body}\n}}\n"


def ripples(side, height):
    return Patch([[(x * 8, y * 8, height * (x % 2 + y % 2)) for x in range(side)] for y in range(side)])


def spike(bevels):
    """An octahedron, whose edges need bevels."""
    normals = [np.array([x * 2, y * 2, z]) / 3 for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    tips = np.concatenate([np.diag([32, 32, 64]), -np.diag([32, 32, 64])]) + np.array([100, 100, 100])
    normals += [np.array(normal) / np.linalg.norm(normal) for normal in bevels]
    return Box(tips.min(axis=0), tips.max(axis=0), cuts=[(normal, (tips @ normal).max()) for normal in normals])


def many_shaders(count):
    level = room(*(Box((0, 0, 0), (1, 1, 1), f"t/{number}") for number in range(count)))
    return level_bytes(level)


# Each rule, with a level that breaks it, and the files beside that level.
FAULTY = {
    "bad-header": b"IBSP" + bytes(200),
    "bad-lump": SOUND[:-20],
    "bad-index": poke(SOUND, "faces", 0, 9),
    "bad-tree": poke(SOUND, "nodes", 4, 0),
    "bad-face": poke(SOUND, "faces", 8, 0),
    "bad-visibility": poke(SOUND, "visibility", 0, 8),
    "not-finite": poke(SOUND, "planes", 0, np.inf, "<f"),
    "bad-entity-text": peopled({"classname": "x", "message": "}"}),
    "missing-key": peopled({"classname": "func_door"}),
    "unknown-class": peopled(item("0 0 32", "item_helth")),
    "misread-value": peopled(item("0,0,32")),
    "other-game": quake_live(SOUND),
    "unknown-face": poke(SOUND, "faces", 8, 9),
    "too-many-models": edited(models=LEVEL.models.repeat(257)),
    "reserved-model": edited(models=LEVEL.models.repeat(255)),
    "too-many-fogs": edited(fogs=np.zeros(32, FOG)),
    "too-many-areas": poke(SOUND, "leaves", 4, 256),
    "over-tool-limit": edited(brushes=np.resize(LEVEL.brushes, 32_769)),
    "leaked": with_lumps(SOUND, visibility=b""),
    "unlit": with_lumps(SOUND, lightmaps=b"", light_grid=b""),
    "light-grid-size": with_lumps(SOUND, light_grid=bytes(8)),
    "one-lightmap": edited(lightmaps=LEVEL.lightmaps[:1]),
    "missing-lightmap": with_faces(lightmap=2),
    "unpaired-planes": edited(planes=np.append(LEVEL.planes, LEVEL.planes[:1])),
    "leaf-without-area": poke(SOUND, "leaves", 4, -1),
    "face-too-large": with_faces(vertex_count=1000),
    "polygon-too-large": with_faces(vertex_count=65),
    "patch-too-large": peopled(things=[ripples(33, 0)]),
    "bad-vertex": poke(SOUND, "vertices", 12, np.nan, "<f"),
    "bad-fog": edited(fogs=np.array([(b"fog", 0, 9)], FOG)),
    "brush-side-order": edited(brush_sides=np.roll(LEVEL.brush_sides, 1)),
    "missing-bevels": peopled(things=[spike([])]),
    "no-worldspawn": edited(entities=LEVEL.entities[::-1]),
    "entity-too-long": peopled({"classname": "x", **{f"key{number}": "" for number in range(64)}}),
    "too-many-entities": peopled(*[{"classname": "target_position"}] * 950),
    "unterminated-entities": with_lumps(SOUND, entities=b'{ "classname" "worldspawn" }'),
    "missing-model": peopled({"classname": "func_door", "model": "*1"}),
    "no-player-start": level_bytes(room(entities=[])),
    "no-classname": peopled({"origin": "0 0 0"}),
    "repeated-key": peopled({"classname": "x", "wait": "1", "Wait": "2"}),
    "dangling-target": peopled({"classname": "trigger_push", "target": "pad"}),
    "item-in-solid": peopled(item("0 0 15")),
    "optional-item-in-solid": peopled(item("0 0 15", gametype="ctf")),
    "start-in-solid": peopled(START | {"origin": "0 0 8"}),
    "over-void": level_bytes(build_level([CUBE])),
    "missing-shader": peopled(things=[replace(CUBE, shader="textures/test/gone")]),
    "missing-image": (SOUND, {"scripts/a.shader": script("{\nmap gone.tga\n}")}),
    "bad-shader": (SOUND, {"scripts/a.shader": script("nonsense")}),
    "fatal-shader": (SOUND, {"scripts/a.shader": script("{\n" + "tcMod scroll 1 1\n" * 5 + "}")}),
    "fatal-image": (SOUND, {f"{WALL}.tga": image(kind="PNG")}),
    "unloadable-image": (peopled(things=[replace(CUBE, shader="a")]), {"a.jpg": image(kind="PNG")}),
    "long-name": peopled(things=[replace(CUBE, shader="n" * 64)]),
    "shader-defined-twice": (SOUND, {"scripts/a.shader": script("cull none") + script("cull back")}),
    "too-many-shaders": lambda: many_shaders(2048),
    "ogre-plugin-fails": (SOUND, {"scripts/a.shader": script(f"{{\nanimMap 2 {WALL} {WALL}\n}}")}),
    "ogre-plugin-differs": with_faces(type=4),
}
ALSO_FAULTY = [
    ("missing-key", peopled({"classname": "target_speaker"})),
    ("missing-key", peopled({"classname": "trigger_hurt", "model": "models/a.md3"})),
    ("dangling-target", peopled({"classname": "func_train"})),
    ("unknown-class", peopled(item("0 0 32", "Item_Health"))),
    ("misread-value", with_lumps(SOUND, entities=b'{\n"classname" "worldspawn"\n"a" "1\n"b" "2"\n}\n\0')),
    ("patch-too-large", peopled(things=[ripples(31, 200)])),
    ("entity-too-long", peopled({"classname": "x", "message": "x" * 1024})),
    ("entity-too-long", peopled({"classname": "x", **dict.fromkeys("abcde", "x" * 900)})),
    ("too-many-entities", peopled(*[{"classname": "x", "message": "x" * 1000}] * 260)),
    ("over-void", level_bytes(build_level([CUBE], entities=[START | {"origin": "9 9 99"}, item("99 0 0")]))),
    ("bad-shader", (FAULTY["missing-shader"], {"scripts/a.shader": "textures/test/gone\n{\n"})),
    ("ogre-plugin-fails", FAULTY["leaked"]),
    ("ogre-plugin-differs", with_faces(origin=(9, 9, 9))),
    ("ogre-plugin-differs", peopled(things=[replace(arch(), surface_flags=Surface.NODRAW)])),
]
QUIET = {
    "a mod's class": peopled(item("0 0 32", "item_banana")),
    "speaker": peopled({"classname": "target_speaker", "noise": "a.wav"}),
    "plain": SOUND,
    "items": peopled(item("0 0 16"), item("0 0 0", spawnflags="1"), item("0 0 0", "item_botroam")),
    "start-on-floor": peopled(START | {"origin": "0 0 15"}),
    "platform": level_bytes(
        build_level(
            [CUBE],
            entities=[START, {"classname": "func_static", "model": "*1", "origin": "-150 -9 -99"}],
            models=[[CUBE]],
        )
    ),
    "target": peopled({"classname": "x", "target": "Pad"}, {"classname": "x", "targetname": "pad"}),
    "bevels": peopled(things=[spike([(1, 1, 0)])]),
    "fine-patch": peopled(things=[ripples(31, 1)]),
    "undrawn": peopled(things=[replace(CUBE, shader="gone", drawn=False), replace(CUBE, shader="noshader")]),
    "sky-box": (SOUND, {"scripts/a.shader": script("skyParms env/gone - -") * 2}),
    "image-type": (peopled(things=[replace(CUBE, shader="A/B.tga")]), {"a/b.jpg": image(kind="JPEG")}),
}


def found(folder, case):
    case = case() if callable(case) else case
    try:
        bundle = load(game(folder, *(case if isinstance(case, tuple) else [case])))
    except AssetError as error:
        return {error.rule}
    return {finding.rule for finding in [*bundle.report.findings, *check_level(bundle, CheckSettings())]}


def test_every_rule_has_a_case():
    elsewhere = ("memory", "version", "mod-start", "undecoded-image")  # the last three in test_games
    assert {rule.name for rule in RULES} == {f"level/{name}" for name in [*FAULTY, *elsewhere]}


@pytest.mark.parametrize(
    ("rule", "case"), [*FAULTY.items(), *ALSO_FAULTY], ids=lambda value: value if isinstance(value, str) else ""
)
def test_rule_fires(tmp_path, rule, case):
    assert f"level/{rule}" in found(tmp_path, case)


def test_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(whole, "DEFAULT_MEGABYTES", 1)
    assert found(tmp_path, SOUND) == {"level/memory"}


@pytest.mark.parametrize("name", QUIET)
def test_sound_levels_are_quiet(tmp_path, name):
    assert found(tmp_path, QUIET[name]) <= ({"level/ogre-plugin-differs"} if name == "platform" else set())


@pytest.mark.parametrize(
    "rule", ["too-many-models", "patch-too-large", "no-worldspawn", "missing-model", "missing-key"]
)
def test_ioquake3_refuses_what_is_an_error(tmp_path, probe, rule):
    assert not probe("q3", game(tmp_path, FAULTY[rule]))["loaded"]


def test_ioquake3_removes_the_same_items(tmp_path, probe):
    loaded = probe("q3", game(tmp_path, peopled(item("0 0 15"), item("0 0 16"))))
    assert [each["message"] for each in loaded["warnings"]] == [
        "FinishSpawningItem: item_health startsolid at (0 0 15)"
    ]
