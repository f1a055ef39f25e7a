"""Each tool of the painter, worked with the pointer in Chromium and judged by the saved texels.

The card's 64 texels are five pixels wide each, so a brush of size 30 is six texels across.
"""

import numpy as np
import pytest

import ogretool
from ogretool.formats.images import read_image, write_image
from ogretool.model.mesh import Mesh
from tests.viewer.browser import picture, wait_for
from tests.viewer.studio import RED, charts, model, noise, plain, script, square, submesh

Y, X = np.mgrid[:64, :64] + 0.5


@pytest.fixture
def skin(tmp_path):
    return tmp_path / "skin.png"


def changed(after, before):
    return (after[..., :3] != before[..., :3]).any(axis=2)


def has(pixels, colour):
    return (pixels[..., :3] == colour).all(axis=2)


def assert_covers(after, before, depth, colour=RED):
    """`depth` is how far each texel lies inside the mark."""
    assert has(after, colour)[depth > 0.7].all()
    assert not changed(after, before)[depth < -0.7].any()


def test_a_brush_changes_only_the_colour_under_it_and_the_eraser_takes_it_off(paint, skin):
    before = noise()
    hand = paint(model(skin.parent, [square()], before))
    hand.stroke((10, 20), (54, 20))
    after = hand.save(skin)
    assert_covers(after, before, 3 - np.hypot(X - X.clip(10, 54), Y - 20))
    assert (after[..., 3] == before[..., 3]).all()
    hand.take("Eraser", size=60)
    hand.stroke((32, 5), (32, 40))
    erased = hand.save(skin)
    assert (erased[:, 27:37] == before[:, 27:37]).all()
    assert (erased[:, :25] == after[:, :25]).all()
    assert [each.name for each in skin.parent.glob("*.bak")] == ["skin.png.bak"]
    assert (read_image(skin.with_name("skin.png.bak").read_bytes()) == before).all()


def test_opacity_does_not_build_up_and_a_soft_brush_fades(paint, skin):
    hand = paint(model(skin.parent, [square()], plain(64)))
    hand.take("Brush", opacity=40)
    hand.stroke((10, 10), (50, 10), (10, 10), (50, 10))
    hand.take("Brush", opacity=100, hardness=0, size=100)
    hand.stroke((32.5, 40.5))
    green = hand.save(skin)[..., 1]
    assert set(green[9, 12:48]) == {153}
    assert green[40, 32] < 5 and (np.diff(green[40, 32:43]) > 0).all() and green[40, 43] == 255


def test_a_fast_stroke_is_a_smooth_curve(paint, skin):
    hand = paint(model(skin.parent, [square()], plain(64)))
    hand.take("Brush", size=15)
    hand.stroke(*[(32 + 26 * np.cos(turn), 32 + 26 * np.sin(turn)) for turn in np.arange(11) * np.pi / 4])
    painted, off = hand.save(skin)[..., 1] < 128, abs(np.hypot(X - 32, Y - 32) - 26)
    # Straight lines between these eight places would lie two texels inside the circle.
    is_bend = (X < 32) | (Y < 6.5 + 0.4 * (X - 32))
    assert painted[(off < 0.7) & is_bend].all() and not painted[(off > 2.3) & is_bend].any()


def test_a_pen_presses(paint, skin):
    hand = paint(model(skin.parent, [square()], plain(64)))
    pen = hand.page.context.new_cdp_session(hand.page)
    for row, use in ((16, "size"), (48, "opacity")):
        hand.take("Brush", size=80, pen_pressure=use)
        light, heavy = hand.on_card((10, row), (54, row))
        for kind, (x, y), force in (("Pressed", light, 0.2), ("Moved", heavy, 1), ("Released", heavy, 0)):
            event = {"type": f"mouse{kind}", "x": x, "y": y, "button": "left", "clickCount": 1, "force": force}
            pen.send("Input.dispatchMouseEvent", event | {"pointerType": "pen", "buttons": int(force > 0)})
    green = hand.save(skin)[..., 1]
    assert [(green[:32, column] < 128).sum() for column in (10, 54)] == [4, 16]
    assert green[48, 4] == 204 and green[48, 54] == 0


