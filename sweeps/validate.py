"""`validate` on OpenArena, on its maps once converted, and on the corpus's projects once bundled.

python -m sweeps.validate [MAP...]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import OGRETOOL
from ogretool.checks.runner import validate
from ogretool.jobs.convert import convert
from tests.outside import CORPUS, OPENARENA, maps_in_effect, run_probe

TWO_SCREENS = 50
# The maps of which ioquake3 itself complains.
ITEMS_IN_SOLID = {"am_galmevish", "ce1m7", "czest3ctf", "fan", "oa_bases7", "oa_dm7", "sleekgrinder"}
MISSING_IMAGES = {"cbctf1", "oa_bases3p3ta", "oa_spirit3", "ps37ctf"}


def errors_in(result):
    return [str(each) for each in (*result.failures, *result.findings) if each.severity == "error"]


def game_misses():
    report = subprocess.run([*OGRETOOL, "validate", OPENARENA], capture_output=True, text=True, check=False)
    lines = report.stdout.splitlines()
    print(f"OpenArena: {len(lines)} lines. {lines[-2]}")
    if len(lines) > TWO_SCREENS:
        yield "the report is longer than two screens"
    faulty = {Path(line.partition(": ")[0]).stem for line in lines if ": error [" in line}
    for name in sorted(faulty ^ (ITEMS_IN_SOLID | MISSING_IMAGES)):
        yield f"validate and the engine disagree on {name}"


def converted_misses(names, folder):
    """All maps share one folder, as they may. Sound maps must give no error there."""
    for name, pk3 in maps_in_effect().items():
        if not names or name in names:
            convert(pk3, folder / f"{name}.scene", map=name)
    result = validate(folder)
    counts = ", ".join(f"{result.count(severity)} {severity}s" for severity in ("error", "warning"))
    print(f"converted maps: {len(result.files):,} files, {counts}")
    yield from errors_in(result)


def bundle_misses(folder):
    for scene in sorted((CORPUS / "projects").rglob("*.scene")):
        project = CORPUS / "projects" / scene.relative_to(CORPUS / "projects").parts[0]
        output = folder / project.name / "bundled.scene"
        convert(scene, output, resources=[project], bundle=True)
        seen = run_probe("scene", output)
        print(f"{project.name}: {len(seen.get('meshes', ()))} meshes in OGRE")
        yield from errors_in(validate(output.parent))
        if any(seen["missing_materials"]) or any("locate" in each["message"] for each in seen["errors"]):
            yield f"OGRE misses something of {project.name}"


def main(names):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        misses = [*game_misses(), *converted_misses(names, folder / "maps"), *bundle_misses(folder / "bundles")]
    print(*misses, f"{len(misses)} misses", sep="\n")
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
