"""OpenArena's levels: counts, rewriting, queries against a plain reference, and faces and errors against the engines.

python -m sweeps.level_queries [MAP...]
"""

import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import ogretool
from ogretool.checks.level import check_level
from ogretool.checks.rule import CheckSettings
from ogretool.inspection.level import level_counts
from ogretool.model.level import EYE_HEIGHT, PLAYER_BOX
from ogretool.model.level.queries import LevelQueries, boxes_in_frustum
from ogretool.model.level.records import FaceType
from tests.levels.reference import Reference
from tests.outside import CORPUS, OPENARENA, read_table, run_probe

POINTS, TRACES = 10_000, 150
RAY = ((0, 0, 0), (0, 0, 0))
OGRE_NEAR_PLANE = 100
ROUNDING = 0.01


def compare_file(row, bundle, path):
    counts = level_counts(bundle.root)
    yield "counts", counts == {name: int(row[name]) for name in counts}
    ogretool.save(bundle, path)
    yield "rewrites", path.read_bytes() == bundle.root.stored


def compare_queries(level):
    queries, reference, random = LevelQueries(level), Reference(level.stored), np.random.default_rng(0)
    # Half lie near surfaces, where the leaves are, and half anywhere in the world's box.
    near = random.choice(level.vertices["position"], POINTS // 2) + random.normal(0, 64, (POINTS // 2, 3))
    anywhere = random.uniform(level.models["min"][0], level.models["max"][0], (POINTS // 2, 3))
    points = np.concatenate([near, anywhere]).astype(np.float32)
    leaves, others = queries.leaf_at(points).tolist(), random.permutation(queries.leaf_at(points)).tolist()
    for point, leaf, other, sees in zip(points.tolist(), leaves, others, queries.sees(leaves, others), strict=True):
        yield "leaves", leaf == reference.leaf_at(point)
        yield "PVS answers", sees == reference.sees(leaf, other)

    faces = level.faces.copy()
    faces["type"] = FaceType.MESH  # the reference knows no patches
    brushes_only = LevelQueries(replace(level, faces=faces))
    starts = random.choice(points[level.leaves["cluster"][leaves] >= 0], TRACES)
    ends = starts + random.normal(0, 400, starts.shape)
    for box in (RAY, PLAYER_BOX):
        for start, end, hit in zip(starts.tolist(), ends.tolist(), brushes_only.trace(starts, ends, box), strict=True):
            fraction, start_solid = reference.trace(start, end, box)
            yield "traces", abs(hit["fraction"] - fraction) < 1e-6 and hit["start_solid"] == start_solid


def faces_by_ogres_rules(queries, start, slack):
    """Our PVS and frustum, with OGRE's differences: it has a near plane, takes leaves that are outside the tree, and
    culls a face by the plane through its `origin` field. `slack` decides what lies exactly on a plane."""
    level, yaw = queries.level, np.radians(start["yaw_degrees"])
    eye, ahead = np.add(start["position"], (0, 0, EYE_HEIGHT)), np.array([np.cos(yaw), np.sin(yaw), 0])
    lows, highs = level.leaves["min"] - slack, level.leaves["max"] + slack
    in_view = queries.sees(queries.leaf_at(eye), np.arange(len(level.leaves))) & (level.leaves["cluster"] >= 0)
    in_view &= boxes_in_frustum(lows, highs, eye, eye + ahead, 90, 4 / 3)
    in_view &= (np.where(ahead > 0, highs, lows) - eye) @ ahead >= OGRE_NEAR_PLANE
    faces = level.faces[queries.faces_in(np.flatnonzero(in_view))]
    normals = faces["vectors"][:, 2] * np.isin(faces["type"], (FaceType.POLYGON, FaceType.MESH))[:, None]
    heights = np.einsum("ij,ij->i", normals, eye - faces["origin"])
    return int((~normals.any(axis=1) | (heights >= -slack)).sum())


def compare_engines(bundle, path):
    queries = LevelQueries(bundle.root)
    for start in run_probe("bsp", path)["player_starts"]:
        least, most = (faces_by_ogres_rules(queries, start, slack) for slack in (-ROUNDING, ROUNDING))
        agrees = least <= start["visible_faces"] <= most
        if not agrees:
            print(f"  from {start['position']}: {least} to {most} faces, and OGRE has {start['visible_faces']}")
        yield "views", agrees
    removed = [each["message"] for each in run_probe("q3", path)["warnings"] if "startsolid" in each["message"]]
    found = [each for each in check_level(bundle, CheckSettings()) if each.rule == "level/item-in-solid"]
    yield "maps' items in solid", len(found) == len(removed)


def main(names):
    agreed, total = Counter(), Counter()
    for row in read_table(CORPUS / "openarena-maps.tsv"):
        if names and row["map"] not in names:
            continue
        bundle = ogretool.load(OPENARENA / row["pk3"], map=row["map"])
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"{row['map']}.bsp"
            results = list(compare_file(row, bundle, path))
            if row["effective"] == "1":
                results += [*compare_queries(bundle.root), *compare_engines(bundle, path)]
        total.update(what for what, _ in results)
        agreed.update(what for what, agrees in results if agrees)
        misses = Counter(what for what, agrees in results if not agrees)
        print(row["pk3"], row["map"], dict(misses) or "agrees", flush=True)
    for what, count in total.items():
        print(f"{what}: {agreed[what]:,} of {count:,} agree")
    return int(agreed != total)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
