"""Peak memory for the largest texture, and for planes a little smaller than the largest that each job accepts."""

import numpy as np

from benchmarks.measure import OGRETOOL, Row, cost_of
from ogretool.formats.images import write_image
from tests.hostile.test_memory import plane_scene

SEGMENTS = {"png": 1340, "mesh": 2000, "stl": 1430, "obj": 1800, "bsp": 510}


def run(folder):
    ramp = np.arange(8192, dtype=np.uint16).astype(np.uint8)
    (folder / "a.png").write_bytes(write_image(np.dstack([ramp[:, None] ^ ramp] * 4)))
    script = "material M\n{\ntechnique\n{\npass\n{\ntexture_unit\n{\ntexture a.png\n}\n}\n}\n}\n"
    (folder / "a.material").write_text(script)
    cost = cost_of([*OGRETOOL, "render", plane_scene(folder, 1, "M"), folder / "view.png"])
    yield Row("`render` with a texture of 8192 x 8192", cost.megabytes, 600, "MB")
    for suffix, segments in SEGMENTS.items():
        verb = "render" if suffix == "png" else "convert"
        cost = cost_of([*OGRETOOL, verb, plane_scene(folder, segments), folder / f"plane.{suffix}"])
        yield Row(f"`{verb}` a plane of {segments} x {segments} to `.{suffix}`", cost.megabytes, 2000, "MB")
