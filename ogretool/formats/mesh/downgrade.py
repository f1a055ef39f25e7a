"""Takes out of a mesh what an older file version or OGRE release cannot hold, and says so."""

from collections.abc import Collection
from dataclasses import replace

from ogretool.core.errors import JobError
from ogretool.core.findings import Report, counted, examples
from ogretool.core.options import WriteOptions
from ogretool.core.releases import Release, version_of
from ogretool.formats.mesh.layout import FIRST_RELEASE, at_least
from ogretool.formats.mesh.lods import OLD_STRATEGY_NAMES
from ogretool.model.mesh import Mesh, VertexData, VertexElement
from ogretool.model.mesh.extras import VertexAnimation
from ogretool.model.mesh.vertex_types import COLOUR_ABGR, UBYTE4_NORM, VERTEX_TYPES


def fit_to_target(mesh: Mesh, options: WriteOptions, report: Report) -> Mesh:
    version, release = options.mesh_version, options.release
    if not at_least(version, release.oldest_mesh_version):
        raise JobError(f"{release} reads no mesh older than {release.oldest_mesh_version}; raise --mesh-version")
    if version != "1.100":
        mesh = _fit_lods(_fit_vertex_types(mesh, FIRST_RELEASE[version], report), version, report)
    elif has_later_types(mesh, release):
        mesh = _fit_vertex_types(mesh, release.name, report)
    return _fit_morphs(mesh if at_least(version, "1.8") else _fit_animations(mesh, version, report), report)


def has_later_types(mesh: Mesh, release: Release) -> bool:
    elements = (element for vertices in mesh.vertex_sets().values() for element in vertices.elements)
    return not all(release.has_come(VERTEX_TYPES[element.type].since) for element in elements)


def _fit_vertex_types(mesh: Mesh, release: str, report: Report) -> Mesh:
    widened: list[str] = []

    def fit_element(element: VertexElement) -> VertexElement:
        kind = VERTEX_TYPES[element.type]
        if version_of(kind.since) <= version_of(release):
            return element
        if element.type == UBYTE4_NORM:
            return replace(element, type=COLOUR_ABGR)  # the same bytes
        widened.append(kind.name)
        values = element.floats()
        return replace(element, type=values.shape[1] - 1, data=values)

    def fit(vertices: VertexData | None) -> VertexData | None:
        return vertices and replace(vertices, elements=[fit_element(element) for element in vertices.elements])

    submeshes = [replace(submesh, vertices=fit(submesh.vertices)) for submesh in mesh.submeshes]
    fitted = replace(mesh, shared_vertices=fit(mesh.shared_vertices), submeshes=submeshes)
    if widened:
        elements, types = counted(len(widened), "vertex element"), examples(dict.fromkeys(widened))
        report.loss(f"{elements} written as floats: OGRE {release} has no type {types}")
    return fitted


def _fit_lods(mesh: Mesh, version: str, report: Report) -> Mesh:
    old_name = OLD_STRATEGY_NAMES.get(mesh.lod_strategy)
    if len({level.mesh is None for level in mesh.lods}) > 1:
        cause = "manual and generated ones together"
    elif mesh.lods and old_name != "Distance" and not at_least(version, "1.41"):
        cause = f"the strategy {mesh.lod_strategy}"
    else:
        return mesh
    levels = counted(len(mesh.lods), "level of detail", "levels of detail")
    report.loss(f"{levels} left out: version {version} cannot hold {cause}")
    return replace(mesh, lods=[], edge_lists=[each for each in mesh.edge_lists if each.level == 0])


def _fit_morphs(mesh: Mesh, report: Report) -> Mesh:
    if not mesh.animations:
        return mesh
    from ogretool.model.mesh.posing import laid_out_for_animation, misfit_morphs, morph_keys_by_owner

    if not misfit_morphs(mesh):
        return mesh
    sets, animations, lost = mesh.vertex_sets(), mesh.animations, 0
    for owner, keys in morph_keys_by_owner(mesh).items():
        if sets[owner].normals is None or any(key.normals is None for key in keys):
            lost += sum(key.normals is not None for key in keys)
            animations = [_without_morph_normals(each, [owner]) for each in animations]
    if lost:
        cause = "OGRE morphs normals only if the vertices and all their keys have some"
        report.loss(f"the normals in {counted(lost, 'morph key')} are left out: {cause}")
    return laid_out_for_animation(replace(mesh, animations=animations))


def _without_morph_normals(animation: VertexAnimation, owners: Collection[int | None]) -> VertexAnimation:
    tracks = [
        replace(track, morph_keys=[replace(key, normals=None) for key in track.morph_keys])
        if track.submesh in owners
        else track
        for track in animation.tracks
    ]
    return replace(animation, tracks=tracks)


def _fit_animations(mesh: Mesh, version: str, report: Report) -> Mesh:
    tracks = [track for animation in mesh.animations for track in animation.tracks]
    lost = {
        "the normals of {}": (sum(pose.normals is not None for pose in mesh.poses), "pose"),
        "the normals in {}": (sum(key.normals is not None for each in tracks for key in each.morph_keys), "morph key"),
        "the base key of {}": (sum(animation.base is not None for animation in mesh.animations), "animation"),
    }
    for what, (count, noun) in lost.items():
        if count:
            report.loss(f"version {version} cannot hold {what.format(counted(count, noun))}")
    owners = {track.submesh for track in tracks}
    animations = [replace(_without_morph_normals(each, owners), base=None) for each in mesh.animations]
    return replace(mesh, poses=[replace(pose, normals=None) for pose in mesh.poses], animations=animations)
