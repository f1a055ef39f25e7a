"""Sweeps players at rocks, rings, ground and any scenes in metres that are named, and finds how far off they stop."""

import sys

import numpy as np

import ogretool
from ogretool.core.options import OPTIONS
from ogretool.geometry.arrays import scene_to_level_axes
from ogretool.operations.flatten import instances, parts_of
from tests.compiler.building import ball, compiled, start, thing
from tests.compiler.judges import own_brushes, sweep_boxes
from tests.compiler.outdoors import ground, ring, rock, rough_rock, stairs

TOLERANCE = OPTIONS["collision_error"].default
SWEEPS = 400


def shapes(paths):
    for seed, radius in enumerate((20, 40, 60, 90, 140, 250)):
        yield f"rock of {radius}", rock(radius, seed=seed)
    for radius, noise in ((40, 2), (60, 6), (100, 10)):
        yield f"rock of {radius}, rough by {noise}", rough_rock(radius, noise)
    yield from {"ring": ring(), "thin ring": ring(120, 3), "ball": ball((0, 0, 0), 200, 24)[0]}.items()
    yield from {"stairs": stairs(), "ground": ground(100), "coarse ground": ground(40, 48)}.items()
    for path in paths:
        for part in parts_of(instances(ogretool.load(path))):
            if len(part.triangles) > 100:
                yield part.node.name, scene_to_level_axes(part.positions[part.triangles]) * 32


def main():
    faults = 0
    for name, corners in shapes(sys.argv[1:]):
        level = compiled(thing(corners), start(np.max(corners, axis=(0, 1)) + 200), light="none").root
        found = sweep_boxes(level, corners, SWEEPS, TOLERANCE)
        faults += found.passed_through + found.stopped_early
        print(f"{name}: {len(corners)} triangles, {len(own_brushes(level))} brushes, {found}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
