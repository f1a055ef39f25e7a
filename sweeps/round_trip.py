"""Takes OpenArena's maps to a scene and back, and asks ioquake3 whether each is still the same game.

python -m sweeps.round_trip FOLDER [MAP...]
"""

import sys
from pathlib import Path

import numpy as np

import ogretool
from ogretool.model.level import EYE_HEIGHT, PLAYER_BOX
from ogretool.model.level.queries import PLAYER_SOLID, LevelQueries
from ogretool.model.level.records import Contents
from sweeps.level_pictures import judge_pictures, original_picture
from tests.outside import compare_pictures, maps_in_effect, run_probe

BOXES = 10_000


def share_of_boxes_that_agree(before, after):
    """Of player boxes swept from open places all over the level, those that stop within a unit of where they did."""
    random = np.random.default_rng(0)
    queries = LevelQueries(before)
    leaves = before.leaves[queries.tree.holds & (before.leaves["cluster"] >= 0)]
    chosen = leaves[random.integers(len(leaves), size=8 * BOXES)]
    points = chosen["min"] + (chosen["max"] - chosen["min"]) * random.random((len(chosen), 3))
    starts = points[~queries.trace(points, points, PLAYER_BOX, mask=PLAYER_SOLID)["start_solid"]][:BOXES]
    ends = starts + random.normal(0, 300, starts.shape)
    first, second = (
        LevelQueries(level).trace(starts, ends, PLAYER_BOX, mask=PLAYER_SOLID) for level in (before, after)
    )
    return float((np.linalg.norm(first["point"] - second["point"], axis=1) <= 1).mean())


def starts_in_solid(seen):
    return sum(warning["count"] for warning in seen["warnings"] if "startsolid" in warning["message"])


def engine_faults(name, archive, compiled, level):
    before, after = run_probe("q3", archive, name), run_probe("q3", compiled)
    faults = []
    if not after["loaded"] or before["entities"] != after["entities"]:
        faults.append(
            f"other entities: {after['errors'] or set(before['entities'].items()) ^ set(after['entities'].items())}"
        )
    if starts_in_solid(after) > starts_in_solid(before):
        faults.append("an item starts in solid")
    player = run_probe("q3-shot", compiled, "-o", compiled.with_suffix(".player.png")).get("picture", {}).get("eye")
    if player is None or not stands(level, player):
        faults.append(f"the player is at {player}, and not on a floor")
    return faults


def stands(level, eye):
    """Whether the original level has something to stand on or swim in just below the eye."""
    x, y, z = eye[0], eye[1], eye[2] - EYE_HEIGHT
    queries = LevelQueries(level)
    drops = (
        queries.trace((x, y, z + 2), (x, y, z - 4), PLAYER_BOX, mask=PLAYER_SOLID, model=model)
        for model in range(len(level.models))
    )
    return any(drop["fraction"] < 1 for drop in drops) or bool(queries.contents_at((x, y, z)) & Contents.WATER)


def check_map(name, archive, folder):
    scene = folder / "scenes" / name / f"{name}.scene"
    ogretool.convert(archive, scene, map=name)
    return judge_level(name, archive, scene, folder)


def judge_level(name, archive, scene, folder):
    """Compiles a scene that was made from a map, and compares the two levels."""
    compiled = folder / "maps" / f"{name}.bsp"
    findings = ogretool.convert(scene, compiled).findings
    level = ogretool.load(archive, map=name).root
    faults = engine_faults(name, archive, compiled, level)
    faults += [finding.message for finding in findings if finding.rule == "convert/stale-level-data"]
    agreeing = share_of_boxes_that_agree(level, ogretool.load(compiled).root)
    picture = folder / f"{name}.png"
    run_probe("q3-shot", compiled, "--spawn", 0, "-o", picture)
    result = compare_pictures(original_picture(name, archive, folder), picture)
    figures = f"gap {result['gap']:5.2f}  edges {result['edges']:.3f}  boxes {agreeing:.2%}"
    print(f"{name:18} {figures}  {'; '.join(faults)}", flush=True)
    return result | {"boxes": agreeing, "plays": not faults and agreeing >= 0.995}


def main(folder, *names):
    maps = maps_in_effect()
    return judge_levels([check_map(name, maps[name], Path(folder)) for name in names or maps])


def judge_levels(results):
    playing = sum(result["plays"] for result in results)
    worst = min(result["boxes"] for result in results)
    print(f"{playing} of {len(results)} play as before; at worst {worst:.2%} of boxes agree")
    return judge_pictures(results, (2, 0.95), (5, 0.85)) and playing == len(results)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
