"""OpenArena's czest1dm as a GLB and as a picture, beside the time of importing numpy."""

from benchmarks.measure import IMPORT_NUMPY, OGRETOOL, Row, best_costs
from tests.outside import OPENARENA


def run(folder):
    level = [OPENARENA / "pak6-patch088.pk3", "--map", "czest1dm"]
    numpy, glb, picture = best_costs(
        IMPORT_NUMPY,
        [*OGRETOOL, "convert", *level, folder / "czest1dm.glb"],
        [*OGRETOOL, "render", *level, folder / "czest1dm.png"],
    )
    yield Row.timed("czest1dm to GLB, with textures and lightmaps", glb.seconds, numpy.seconds, 8, "x importing numpy")
    yield Row.timed("czest1dm to an 800 x 600 picture", picture.seconds, numpy.seconds, 20, "x importing numpy")
