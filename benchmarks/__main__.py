"""Runs the benchmarks and writes their table into docs/performance.md: python -m benchmarks [MODULE...]

With modules named, only their sections are replaced. The exit status is 1 if a target is missed.
"""

import compileall
import os
import platform
import re
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.measure import IMPORT_NUMPY, best_costs

PAGE = Path(__file__).resolve().parent.parent / "docs" / "performance.md"
SECTIONS = {
    "commands": "Start-up, and levels to scenes",
    "scenes": "Scenes",
    "loader": "Loading in a running OGRE",
    "meshes": "Meshes",
    "mesh_operations": "Mesh operations",
    "rigs": "Characters",
    "levels": "Reading and querying levels",
    "validate": "Validation",
    "terrain": "Terrain",
    "compiler": "Compiling levels",
    "collision": "Collision",
    "light": "Baking light",
    "maps": "Compiling map sources",
    "visibility": "Visibility",
    "gltf": "glTF and pictures",
    "viewer": "The viewer",
    "painter": "The painter",
    "batch": "Batches",
    "growth": "Ten times the input",
    "memory": "Memory",
}
HEADINGS = "| Benchmark | Seconds | Measured | Target | Unit | Met |\n|---|---:|---:|---:|---|---|"


def figure(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def table_line(row):
    seconds = row.measured if row.unit == "s" else row.seconds
    target = f"{'≥' if row.at_least else '≤'} {row.target:.4g}"
    cells = [row.name, "" if seconds is None else figure(seconds), figure(row.measured), target, row.unit]
    return f"| {' | '.join(cells)} | {'yes' if row.met else '**no**'} |"


def section(module):
    """The module's table, and whether it met every target."""
    lines = [f"## {SECTIONS[module]}", "", HEADINGS]
    all_met = True
    with tempfile.TemporaryDirectory() as folder:
        for row in import_module(f"benchmarks.{module}").run(Path(folder)):
            lines.append(table_line(row))
            print(lines[-1], flush=True)
            all_met &= row.met
    return "\n".join(lines) + "\n\n", all_met


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    (numpy,) = best_costs(IMPORT_NUMPY, runs=5)
    return (
        f"Measured on {len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()} with Python "
        f"{platform.python_version()}, where importing numpy takes {numpy.seconds:.3f} s."
    )


def main(*modules):
    if unknown := set(modules) - set(SECTIONS):
        sys.exit(f"no such benchmark: {', '.join(sorted(unknown))}. There are: {', '.join(SECTIONS)}")
    compileall.compile_dir(PAGE.parent.parent / "ogretool", quiet=1)  # as installing it would
    introduction, *tables = re.split(r"(?m)^(?=## )", PAGE.read_text(encoding="utf-8"))
    by_title = {table.partition("\n")[0].removeprefix("## "): table.rstrip() + "\n\n" for table in tables}
    introduction = introduction.partition("Measured on")[0] + machine() + "\n\n"
    all_met = True
    for module in modules or SECTIONS:
        by_title[SECTIONS[module]], met = section(module)
        all_met &= met
        page = introduction + "".join(by_title.get(title, "") for title in SECTIONS.values())
        PAGE.write_text(page.rstrip() + "\n", encoding="utf-8")
    return all_met


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
