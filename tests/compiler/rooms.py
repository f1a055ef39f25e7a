"""Scenes to bake physical light in, with materials as Blender exports them. They are in a level's units."""

from itertools import product

import numpy as np

from ogretool.model.material import Material
from ogretool.model.material.derivation import passes_from_pbr, with_emission
from ogretool.model.material.pbr import Pbr
from tests.compiler.building import ball, box, bundle_of, floor, lamp, room, scene_of, start, thing

METRE = 32


def material(name, colour=(0.5, 0.5, 0.5), emission=(0, 0, 0), **more):
    pbr = with_emission(Pbr((*colour, 1), **{"two_sided": True} | more), emission)
    return Material(name, passes_from_pbr(pbr), pbr=pbr)


def bulb(at, strength, **more):
    """It shows white as white at a distance of `strength ** 0.5` metres."""
    return lamp(at, constant=0, quadratic=1 / (strength * METRE**2), **more)


def coloured_box():
    """One lamp, between a red and a green wall. The room is a cube that faces outwards, as a beginner leaves it."""
    sides = box((-96, -96, 0), (96, 96, 160))
    nodes = [thing(sides[:2], material="red"), thing(sides[2:4], material="green"), thing(sides[4:], material="white")]
    nodes += [thing(box((-62, 10, 0), (-14, 58, 90)), material="white")]
    nodes += [thing(*ball((42, 4, 28), 28), material="white"), bulb((0, -10, 128), 2.5), start((0, -64, 32))]
    colours = {"red": (0.65, 0.06, 0.05), "green": (0.1, 0.5, 0.12), "white": (0.73, 0.73, 0.73)}
    return bundle_of(scene_of(*nodes), [material(*each) for each in colours.items()])


def windowed_hall():
    """Lit only by the sun and the sky, through four windows."""
    walls = [((-330, -138, 160), (330, 138, 170)), ((-330, -138, 0), (330, -128, 160))]
    walls += [((x, -128, 0), (x + 10, 128, 160)) for x in (-330, 320)]
    walls += [((-330, 128, low), (330, 138, high)) for low, high in ((0, 44), (124, 160))]
    walls += [((x, 128, 44), (x + 100, 138, 124)) for x in range(-370, 330, 160)]
    walls += [((x, -40, 0), (x + 24, -16, 160)) for x in (-170, -10, 150)]
    nodes = [thing(box(*each), material="plaster") for each in walls]
    nodes += [thing(box((-330, -138, -10), (330, 138, 0)), material="boards"), start((-280, 40, 32))]
    nodes += [lamp(towards=(0.35, -0.7, -0.62), type="directional", power=1.5, diffuse=(1, 0.93, 0.8, 1))]
    return bundle_of(scene_of(*nodes), [material("plaster", (0.7, 0.68, 0.62)), material("boards", (0.45, 0.3, 0.17))])


def lit_corners(count):
    """A row of closed rooms, each with a lamp whose range ends at its walls."""
    cells = list(product(range(0, 4000, 400), range(0, 400 * count // 10, 400)))
    rooms = [thing(room((x, y, 0), (x + 384, y + 384, 192)), material="grey") for x, y in cells]
    lamps = [bulb((x + 192, y + 192, 150), 12, range=330) for x, y in cells]
    return bundle_of(scene_of(*rooms, *lamps, start((99, 99, 32))), [material("grey")])


def ground(half=512):
    return thing(floor(half), material="grey", uvs=[floor(half)[..., :2] / np.float32(2 * half) + 0.5])
