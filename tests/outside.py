"""The engines and real files that some tests and all sweeps need, and where to find them."""

import csv
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
EXAMPLES = REPOSITORY / "examples"
TOOLS = REPOSITORY / "tools"
PROBE = TOOLS / "ogre-probe" / "ogre-probe"
OGRE_LIVE = TOOLS / "ogre-live" / "ogre-live"
# The probes install their engines on first use, so tests run them only on request.
ENGINES_WANTED = bool(os.environ.get("OGRETOOL_ENGINES") or os.environ.get("OGRETOOL_REFERENCE"))

# A folder with `corpus/`. Other people's files cannot be part of this repository.
REFERENCE = Path(os.environ.get("OGRETOOL_REFERENCE") or REPOSITORY / "reference").resolve()
CORPUS = REFERENCE / "corpus"
OPENARENA = Path(os.environ.get("OGRETOOL_OPENARENA", "/usr/share/games/openarena/baseoa"))
MAP_PACK = OPENARENA / "z_oacmp-volume1-v3.pk3"
# A Python that can import Blender as the module bpy.
BLENDER = os.environ.get("OGRETOOL_BLENDER")


def _engine_report(program, arguments):
    result = subprocess.run([program, *map(str, arguments)], capture_output=True, check=False)
    if result.returncode not in (0, 1) or not result.stdout:
        raise RuntimeError(f"{program.name} exited with {result.returncode}: {result.stderr.decode(errors='replace')}")
    return json.loads(result.stdout.decode(errors="surrogateescape"))


def run_probe(*arguments):
    """What OGRE 14.5, OGRE 1.12 or ioquake3 makes of a file, as ogre-probe's JSON."""
    return _engine_report(PROBE, arguments)


def run_ogre_live(*arguments):
    """What OGRE 14.6 makes of a file, as ogre-live's JSON. With "python" first, the JSON that a script prints."""
    return _engine_report(OGRE_LIVE, arguments)


def compare_pictures(first, second):
    """The `gap` and `edges` between two views."""
    command = [sys.executable, TOOLS / "compare-pictures", first, second]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def through_blender(jobs, folder):
    """Imports, edits and exports glTF files in one run of Blender. See tools/blender/through.py."""
    (folder / "jobs.json").write_text(json.dumps(jobs, default=str), encoding="utf-8")
    subprocess.run([BLENDER, TOOLS / "blender" / "through.py", folder / "jobs.json"], capture_output=True, check=True)


def read_table(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def map_sources(folder):
    """The 13 `.map` files of Debian's openarena-oacmp1, unpacked into a folder, by name."""
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(MAP_PACK) as archive:
        for member in (name for name in archive.namelist() if name.endswith(".map")):
            (folder / Path(member).name).write_bytes(archive.read(member))
    return {path.stem: path for path in sorted(folder.glob("*.map"))}


def maps_in_effect():
    """Each of OpenArena's 72 maps, with the pk3 that holds it. As in the game, a later pk3 hides an earlier one."""
    maps = {}
    for pk3 in sorted(OPENARENA.glob("pak*.pk3")):
        with zipfile.ZipFile(pk3) as archive:
            for name in sorted(Path(entry).stem for entry in archive.namelist() if entry.endswith(".bsp")):
                maps.pop(name, None)
                maps[name] = pk3
    return maps
