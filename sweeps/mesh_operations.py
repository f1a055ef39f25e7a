"""Mesh operations on OGRE's sample models, beside OgreMeshUpgrader and Blender, and in the real engines.

python -m sweeps.mesh_operations OGRE_CHECKOUT BLENDER_PYTHON [NAME...]
"""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import ogretool
from ogretool.geometry.arrays import area_normals, dot
from ogretool.model.mesh import Semantic
from sweeps.distances import Surface
from tests.mesh_operations.engines import drawn_at_each_level, level_shown_by_ogre_1_12
from tests.mesh_operations.shapes import at_corners, open_sides, torus
from tests.meshes.samples import plain
from tests.outside import TOOLS, run_probe
from tests.rigs.judges import ogre_corners

MODELS = (
    "ogrehead", "athene", "jaiqua", "Sinbad", "facial", "knot", "ninja", "fish", "ShaderSystem", "geosphere4500",
    "spine", "tudorhouse", "penguin", "razor", "robot", "torus",
)  # fmt: skip
PERCENTS = (50, 25, 10)
POSES = 6


def gather(checkout, names, folder):
    """Each model without levels of detail, on which OgreMeshUpgrader would prompt, and with its skeleton beside it."""
    media = checkout / "Samples" / "Media"
    zipfile.ZipFile(media / "packs" / "Sinbad.zip").extractall(folder / "media")
    shutil.copytree(media / "models", folder / "media", dirs_exist_ok=True)
    for skeleton in (folder / "media").glob("*.skeleton"):
        shutil.copy(skeleton, folder)
    for name in names:
        mesh = torus(1000, 250) if name == "torus" else ogretool.load(folder / "media" / f"{name}.mesh").root
        submeshes = [replace(each, material="BaseWhite") for each in mesh.submeshes]
        yield ogretool.save(replace(mesh, submeshes=submeshes, lods=[], edge_lists=[]), folder / f"{name}.mesh").output


def ours(path, label, **options):
    done = ogretool.convert(path, path.with_stem(f"{path.stem}_{label}"), **options)
    return ogretool.load(done.output).root, done


