"""Takes OpenArena's maps through Blender, unedited, and judges them as the round trip through a scene is judged.

OGRETOOL_BLENDER=PYTHON_WITH_BPY python -m sweeps.blender FOLDER [MAP...]
"""

import sys
from pathlib import Path

import ogretool
from sweeps.round_trip import judge_level, judge_levels
from tests.outside import maps_in_effect, through_blender

MAPS = ("oa_dm1", "oa_dm2", "oa_dm3", "oa_dm4", "oa_dm5", "oa_dm6", "aggressor", "oa_ctf2", "wrackdm17", "oa_shine")


def main(folder, *names):
    folder, maps, names = Path(folder).resolve(), maps_in_effect(), names or MAPS
    jobs = [{"input": folder / name / f"{name}.glb", "output": folder / name / "exported.glb"} for name in names]
    for name, job in zip(names, jobs, strict=True):
        ogretool.convert(maps[name], job["input"], map=name, editable=True)
    through_blender(jobs, folder)
    return judge_levels([judge_level(name, maps[name], folder / name / "exported.glb", folder) for name in names])


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
