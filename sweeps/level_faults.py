"""Has ioquake3 draw a map for each faulty shader and image of the tests, and compares its fate with our findings.

python -m sweeps.level_faults
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

from tests.levels.building import WALL
from tests.levels.test_shader_faults import FATAL, IMAGES, STAGELESS, packed, rules_in, with_image
from tests.outside import run_probe

VIEW = ("--eye", "32,32,100", "--look", "33,32,0")
GRID = (32, 32, 32)
"""The default shader, between its white lines."""
FATES = {"fatal-shader": "stops", "fatal-image": "stops", "bad-shader": "grid", "unloadable-image": "grid"}


def fate_in_engine(archive):
    report = run_probe("q3-shot", archive, *VIEW, "-o", archive.with_suffix(".png"))
    if report["errors"]:
        return "stops"
    with Image.open(report["picture"]["file"]) as picture:
        return "grid" if picture.getpixel((picture.width // 2, picture.height // 2)) == GRID else "drawn"


def main():
    scripts = {**FATAL, **STAGELESS, "sound": f"{{\nmap {WALL}.tga\n}}"}
    wrong = 0
    for name in (*scripts, *IMAGES):
        with tempfile.TemporaryDirectory() as made:
            folder = Path(made)
            archive = with_image(folder, name) if name in IMAGES else packed(folder, {"textures/test/a": scripts[name]})
            ours, theirs = FATES.get(min(rules_in(archive), default=""), "drawn"), fate_in_engine(archive)
        print(f"{name:<18} we say {ours:<6} ioquake3: {theirs}", flush=True)
        wrong += ours != theirs
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
