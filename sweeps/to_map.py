"""Writes OpenArena's maps as `.map`, compiles each again, and compares the level with the original.

python -m sweeps.to_map FOLDER ogretool|q3map2 [MAP...]

With q3map2, which must be on the PATH, it compares unlit pictures from ioquake3.
"""

import statistics
import subprocess
import sys
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import ogretool
from ogretool.model.level.records import LIGHTMAP_SIZE, FaceType
from sweeps.round_trip import share_of_boxes_that_agree
from tests.outside import OPENARENA, compare_pictures, maps_in_effect, run_probe

FOR_COMPILERS = ("worldspawn", "light", "misc_model", "func_group")
FULL_LIGHT = 64


def entities_of(level):
    """Those that the game gets, without what a compiler numbers or spells in its own way."""
    return Counter(
        (
            each.vector("origin"),
            frozenset((key, value) for key, value in dict(each.pairs).items() if key not in ("model", "origin")),
        )
        for each in level.entities
        if each.classname not in FOR_COMPILERS
    )


def by_ogretool(name, source, original):
    compiled = ogretool.convert(source, source.with_suffix(".bsp"), resources=OPENARENA, light="none", vis="none")
    level = ogretool.load(compiled.output).root
    boxes, before, after = share_of_boxes_that_agree(original, level), entities_of(original), entities_of(level)
    print(
        f"{name:18} boxes {boxes:.2%}  {(before - after).total()} entities lost, {(after - before).total()} new",
        flush=True,
    )
    return boxes >= 0.995 and before == after


def unlit_picture(level, path):
    faces, vertices = level.faces.copy(), level.vertices.copy()
    faces["lightmap"][faces["type"] != FaceType.FLARE], vertices["colour"][:, :3] = 0, FULL_LIGHT
    page = np.full((LIGHTMAP_SIZE, LIGHTMAP_SIZE, 3), FULL_LIGHT, np.uint8)
    ogretool.save(replace(level, faces=faces, vertices=vertices, lightmaps=[page, page], stored=None), path, force=True)
    run_probe("q3-shot", path, "--spawn", 0, "-o", path.with_suffix(".png"))
    return path.with_suffix(".png")


def by_q3map2(name, source, original):
    places = ["-fs_basepath", source.parents[2], "-fs_game", OPENARENA.name]
    log = subprocess.run(["q3map2", *places, "-threads", "1", "-meta", source], capture_output=True, check=False)
    if log.returncode:
        print(f"{name:18} fails: {log.stdout.decode(errors='replace').split('ERROR')[-1].strip('* ').strip()}")
        return 0
    level = ogretool.load(source.with_suffix(".bsp")).root
    # The same start in both, whatever their order.
    level = replace(level, entities=[level.entities[0], original.player_starts[0], *level.entities[1:]])
    pictures = (
        unlit_picture(each, source.with_name(f"{name}_{label}.bsp")) for label, each in (("a", original), ("b", level))
    )
    edges = compare_pictures(*pictures)["edges"]
    print(f"{name:18} edges {edges:.3f}  {'leaks' if b'leaked' in log.stdout else ''}", flush=True)
    return edges


def install_game(game):
    """q3map2 takes a file from the first pk3 that has it, and only the scripts in `shaderlist.txt`.

    So it gets them unpacked and all listed, as the game would choose.
    """
    for pk3 in sorted(OPENARENA.glob("*.pk3")):
        with zipfile.ZipFile(pk3) as archive:
            archive.extractall(
                game, [name for name in archive.namelist() if name.startswith(("scripts/", "textures/"))]
            )
    scripts = sorted(
        path.stem for path in (game / "scripts").glob("*.shader") if path.stem != "shells"
    )  # it stops q3map2
    (game / "scripts" / "shaderlist.txt").write_text("\n".join([*scripts, ""]))


def main(folder, compiler, *names):
    game, maps, results = Path(folder).resolve() / compiler / OPENARENA.name, maps_in_effect(), []
    if compiler == "q3map2":
        install_game(game)
    for name in names or maps:
        source = ogretool.convert(maps[name], game / "maps" / f"{name}.map", map=name).output
        original = ogretool.load(maps[name], map=name).root
        results.append({"ogretool": by_ogretool, "q3map2": by_q3map2}[compiler](name, source, original))
    if compiler == "q3map2":
        print(f"median edges {statistics.median(results):.3f}")
        return all(results) and statistics.median(results) >= 0.9
    print(f"{sum(results)} of {len(results)} collide as before, with the same entities")
    return all(results)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