def test_a_tip_from_an_image(paint, skin):
    hand = paint(model(skin.parent, [square()], plain(64)))
    tip = plain(16)
    tip[4:12, 8:] = 0
    skin.with_name("tip.png").write_bytes(write_image(tip))
    skin.with_name("tip.tga").write_bytes(write_image(tip, "TGA"))
    hand.page.locator("#tip-file").set_input_files(skin.with_name("tip.tga"))
    wait_for(hand.page, "painter.message.text.includes('cannot read tip.tga')")
    hand.page.locator("#tip-file").set_input_files(skin.with_name("tip.png"))
    wait_for(hand.page, "painter.settings.tip")
    hand.take("Brush", size=80)
    hand.stroke((16, 16))
    hand.stroke((8, 48), (48, 48))
    painted = hand.save(skin)[..., 1] < 128
    assert (painted[:32] == ((abs(X - 20) < 4) & (abs(Y - 16) < 4))[:32]).all()
    assert painted[45:51, 9:52].all() and not painted[32:43].any()


def test_the_picker_takes_a_texels_colour(paint, skin):
    before = noise()
    hand = paint(model(skin.parent, [square()], before))
    hand.page.locator("#picture").press("3")
    hand.stroke((40.5, 9.5))
    assert hand.page.get_by_label("Colour").input_value() == "#" + before[9, 40, :3].tobytes().hex()
    hand.take("Brush")
    hand.stroke((20, 50))
    assert (hand.save(skin)[50, 20, :3] == before[9, 40, :3]).all()


def test_fill_by_island_and_by_submesh(paint, skin):
    model(skin.parent, [square()], plain(64))
    quarters = [
        square(x, x + 40, y, y - 40, uvs=(u, v, u + 0.375, v + 0.375))
        for x, u in ((-50, 0.0625), (10, 0.5625))
        for y, v in ((50, 0.0625), (-10, 0.5625))
    ]
    hand = paint(
        ogretool.save(Mesh([submesh(quarters[:2]), submesh(quarters[2:])]), skin.with_name("four.mesh")).output
    )
    hand.take("Fill")
    hand.stroke((10, 10))
    hand.take("Fill", fills="submesh", colour=(0, 0, 255))
    hand.stroke((50, 10))
    after = hand.save(skin)
    assert has(after, RED)[2:30, 2:30].all() and has(after, RED).sum() == has(after, RED)[:32, :32].sum()
    assert has(after, (0, 0, 255))[np.r_[2:30, 34:62], 34:62].all()
    assert (after[32:, :32] == 255).all()


def test_blur_sharpen_dodge_and_burn(paint, skin):
    before = plain(64, 90)
    before[:, 32:] = 180
    hand = paint(model(skin.parent, [square()], before))
    for tool, row in (("Blur", 8), ("Sharpen", 24), ("Dodge", 40), ("Burn", 56)):
        hand.take(tool)
        hand.stroke((20, row), (44, row))
    assert hand.save(skin)[8::8, 30:34, 0].tolist() == [
        [90, 120, 150, 180],
        [90, 90, 180, 180],
        [90, 60, 210, 180],
        [90, 90, 180, 180],
        [127, 127, 202, 202],
        [90, 90, 180, 180],
        [53, 53, 151, 151],
    ]


RECTANGLE, CIRCLE = 20 - np.maximum(abs(X - 32), abs(Y - 32)), 20 - np.hypot(X - 32, Y - 32)


@pytest.mark.parametrize(
    ("tool", "settings", "depth"),
    [
        ("Line", {}, 3 - np.hypot(*(each - ((X + Y) / 2).clip(12, 52) for each in (X, Y)))),
        ("Rectangle", {}, 3 - abs(RECTANGLE)),
        ("Rectangle", {"filled": True}, RECTANGLE),
        ("Ellipse", {}, 3 - abs(CIRCLE)),
        ("Ellipse", {"filled": True}, CIRCLE),
    ],
)
def test_a_shape_leaves_only_its_last_form(paint, skin, tool, settings, depth):
    hand = paint(model(skin.parent, [square()], plain(64)))
    hand.take(tool, **settings)
    start, detour, end = hand.on_card((12, 12), (62, 30), (52, 52))
    hand.page.mouse.move(*start)
    hand.page.mouse.down()
    hand.page.mouse.move(*detour)
    wait_for(hand.page, "painter.sheet.levels[0].pixels.includes(0)")
    hand.page.mouse.move(*end)
    hand.page.mouse.up()
    assert_covers(hand.save(skin), plain(64), depth)


def test_a_mirrored_stroke_reaches_the_side_that_is_turned_away(paint, skin):
    hand = paint(model(skin.parent, charts(), plain(256)))
    hand.look((250, 0, 0))
    hand.take("Brush", mirror="X")
    hand.drag((150, 100), (220, 160))
    hand.take("Brush", mirror="off")
    ours = hand.red_pixels()
    hand.look((-250, 0, 0))
    assert ours.sum() > 2000 and (hand.red_pixels()[:, ::-1] != ours).sum() < ours.sum() / 20
    assert has(hand.save(skin), RED).sum() > 200


