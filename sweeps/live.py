"""Scenes are loaded and saved by the C++ header and by `ogretool.live`, and each loads what the other saved.

    python -m sweeps.live [NAME...]

The names are those of corpus scenes, `courtyard`, or the maps whose pictures are compared.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import ogretool
from sweeps.scenes import parse, write_stand_ins
from tests.live.engine import drive
from tests.loader.engine import OGRE_1_12, OGRE_14
from tests.loader.scenes import differences
from tests.outside import CORPUS, EXAMPLES, compare_pictures, maps_in_effect, run_ogre_live

COURTYARD = EXAMPLES / "courtyard/courtyard.scene"
MAPS = ("oa_rpg3dm2", "oa_dm1", "wrackdm17")
EYE_HEIGHT = 26
LARGEST_GAP = 1


def set_up(path, folder):
    folder.mkdir()
    if path == COURTYARD:
        shutil.copytree(path.parent, folder, dirs_exist_ok=True)
    else:
        write_stand_ins(parse(path), folder)
    shutil.copyfile(path, folder / "original.scene")
    ogretool.convert(folder / "original.scene", folder / "first.bscene")


def round_trips(folders):
    """Returns Python's warnings. Its steps are taken for all scenes at once, since its engine is slow to start."""
    for folder in folders:
        for engine in (OGRE_1_12, OGRE_14):
            engine.drive(folder, "resave", "first.bscene", folder / f"header-{engine.version}.bscene")
    steps = {"original.scene": "python.bscene", "header-14.bscene": "header-python.bscene"}
    warnings = drive("resave", *(folder / name for folder in folders for step in steps.items() for name in step))
    for folder in folders:
        OGRE_14.drive(folder, "resave", "python.bscene", folder / "python-header.bscene")
    return warnings


def misses_of(folder, warnings):
    """What `live.load` cannot create is saved all the same, so an empty diff alone would not show it."""
    yield from warnings[str(folder / "python.bscene")]
    for way in ("header-1.12", "header-14", "python", "header-python", "python-header"):
        if found := differences(folder / "first.bscene", folder / f"{way}.bscene"):
            yield f"{way} has {len(found)} differences, such as {found[0]}"


def picture_gap(source, scene, eye, look, *map_name):
    """Between `live.load` of the source and OGRE's loader on our `.scene` of it."""
    theirs, ours = scene.with_name("ogre.png"), scene.with_name("live.png")
    run_ogre_live(scene, "-o", theirs, f"--eye={eye}", f"--look={look}")
    drive("picture", source, ours, eye, look, *map_name)
    return compare_pictures(theirs, ours)


def pictures(names, top):
    if not names or COURTYARD.stem in names:
        scene = ogretool.convert(COURTYARD, top / "yard/yard.scene", bundle=True).output
        yield COURTYARD.stem, picture_gap(COURTYARD, scene, "300,150,430", "0,60,0")
    for name, pk3 in maps_in_effect().items():
        if name not in (names or MAPS):
            continue
        scene = ogretool.convert(pk3, top / name / "level.scene", map=name).output
        starts = ogretool.load(scene).root.placed_nodes()
        start = next(at for node, at in starts if node.user_data.get("classname") == "info_player_deathmatch")
        eye, look = (",".join(map(str, start.point((0, EYE_HEIGHT, z)))) for z in (0, -100))
        yield name, picture_gap(pk3, scene, eye, look, name)


def main(names):
    paths = [COURTYARD, *sorted((CORPUS / "dotscene").glob("*/*.scene"))]
    with tempfile.TemporaryDirectory() as top:
        folders = {
            Path(top, f"{path.parent.name}-{path.stem}"): path for path in paths if path.stem in names or not names
        }
        for folder, path in folders.items():
            set_up(path, folder)
        warnings = round_trips(folders)
        misses = {folder.name: list(misses_of(folder, warnings)) for folder in folders}
        gaps = dict(pictures(names, Path(top)))
    for name, found in misses.items():
        for miss in found:
            print(f"{name}: {miss}")
    unchanged = sum(not found for found in misses.values())
    print(f"{unchanged} of {len(misses)} scenes are unchanged in all five ways")
    for name, likeness in gaps.items():
        print(f"{name}: gap {likeness['gap']}, edges {likeness['edges']}")
    is_right = unchanged == len(misses) and all(each["gap"] <= LARGEST_GAP for each in gaps.values())
    return 0 if is_right and (misses or gaps) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
