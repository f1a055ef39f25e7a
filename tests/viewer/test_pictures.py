"""The page's pictures beside OGRE's own, and beside those of `render`."""

import math

import pytest

import ogretool
from ogretool.model.scene import Entity, Light, Node, Scene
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
    scene, aim = EXAMPLES / "courtyard/courtyard.scene", ((250, 170, 380), (0, 60, 0))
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
