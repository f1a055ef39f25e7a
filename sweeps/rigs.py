"""Plays real rigs in OGRE 14.6 and by glTF's specification, before and after each conversion.

python -m sweeps.rigs [FOLDER...]

It takes the corpus, and every rigged `.mesh` and animated `.glb` or `.gltf` under the folders: OGRE's `Samples/Media`
with `Sinbad.zip` unpacked, say, and Khronos's sample models.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import ogretool
from ogretool.core.errors import AssetError
from ogretool.model.mesh.posing import laid_out_for_animation
from tests.gltf.judges import khronos_reports
from tests.outside import CORPUS
from tests.rigs.judges import Player, gap, ogre_corners, our_corners

ALLOWED = 1e-3


def files(folders, *suffixes):
    return [path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix in suffixes]


def loaded(paths):
    for path in paths:
        try:
            yield path, ogretool.load(path)
        except AssetError:
            continue


def check_mesh(path, bundle, folder):
    """OGRE 14.6 reads no mesh older than 1.8, and morphs only a buffer of positions, so the original is rewritten."""
    original, exported, back = folder / "original" / "a.mesh", folder / "a.glb", folder / "back" / "a.mesh"
    bundle.root.lods = []
    if bundle.root.skeleton and not bundle.skeleton(bundle.root.skeleton):
        bundle.root.skeleton = None  # its poses can still be played
    ogretool.save(bundle.with_root(laid_out_for_animation(bundle.root), "mesh"), original, bundle=True)
    ogretool.save(bundle, exported)
    ogretool.convert(exported, back)
    wanted, returned = ogre_corners(original, back)
    player = Player(exported)
    gaps = {
        "glTF": max((gap(player.corners(*moment), each) for moment, each in wanted.items()), default=0),
        "back": max((gap(returned[moment], each) for moment, each in wanted.items()), default=0),
        "ours": max((gap(our_corners(original, *moment), each) for moment, each in wanted.items()), default=0),
    }
    errors = khronos_reports([exported])[0]["errors"]
    return report(path, len({clip for clip, _ in wanted}), gaps, errors)


def check_gltf(path, folder):
    player, mesh, again = Player(path), folder / "a.mesh", folder / "again.glb"
    ogretool.convert(path, mesh)
    ogretool.convert(path, again)
    (found,), replay = ogre_corners(mesh), Player(again)
    gaps = {
        "OGRE": max((gap(each, player.corners(*moment)) for moment, each in found.items()), default=0),
        "glTF again": max((gap(replay.corners(*moment), player.corners(*moment)) for moment in found), default=0),
    }
    lost = [f"no clip {name}" for name in player.clips.keys() - {clip for clip, _ in found}]
    return report(path, len(player.clips), gaps, lost + khronos_reports([again])[0]["errors"])


def check_skeleton(path, bundle, folder):
    """To XML and back, by us and by OgreXMLConverter, which keeps six digits."""

    def converter(source, output):
        subprocess.run(["OgreXMLConverter", "-q", source, output], cwd=folder, check=True, capture_output=True)
        return output

    def numbers(file):
        skeleton = ogretool.load(file).root
        parts = [skeleton.rest_pose().matrices().ravel()]
        for clip in sorted(skeleton.animations, key=lambda each: each.name):
            parts += [skeleton.skinning_matrices(clip, share * clip.length).ravel() for share in (0, 0.3, 0.7)]
        return np.concatenate(parts)

    first, xml = ogretool.save(bundle, folder / "a.skeleton").output, folder / "a.skeleton.xml"
    back = ogretool.convert(ogretool.convert(path, xml).output, folder / "b.skeleton").output
    wanted, theirs = numbers(path), converter(first, folder / "theirs.skeleton.xml")
    pairs = {
        "it reads ours": (numbers(converter(xml, folder / "c.skeleton")), wanted),
        "we read its": (numbers(theirs), numbers(converter(theirs, folder / "d.skeleton"))),
    }
    gaps = {name: np.abs(one - other).max() / np.abs(wanted).max() for name, (one, other) in pairs.items()}
    changed = [] if first.read_bytes() == back.read_bytes() else ["XML changes a value"]
    return report(path, len(bundle.root.animations), gaps, changed)


def report(path, clips, gaps, errors):
    is_good = not errors and all(each <= ALLOWED for each in gaps.values())
    figures = ", ".join(f"{name} {100 * each:.4f}%" for name, each in gaps.items())
    print(f"{'ok  ' if is_good else 'FAIL'} {path.name}: {clips} clips; {'; '.join([figures, *errors])}", flush=True)
    return is_good


def has_rig(bundle):
    mesh = bundle.root
    return bool(mesh.animations or (mesh.skeleton and bundle.skeleton(mesh.skeleton)))


def main(*given):
    folders = [*filter(Path.is_dir, [CORPUS]), *map(Path, given)]
    checks = [(check_skeleton, *each) for each in loaded(files(folders, ".skeleton"))]
    checks += [(check_mesh, path, bundle) for path, bundle in loaded(files(folders, ".mesh")) if has_rig(bundle)]
    for path, bundle in loaded(files(folders, ".glb", ".gltf")):
        if any(mesh.skeleton or mesh.animations for mesh in bundle.generated.meshes.values()):
            checks.append((check_gltf, path))
    results = []
    for check, *arguments in checks:
        with tempfile.TemporaryDirectory() as folder:
            results.append(check(*arguments, Path(folder)))
    print(f"{sum(results)} of {len(results)} are within {100 * ALLOWED:g}% of their size")
    return all(results)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
