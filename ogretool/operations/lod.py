"""`--lod 50,25,10`: OGRE's generated levels of detail, which are shorter lists of indices over the same vertices."""

from dataclasses import replace
from functools import partial
from typing import Any

from ogretool.core.errors import JobError
from ogretool.core.findings import counted, examples
from ogretool.geometry.jit import compile_notice
from ogretool.geometry.transform import ZERO, Vector, float32
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.edge_lists import renewed
from ogretool.model.mesh.extras import LodIndices, LodLevel
from ogretool.model.mesh.reduction import Reduction
from ogretool.model.mesh.renumbering import packed, with_triangles
from ogretool.operations.every_mesh import on_every_mesh
from ogretool.operations.mesh_figures import add_up, keep_largest
from ogretool.operations.reducing import ground_meshes, reduced_to
from ogretool.operations.surfaces import surfaces_for
from ogretool.resources.bundle import Bundle

Numbers = tuple[float, ...]

_DISTANCE_PER_ERROR = 1080 / 0.83 / 3
"""How far off an error looks three pixels wide, on 1,080 rows at OGRE's 45 degrees. Most errors are far smaller."""
_LEAST_STEP = 1.5


def on_mesh(bundle: Bundle[Mesh], *, lod: Numbers, lod_distances: Numbers | None) -> Bundle[Mesh]:
    return _with_levels(bundle, lod, lod_distances)


def on_scene(bundle: Bundle[Any], *, lod: Numbers, lod_distances: Numbers | None, north: str) -> Bundle[Any]:
    """Blocks of terrain keep their rims, so that any two levels meet."""
    change = partial(_with_levels, percents=lod, distances=lod_distances)
    return on_every_mesh(
        bundle, change, {name: partial(change, up=up) for name, up in ground_meshes(bundle, north).items()}
    )


on_terrain = on_scene


def _with_levels(bundle: Bundle[Mesh], percents: Numbers, distances: Numbers | None, up: Vector = ZERO) -> Bundle[Mesh]:
    if distances and len(distances) != len(percents):
        raise JobError(f"--lod names {counted(len(percents), 'level')}, and --lod-distances {len(distances)}")
    report, surfaces = bundle.report, surfaces_for("--lod", bundle)
    if not surfaces:
        return bundle
    # A level is drawn as its submesh is, so strips and fans become lists.
    mesh = replace(bundle.root, lods=[], lod_strategy="distance_sphere")
    numbers = (number for each in surfaces.values() for number in each)
    mesh = with_triangles(mesh, {number: {0: mesh.triangles_of(mesh.submeshes[number])} for number in numbers})
    with compile_notice(report, 0):
        reduction = Reduction(mesh, up)
        count, distance = reduction.full_count, reduction.size
        for step, triangles in enumerate(reduced_to(percents, reduction, bundle, "--lod")):
            if reduction.count == count:
                continue  # it would only repeat the level before
            count, error = reduction.count, reduction.error()
            sensible = float(f"{max(error * _DISTANCE_PER_ERROR, distance * _LEAST_STEP):.2g}")
            distance = distances[step] if distances else sensible
            lists = [packed(triangles.get(number, mesh.order_of(each))) for number, each in enumerate(mesh.submeshes)]
            mesh.lods.append(LodLevel(float32(distance), None, [LodIndices(each, 0, len(each)) for each in lists]))
            add_up(report, f"lod_{len(mesh.lods)}_triangles", count)
            keep_largest(report, f"lod_{len(mesh.lods)}_largest_error", error)
            keep_largest(report, f"lod_{len(mesh.lods)}_distance", distance)
    if not mesh.lods:
        return bundle
    if manual := [level.mesh for level in bundle.root.lods if level.mesh]:
        report.loss(f"the new levels of detail replace those that named other meshes: {examples(manual)}")
    elif old := bundle.root.lods:
        message = f"{counted(len(old), 'level of detail', 'levels of detail')} that it had gave way to the new"
        report.add("note", "convert/replaced-levels", message)
    return bundle.with_root(renewed(mesh), "mesh")
