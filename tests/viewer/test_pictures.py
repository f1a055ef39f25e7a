"""The page's pictures beside OGRE's own, and beside those of `render`."""

import math

import numpy as np
import pytest

import ogretool
from ogretool.formats.images import write_image
from ogretool.model.scene import Entity, Light, Node, Scene, SkyBox, SkyPlane
from tests.outside import EXAMPLES, compare_pictures
from tests.viewer.browser import picture_file, wait_for

NEAR_GRUB = ((0.8, 1.3, 1.2), (0, 1, 0))


def gap_to(page, other, eye, look):
    """`other` is 800 by 600 pixels, and 90 degrees across."""
    page.set_viewport_size({"width": 800, "height": 600})
    page.evaluate("document.body.classList.add('bare'), viewer.switches.grid = false, viewer.camera.slope = 0.75")
    page.evaluate("(points) => viewer.camera.aim(...points)", [eye, look])
    (ours := other.with_name("ours.png")).write_bytes(picture_file(page))
    gap = compare_pictures(other, ours)["gap"]
    print(f"gap {gap}")  # noqa: T201
    return gap


def flags(eye, look):
    return "--fov", 90, "--eye", ",".join(map(str, eye)), "--look", ",".join(map(str, look))


def test_the_example_scene_looks_as_in_ogre(view, ogre_live, tmp_path):
    # High enough for the floor to lie beyond the near plane of ogre-live.
    scene, aim = EXAMPLES / "courtyard/courtyard.scene", ((250, 260, 380), (0, 200, 0))
    ogre_live(scene, "-o", tmp_path / "ogre.png", *flags(*aim))
    assert gap_to(view(scene), tmp_path / "ogre.png", *aim) <= 3


def test_a_normal_mapped_mesh_looks_as_in_ogre(view, ogre_live, grub):
    sun = Node(
        "sun",
        rotation=(math.cos(0.3), 0, math.sin(0.3), 0),
        objects=[Light("sun", "directional", diffuse=(0.7, 0.7, 0.6, 1), specular=(0.5, 0.5, 0.5, 1))],
    )
    body = Node("body", scale=(100, 100, 100), objects=[Entity("body", "grub.mesh")])
    scene = Scene(Node(children=[sun, body]), ambient=(0.3, 0.3, 0.3, 1))
    path, aim = ogretool.save(scene, grub.with_name("lit.scene")).output, ((40, 110, 70), (0, 100, 0))
    ogre_live(path, "-o", grub.with_name("ogre.png"), *flags(*aim))
    assert gap_to(view(path), grub.with_name("ogre.png"), *aim) <= 3


@pytest.mark.parametrize("clip", [0, 1])
def test_a_posed_rig_looks_as_in_render(view, cli, grub, clip):
    page, drawn = view(grub), grub.with_name("render.png")
    name = page.evaluate(f"viewer.shown.world.asset.clips[{clip}].name")
    assert cli("render", grub, drawn, "--animation", name, "--time", 0.55, *flags(*NEAR_GRUB)).exit_code == 0
    at_rest = gap_to(page, drawn, *NEAR_GRUB)
    page.get_by_label("Clip").select_option(name)
    wait_for(page, "viewer.shown.player.isPlaying")
    page.evaluate("viewer.shown.player.isPlaying = false, viewer.shown.player.seek(0.55)")
    assert gap_to(page, drawn, *NEAR_GRUB) < min(0.5, at_rest / 2)


SKY_MATERIALS = """
material Box { technique { pass { lighting off
    texture_unit { texture sky.png cubic
} } } }
material Flat { technique { pass { lighting off
    texture_unit { texture sky_up.png
} } } }
""".replace("{ ", "{\n").replace("} ", "}\n")


@pytest.mark.parametrize("sky", [SkyBox("Box", rotation=(0.8, 0, 0.6, 0)), SkyPlane("Flat")], ids=["box", "plane"])
def test_a_sky_looks_as_in_render(view, cli, tmp_path, sky):
    rows, columns = np.mgrid[:256:4, :256:4]
    for number, side in enumerate(("rt", "lf", "up", "dn", "fr", "bk")):
        pixels = np.dstack([rows, columns, np.full_like(rows, 50 * number)]).astype(np.uint8)
        (tmp_path / f"sky_{side}.png").write_bytes(write_image(pixels))
    (tmp_path / "sky.material").write_text(SKY_MATERIALS)
    path, aim = ogretool.save(Scene(skies=[sky]), tmp_path / "sky.scene").output, ((0, 0, 0), (1, 2, 1))
    assert cli("render", path, tmp_path / "render.png", *flags(*aim)).exit_code == 0
    assert gap_to(view(path), tmp_path / "render.png", *aim) <= 3
