"""Makes examples/courtyard with ogretool's Python API: python examples/make_courtyard.py

Its units are Quake's, about 40 to the metre, so that it also compiles into a level as it stands.
"""

import math
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image

import ogretool
from ogretool import (
    Animation,
    Billboard,
    BillboardSet,
    Camera,
    Entity,
    Fog,
    Keyframe,
    Light,
    ManualObject,
    Node,
    ParticleSystem,
    Plane,
    Scene,
    SkyDome,
)

FOLDER = Path(__file__).parent / "courtyard"
SIZE = 128
TILE = 128  # the units that one texture covers
U, V = np.meshgrid(np.arange(SIZE) / SIZE, np.arange(SIZE) / SIZE)


def noise(seed, smoothness):
    """Cloudy values round zero that tile without a seam."""
    frequencies = np.hypot(*np.meshgrid(*[np.fft.fftfreq(SIZE) * SIZE] * 2)) + 1
    white = np.random.default_rng(seed).normal(size=(SIZE, SIZE))
    field = np.fft.ifft2(np.fft.fft2(white) / frequencies**smoothness).real
    return (field - field.mean()) / field.std()


def blocks(seed, columns, rows, stagger=0.0):
    """The brightness of slabs that differ a little, with dark joints."""
    across = U * columns + stagger * (V * rows // 1)
    shades = np.random.default_rng(seed).uniform(0.86, 1.04, (rows, columns))
    joint = (across % 1 < 1.5 * columns / SIZE) | (V * rows % 1 < 1.5 * rows / SIZE)
    return np.where(joint, 0.62, shades[(V * rows).astype(int), across.astype(int) % columns]) + 0.025 * noise(
        seed, 0.8
    )


def paint_textures():
    def save(name, brightness, colour):
        pixels = np.clip(brightness[..., None] * colour, 0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(FOLDER / f"courtyard_{name}.png", optimize=True)

    save("paving", blocks(1, 2, 2), (196, 186, 170))
    save("bricks", blocks(2, 3, 6, 0.5), (214, 164, 122))
    save("marble", 0.95 + 0.03 * np.sin(2 * np.pi * (U + 2 * V) + 2 * noise(3, 1.8)), (244, 236, 222))
    save("planks", blocks(4, 8, 1) + 0.04 * np.sin(64 * np.pi * U + 3 * noise(4, 2)), (164, 112, 66))
    save("water", 1 + 0.1 * np.abs(noise(5, 1.8)), (52, 140, 176))
    save("leaves", 0.9 + 0.13 * noise(6, 0.9), (74, 122, 62))
    save("glow", np.clip(1 - 2 * np.hypot(U - 0.5, V - 0.5), 0, 1) ** 2, (255, 255, 255))
    cover = np.clip(0.4 * noise(7, 1.8), 0, 1)[..., None]
    save("sky", np.ones_like(U), (1 - cover) * (112, 164, 226) + cover * (250, 250, 252))


def box(builder, material, size, centre=(0, 0, 0)):
    """A section of six faces, standing on `centre`."""
    half = np.array(size) / 2
    builder.begin(f"Courtyard/{material}")
    for face, normal in enumerate([*np.eye(3), *-np.eye(3)]):
        up = np.array([0, 0, -1] if normal[1] else [0, 1, 0])
        right = np.cross(up, normal)
        for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)):
            corner = (normal + x * right + y * up) * half + (0, half[1], 0) + centre
            builder.position(corner)
            builder.normal(normal)
            builder.texture_coord(corner @ right / TILE, -corner @ up / TILE)
        builder.quad(*range(4 * face, 4 * face + 4))
    builder.end()


def lathe(builder, material, profile, sides, smooth=True):
    """A section made by turning an outline of (radius, height) points about Y, from the bottom up."""
    builder.begin(f"Courtyard/{material}")
    count = 0
    for (r0, y0), (r1, y1) in pairwise(profile):
        slope = np.array([y1 - y0, r0 - r1]) / math.hypot(y1 - y0, r0 - r1)
        for side in range(sides):
            for step, radius, height in ((0, r0, y0), (1, r0, y0), (1, r1, y1), (0, r1, y1)):
                angle = math.tau * ((side + step) % sides) / sides
                facing = angle if smooth else math.tau * (side + 0.5) / sides
                x, z = radius * math.sin(angle), radius * math.cos(angle)
                builder.position(x, height, z)
                builder.normal(slope[0] * math.sin(facing), slope[1], slope[0] * math.cos(facing))
                builder.texture_coord((x / TILE, z / TILE) if y0 == y1 else (2 * (side + step) / sides, -height / TILE))
            if r0:
                builder.triangle(count, count + 1, count + 2)
            if r1:
                builder.triangle(count + 2, count + 3, count)
            count += 4
    builder.end()


