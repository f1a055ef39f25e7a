"""Each game's levels by its own rules."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import ogretool
from ogretool.cli.main import ogretool as main
from ogretool.core.options import GAME_NAMES
from ogretool.formats.images import read_image
from ogretool.model.level.games import GAMES
from ogretool.model.level.patches import level_triangles
from ogretool.model.level.records import FaceType
from ogretool.model.level.splitting import with_split_faces
from ogretool.resources import library, places
from tests.levels.building import START, WALL, Patch, arch, level_bytes, room
from tests.levels.editing import image, pk3, poke, quake_live, raven
from tests.outside import run_probe

ROOM = level_bytes(room())
ROOM_TRIANGLES = 72
FACE_SIZE, TYPE_AT = 104, 8


def with_class(name, start=True):
    return level_bytes(room(entities=[START] * start + [START | {"classname": name}]))


def packed(folder, level=ROOM, body=None, files=None, name="test.pk3", scripts="scripts"):
    script = {f"{scripts}/test.shader": f"{WALL}\n{{\n{body}\n}}\n".encode()} if body else {}
    files = {f"{WALL}.tga": image()} if files is None else files
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    pk3(folder / name, {"maps/test.bsp": level, **script, **files})
    return folder / name


def converted(archive, **options):
    """The wall's images as they are drawn, the result, and its messages."""
    result = ogretool.convert(archive, archive.parent / "out" / "m.scene", **options)
    material = ogretool.load(result.output).material(f"m/{WALL}")
    images = [unit.images[0] for each in material.passes for unit in each.units]
    return images, result, " | ".join(each.message for each in result.findings)


def faults(archive, **settings):
    return {each.rule: each.severity for each in ogretool.validate(archive, select="level", **settings).findings}


def encoded(kind, colour=(10, 20, 30)):
    output = io.BytesIO()
    Image.new("RGB", (4, 4), colour).save(output, kind, lossless=True)
    return output.getvalue()


def test_the_tables_that_cannot_import_the_records_agree_with_them():
    assert tuple(GAMES) == GAME_NAMES
    assert set(library._BASE_GAMES) == {folder for game in GAMES.values() for folder in game.folders}
    suffixes = {mark for game in GAMES.values() for mark in game.marks if mark.startswith(".")}
    assert suffixes < {*places.GAME_ARCHIVES, *places.UNPACKED_ARCHIVES}


@pytest.mark.parametrize(
    ("game", "parts"),
    [
        ("quake3", {}),
        ("quake3", {"level": with_class("weapon_nex"), "name": "baseq3/test.pk3"}),
        ("quake-live", {"level": quake_live(ROOM), "name": "baseq3/test.pk3"}),
        ("enemy-territory", {"level": quake_live(with_class("script_multiplayer"))}),
        ("enemy-territory", {"level": quake_live(ROOM), "body": "implicitMap -"}),
        ("jedi-academy", {"level": raven(ROOM), "body": f"material Rock\n{{\nmap {WALL}\n}}", "scripts": "shaders"}),
        ("warsow", {"level": raven(ROOM, b"FBSP")}),
        ("warsow", {"name": "basewsw/test.pk3"}),
        ("xonotic", {"files": {"maps/test.mapinfo": b"", f"{WALL}.tga": image()}}),
        ("xonotic", {"level": with_class("info_player_team1", start=False)}),
        ("unvanquished", {"name": "map-test_1.dpk"}),
        ("unvanquished", {"level": with_class("team_human_spawn", start=False)}),
    ],
)
def test_the_game_is_worked_out_and_its_level_passes(tmp_path, game, parts):
    archive = packed(tmp_path, **parts)
    assert ogretool.load(archive).resources.game.rules.name == game
    assert faults(archive) == ({} if game == "quake3" else {"level/other-game": "note"})


def test_the_flag_and_the_config_override_it(tmp_path):
    archive = packed(tmp_path, raven(ROOM, b"FBSP"))
    shown = CliRunner().invoke(main, ["inspect", str(archive), "--map", "test", "--json", "--game", "xonotic"])
    assert json.loads(shown.stdout)["game"]["name"] == "xonotic"
    assert faults(archive, game="quake3")["level/version"] == "error"
    (tmp_path / "ogretool.toml").write_text('game = "quake3"')
    assert "Quake 3 loads only IBSP 46" in CliRunner().invoke(main, ["validate", str(archive)]).stdout


