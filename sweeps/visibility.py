"""Compiles OpenArena's maps, and mazes, and judges the PVS in each written file with rays.

python -m sweeps.visibility [--compiled FOLDER] [--only round-trip|bare|maze] [MAP...]

`--compiled` judges the round trips in a folder of MAP.bsp files instead of making them.
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import ogretool
from ogretool.converters.level_to_scene.nodes import structural_brushes
from ogretool.model.level.patches import level_triangles
from tests.compiler.building import bare_map
from tests.outside import maps_in_effect
from tests.visibility import holes
from tests.visibility.mazes import maze_origins, maze_scene, room_centres

MOST_SEEING_EVERYTHING = 0.02
CULLS_BELOW = 0.7
MOST_RATIO = {"round-trip": 1.25, "bare": 1.3}
MOST_MAZE_SHARE = {"intact": 0.05, "damaged": 0.1}


@dataclass
class Verdict:
    holes: int
    seeing_everything: float
    share: float
    original_share: float


def compiled_from(scene, path):
    ogretool.save(scene, path, light="none")
    return ogretool.load(path).root


def judge_map(case, name, archive, folder, compiled):
    original = ogretool.load(archive, map=name)
    if case == "bare":
        level = compiled_from(bare_map(archive, name)[1], folder / f"{name}.bsp")
        opaque, seals = np.ones(len(level.faces), bool), ()
    else:
        if not compiled:
            ogretool.convert(archive, folder / f"{name}.scene", map=name)
            ogretool.convert(folder / f"{name}.scene", folder / f"{name}.bsp")
        level = ogretool.load((compiled or folder) / f"{name}.bsp").root
        opaque = holes.opaque_faces(level, original.resources.game)
        seals = holes.sealing_triangles(original.root, structural_brushes(original.root))
    origins, starts = holes.walked_origins(original.root), holes.spawn_eyes(original.root)
    if case == "bare":  # some items lie in a store with no drawn walls, of which the bare scene has nothing
        corners = level_triangles(original.root, holes.drawn_faces(original.root), 4).corners
        origins = origins[((origins > corners.min(axis=(0, 1))) & (origins < corners.max(axis=(0, 1)))).all(axis=1)]
    found = holes.find_holes(level, opaque, origins, seals)
    shares = (holes.triangle_shares(each, starts).mean() for each in (level, original.root))
    verdict = Verdict(len(found), holes.Views(level, origins).sees_everything.mean(), *shares)
    print(
        f"{case:10} {name:18} holes {verdict.holes}  everything drawn from {verdict.seeing_everything:5.1%}  "
        f"share {verdict.share:.2f} against {verdict.original_share:.2f}",
        *(
            f"\n  from {origin.round(2)} along {direction.round(4)}: face {face}"
            for origin, direction, face in found[:3]
        ),
        flush=True,
    )
    return verdict


def judge_maps(case, names, compiled):
    maps, verdicts = maps_in_effect(), []
    for name in names or maps:
        with tempfile.TemporaryDirectory() as folder:
            verdicts.append(judge_map(case, name, maps[name], Path(folder), compiled))
    found = sum(each.holes for each in verdicts)
    everything = max(each.seeing_everything for each in verdicts)
    ratios = [each.share / each.original_share for each in verdicts if each.original_share < CULLS_BELOW]
    ratio = np.median(ratios) if ratios else 1
    print(
        f"{case}: {found} holes in {len(verdicts)} maps; everything is drawn from at most {everything:.1%} of a map's "
        f"origins; on the {len(ratios)} maps that cull, the median share is {ratio:.2f} times the original's"
    )
    return not found and everything <= MOST_SEEING_EVERYTHING and (bool(names) or ratio <= MOST_RATIO[case])


def judge_maze(state):
    with tempfile.TemporaryDirectory() as folder:
        level = compiled_from(maze_scene(10, state == "damaged"), Path(folder, "maze.bsp"))
    found = holes.find_holes(level, np.ones(len(level.faces), bool), maze_origins(10))
    shares = holes.triangle_shares(level, room_centres(10))
    print(f"{state} maze: {len(found)} holes; a room sees {shares.mean():.1%}, and at most {shares.max():.1%}")
    return not found and shares.mean() <= MOST_MAZE_SHARE[state]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--compiled", type=Path)
    parser.add_argument("--only", choices=[*MOST_RATIO, "maze"])
    parser.add_argument("names", nargs="*")
    given = parser.parse_args()
    only = "round-trip" if given.compiled else given.only
    passed = [judge_maps(case, given.names, given.compiled) for case in MOST_RATIO if only in (None, case)]
    if only == "maze" or not (only or given.names):
        passed += [judge_maze(state) for state in MOST_MAZE_SHARE]
    return all(passed)


if __name__ == "__main__":
    sys.exit(not main())
