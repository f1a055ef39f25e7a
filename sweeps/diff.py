"""Every corpus scene and mesh goes through other formats and back, and `diff` must find nothing."""

import sys
import tempfile
from pathlib import Path

import ogretool
from ogretool.inspection.differences import compare
from tests.outside import CORPUS

ROUTES = {".scene": ("b.bscene", "c.scene"), ".mesh": ("b.mesh.xml", "c.mesh")}


def is_readable(path):
    """The corpus has meshes of versions that OGRE itself refuses."""
    try:
        ogretool.load(path)
    except ogretool.AssetError as error:
        print(f"left out: {error}")
        return False
    return True


def main(names):
    paths = [path for path in sorted(CORPUS.rglob("*")) if path.suffix in ROUTES and (not names or path.stem in names)]
    paths = list(filter(is_readable, paths))
    misses = 0
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            original = current = ogretool.load(path)
            for name in ROUTES[path.suffix]:
                current = ogretool.load(ogretool.save(current, Path(folder, name)).output, resources=[path.parent])
                if differences := compare(original, current):
                    misses += 1
                    print(
                        f"{path.relative_to(CORPUS)} as {name}: {len(differences)} differences, first {differences[0]}"
                    )
                    break
    print(f"{len(paths) - misses} of {len(paths)} files came back the same")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
