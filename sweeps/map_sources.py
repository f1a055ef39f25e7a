"""Compiles the 13 sources of OpenArena's community map pack, and holds each to the level that was shipped.

python -m sweeps.map_sources FOLDER [--against FOLDER] [MAP...]

With --against, a folder of q3map2's builds, the levels are lit and pictured in ioquake3 beside those.
"""

import argparse
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

import ogretool
from ogretool.converters.level_to_scene.nodes import structural_brushes
from ogretool.geometry.rays import RayTracer
from ogretool.model.level.patches import level_triangles
from sweeps.round_trip import share_of_boxes_that_agree
from tests.outside import MAP_PACK, OPENARENA, compare_pictures, map_sources, run_probe
from tests.visibility import holes

RAYS = 50_000
NEVER_ALIVE = ("light", "misc_model", "func_group", "info_null")


def live_entities(level):
    entities = (each for each in level.entities if each.classname not in NEVER_ALIVE)
    return Counter(
        (each.classname, each.vector("origin"), each.get("targetname"), each.get("target")) for each in entities
    )


def share_of_rays_through_missing_faces(shipped, level, origins):
    """Those that meet a face of the shipped level, and none of ours within 16 units behind it."""
    random = np.random.default_rng(0)
    starts, directions = origins[random.integers(len(origins), size=RAYS)], holes.random_directions(random, RAYS)
    before, after = (
        RayTracer(level_triangles(each, holes.drawn_faces(each), 4).corners).nearest(starts, directions).distance
        for each in (shipped, level)
    )
    return float((after > before + 16).mean())


def gap_to(reference, compiled):
    pictures = [compiled.with_suffix(f".{side}.png") for side in ("theirs", "ours")]
    for level, picture in zip((reference, compiled), pictures, strict=True):
        run_probe("q3-shot", level, "--spawn", 0, "-o", picture)
    return compare_pictures(*pictures)["gap"]


def check_map(source, folder, against):
    compiled, started = folder / f"{source.stem}.bsp", time.process_time()
    ogretool.convert(source, compiled, resources=[OPENARENA], light="full" if against else "none")
    seconds = time.process_time() - started
    shipped, level = ogretool.load(MAP_PACK, map=source.stem), ogretool.load(compiled).root
    theirs, ours = live_entities(shipped.root), live_entities(level)
    origins, starts = holes.walked_origins(shipped.root), holes.spawn_eyes(shipped.root)
    seals = holes.sealing_triangles(shipped.root, structural_brushes(shipped.root))
    result = {
        "other entities": (theirs - ours).total() + (ours - theirs).total(),
        "boxes": share_of_boxes_that_agree(shipped.root, level),
        "holes": len(holes.find_holes(level, holes.opaque_faces(level, shipped.resources.game), origins, seals, RAYS)),
        "missing": share_of_rays_through_missing_faces(shipped.root, level, origins),
        "visible": holes.triangle_shares(level, starts).mean() / holes.triangle_shares(shipped.root, starts).mean(),
        "CPU seconds": seconds,
    }
    if against:
        result["gap"] = gap_to(against / compiled.name, compiled)
    print(f"{source.stem:10}", *(f"{key} {value:.4g} " for key, value in result.items()), flush=True)
    return result


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_intermixed_args()
    sources = map_sources(arguments.folder / "sources")
    results = [check_map(sources[name], arguments.folder, arguments.against) for name in arguments.names or sources]
    visible, gap = (statistics.median(each.get(key, 0) for each in results) for key in ("visible", "gap"))
    print(f"at the median {visible:.2f} times as much is visible" + f", and the gap is {gap:.1f}" * bool(gap))
    is_sound = all(not each["other entities"] and each["boxes"] >= 0.99 and not each["holes"] for each in results)
    return is_sound and visible <= 1.25 and gap <= 12


if __name__ == "__main__":
    sys.exit(not main())
