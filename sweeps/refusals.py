"""Whether `validate --ogre 14.6` refuses just the meshes and skeletons that OGRE 14.6 refuses.

    python -m sweeps.refusals [FOLDER...]

It takes the files of the corpus and of the folders, then each one converted, then copies with one length changed.
"""

import random
import struct
import sys
import tempfile
from collections import Counter
from pathlib import Path

import ogretool
from ogretool.formats.mesh.reader import read_chunks
from tests.outside import CORPUS, run_ogre_live

REFUSALS = (
    "file/unreadable", "mesh/unsupported-version", "mesh/old-version", "mesh/chunk-length",
    "mesh/bone-order", "mesh/bad-bone-parent", "mesh/bad-skeleton",
)  # fmt: skip
REFUSED_BY = {(False, False): "neither", (True, True): "both", (True, False): "us alone", (False, True): "OGRE alone"}
CHANGED_COPIES = 600
LARGEST_COPY = 200_000


def save(folder, name, data):
    """In a folder of its own, so that no file is judged for another."""
    path = Path(tempfile.mkdtemp(dir=folder), name)
    path.write_bytes(data)
    return path


def disagreements(title, files):
    """Prints them. Returns how many refusals we missed, and the files that OGRE loads."""
    tally, loaded = Counter(), []
    for path, report in zip(files, run_ogre_live("meshes", *files), strict=True):
        theirs = [each for each in report["errors"] if "Unable to load skeleton" not in each]
        ours = ogretool.validate(path, ogre="14.6", select=REFUSALS).findings
        tally[REFUSED_BY[bool(ours), bool(theirs)]] += 1
        loaded += [path] * (not theirs)
        if bool(ours) != bool(theirs):
            print(f"  {path.name}: {ours[0].message if ours else 'we take it'}; OGRE: {theirs[:1] or 'loads it'}")
    print(f"{title}, refused by: {dict(tally)}", flush=True)
    return tally["OGRE alone"], loaded


def converted(files):
    for path in files:
        output = path.with_stem("converted")
        try:
            ogretool.convert(path, output, ogre="14.6")
            yield output
        except ogretool.AssetError as error:
            print(f"  not converted: {path.name}: {error.message}")


def with_changed_lengths(files, folder):
    chance = random.Random(1)
    meshes = [path for path in files if path.suffix == ".mesh" and path.stat().st_size < LARGEST_COPY]
    for path in chance.choices(meshes, k=CHANGED_COPIES):
        data = bytearray(path.read_bytes())
        chunks = read_chunks(bytes(data))
        kind = chance.choice(sorted({each.kind for each in chunks}))
        chunk = chance.choice([each for each in chunks if each.kind == kind])
        size = chance.choice((0, 5, 6, 7, chunk.size // 3, chunk.size - 1, chunk.size + 1))
        struct.pack_into("<I" if data[0] == 0 else ">I", data, chunk.offset + 2, size)
        yield save(folder, f"{path.stem}-{kind.name}-{size}.mesh", data)


def main(places):
    paths = sorted(
        path for place in places for suffix in ("mesh", "skeleton") for path in place.rglob(f"[!.]*.{suffix}")
    )
    with tempfile.TemporaryDirectory() as folder:
        files = [save(folder, name, data) for data, name in {path.read_bytes(): path.name for path in paths}.items()]
        wrong, loaded = disagreements("as they are", files)
        outputs = list(converted(files))
        wrong += len(outputs) - len(disagreements("converted", outputs)[1])
        wrong += disagreements("one length changed", list(with_changed_lengths(loaded, folder)))[0]
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main([CORPUS, *map(Path, sys.argv[1:])]))
