"""Physical light: on Blender's arena, on czest1dm as bare triangles, and with ten times the lamps."""

import ogretool
from benchmarks.measure import OGRETOOL, Row, best_costs
from tests.compiler.building import bare_map
from tests.compiler.rooms import lit_corners
from tests.outside import REFERENCE, maps_in_effect

ARENA = REFERENCE / "cases/blender/arena.glb"


def run(folder):
    def compiling(source, *options):
        return [*OGRETOOL, "convert", source, folder / "out" / f"{source.stem}.pk3", *options]

    if ARENA.exists():
        arena = compiling(ARENA, "--scale", "32", "--texel-size", "8", "--sky", "0.28,0.4,0.68")
        normal, draft = best_costs(arena, [*arena, "--light-quality", "draft"])
        yield Row("An arena from Blender, compiled with --texel-size 8", normal.seconds, 20, "s")
        yield Row("The same as a draft", draft.seconds, 5, "s")

    ogretool.save(bare_map(maps_in_effect()["czest1dm"], "czest1dm", lights=50)[1], folder / "bare.scene")
    (bare,) = best_costs(compiling(folder / "bare.scene", "--light", "full"), runs=2)
    yield Row("czest1dm as bare triangles with 50 lights and bounces", bare.seconds, 30, "s")
    yield Row("The same, peak memory", bare.megabytes, 1000, "MB")

    scenes = {count: folder / f"rooms{count}.scene" for count in (40, 400)}
    for count, path in scenes.items():
        ogretool.save(lit_corners(count), path)
    for light in ("bake", "full"):
        few, many = best_costs(
            *(compiling(path, "--light", light, "--vis", "none") for path in scenes.values()), runs=2
        )
        yield Row.timed(f"400 rooms with a lamp each, --light {light}", many.seconds, few.seconds, 10, "x 40 rooms")
