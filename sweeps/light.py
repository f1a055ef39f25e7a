"""Compares baked light with Cycles: as a level in ioquake3, and as a lit scene in OGRE.

OGRETOOL_BLENDER names a Python that has Blender as a module. Cycles' pictures stay in FOLDER for the next run.

python -m sweeps.light FOLDER [NAME...]
"""

import os
import subprocess
import sys
from pathlib import Path

from PIL import Image

import ogretool
from tests.compiler.rooms import METRE, coloured_box, windowed_hall
from tests.outside import REFERENCE, TOOLS, compare_pictures, run_ogre_live, run_probe

LARGEST_GAP, LEAST_EDGES = 8, 0.8
CASES = REFERENCE / "cases/blender"
# What makes it, its sky, and its views: from where, and to where.
SCENES = {
    "box": (coloured_box, (0, 0, 0), {"box": ((0, -90, 80), (0, 0, 70))}),
    "hall": (windowed_hall, (0.6, 0.8, 1.2), {"hall": ((-300, 20, 60), (0, 10, 60))}),
    "arena": (
        None,
        (0.28, 0.4, 0.68),
        {"arena-yard": ((288, -336, 80), (-128, 256, 64)), "arena-hall": ((288, 442, 58), (-128, 672, 64))},
    ),
}


def flags(**triples):
    return [f"--{name}={x},{y},{z}" for name, (x, y, z) in triples.items()]


def cycles_picture(source, view, folder, **triples):
    picture = CASES / f"{view}.png" if source.parent == CASES else folder / f"{view}-cycles.png"
    if not picture.exists():
        command = [os.environ["OGRETOOL_BLENDER"], TOOLS / "blender/cycles_shot.py", source, picture, *flags(**triples)]
        subprocess.run(command, check=True, capture_output=True)
    return picture


def check(name, folder):
    make, sky, views = SCENES[name]
    source = folder / f"{name}.glb" if make else CASES / f"{name}.glb"
    if make:
        ogretool.save(make(), source, scale=1 / METRE)
    level, scene = folder / f"{name}.pk3", folder / name / "lit.scene"
    for output in (level, scene):
        ogretool.convert(source, output, light="full", scale=METRE, texel_size=8, sky=sky)
    for view, (eye, look) in views.items():
        wanted = cycles_picture(source, view, folder, eye=eye, look=look, sky=sky)
        pictures = {engine: folder / f"{view}-{engine}.png" for engine in ("ioquake3", "ogre")}
        y_up = {key: (x, z, -y) for key, (x, y, z) in (("eye", eye), ("look", look))}
        run_probe("q3-shot", level, "-o", pictures["ioquake3"], "--size", "400x300", *flags(eye=eye, look=look))
        run_ogre_live(scene, "-o", pictures["ogre"], "--fov", "90", *flags(**y_up))
        Image.open(pictures["ogre"]).reduce(2).save(pictures["ogre"])
        for engine, picture in pictures.items():
            found = compare_pictures(picture, wanted)
            print(f"{view:12} {engine:9} {found}", flush=True)
            yield found["gap"] <= LARGEST_GAP and found["edges"] >= LEAST_EDGES


def main(folder, *names):
    Path(folder).mkdir(parents=True, exist_ok=True)
    results = [result for name in names or SCENES for result in check(name, Path(folder))]
    print(f"{sum(results)} of {len(results)} pictures are like Cycles'")
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