def shape_meshes():
    names = ("wall", "column", "beam", "fountain", "crystal", "crate", "brazier", "cypress", "gate")
    wall, column, beam, fountain, crystal, crate, brazier, cypress, gate = builders = [*map(ManualObject, names)]
    box(wall, "Bricks", (1056, 176, 32))
    box(wall, "Marble", (1056, 12, 44), (0, 176, 0))
    box(column, "Marble", (52, 12, 52))
    lathe(column, "Marble", [(0, 12), (19, 12), (15, 188), (0, 188)], 12)
    box(column, "Marble", (48, 12, 48), (0, 188, 0))
    box(beam, "Marble", (848, 28, 44))
    lathe(fountain, "Marble", [(0, 0), (176, 0), (176, 12), (0, 12)], 8, smooth=False)
    lathe(fountain, "Marble", [(140, 12), (140, 44), (122, 44), (122, 30)], 8, smooth=False)
    lathe(fountain, "Water", [(122, 30), (0, 30)], 8)
    lathe(fountain, "Marble", [(26, 30), (14, 84), (38, 100), (0, 100)], 12)
    lathe(crystal, "Crystal", [(0, -38), (22, 0), (0, 38)], 6, smooth=False)
    box(crate, "Planks", (56, 56, 56))
    lathe(brazier, "Iron", [(0, 0), (16, 0), (5, 10), (5, 48), (22, 64), (0, 64)], 10)
    lathe(cypress, "Planks", [(0, 0), (8, 0), (7, 40), (0, 40)], 8)
    lathe(cypress, "Leaves", [(0, 32), (34, 56), (42, 110), (28, 200), (0, 290)], 10)
    box(gate, "Planks", (144, 148, 8))
    for builder in builders:
        ogretool.save(builder.convert_to_mesh(), FOLDER / f"courtyard_{builder.name}.mesh")


def turned(yaw, pitch=0.0):
    """The rotation of a node whose -Z is turned left by `yaw` degrees, then up by `pitch`."""
    (cy, sy), (cp, sp) = ((math.cos(math.radians(a) / 2), math.sin(math.radians(a) / 2)) for a in (yaw, pitch))
    return (cy * cp, cy * sp, sy * cp, -sy * sp)


def prop(name, mesh, position, yaw=0.0, **fields):
    return Node(name, position, turned(yaw), objects=[Entity(name, f"courtyard_{mesh}.mesh")], **fields)


def brazier(name, position):
    flame = (1.0, 0.6, 0.25, 1.0)
    halo = [Billboard(size=(72, 72), colour=flame), Billboard((0, 6, 0), 0.5, (28, 40), (1.0, 0.9, 0.6, 1.0))]
    fire = [
        Light(f"{name} light", diffuse=flame, range=480, linear=0.004, quadratic=0.00012),
        BillboardSet(f"{name} halo", "Courtyard/Glow", billboards=halo),
        ParticleSystem(f"{name} embers", "Courtyard/Embers"),
    ]
    return prop(name, "brazier", position, children=[Node(f"{name} fire", (0, 80, 0), objects=fire)])


def arrange_scene():
    floor = Plane(
        "floor", "Courtyard/Paving", width=1088, height=1088, x_segments=16, y_segments=16, u_tile=7, v_tile=7
    )
    walls = [
        ("north", (0, 0, -528), 0),
        ("south", (0, 0, 528), 180),
        ("east", (528, 0, 0), 270),
        ("west", (-528, 0, 0), 90),
    ]
    columns = [prop(f"column {number}", "column", (160 * number - 400, 0, 0)) for number in range(6)]
    hover = [Keyframe(2.0 * step, (0, 12 * (step % 2), 0), turned(90 * step)) for step in range(5)]
    slide = [Keyframe(0.0), Keyframe(1.5, (0, 120, 0))]
    beam = Light("crystal spot", "spot", (0.5, 0.8, 1.0, 1.0), range=700, inner_angle=0.35, outer_angle=0.6)
    sun = Light("sun", "directional", (0.95, 0.86, 0.7, 1.0), (0.5, 0.5, 0.45, 1.0))
    start = {"classname": "info_player_deathmatch"}
    children = [
        Node("floor", objects=[floor]),
        Node("walls", children=[prop(f"{side} wall", "wall", place, yaw) for side, place, yaw in walls]),
        Node("colonnade", (0, 0, -384), children=[*columns, prop("beam", "beam", (0, 200, 0))]),
        prop("gate", "gate", (0, 0, -506), animations=[Animation("open", 1.5, slide)], user_data={"locked": True}),
        prop("fountain", "fountain", (0, 0, 0), 22.5),
        prop(
            "crystal", "crystal", (0, 152, 0), user_data={"solid": False, "score": 50, "mass": 2.5},
            animations=[Animation("hover", 8.0, hover, "spline", "spherical", enabled=True, loop=True)],
        ),
        Node("crates", (-380, 0, 60), children=[
            prop("crate 1", "crate", (0, 0, 0), 8), prop("crate 2", "crate", (10, 0, 70), -14),
            prop("crate 3", "crate", (2, 56, 30), 30, scale=(0.75, 0.75, 0.75)),
        ]),
        prop("west cypress", "cypress", (-430, 0, -200)),
        prop("east cypress", "cypress", (430, 0, -200)),
        brazier("west brazier", (-160, 0, -280)),
        brazier("east brazier", (160, 0, -280)),
        Node("sun", (0, 600, 0), turned(-50, -48), objects=[sun]),
        Node("crystal spot", (0, 420, 0), turned(0, -90), objects=[beam]),
        Node("camera", (300, 150, 430), turned(27, -8), objects=[Camera("camera", fov_y=0.95, near=4, far=20000)]),
        Node("south start", (240, 32, 400), turned(25), user_data=start),
        Node("west start", (-300, 32, 380), turned(-35), user_data=start),
        Node("rocket launcher", (0, 24, -440), user_data={"classname": "weapon_rocketlauncher"}),
    ]  # fmt: skip
    haze = (0.72, 0.8, 0.9, 1.0)
    fog = Fog("linear", haze, start=900, end=12000)
    return Scene(Node(children=children), (0.42, 0.45, 0.54, 1.0), haze, fog, [SkyDome("Courtyard/Sky", 30, 3)])


if __name__ == "__main__":
    paint_textures()
    shape_meshes()
    ogretool.save(arrange_scene(), FOLDER / "courtyard.scene")
