"""The 13 map sources of OpenArena's community pack, compiled whole, beside q3map2 if it is there."""

import shutil
import zipfile
from pathlib import Path

from benchmarks.measure import OGRETOOL, Row, cost_of
from tests.outside import OPENARENA, map_sources

TITLE = "13 .map sources compiled with light and visibility"
VIS_SECONDS = 45
# On two cores, for a machine without it.
Q3MAP2_SECONDS = {"oacmpdm5": 16, "oacmpdm8": 44}


def game_for_q3map2(folder):
    """It reads only the scripts that a list names, and OpenArena's list is not whole. It cannot parse `shells`."""
    scripts = set()
    (folder / "scripts").mkdir(parents=True)
    for pk3 in OPENARENA.glob("*.pk3"):
        (folder / pk3.name).symlink_to(pk3)
        with zipfile.ZipFile(pk3) as archive:
            scripts |= {Path(name).stem for name in archive.namelist() if name.endswith(".shader")}
    (folder / "scripts" / "shaderlist.txt").write_text("\n".join(sorted(scripts - {"shells"})))


def q3map2_seconds(folder, source):
    """Its full `-vis` can take over a quarter of an hour. So that is cut short, and a quick one takes its place."""

    def stage(*flags, before=()):
        return cost_of([*before, "q3map2", "-fs_basepath", folder, *flags, source], allowed=(0, 124)).seconds

    seconds = stage("-meta") + (vis := stage("-vis", before=("timeout", str(VIS_SECONDS))))
    if vis >= VIS_SECONDS:
        stage("-vis", "-fast")
    return seconds + stage("-light", "-fast", "-bounce", "8")


def run(folder):
    sources = map_sources(folder / "baseq3" / "maps")

    def ours(name):
        return cost_of([*OGRETOOL, "convert", sources[name], folder / f"{name}.bsp", "-r", OPENARENA]).seconds

    ours("oacmpdm5")  # which compiles the kernels
    if not shutil.which("q3map2"):
        for name, seconds in Q3MAP2_SECONDS.items():
            yield Row(f"{name}.map compiled with light and visibility", ours(name), seconds / 2, "s")
        return
    game_for_q3map2(folder / "baseq3")
    theirs = sum(q3map2_seconds(folder, source) for source in sources.values())
    yield Row.timed(TITLE, sum(map(ours, sources)), theirs, 0.5, "x q3map2")
