"""Compiles scenes, and OpenArena's maps as bare triangles, and sweeps player boxes through each level.

The scenes are also loaded in both engines. Names are those of the scenes below, or of maps.

python -m sweeps.compile FOLDER [NAME...]
"""

import sys
from pathlib import Path

import numpy as np

import ogretool
from ogretool.checks.runner import validate
from ogretool.core.options import OPTIONS
from ogretool.geometry.arrays import scene_to_level_axes
from ogretool.model.level import EYE_HEIGHT
from tests.compiler.building import bare_map, bundle_of, lamp, scene_of, terrain, thing
from tests.compiler.judges import sweep_boxes
from tests.meshes.samples import flatten
from tests.outside import CORPUS, EXAMPLES, maps_in_effect, run_probe

BOXES = 1000
PROJECTS = CORPUS / "projects"
SCENES = {
    "courtyard": (EXAMPLES / "courtyard/courtyard.scene", 1),
    "door": (PROJECTS / "door/x.scene", 32),
    "door-unscaled": (PROJECTS / "door/x.scene", 1),
    "forklift": (PROJECTS / "forklift/models/forklift.scene", 32),
    "forklift-unscaled": (PROJECTS / "forklift/models/forklift.scene", 1),
    "test-chamber": (PROJECTS / "test-chamber/TestChamber.scene", 1),
    "test-chamber-large": (PROJECTS / "test-chamber/TestChamber.scene", 8),
    "terrain": (None, 1),
}


def check_collision(name, path, corners):
    level = ogretool.load(path).root
    found = sweep_boxes(level, corners, BOXES, OPTIONS["collision_error"].default)
    errors = [finding.message for finding in validate(path).findings if finding.severity == "error"]
    print(f"{name:20} {len(corners):7} triangles {len(level.brushes):6} brushes  {found}  {errors or ''}", flush=True)
    return found.stopped > 0 and not (found.passed_through or found.stopped_early or errors)


def check_engines(path):
    heights = np.array([start.vector("origin")[2] for start in ogretool.load(path).root.player_starts])
    seen = run_probe("q3-shot", path, "-r", path.parent, "-o", path.with_suffix(".png"))
    in_ogre = run_probe("bsp", path, "-R", path.parent)
    fall = np.abs(heights + EYE_HEIGHT - seen["picture"]["eye"][2]).min() if seen["ok"] else np.inf
    faults = [*seen["errors"], *seen["warnings"], *([] if in_ogre["ok"] else [in_ogre.get("errors")])]
    print(f"{'':20} the player drops {fall:g} units  {faults or ''}", flush=True)
    return fall < 16 and not faults


def check_scene(name, folder):
    source, scale = SCENES[name]
    if source:
        bundle = ogretool.load(source, resources=[source.parent.parent] if "forklift" in name else [])
    else:
        sun = lamp(towards=(2, 1, -1), type="directional")
        bundle = bundle_of(scene_of(thing(*terrain(64, 48)), sun, ambient=(0.2, 0.25, 0.3, 1)))
    path = folder / name / f"{name}.bsp"
    ogretool.save(bundle, path, scale=scale)
    solid = (part for part in flatten(bundle) if part.node.user_data.get("solid", True))
    corners = scene_to_level_axes(np.concatenate([part.positions[part.triangles] for part in solid])) * scale
    return check_collision(name, path, corners) & check_engines(path)


def check_map(name, archive, folder):
    corners, scene = bare_map(archive, name)
    path = folder / "bare" / f"{name}.bsp"
    ogretool.save(scene, path, vis="fast")
    return check_collision(name, path, corners)


def main(folder, *names):
    folder, maps = Path(folder), maps_in_effect()
    names = names or [*SCENES, *maps]
    results = [check_scene(name, folder) if name in SCENES else check_map(name, maps[name], folder) for name in names]
    print(f"{sum(results)} of {len(results)} are right")
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
