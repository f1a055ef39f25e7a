"""Draws OpenArena's maps from their first player starts, and compares each picture with ioquake3's.

python -m sweeps.render FOLDER [MAP...]
"""

import sys
from pathlib import Path

import ogretool
from ogretool.formats.images import write_image
from ogretool.render.picture import draw_picture
from sweeps.level_pictures import judge_pictures, original_picture
from tests.outside import compare_pictures, maps_in_effect


def check_map(name, archive, folder):
    original, picture = original_picture(name, archive, folder), folder / f"{name}.png"
    picture.write_bytes(write_image(draw_picture(ogretool.load(archive, map=name))))
    result = compare_pictures(original, picture)
    print(f"{name:18} gap {result['gap']:5.2f}  edges {result['edges']:.3f}", flush=True)
    return result


def main(folder, *names):
    maps = maps_in_effect()
    results = [check_map(name, maps[name], Path(folder)) for name in names or maps]
    return judge_pictures(results, (8, 0.7), (12, 0.6))


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