def upgraded(path, *flags):
    command = ["OgreMeshUpgrader", *map(str, flags), path.name, "its.mesh"]
    subprocess.run(command, cwd=path.parent, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    return ogretool.load(path.with_name("its.mesh")).root


def distances(paths):
    """A level that was left out counts as the one before it, which OGRE then goes on drawing."""
    ratios, reached = [], []
    print("share of triangles kept, and mean distance over OgreMeshUpgrader's, at", PERCENTS)
    for path in paths:
        mesh, _ = ours(path, "lod", lod=PERCENTS)
        full, cells = Surface(at_corners(mesh)), []
        for level, percent in enumerate(PERCENTS, 1):
            mine = at_corners(mesh, min(level, len(mesh.lods)))
            theirs = at_corners(upgraded(path, "-e", "-l", 1, "-d", 10, "-p", 100 - percent), 1)
            ratios.append(full.mean_distance(Surface(mine)) / full.mean_distance(Surface(theirs)))
            share = 100 * len(mine) / len(at_corners(mesh))
            reached.append(share < percent * 1.03)
            cells.append(f"{share:3.0f}% {ratios[-1]:.2f}")
        print(f"  {path.stem:14} {len(at_corners(mesh)):7,}  {'   '.join(cells)}", flush=True)
    ratios = np.array(ratios)
    print(f"  {(ratios < 1).sum()} of {len(ratios)} below 1, median {np.median(ratios):.2f}")
    print(f"  {sum(reached)} reach their percentage, median {np.median(ratios[reached]):.2f}")
    return np.median(ratios[reached]) <= 0.6


def cracks(paths):
    """A closed mesh stays closed, and an open one gets no open side at a place that had none."""
    opened = []
    for path in paths:
        mesh = ogretool.load(path.with_stem(f"{path.stem}_lod")).root
        rim = {end for side in open_sides(mesh) for end in side}
        if any(not rim.issuperset(side) for side in open_sides(mesh, len(mesh.lods))):
            opened.append(path.stem)
    print(f"cracks at the last level: {opened or 'none'}")
    return not opened


def engines(paths):
    results = [path.with_stem(f"{path.stem}_lod") for path in paths]
    right = {"14.6": 0, "1.12": 0}
    for path, drawn in zip(results, drawn_at_each_level(*results), strict=True):
        mesh = ogretool.load(path).root
        right["14.6"] += drawn == [len(at_corners(mesh, level)) for level in range(len(mesh.lods) + 1)]
        loads = run_probe("mesh", path, "--engine", "1.12")["ok"]
        right["1.12"] += loads and level_shown_by_ogre_1_12(path, len(mesh.lods), path.parent) == len(mesh.lods)
    print(f"of {len(paths)} meshes, OGRE loads and switches {right}")
    return set(right.values()) == {len(paths)}


def deformation(paths):
    """The distance between a rig and its simplified self, as OGRE 14.6 poses both, over the distance at rest."""
    worst = 0
    for path in (path for path in paths if ogretool.load(path).root.skeleton):
        low, done = ours(path, "low", simplify=25)
        at_rest = Surface(at_corners(ogretool.load(path).root)).mean_distance(Surface(at_corners(low)))
        poses = ogre_corners(path, done.output)
        moments = list(poses[0])[1 :: len(poses[0]) // POSES + 1]
        pairs = ([Surface(each[moment].reshape(-1, 3, 3)) for each in poses] for moment in moments)
        posed = max(full.mean_distance(simplified) for full, simplified in pairs)
        print(f"  {path.stem:14} {len(moments)} poses, mean distance at most {posed:.3g}; at rest {at_rest:.3g}")
        worst = max(worst, posed / max(at_rest, low.bounds.radius * 1e-4))
    return worst < 2


def tangents(paths, blender, folder):
    """At corners whose triangle has an area, in space and in the image."""
    given, found = {}, {}
    for path in paths:
        mesh, _ = ours(path, "tangents", tangents=True)
        for number, submesh in enumerate(mesh.submeshes):
            vertices, triangles = mesh.vertices_of(submesh), mesh.triangles_of(submesh)
            if vertices.element(Semantic.TANGENT):
                columns = {"positions": vertices.positions, "normals": vertices.normals, "uvs": vertices.uvs[0]}
                corners = triangles[area_normals(vertices.positions[triangles]).any(axis=1)]
                given |= {f"{path.stem}.{number}/{part}": rows[corners.ravel()] for part, rows in columns.items()}
                has_area = area_normals(np.pad(vertices.uvs[0], ((0, 0), (0, 1)))[corners]).any(axis=1)
                found[f"{path.stem}.{number}"] = vertices.floats(Semantic.TANGENT)[corners.ravel()], has_area.repeat(3)
    np.savez(folder / "in.npz", **given)
    subprocess.run([blender, TOOLS / "blender" / "tangents.py", folder / "in.npz", folder / "out.npz"], check=True)
    blenders, agreeing = np.load(folder / "out.npz"), {}
    for name, (mine, counts) in found.items():
        agrees = (dot(mine[:, :3], blenders[name][:, :3]) > np.cos(np.radians(1))) & (
            mine[:, 3] == blenders[name][:, 3]
        )
        agreeing.setdefault(name.rpartition(".")[0], []).extend(agrees[counts])
    everywhere = np.concatenate(list(agreeing.values()))
    shares = ", ".join(f"{name} {np.mean(each):.2%}" for name, each in agreeing.items() if each and np.mean(each) < 1)
    print(f"tangents within a degree of Blender's: {everywhere.mean():.2%} of {len(everywhere):,} corners ({shares})")
    return everywhere.mean() >= 0.99


def edge_lists(paths):
    """Every record, at every level, planes to the bit."""
    unequal = []
    for path in (path.with_stem(f"{path.stem}_lod") for path in paths):
        if plain(ours(path, "edges", edge_lists=True)[0].edge_lists) != plain(upgraded(path).edge_lists):
            unequal.append(path.stem)
    print(f"edge lists that differ from OGRE's: {unequal or 'none'}")
    return not unequal


def cache(paths):
    figures = {path.stem: ours(path, "optimized", optimize=True)[1].figures for path in paths}
    print(
        "cache misses:", {name: (it["cache_misses_before"], it["cache_misses_after"]) for name, it in figures.items()}
    )
    return "ogrehead" not in figures or figures["ogrehead"]["cache_misses_after"] <= 0.7


def main(checkout, blender, *names):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        paths = list(gather(Path(checkout), names or MODELS, folder))
        real = [path for path in paths if path.stem != "torus"]
        met = [distances(paths), cracks(real), cache(real), edge_lists(real), tangents(real, blender, folder)]
        return all([*met, deformation(real), engines(paths)])


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