def test_maps_of_two_games_in_one_folder_are_each_judged_by_their_own(tmp_path):
    files = {"maps/other.bsp": with_class("team_alien_spawn", start=False), f"{WALL}.webp": encoded("WEBP")}
    found = ogretool.validate(packed(tmp_path, files=files)).findings
    assert {(each.path[-9:], each.rule) for each in found} == {
        ("other.bsp", "level/other-game"),
        ("/test.bsp", "level/missing-shader"),
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [("info_ut_spawn", {"level/mod-start": "note"}), ("team_CTF_redspawn", {"level/no-player-start": "error"})],
)
def test_a_start_of_an_unknown_class_is_a_note(tmp_path, name, expected):
    assert faults(packed(tmp_path, with_class(name, start=False))) == expected


def updated(archive, *flags):
    """Whether `--update` converts it."""
    output = archive.parents[1] / "out" / "test.glb"
    before = output.exists() and output.stat().st_mtime_ns
    arguments = ["convert", archive, "--out-dir", output.parent, "--to", "glb", "--update", *flags]
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return "1 up to date" not in result.output or output.stat().st_mtime_ns != before


def test_an_update_looks_for_scripts_where_the_game_does(tmp_path):
    archive = packed(tmp_path / "base", raven(ROOM))
    assert [updated(archive), updated(archive)] == [True, False]
    pk3(tmp_path / "base/more.pk3", {"shaders/a.shader": f"{WALL}\n{{\n{{\nmap {WALL}\n}}\n}}\n".encode()})
    assert [updated(archive), updated(archive)] == [True, False]


@pytest.mark.parametrize("sign", ["game/dds/textures/other.dds", "game/maps/test.mapinfo", "basewsw/readme.txt"])
def test_an_update_follows_a_change_of_game(tmp_path, sign):
    archive = packed(tmp_path / "game")
    assert [updated(archive), updated(archive)] == [True, False]
    (tmp_path / sign).parent.mkdir(parents=True)
    (tmp_path / sign).touch()
    assert [updated(archive), updated(archive), updated(archive, "--game", "quake3")] == [True, False, True]


def test_a_keyword_is_unknown_only_to_a_game_that_lacks_it(tmp_path):
    archive = packed(tmp_path, raven(ROOM), f"{{\nmap {WALL}\nglow\nshine\n}}", scripts="shaders")
    (finding,) = ogretool.validate(archive, select="level/bad-shader").findings
    assert "test.shader:6) is not used: it has the unknown keyword 'shine'" in finding.message


