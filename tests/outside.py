"""The engines and real files that some tests and all sweeps need, and where to find them."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
EXAMPLES = REPOSITORY / "examples"

# A folder with `corpus/` and `tools/`. Other people's files cannot be part of this repository.
REFERENCE = Path(os.environ.get("OGRETOOL_REFERENCE") or REPOSITORY / "reference").resolve()
CORPUS = REFERENCE / "corpus"
PROBE = REFERENCE / "tools" / "ogre-probe" / "ogre-probe"
OPENARENA = Path(os.environ.get("OGRETOOL_OPENARENA", "/usr/share/games/openarena/baseoa"))


def run_probe(*arguments):
    """What the real engine makes of a file, as ogre-probe's JSON."""
    result = subprocess.run([PROBE, *map(str, arguments)], capture_output=True, check=False)
    if result.returncode not in (0, 1):
        raise RuntimeError(f"ogre-probe failed: {result.stderr.decode(errors='replace')}")
    return json.loads(result.stdout.decode(errors="surrogateescape"))


def compare_pictures(first, second):
    """The `gap` and `edges` between two views."""
    command = [sys.executable, REFERENCE / "tools" / "compare-pictures", first, second]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def read_table(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def maps_in_effect():
    """Each of OpenArena's 72 maps, with the pk3 that holds it."""
    rows = read_table(CORPUS / "openarena-maps.tsv")
    return {row["map"]: OPENARENA / row["pk3"] for row in rows if row["effective"] == "1"}