def test_filters_are_shown_before_they_are_applied(paint, skin):
    before = noise(70, 130).astype(int)
    hand = paint(model(skin.parent, [square()], before.astype(np.uint8)))
    first, colours = picture(hand.page), before[..., :3]
    around = np.lib.stride_tricks.sliding_window_view(np.pad(colours, [(1, 1), (1, 1), (0, 0)], "edge"), (3, 3), (0, 1))
    mean = around.mean(axis=(3, 4))
    for name, sliders, expected in [
        ("Invert", {}, 255 - colours),
        ("Grey", {}, (colours @ [0.299, 0.587, 0.114])[..., None]),
        ("Brightness and contrast", {"Brightness": 0.6}, colours + 51),
        ("Brightness and contrast", {"Contrast": 0.75}, (colours - 127.5) * np.tan(1.495 * np.pi / 4) + 127.5),
        ("Blur", {"Radius": 0}, mean),
        ("Sharpen", {}, 2 * colours - mean),
    ]:
        hand.page.get_by_label("Filter").select_option(name)
        for label, value in sliders.items():
            hand.page.get_by_label(label, exact=True).fill(str(value))
        hand.wait()
        assert (picture(hand.page) != first).any() and not hand.page.evaluate("painter.sheet.canUndo")
        hand.press("Apply")
        after = hand.save(skin)
        assert abs(after[..., :3] - expected.clip(0, 255)).max() <= 0.51 and (after[..., 3] == before[..., 3]).all()
        hand.press("Undo")
    hand.page.get_by_label("Filter").select_option("Invert")
    hand.press("Cancel")
    assert (hand.save(skin) == before).all()


def test_sixty_steps_are_undone_and_redone(paint, skin):
    path = model(skin.parent, [square()], noise())
    original = skin.read_bytes()
    hand = paint(path)
    hand.take("Brush", size=10)
    for place in hand.on_card(*[(4 + 6 * x, 4 + 10 * y) for x, y in np.ndindex(10, 6)]):
        hand.page.mouse.click(*place)
    painted = hand.save(skin)
    for keys, expected in (("Control+z", read_image(original)), ("Control+Shift+z", painted)):
        for _ in range(60):
            hand.page.keyboard.press(keys)
        assert (hand.save(skin) == expected).all()
    assert changed(painted, read_image(original))[4::10, 4::6].all()


def test_each_view_shows_the_others_strokes(paint, skin):
    hand = paint(model(skin.parent, [square()], plain(64)))
    page = hand.page
    page.get_by_label("Flat view").check()
    hand.look((0, 0, 400))
    box = page.locator("#flat").bounding_box()

    def in_flat(x, y):
        zoom = 0.94 * box["width"] / 64
        return box["x"] + box["width"] / 2 + (x - 32) * zoom, box["height"] / 2 + (y - 32) * zoom

    def colour_at(x, y):
        return tuple(read_image(page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1}))[0, 0, :3])

    page.mouse.move(*hand.on_card((10, 10))[0])
    page.mouse.down()
    wait_for(page, "painter.sheet.levels[1].pixels.includes(0)")
    assert colour_at(*in_flat(10, 10)) == RED
    page.mouse.up()
    hand.take("Brush", mirror="X")
    hand.drag(in_flat(10, 30), in_flat(10, 44))
    assert [colour_at(*place) for place in hand.on_card((10, 40), (54, 40), (20, 40))] == [RED, RED, (255,) * 3]
    hand.take("Fill", mirror="off", colour=(0, 255, 0))
    page.mouse.move(*in_flat(32, 32))
    page.mouse.wheel(0, -300)
    hand.drag(in_flat(30, 20))
    assert has(hand.save(skin), (0, 255, 0)).all()


def test_one_of_several_textures_is_painted(paint, skin):
    path, detail = model(skin.parent, [square()], plain(64)), skin.with_name("detail.tga")
    detail.write_bytes(write_image(plain(64), "TGA"))
    skin.with_name("skin.material").write_text(script("Skin", "skin.png", "detail.tga\nscroll 0.25 0"))
    hand = paint(path)
    hand.page.get_by_role("button", name="detail.tga").click()
    hand.stroke((16, 16))
    assert_covers(hand.save(detail), plain(64), 3 - np.hypot(X - 32, Y - 16))
    assert (read_image(skin.read_bytes()) == 255).all()
