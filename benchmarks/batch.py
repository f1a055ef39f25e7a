"""A folder of props that each have a material script, converted to glTF."""

from benchmarks.measure import OGRETOOL, Row, best_costs
from tests.batch.props import files_in, put_props


def run(folder):
    def command(count):
        cache = f"OGRETOOL_CACHE_DIR={folder}/cache{count}"
        return [
            "env",
            cache,
            *OGRETOOL,
            "convert",
            folder / str(count),
            "--out-dir",
            folder / f"out{count}",
            "--to",
            "glb",
        ]

    for count in (100, 1000):
        put_props(folder / str(count), count)
    hundred, thousand, again = best_costs(command(100), command(1000), [*command(1000), "--update"])
    cache, outputs = (sum(map(len, files_in(folder / name).values())) for name in ("cache1000", "out1000"))
    yield Row.timed("`convert` 1,000 props with a script each", thousand.seconds, hundred.seconds, 12, "x 100 props")
    yield Row.timed(
        "`convert --update` them, with nothing changed", again.seconds, thousand.seconds, 0.2, "x converting"
    )
    yield Row("their cache", cache / outputs, 1, "x the outputs")
