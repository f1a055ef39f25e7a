"""Where a stroke lands on a model, and where it does not."""

import shutil

import numpy as np

import ogretool
from ogretool.formats.images import read_image
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.scene import Entity, Node, Scene
from tests.outside import EXAMPLES
from tests.viewer.browser import picture
from tests.viewer.studio import RED, charts, model, plain, square


def test_a_stroke_crosses_seams_and_stays_on_its_side(paint, tmp_path):
    islands = [*charts(4, steps=4, is_round=True)]
    hand = paint(model(tmp_path, islands, plain(1024)))
    assert hand.page.evaluate("new Set(painter.layout.patchOf(painter.instance, 0).islands).size") == 96
    hand.look((90, 120, 200))
    is_ball = (picture(hand.page) == 255).all(axis=2)
    hand.take("Brush", size=70)
    hand.drag((20, 100), (480, 300))
    y, x = np.mgrid[:400, :500] + 0.5
    in_stroke = is_ball & (abs((y - 100) * 460 - (x - 20) * 200) / np.hypot(460, 200) < 34.5)
    missed = (in_stroke & (picture(hand.page)[..., 1] > 128)).sum()
    hand.look((-90, -120, -200))
    beyond = ((picture(hand.page)[..., 1] <= 128) & is_ball).sum()
    print(f"of {in_stroke.sum()} pixels, {missed} are unpainted and {beyond} are painted beyond")  # noqa: T201
    assert in_stroke.sum() > 20_000 and missed < in_stroke.sum() / 100 and beyond < in_stroke.sum() / 100
    # The picture's mipmaps mix islands that lie side by side in the texture. The texels tell exactly.
    saved, far = hand.save(tmp_path / "skin.png"), [uvs for points, uvs in islands if (points @ (9, 12, 20) < 0).all()]
    assert len(far) > 30
    for uvs in far:
        (left, top), (right, bottom) = (np.rint(1024 * pick(uvs, axis=(0, 1))).astype(int) for pick in (np.min, np.max))
        assert (saved[top:bottom, left:right] == 255).all()


def test_what_is_hidden_is_not_painted(paint, tmp_path):
    wall, plate = square(uvs=(0, 0, 0.5, 1)), square(-20, 20, 20, -20, z=3, uvs=(0.6, 0, 1, 1))
    hand = paint(model(tmp_path, [wall, plate], plain(256)))
    hand.take("Rectangle", filled=True)
    hand.drag((480, 370), (20, 10))
    painted = hand.save(tmp_path / "skin.png")[..., 1] == 0
    assert painted[:, 155:].all() and painted[:75, :128].all() and painted[:, :37].all()
    assert not painted[80:176, 40:88].any()


def test_an_object_of_a_scene_is_painted_where_it_stands(paint, tmp_path):
    model(tmp_path / "a", [square()], plain(64))
    shutil.copy(tmp_path / "a/model.mesh", tmp_path / "a/twin.mesh")
    corners = VertexData.from_arrays(np.array(square(-10, 10)[0], np.float32).reshape(4, 3))
    bare = SubMesh("Skin", corners, np.array([0, 2, 1, 1, 2, 3]))
    ogretool.save(Mesh([bare]), tmp_path / "a/post.mesh")
    nodes = [
        Node("far", (300, 0, 0), objects=[Entity("far", "twin.mesh")]),
        Node("mirrored", scale=(-1, 1, 1), objects=[Entity("mirrored", "model.mesh")]),
        Node("post", (0, 0, 5), objects=[Entity("post", "post.mesh")]),
    ]
    hand = paint(ogretool.save(Scene(Node(children=nodes)), tmp_path / "a/a.scene").output)
    hand.stroke((5, 20), (50, 20))
    assert "Shared by 2 objects" in hand.text and "overlap" in hand.text
    painted = hand.save(tmp_path / "a/skin.png")[20, :, 1] == 0
    assert painted[14:25].all() and painted[39:60].all() and not painted[27:37].any() and not painted[:10].any()
    hand.stroke((32, 50))
    assert "has no UVs" in hand.text and not hand.page.evaluate("painter.shelf.unsaved.length")


def test_tiling_uvs_are_told_of_and_painted(paint, tmp_path):
    hand = paint(model(tmp_path, [square(uvs=(-1, -1, 3, 3))], plain(64)))
    assert "The UVs tile" in hand.text
    hand.stroke((48, 48))
    assert hand.red_pixels()[120, 170]
    painted = hand.save(tmp_path / "skin.png")[..., 1] == 0
    assert painted[[0, 0, -1, -1], [0, -1, 0, -1]].all() and not painted[16:48].any()


def test_a_posed_rig_is_painted_as_it_is_seen(paint, grub):
    hand = paint(grub)
    hand.page.evaluate(
        "viewer.play(0).then(() => { viewer.shown.player.isPlaying = false; viewer.shown.player.seek(0.55) })"
    )
    hand.look((2, 2, 6), (0, 1, 0))
    before = picture(hand.page)
    hand.drag((20, 130), (480, 130))
    rows = np.nonzero((abs(picture(hand.page) - before) > 20).any(axis=(1, 2)))[0]
    assert abs(rows.min() - 115) <= 5 and abs(rows.max() - 145) <= 5  # a texel is about four pixels high here


def test_ogre_shows_a_stroke_on_the_crate_where_it_was_drawn(paint, ogre_live, tmp_path):
    folder = shutil.copytree(EXAMPLES / "courtyard", tmp_path / "yard")
    crate, eye, target = folder / "courtyard_crate.mesh", (70, 80, 110), (0, 24, 0)

    def in_ogre():
        view = ("--fov", 90, "--eye", ",".join(map(str, eye)), "--look", ",".join(map(str, target)))
        ogre_live(crate, "-o", tmp_path / "ogre.png", *view)
        return read_image((tmp_path / "ogre.png").read_bytes())[..., :3].astype(int)

    def is_blue(pixels):
        return pixels[..., 2] > 2 * pixels[..., 0] + 40

    hand = paint(crate)
    hand.page.set_viewport_size({"width": 1120, "height": 600})
    hand.look(eye, target, slope=0.75)
    hand.take("Brush", colour=RED[::-1], size=16)
    assert "Shared with" not in hand.text and not is_blue(in_ogre()).any()
    hand.drag((350, 290), (390, 330))
    hand.save(folder / "courtyard_planks.png")
    theirs, ours = is_blue(in_ogre()), is_blue(picture(hand.page))
    assert all(theirs[290 + step, 350 + step] for step in range(41))
    assert (theirs & ours).sum() > 0.85 * (theirs | ours).sum()
