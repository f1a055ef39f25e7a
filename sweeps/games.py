"""Converts and validates the real maps of any of the games, and counts the triangles that did not arrive.

python -m sweeps.games PATH...    (each a game folder or an archive)

A map fails if a drawn triangle is lost, or if `validate` has an error other than a file that is absent. An image counts
as absent only if no file at all has its name, whatever the suffix.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import ogretool
from ogretool.model.level.patches import level_triangles
from ogretool.resources.game import drawn_shaders, missing_images, without_suffix
from ogretool.resources.inputs import maps_in
from ogretool.resources.library import PlaceCache

ABSENT = ("level/missing-image", "level/missing-shader")


def has_no_surface(shader):
    """Skies become the scene's sky. A fog, `nodraw` and a sound shader without any stage show nothing."""
    is_meant = shader.fog or "nodraw" in shader.surface_parameters or not shader.fault
    return bool(shader.sky or (is_meant and not shader.stages))


def drawn_triangles(bundle):
    level, game = bundle.root, bundle.resources.game
    is_unseen = [shader is not None and has_no_surface(shader) for shader in map(game.shader, level.shader_names)]
    faces = np.flatnonzero(level.is_drawn & ~np.array(is_unseen)[level.faces["shader"]])
    # Patches are matched to their neighbours within a model.
    ranges = level.models[["first_face", "face_count"]].tolist()
    by_model = (faces[(faces >= first) & (faces < first + count)] for first, count in ranges)
    return sum(len(level_triangles(level, each, 1.0).indices) for each in by_model)


def overlooked_images(bundle, stems):
    game = bundle.resources.game
    missing = {image for name in drawn_shaders(bundle.root) for image in missing_images(game, name)}
    return len(missing), [image for image in missing if without_suffix(image).lower() in stems]


def main(paths):
    totals, failed = Counter(), 0
    for path in map(Path, paths):
        cache = PlaceCache()
        places = cache.game(path, deep=True) if path.is_dir() else [cache.archive(path)]
        stems = {without_suffix(name).lower() for place in places for name in place.names}
        errors = [each for each in ogretool.validate(path, select="level").findings if each.severity == "error"]
        for name, entry in maps_in(places).items():
            bundle = ogretool.load(path, map=name)
            with tempfile.TemporaryDirectory() as folder:
                made = ogretool.save(bundle, Path(folder) / "map.scene").figures["triangles"]
            lost, (absent, overlooked) = drawn_triangles(bundle) - made, overlooked_images(bundle, stems)
            faults = [each.rule for each in errors if each.path == entry.path and each.rule not in ABSENT] + overlooked
            game = bundle.resources.game.rules.name
            print(f"{game:<14}{name:<24}{made:>8,} triangles, {lost} lost, {absent} images absent", *faults, flush=True)
            totals[game] += 1
            failed += bool(lost or faults)
    print(", ".join(f"{game}: {count}" for game, count in totals.items()), f"- {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
