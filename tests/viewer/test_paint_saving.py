"""Saving from the page: its questions, and what becomes of the work when something goes wrong."""

import zipfile

import pytest
from PIL import Image

import ogretool
from ogretool.formats.images import read_image, write_image
from tests.viewer.browser import picture, wait_for
from tests.viewer.studio import RED, model, noise, plain, script, square


@pytest.fixture
def skin(tmp_path):
    return tmp_path / "skin.png"


def is_painted(path):
    return tuple(read_image(path.read_bytes())[32, 32, :3]) == RED


def reloaded(page, change):
    state = page.evaluate("viewer.shown.world.asset.state")
    change()
    wait_for(page, f"viewer.shown.world.asset.state !== '{state}'")
    page.evaluate("painter.later(() => {})")


def test_without_the_flag_there_is_no_painter(view, skin):
    page = view(model(skin.parent, [square()], plain(64)))
    assert page.get_by_role("tab").all_inner_texts()[0] == "Mesh"


def test_unsaved_work_survives_a_reload_and_holds_the_tab_open(paint, skin):
    hand = paint(model(skin.parent, [square()], plain(64)))
    hand.stroke((32, 32))
    reloaded(hand.page, lambda: model(skin.parent, [square(-60, 60)], plain(64)))
    assert hand.red_pixels()[200, 250] and not is_painted(skin)
    with hand.page.expect_event("dialog") as asking:
        hand.page.evaluate("setTimeout(() => location.assign('about:blank'))")
    assert asking.value.type == "beforeunload"
    asking.value.dismiss()
    hand.save(skin)
    assert is_painted(skin)


def test_a_saved_texture_follows_the_disk(paint, skin):
    hand = paint(model(skin.parent, [square()], plain(64)))
    hand.stroke((32, 32))
    hand.save(skin)
    skin.write_bytes(write_image(plain(32, 99)))
    wait_for(hand.page, "painter.sheet?.file.width === 32")
    assert (picture(hand.page)[200, 250] == 99).all()


def test_a_file_that_changed_meanwhile_is_asked_about(paint, skin):
    hand = paint(model(skin.parent, [square()], plain(64)))
    hand.stroke((32, 32))
    theirs = write_image(plain(32, 99))
    reloaded(hand.page, lambda: skin.write_bytes(theirs))
    hand.press("Save")
    hand.press("Cancel")
    hand.wait()
    assert skin.read_bytes() == theirs and hand.red_pixels()[200, 250]
    hand.press("Save")
    hand.press("Overwrite")
    hand.wait_until_saved()
    assert is_painted(skin) and skin.with_name("skin.png.bak").read_bytes() == theirs


def test_a_failed_write_offers_another_name_and_a_download(paint, skin):
    hand = paint(model(skin.parent, [square()], noise()))
    page, before = hand.page, skin.read_bytes()
    skin.chmod(0o444)
    hand.stroke((32, 32))
    hand.press("Save")
    page.get_by_text("it is read-only").wait_for()
    page.get_by_label("File name").fill("model.mesh")
    page.keyboard.press("Enter")
    page.get_by_text("has this name already").wait_for()
    with page.expect_download() as download:
        hand.press("Download")
    hand.press("Save As")
    page.get_by_label("File name").press("Enter")
    hand.wait_until_saved()
    copy = skin.with_name("skin_painted.png")
    assert skin.read_bytes() == before and is_painted(copy) and "still names skin.png" in hand.text
    assert (read_image(download.value.path().read_bytes()) == read_image(copy.read_bytes())).all()


def test_a_texture_in_an_archive_is_saved_beside_it(paint, tmp_path):
    path, archive = model(tmp_path / "loose", [square()], plain(64)), tmp_path / "pack.zip"
    with zipfile.ZipFile(archive, "w") as packed:
        for each in ("model.mesh", "skin.material", "skin.png"):
            packed.write(path.with_name(each), each)
    before = archive.read_bytes()
    hand = paint(archive)
    hand.stroke((32, 32))
    hand.press("Save")
    hand.page.get_by_text("cannot be saved in its place: it is inside").wait_for()
    hand.page.get_by_label("File name").press("Enter")
    hand.wait_until_saved()
    assert archive.read_bytes() == before and is_painted(tmp_path / "skin.png")


def test_a_jpeg_is_said_to_be_encoded_anew(paint, tmp_path):
    path, skin = model(tmp_path, [square()], plain(64), "skin.jpg"), tmp_path / "skin.jpg"
    skin.write_bytes(write_image(plain(64), "JPEG"))
    (tmp_path / "more.material").write_text(script("Other", "skin.jpg"))
    hand = paint(path)
    assert "encoded anew" in hand.text and "Shared with 1 other material: Other." in hand.text
    hand.stroke((32, 32))
    red, green, _, _ = hand.save(skin)[32, 32]
    with Image.open(skin) as saved:
        assert saved.format == "JPEG" and red > 200 and green < 50


def test_a_material_gets_a_new_texture_when_that_is_saved(paint, tmp_path):
    path, material = model(tmp_path, [square()]), tmp_path / "skin.material"
    hand = paint(path)
    hand.page.get_by_label("Side").select_option("256 × 256")  # noqa: RUF001
    hand.press("New texture")
    hand.stroke((32, 32))
    reloaded(hand.page, lambda: material.write_text("// edited\n" + script()))
    assert hand.red_pixels()[200, 250] and not (tmp_path / "skin.png").exists()
    assert tuple(hand.save(tmp_path / "skin.png")[128, 128]) == (*RED, 255)
    assert ogretool.load(path).material("Skin").images == ["skin.png"] and material.read_text().startswith("// edited")
    assert hand.red_pixels()[200, 250]
    hand.press("Undo")
    assert (hand.save(tmp_path / "skin.png") == 255).all()
