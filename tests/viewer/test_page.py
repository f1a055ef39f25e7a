"""The page, as a user works it in Chromium."""

import numpy as np
import pytest

import ogretool
from ogretool.formats.images import read_image
from ogretool.model.level import records
from ogretool.model.level.records import Contents
from ogretool.model.scene import Entity, Node, Scene
from tests.level_to_scene.game import CRATE, crate, install
from tests.levels.building import START, WALL, Box, room
from tests.outside import EXAMPLES
from tests.viewer.browser import open_page, picture, wait_for

MIDDLE = (250, 200)
MARKUP = "</script><img src=x onerror=alert(1)>"


def changes(page, action):
    """Whether the action changes the picture."""
    before = picture(page)
    action()
    return (picture(page) != before).any()


def drag(page, button="left"):
    page.mouse.move(*MIDDLE)
    page.mouse.down(button=button)
    page.mouse.move(MIDDLE[0] + 40, MIDDLE[1] + 10)
    page.mouse.up(button=button)


def tab(page, title):
    page.get_by_role("tab", name=title).click()
    return page.locator("#panel")


def test_moving_the_camera(view, grub):
    page = view(grub)
    first = picture(page)
    assert changes(page, lambda: drag(page))
    assert changes(page, lambda: drag(page, "right"))
    reach = page.evaluate("viewer.camera.reach")
    page.mouse.wheel(0, 200)
    wait_for(page, f"viewer.camera.reach > {reach}")
    touch = page.context.new_cdp_session(page)
    for kind, spread in (("touchStart", 20), ("touchMove", 80)):
        points = [{"x": MIDDLE[0] + side * spread, "y": MIDDLE[1], "id": side + 1} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    wait_for(page, f"viewer.camera.reach < {reach}")
    for key in "fozr":
        assert changes(page, lambda key=key: page.keyboard.press(key)), key
    assert (picture(page) == first).all()
    with page.expect_download() as saved:
        page.keyboard.press("p")
    assert (read_image(saved.value.path().read_bytes())[..., :3] == first).all()
    page.keyboard.press("?")
    assert "Wireframe" in page.locator("#help").inner_text()


def test_a_mesh(view, grub):
    page = view(ogretool.convert(grub, grub.with_name("coarse.mesh"), lod="20").output)
    panel = page.locator("#panel")
    assert "grub/grub_skin.png" in panel.inner_text()
    assert page.evaluate(
        "document.querySelector('.uv').lastChild.getContext('2d').getImageData(0, 0, 99, 99).data.some(Boolean)"
    )
    for key in "xnjbg":
        assert changes(page, lambda key=key: page.keyboard.press(key)), key
        page.keyboard.press(key)
    assert changes(page, lambda: page.mouse.click(*MIDDLE))
    assert all(0 < each < 1 for each in page.evaluate("viewer.selection.shares"))
    assert changes(page, lambda: page.get_by_label("Level of detail").select_option(index=1))
    assert changes(page, lambda: panel.get_by_role("slider").fill("1"))
    assert changes(page, lambda: panel.get_by_role("checkbox").uncheck())


def test_clips_play_and_a_still_view_draws_nothing(view, grub):
    page = view(grub)
    page.get_by_label("Clip").select_option("Breathe")
    wait_for(page, "viewer.shown.player.time > 0")
    assert changes(page, lambda: page.get_by_label("Time").fill("0.5"))
    page.get_by_label("Loop").uncheck()
    page.get_by_role("button", name="Play").click()
    wait_for(page, "viewer.shown.player.time === 2 && !viewer.shown.player.isPlaying")
    frames = page.evaluate("viewer.frames")
    page.wait_for_timeout(700)
    assert page.evaluate("viewer.frames") == frames


def test_a_scene(view):
    page = view(EXAMPLES / "courtyard/courtyard.scene")
    panel, chosen = page.locator("#panel"), page.locator("#panel [aria-current=true] span")
    page.mouse.click(100, 330)
    assert chosen.inner_text() in ("floor", "fountain")
    panel.get_by_role("button", name="gate").click()
    assert "locked\ntrue" in panel.inner_text()
    page.keyboard.press("f")
    assert changes(page, lambda: page.get_by_label("Camera").select_option(index=1))
    page.get_by_label("Clip").select_option("open")
    wait_for(page, "viewer.shown.player.isPlaying")
    page.get_by_label("Time").fill("0")
    assert changes(page, lambda: page.get_by_label("Time").fill("1"))
    tab(page, "Findings").get_by_role("button", name="west brazier fire").click()
    tab(page, "Scene")
    assert chosen.inner_text() == "west brazier fire"


def test_instances_share_a_draw_call(view, grub):
    nodes = [Node(str(number), (number, 0, 0), objects=[Entity(str(number), "Prefab_Cube")]) for number in range(200)]
    page = view(ogretool.save(Scene(Node(children=nodes)), grub.with_name("many.scene")).output)
    assert page.evaluate("viewer.renderer.device.drawCalls") == 1


def test_a_level(view, tmp_path):
    water = Box((100, -60, 0), (200, -20, 90), "textures/test/water", Contents.WATER, drawn=False)
    second = START | {"origin": "150 150 32", "angle": "200"}
    level = room(crate(), water, entities=(START, second), sees=np.eye(2, dtype=bool))
    page = view(install(tmp_path, level))
    panel = page.locator("#panel")
    assert "cluster\n0" in panel.inner_text()
    page.get_by_label("Freeze the PVS").check()
    page.get_by_label("Start").select_option("Player start 2")
    assert changes(page, page.get_by_label("Freeze the PVS").uncheck)  # the crate is in the other cluster
    assert "cluster\n1" in panel.inner_text()
    for shading in ("Light only", "Textures only"):
        assert changes(page, lambda shading=shading: page.get_by_label("Shading").select_option(shading))
    page.mouse.click(MIDDLE[0], 100)
    assert WALL in panel.locator("h3").inner_text()
    page.keyboard.press("r")
    page.keyboard.down("w")
    wait_for(page, "viewer.camera.eye[0] > -128")
    page.keyboard.up("w")
    page.keyboard.press("r")
    panel.get_by_text("Brushes by contents").click()
    assert changes(page, panel.get_by_label("water").check)
    tab(page, "Entities").get_by_role("button", name="info_player_deathmatch_2").click()
    assert "150 150 32" in panel.inner_text()


@pytest.mark.parametrize(
    ("general", "stage"),
    [("", ""), ("deformVertexes wave 100 sin 0 8 0 1", ""), ("", "rgbGen wave sin .5 .5 0 1")],
    ids=["still", "deform", "pulse"],
)
def test_shaders_move(view, tmp_path, general, stage):
    page = view(install(tmp_path, room(crate()), f"{CRATE}\n{{\n{general}\n{{\nmap {CRATE}\n{stage}\n}}\n}}"))
    assert changes(page, lambda: page.evaluate("viewer.time = 0.25")) == bool(general or stage)


def test_a_fog_volume_thickens_with_distance(view, tmp_path):
    level = room()
    level.fogs = np.array([(b"textures/test/fog", -1, -1)], records.FOG)
    level.faces["fog"] = 0
    page = view(install(tmp_path, level, "textures/test/fog\n{\nfogparms ( 0 0 1 ) 1536\n}"))
    # The far wall is a quarter of the opaque distance away, which makes the fog half thick.
    assert abs(picture(page)[MIDDLE[1], MIDDLE[0], 2] - (255 + 50 * 0.63) / 2) < 6


def test_terrain_pages_as_the_player_moves(view):
    page = view(EXAMPLES / "terrain/world.terrain.csv")
    panel = page.locator("#panel")
    assert changes(page, page.get_by_label("Links").uncheck)
    page.get_by_label("Window").select_option("5 × 5")  # noqa: RUF001
    page.get_by_label("Walk a player").check()
    panel.get_by_role("button", name="east", exact=True).click()
    panel.locator("dd", has_text="c1").first.wait_for()
    assert page.evaluate("viewer.shown.world.hidden.size") > 0
    drawn = page.evaluate("viewer.shown.world.shownInstances.map((each) => viewer.shown.world.meshOf(each).name)")
    assert {"knoll.mesh", "knoll_low.mesh"} <= set(drawn)
    with page.expect_request("**/paging?strategy=directional*"):
        page.get_by_label("Strategy").select_option("directional")


def test_a_terrains_fault_leads_to_its_block(view):
    page = view(EXAMPLES / "terrain/broken/world.terrain.csv")
    assert "with faults" in page.locator("#panel").inner_text()
    finding = tab(page, "Findings").locator("button:enabled").first
    finding.click()
    assert (
        f"block {page.evaluate('viewer.shown.world.asset.nodes[viewer.selection.node].name')}" in finding.inner_text()
    )


def test_a_folder_is_searched_and_followed_on_disk(view, grub):
    page = view(grub.parent)
    page.keyboard.press("/")
    page.keyboard.type("MESH\n")
    assert page.locator("#assets .row span").all_inner_texts() == ["grub.mesh"]
    wait_for(page, "viewer.shown.world.asset.name === 'grub.mesh'")
    page.evaluate("viewer.camera.turn(1, 0)")
    first, sound, skin = picture(page), grub.read_bytes(), grub.with_name("grub_skin.png")
    grub.write_bytes(sound[:99])
    page.locator("#notice", has_text="cannot be shown").wait_for()
    skin.rename(skin.with_suffix(".old"))
    grub.write_bytes(sound)
    page.locator("#panel figure", has_text="not found").wait_for()
    skin.with_suffix(".old").rename(skin)
    page.locator("#panel figure", has_text="grub/grub_skin.png").wait_for()
    assert page.locator("#notice").is_hidden()
    assert (picture(page) == first).all()


def test_an_export_opens_from_disk_and_names_stay_text(cli, view, page, grub, tmp_path):
    scene = Scene(Node(children=[Node(MARKUP, objects=[Entity("body", "grub.mesh")])]))
    path = ogretool.save(scene, grub.with_name("named.scene")).output
    served = picture(view(path))
    assert cli("view", path, "--export", tmp_path / "page.html").exit_code == 0
    open_page(page, (tmp_path / "page.html").as_uri())
    assert (picture(page) == served).all()
    assert MARKUP in page.locator("#panel").inner_text()
    assert page.locator("img").count() == 0
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.locator("#picture").bounding_box()["width"] == page.evaluate("document.body.scrollWidth") == 360


def test_without_webgl2_it_says_so(view, page, grub):
    page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    assert "no WebGL2" in view(grub).locator("#notice").inner_text()
