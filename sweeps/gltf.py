"""Has Khronos's validator and trimesh judge our glTF of real files, and reads assimp's test models beside trimesh.

python -m sweeps.gltf [NAME...]
"""

import sys
import tempfile
from pathlib import Path

import ogretool
from ogretool.converters.route import as_scene
from ogretool.core.errors import AssetError
from tests.gltf.judges import (
    assimp_files,
    khronos_reports,
    our_triangles,
    reference_triangles,
    same_extent,
    trimesh_triangles,
)
from tests.outside import CORPUS, EXAMPLES, maps_in_effect, read_table


def sources():
    """The name, path and arguments of each file to export."""
    for folder in (EXAMPLES, *(CORPUS / "projects").iterdir()):
        for path in sorted(folder.rglob("*.scene")):
            yield path.stem, path, {"resources": [path.parent if folder == EXAMPLES else folder]}
    for path in sorted((CORPUS / "projects").rglob("*.mesh")):
        yield path.name, path, {"resources": [CORPUS / "projects" / path.relative_to(CORPUS / "projects").parts[0]]}
    for row in read_table(CORPUS / "mesh" / "expected.tsv"):
        if row["triangles"].isdigit():
            yield Path(row["file"]).name, CORPUS / "mesh" / row["file"], {}
    for name, archive in maps_in_effect().items():
        yield name, archive, {"map": name}


def export_faults(path, arguments, output):
    ogretool.convert(path, output, **arguments)
    expected = our_triangles(as_scene(ogretool.load(path, **arguments)))
    back = our_triangles(ogretool.load(output))
    has_fans = b'"mode":6' in output.read_bytes()  # which trimesh passes over
    agreements = {
        "trimesh finds other triangles": has_fans or same_extent(expected, trimesh_triangles(output)),
        "other triangles come back": same_extent(expected, back),
    }
    return [fault for fault, agrees in agreements.items() if not agrees]


def check_exports(folder, names):
    chosen = [source for source in sources() if not names or source[0] in names]
    outputs = [folder / f"{number}.glb" for number in range(len(chosen))]
    faults = [export_faults(path, more, output) for (_, path, more), output in zip(chosen, outputs, strict=True)]
    for (name, _, _), own, report in zip(chosen, faults, khronos_reports(outputs), strict=True):
        own += report["errors"]
        if own:
            print(f"{name}: {'; '.join(own)}")
    print(f"{faults.count([])} of {len(chosen)} exports are valid, with the triangles and bounds of their source")
    return not any(faults)


def check_imports():
    paths = assimp_files()
    sound = agreeing = 0
    for path, report in zip(paths, khronos_reports(paths), strict=True):
        try:
            ours = our_triangles(ogretool.load(path))
        except AssetError as error:
            ours = None
            print(error)
        if not (report["errors"] or report["required"]):
            sound += 1
            theirs = reference_triangles(path)
            if ours is not None and same_extent(ours, theirs):
                agreeing += 1
            else:
                print(f"{path}: DIFFERS from trimesh's {len(theirs)} triangles")
    print(f"{agreeing} of {sound} sound files agree with trimesh; none of the other {len(paths) - sound} crashes")
    return agreeing == sound


def main(*names):
    with tempfile.TemporaryDirectory() as folder:
        return check_exports(Path(folder), names) & (bool(names) or check_imports())


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
