"""Converts OpenArena's maps to scenes, loads each in both OGREs, and compares its picture with ioquake3's.

python -m sweeps.level_pictures FOLDER [MAP...]
"""

import math
import statistics
import sys
from pathlib import Path

import ogretool
from ogretool.model.level import EYE_HEIGHT
from tests.outside import compare_pictures, maps_in_effect, run_probe


def first_view(level):
    """The eye and a point ahead of it at the first player start, in a scene's axes."""
    start = level.player_starts[0]
    x, y, z = start.vector("origin")
    yaw = math.radians(start.vector("angle")[0])
    return (x, z + EYE_HEIGHT, -y), (x + 100 * math.cos(yaw), z + EYE_HEIGHT, -y - 100 * math.sin(yaw))


def original_picture(name, archive, folder):
    """ioquake3's view from the first start. It is kept in the folder for later runs."""
    picture = folder / "original" / f"{name}.png"
    if not picture.exists():
        picture.parent.mkdir(parents=True, exist_ok=True)
        run_probe("q3-shot", archive, name, "--spawn", 0, "-o", picture)
    return picture


def judge_pictures(results, median, nine_in_ten):
    """Prints how the pictures compare with a median and a nine-in-ten (gap, edges), and says if both hold."""
    gap, edges = (statistics.median(result[key] for result in results) for key in ("gap", "edges"))
    close = sum(result["gap"] <= nine_in_ten[0] and result["edges"] >= nine_in_ten[1] for result in results)
    print(f"median gap {gap:.2f}, median edges {edges:.3f}; {close} of {len(results)} within {nine_in_ten}")
    return gap <= median[0] and edges >= median[1] and close >= 0.9 * len(results)


def check_map(name, archive, folder):
    scene = folder / name / f"{name}.scene"
    findings = ogretool.convert(archive, scene, map=name).findings
    faults = [finding.message for finding in findings if finding.rule == "convert/missing-image"]
    loads = True
    for engine in ("14", "1.12"):
        seen = run_probe("scene", scene, "--strict", "--engine", engine)
        passes = [each for material in seen.get("materials", {}).values() for each in material["passes"]]
        if not seen["ok"] or not all(unit["loaded"] for each in passes for unit in each["texture_units"]):
            loads = False
            faults.append(f"OGRE {engine}: {seen.get('exception') or seen.get('errors') or seen.get('warnings')}")
    eye, look = (",".join(map(str, point)) for point in first_view(ogretool.load(archive, map=name).root))
    picture = folder / f"{name}.png"
    run_probe("render", scene, "-o", picture, "--eye", eye, "--look", look)
    result = compare_pictures(original_picture(name, archive, folder), picture) | {"loads": loads}
    print(f"{name:18} gap {result['gap']:5.2f}  edges {result['edges']:.3f}  {'; '.join(faults)}", flush=True)
    return result


def main(folder, *names):
    maps = maps_in_effect()
    results = [check_map(name, maps[name], Path(folder)) for name in names or maps]
    loaded = sum(result["loads"] for result in results)
    print(f"{loaded} of {len(results)} load cleanly in both engines")
    return judge_pictures(results, (4, 0.85), (12, 0.6)) and loaded == len(results)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