@pytest.mark.parametrize(
    ("level", "options", "shown"),
    [(ROOM, {}, 192), (raven(ROOM), {}, 48), (ROOM, {"game": "xonotic"}, 96), (ROOM, {"overbright": 0}, 48)],
    ids=["quake3", "jedi-academy", "xonotic", "flag"],
)
def test_light_is_as_bright_as_in_the_game_and_stays_so_in_quake_3(tmp_path, level, options, shown):
    archive = packed(tmp_path, level)
    _, result, _ = converted(archive, **options)
    assert read_image((tmp_path / "out" / "m_lightmap.png").read_bytes())[0, 0, 0] == shown
    ogretool.convert(archive, tmp_path / "a" / "q.bsp", bsp_version=46, **options)
    ogretool.convert(result.output, tmp_path / "b" / "q.bsp", vis="none")
    for folder in "ab":
        back = ogretool.load(tmp_path / folder / "q.bsp").root
        assert (back.lightmaps[0].max(), back.light_grid["ambient"].max()) == (shown // 4, shown // 6)


PLATE = {"plate_d.tga": image(10), "plate_n.png": encoded("PNG", (128, 100, 255)), "plate_s.tga": image(200)}


@pytest.mark.parametrize(
    ("body", "green"),
    [
        ("{\ndiffuseMap plate_d\nnormalMap plate_n\nspecularMap plate_s\n}", 155),
        ("diffuseMap plate_d\nbumpMap plate_n\nspecularMap plate_s", 155),
        ("diffuseMap plate_d\n{\nstage normalMap\nmap plate_n\n}\n{\nblend specularMap\nmap plate_s\n}", 155),
        ("{\nmaterial plate_d plate_n plate_s\n}", 100),
        ("if ! deluxe\n{\nmap gone\n}\nendif\nif deluxe\n{\nmaterial plate_d plate_n plate_s\n}\nendif", 100),
        ("template base plate\n}\nbase\n{\n{\nmaterial $1_d $1_n $1_s\n}", 100),
    ],
)
def test_later_keywords_give_a_lit_image_with_its_normal_and_gloss_maps(tmp_path, body, green):
    archive = packed(tmp_path, body=body, files=PLATE)
    images, result, _ = converted(archive)
    assert (images, result.figures["triangles"]) == (["m_plate_d.tga", "m_lightmap.png"], ROOM_TRIANGLES)
    bundle = ogretool.load(ogretool.convert(archive, tmp_path / "m.glb").output)
    (pbr,) = (material.pbr for material in bundle.generated.materials.values())
    normal, both = (read_image(bundle.file(each.image))[0, 0] for each in (pbr.normal_map, pbr.metal_roughness_map))
    assert (normal[1], both[1], pbr.metallic) == (green, 55, 0)


def test_xonotic_finds_maps_by_their_endings(tmp_path):
    files = {f"dds/{WALL}{ending}.dds": encoded("DDS") for ending in ("", "_norm", "_glow")}
    images, _, messages = converted(packed(tmp_path, files=files), strict=True)
    assert images == ["m_wall.png", "m_lightmap.png", "m_wall_glow.png"]
    assert "the maps that only light would show" in messages


@pytest.mark.parametrize(("files", "shown"), [(None, "m_wall.tga"), ({}, "m_wall_missing.png")])
def test_a_shader_that_is_not_understood_keeps_its_faces(tmp_path, files, shown):
    images, result, messages = converted(packed(tmp_path, body="{\nsparkleMap x\n}", files=files))
    assert (images, result.figures["triangles"]) == ([shown, "m_lightmap.png"], ROOM_TRIANGLES)
    assert "is not understood" in messages


def test_webp_is_read_and_crunch_is_named(tmp_path):
    assert converted(packed(tmp_path / "a", files={f"{WALL}.webp": encoded("WEBP")}, name="m.dpk"))[2] == ""
    archive = packed(tmp_path / "b", files={f"{WALL}.crn": b"Hx"}, name="m.dpk")
    assert "is a Crunch (CRN) image, which ogretool cannot decode" in converted(archive)[2]
    assert faults(archive) == {"level/other-game": "note", "level/undecoded-image": "note"}
    assert {each.severity for each in ogretool.validate(archive).findings} == {"note"}


@pytest.mark.parametrize(
    ("name", "stage"),
    [("m.dpk", "diffuseMap $black\nnormalMap _flat"), ("basewsw/m.pk3", "map $blackImage"), ("m.dpk", "map *black")],
)
def test_an_image_that_the_engine_makes_is_not_missing(tmp_path, name, stage):
    archive = packed(tmp_path, body=f"{{\n{stage}\n}}", files={}, name=name)
    images, result, messages = converted(archive)
    assert (read_image((result.output.parent / images[0]).read_bytes())[0, 0, :3].tolist(), messages) == ([0, 0, 0], "")
    assert faults(archive) == {"level/other-game": "note"}
    assert "level/missing-image" in faults(archive, game="xonotic")


@pytest.mark.parametrize(
    ("game", "image"), [("enemy-territory", "$dlight"), ("warsow", "$particleImage"), ("warsow", "$portalmap")]
)
def test_a_picture_that_the_engine_draws_is_grey(tmp_path, game, image):
    images, result, messages = converted(packed(tmp_path, body=f"{{\nmap {image}\n}}", files={}), game=game)
    assert (read_image((result.output.parent / images[0]).read_bytes())[0, 0, 0], messages) == (127, "")


@pytest.mark.parametrize(
    "stages", [f"map {WALL}\n}}\n{{\nmap $dlight\nblendFunc add", f"map $rgb {WALL}", f"material $left {WALL}"]
)
def test_warsows_words_for_light_and_for_parts_of_an_image_name_no_file(tmp_path, stages):
    archive = packed(tmp_path, body=f"{{\n{stages}\n}}", name="basewsw/m.pk3")
    assert ogretool.load(archive).resources.game.shader(WALL).images == [WALL]
    assert faults(archive) == {"level/other-game": "note"}


def test_a_script_that_a_level_draws_on_is_not_passed_over(tmp_path):
    files = {f"{WALL}.tga": encoded("TGA"), "scripts/spare.shader": b"spare\n{\n}\n"}
    archive = packed(tmp_path, body=f"{{\nmap {WALL}\n}}", files=files)
    assert ogretool.validate(archive).passed_over == (f"{archive.as_posix()}/scripts/spare.shader",)


def test_the_image_that_stands_in_for_a_shader_counts_as_read(tmp_path):
    assert "left out" not in converted(packed(tmp_path, body="{\ndistortion water\n}"))[2]


def test_deluxemaps_are_said_to_be_left_out(tmp_path):
    level = room()
    level.faces["lightmap"] = 0
    assert "the deluxemaps" in converted(packed(tmp_path, level_bytes(level)))[2]


def with_fixed_patch(patch, along, down):
    level = room(patch)
    level.faces["type"][-1] = 256
    level.faces["patch_size"][-1] += (along << 16, down << 16)
    return raven(level_bytes(level), b"FBSP")


@pytest.mark.parametrize(
    ("patch", "steps", "triangles", "top"),
    [(arch(), (6, 3), 36, 96), (Patch([[(x, y, x) for x in (0, 9, 30, 50)] for y in (0, 64)]), (0, 0), 6, 50)],
)
def test_a_fixed_patch_is_cut_into_its_own_steps(tmp_path, patch, steps, triangles, top):
    data = with_fixed_patch(patch, *steps)
    bundle = ogretool.load(packed(tmp_path, data))
    corners = level_triangles(bundle.root, np.array([len(bundle.root.faces) - 1]), 1.0).corners
    assert (len(corners), corners[..., 2].max()) == (triangles, top)
    assert ogretool.save(bundle, tmp_path / "copy.bsp").output.read_bytes() == data
    plain = ogretool.save(bundle, tmp_path / "q.bsp", bsp_version=46).output
    assert ogretool.load(plain).root.patch_steps is None
    assert "level/bad-face" not in faults(plain)


def test_an_unknown_face_is_skipped_with_a_warning(tmp_path):
    data = poke(ROOM, "faces", FACE_SIZE + TYPE_AT, 77)
    archive = packed(tmp_path, data)
    _, result, messages = converted(archive)
    assert (result.figures["triangles"], messages) == (
        ROOM_TRIANGLES - 2,
        "1 face is of an unknown type (77), and skipped",
    )
    assert faults(archive) == {"level/bad-face": "error", "level/unknown-face": "warning"}
    assert "level/bad-face" not in faults(archive, game="xonotic")


def test_split_faces_keep_their_triangles_leaves_and_models():
    level = room(arch())
    split = with_split_faces(level, (level.faces["type"] == FaceType.POLYGON).astype(int))
    before, after = (level_triangles(each, np.arange(len(each.faces)), 1.0).corners for each in (level, split))
    assert np.array_equal(before, after)
    assert split.models["face_count"].tolist() == [len(split.faces)] == [ROOM_TRIANGLES + 1]
    for old, new in zip(level.leaves, split.leaves, strict=True):
        held = [
            each.leaf_faces[leaf["first_face"] :][: leaf["face_count"]] for each, leaf in ((level, old), (split, new))
        ]
        assert set(held[0].tolist()) == set((held[1] // 2).tolist())


def graded(size):
    """A room whose pages lie beside it, with light that rises across them, and faces on parts of many sizes."""
    level = room()
    across = np.linspace(8, 60, size).astype(np.uint8)
    page = np.stack(np.broadcast_arrays(across, across[:, None], np.uint8(40)), axis=-1)
    spans = np.linspace(0.01, 0.9, len(level.faces)).repeat(4)[:, None]
    level.vertices["lightmap_uv"] = 0.05 + spans * np.tile([(0, 0), (0, 1), (1, 1), (1, 0)], (len(level.faces), 1))
    return replace(level, lightmaps=[page, page[::-1]])


def light_at_corners(level):
    corners, faces = level.face_triangles(np.arange(len(level.faces)))
    pages = np.array(level.lightmaps, int)
    x, y = (level.vertices["lightmap_uv"][corners] * pages.shape[1]).astype(int).transpose(2, 0, 1)
    return pages[level.faces["lightmap"][faces, None], y, x]


@pytest.mark.parametrize("size", [64, 512])
def test_version_46_has_the_same_light_on_pages_of_its_own_size(tmp_path, size):
    level = graded(size)
    ogretool.save(level, tmp_path / "a" / "m.bsp")
    result = ogretool.convert(tmp_path / "a" / "m.bsp", tmp_path / "b" / "m.bsp", bsp_version=46)
    fitted = ogretool.load(result.output).root
    assert (len(result.files), {page.shape for page in fitted.lightmaps}) == (1, {(128, 128, 3)})
    assert np.abs(light_at_corners(fitted) - light_at_corners(level)).max() <= 1
    assert any("coarser" in each.message for each in result.findings) == (size > 128)


def test_ioquake3_lights_a_warsow_level_in_version_46_as_it_does_its_own(tmp_path):
    def picture(name, level):
        output = ogretool.convert(
            packed(tmp_path / name, level), tmp_path / name / "out" / "m.pk3", bsp_version=46
        ).output
        run_probe("q3-shot", output, "--eye", "0,0,100", "--look", "200,50,0", "-o", tmp_path / f"{name}.png")
        return read_image((tmp_path / f"{name}.png").read_bytes())[..., :3].astype(int)

    own, other = picture("own", ROOM), picture("other", raven(ROOM, b"FBSP"))
    assert own.mean() > 40
    assert np.abs(own - other).mean() < 1
