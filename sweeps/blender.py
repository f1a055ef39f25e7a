"""Takes OpenArena's maps through Blender, unedited, and judges them as the round trip through a scene is judged.

OGRETOOL_BLENDER=PYTHON_WITH_BPY python -m sweeps.blender FOLDER editable|plain [MAP...]

Then it moves a door of oa_dm1, adds a crate and a red lamp, and looks for each in ioquake3's picture.
"""

import math
import sys
from pathlib import Path

import numpy as np

import ogretool
from ogretool.formats.images import read_image
from ogretool.model.level import EYE_HEIGHT
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import Contents
from sweeps.level_pictures import original_picture
from sweeps.round_trip import judge_level, judge_levels
from tests.outside import maps_in_effect, run_probe, through_blender

MAPS = ("oa_dm1", "oa_dm2", "oa_dm3", "oa_dm4", "oa_dm5", "oa_dm6", "aggressor", "oa_ctf2", "wrackdm17", "oa_shine")
EDITED = "oa_dm1"
DOOR, DOOR_MOVES, CRATE = 11, (-300, 10, 0), (130, 1460, -120)
EDITS = {"move": {f"func_door_{DOOR}": DOOR_MOVES}, "crates": [CRATE], "lamps": [(190, 1400, -60, 400_000)]}
DOORS_FRONT, CRATES_FRONT, FLOOR = (164, 1370, -90), (154, 1460, -120), (180, 1410, -144)


def colour_at(picture, level, point):
    """Round a point, as it is seen from the first start with Quake's 90 degrees across."""
    pixels, start = read_image(picture.read_bytes()), level.player_starts[0]
    x, y, z = np.subtract(point, start.vector("origin")) - (0, 0, EYE_HEIGHT)
    yaw, (height, width, _) = math.radians(start.vector("angle")[0]), pixels.shape
    ahead, left = x * math.cos(yaw) + y * math.sin(yaw), y * math.cos(yaw) - x * math.sin(yaw)
    row, column = round((height - width * z / ahead) / 2), round(width * (1 - left / ahead) / 2)
    return pixels[row - 8 : row + 8, column - 8 : column + 8, :3].mean(axis=(0, 1))


def judge_edits(archive, exported, folder):
    # A pk3, since the engine would not find the crate's shader beside a loose .bsp.
    compiled = ogretool.convert(exported, folder / "edited.pk3", light="add").output
    before, after = ogretool.load(archive, map=EDITED).root, ogretool.load(compiled).root
    pictures = original_picture(EDITED, archive, folder), folder / "edited.png"
    run_probe("q3-shot", compiled, "edited", "--spawn", 0, "-o", pictures[1])
    door, crate, floor = (
        np.array([colour_at(picture, before, point) for picture in pictures])
        for point in (DOORS_FRONT, CRATES_FRONT, FLOOR)
    )
    old, new = (level.models["min"][level.entities[DOOR].model] for level in (before, after))
    shown = {
        "the door has moved": np.abs(new - old - DOOR_MOVES).max() <= 1 and np.abs(door[1] - door[0]).max() > 10,
        "the crate is solid": bool(LevelQueries(after).contents_at(CRATE) & Contents.SOLID),
        "the crate has the level's light": crate[1, 1] > crate[0, 1] + 50,
        "the lamp shines on the crate": crate[1, 0] > crate[1, 1] + 20,
        "the lamp shines on the floor": floor[1, 0] - floor[1, 1] > floor[0, 0] - floor[0, 1] + 5,
    }
    print(f"edited: door {door.round().tolist()}, crate {crate.round().tolist()}, floor {floor.round().tolist()}")
    print("; ".join(f"{what}: {'yes' if holds else 'NO'}" for what, holds in shown.items()))
    return all(shown.values())


def main(folder, layout, *names):
    folder, maps, names = Path(folder).resolve(), maps_in_effect(), names or MAPS
    written = {name: folder / layout / name / f"{name}.glb" for name in (*names, EDITED)}
    for name, path in written.items():
        ogretool.convert(maps[name], path, map=name, editable={"editable": True, "plain": False}[layout])
    exported = {name: written[name].with_stem("exported") for name in names}
    edited = written[EDITED].with_stem("edited")
    jobs = [{"input": written[name], "output": exported[name]} for name in names]
    through_blender([*jobs, {"input": written[EDITED], "output": edited, **EDITS}], folder)
    shows_edits = judge_edits(maps[EDITED], edited, folder)
    return judge_levels([judge_level(name, maps[name], exported[name], folder) for name in names]) and shows_edits


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
