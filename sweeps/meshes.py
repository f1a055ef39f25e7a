"""Every mesh of the corpus: its counts or refusal, what OGRE sees after each rewrite, and every truncation.

python -m sweeps.meshes [NAME...]
"""

import sys
import tempfile
from pathlib import Path

import ogretool
from ogretool.formats.context import ReadContext
from ogretool.formats.mesh.reader import read, read_chunks
from ogretool.inspection.mesh import summarise_mesh
from tests.meshes.engine import hashes, judging_engine, through_ogres_converter
from tests.outside import CORPUS, read_table, run_probe

FOLDER = CORPUS / "mesh"
ROUTES = {
    "1.100": [("out.mesh", {})],
    **{version: [("out.mesh", {"mesh_version": version})] for version in ("1.8", "1.41", "1.40")},
    "xml": [("out.mesh.xml", {}), ("out.mesh", {})],
}
CUTS_INSIDE_DATA = 200


def count_faults(path, row):
    try:
        bundle = ogretool.load(path)
    except ogretool.AssetError as error:
        refused_by_name = row["submeshes"] == "-" and row["version"] in error.message
        return [] if refused_by_name else [str(error)]
    counts = summarise_mesh(bundle.root, bundle.version)["counts"]
    expected = {key: int(row[key]) for key in counts}
    faults = [] if counts == expected else [f"counts {counts}, not {expected}"]
    return faults + [str(finding) for finding in bundle.report.findings if finding.severity != "note"]


def rewrite_faults(path, row, folder):
    is_xml = row["version"] == "xml"
    engine = judging_engine(row["features"])
    original = through_ogres_converter(path, folder) if is_xml else path
    wanted = hashes(run_probe("mesh", original, "-r", FOLDER, "--engine", engine))
    for route, steps in ROUTES.items():
        source, losses = path, []
        for name, options in steps:
            done = ogretool.convert(source, folder / name, **options)
            source, losses = done.output, losses + [finding.message for finding in done.findings]
        seen = hashes(run_probe("mesh", source, "-r", FOLDER, "--engine", engine))
        if seen != wanted and not any("written as floats" in loss for loss in losses):
            yield f"OGRE {engine} sees other data after {route}"


def unreported_cuts(data):
    """Lengths at which a cut-off copy passes in silence: around every chunk's edges, and spread over the rest."""
    chunks = read_chunks(data)
    edges = {edge for chunk in chunks for edge in (chunk.offset, chunk.offset + chunk.size)}
    lengths = {edge + step for edge in edges for step in range(-7, 8)}
    lengths |= set(range(0, len(data), len(data) // CUTS_INSIDE_DATA + 1))
    for length in sorted(length for length in lengths if 0 <= length < len(data)):
        context = ReadContext()
        try:
            read(data[:length], context)
        except ogretool.AssetError as error:
            reported = error.offset is not None
        else:
            reported = any(finding.rule == "mesh/cut-short" for finding in context.report.findings)
        if not reported:
            yield (
                length,
                not any(chunk.depth == 1 and chunk.offset < length < chunk.offset + chunk.size for chunk in chunks),
            )


def main(*names):
    rows = [row for row in read_table(FOLDER / "expected.tsv") if not names or row["file"] in names]
    missed = between_parts = 0
    for row in rows:
        path = FOLDER / row["file"]
        faults = count_faults(path, row)
        if not faults and row["submeshes"] != "-":
            with tempfile.TemporaryDirectory() as folder:
                faults += rewrite_faults(path, row, Path(folder))
            cuts = [] if row["version"] == "xml" else list(unreported_cuts(path.read_bytes()))
            between_parts += sum(is_between for _, is_between in cuts)
            faults += [f"a cut at {length} passes" for length, is_between in cuts if not is_between]
        missed += bool(faults)
        print(f"{row['file']:48} {'; '.join(faults) or 'ok'}", flush=True)
    print(f"{len(rows) - missed} of {len(rows)} files; {between_parts} cuts pass that leave only whole parts")
    return not missed


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
