"""Checks of bone weights, skeletons, poses and vertex animations."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ogretool.checks.mesh import rules
from ogretool.checks.mesh.geometry import found_in, some_vertices
from ogretool.checks.rule import CheckSettings, Rule
from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding, counted, examples
from ogretool.formats.common.ogre_chunks import CURE
from ogretool.formats.context import ReadContext
from ogretool.formats.registry import format_named
from ogretool.model.mesh import Mesh, VertexData, owner_name
from ogretool.model.mesh.posing import misfit_morphs
from ogretool.model.mesh.skeleton import MAX_WEIGHTS, Skeleton, repeated
from ogretool.resources.bundle import Bundle

_LENGTH_TOLERANCE = 1.0001
_SUM_TOLERANCE = 0.01


def check_weights(bundle: Bundle[Mesh], _settings: CheckSettings) -> Iterator[Finding]:
    mesh = bundle.root
    for owner, vertices in mesh.vertex_sets().items():
        if len(vertices.weights) and mesh.skeleton is None:
            message = f"it has {counted(len(vertices.weights), 'bone weight')}, but the mesh links to no skeleton"
            yield found_in(mesh, owner, rules.UNUSED_DATA, message)
        elif len(vertices.weights):
            yield from (found_in(mesh, owner, rule, message) for rule, message in _weight_faults(vertices))


def _weight_faults(vertices: VertexData) -> Iterator[tuple[Rule, str]]:
    numbers = vertices.weights["vertex"]
    with np.errstate(all="ignore"):
        weights = vertices.weights["weight"].astype(np.float64)
        counts, sums = np.bincount(numbers, None, vertices.count), np.bincount(numbers, weights, vertices.count)
        bad = ~np.isfinite(sums) | ((sums == 0) & (counts > 0))
        bad[numbers[weights < 0]] = True
        off = (counts > 0) & ~bad & (np.abs(sums - 1) > _SUM_TOLERANCE)
    faults = (
        (rules.BAD_WEIGHTS, bad, "the weights are negative, not finite or all zero on"),
        (rules.UNNORMALISED_WEIGHTS, off, "the weights do not add up to 1 on"),
        (rules.TOO_MANY_WEIGHTS, counts > MAX_WEIGHTS, f"there are up to {counts.max()} weights, not 4, on"),
        (rules.UNWEIGHTED_VERTICES, counts == 0, "there is no bone weight on"),
    )
    for rule, affected, message in faults:
        if affected.any():
            yield rule, f"{message} {some_vertices(np.flatnonzero(affected))}"


@lru_cache(maxsize=8)
def _skeleton_in(data: bytes) -> Skeleton:
    """Many meshes share one skeleton."""
    form = "skeleton" if data.startswith((b"\0\x10", b"\x10\0")) else "skeleton-xml"
    skeleton: Skeleton = format_named(form).read(data, ReadContext())
    return skeleton


def check_bones(bundle: Bundle[Mesh], _settings: CheckSettings) -> Iterator[Finding]:
    """A skeleton that is missing or unreadable is reported by the checks of references."""
    mesh = bundle.root
    data = (bundle.file(mesh.skeleton) or bundle.file(mesh.skeleton + ".xml")) if mesh.skeleton else None
    if data is None:
        return
    try:
        bones = _skeleton_in(data).bones
    except AssetError:
        return
    for owner, vertices in mesh.vertex_sets().items():
        if unknown := [bone for bone in np.unique(vertices.weights["bone"]).tolist() if bone not in bones]:
            message = f"weights name bone {examples(unknown)}, but '{mesh.skeleton}' has {counted(len(bones), 'bone')}"
            yield found_in(mesh, owner, rules.MISSING_BONE, message)


def check_animations(bundle: Bundle[Mesh], _settings: CheckSettings) -> Iterator[Finding]:
    mesh = bundle.root
    for name in repeated(animation.name for animation in mesh.animations):
        yield rules.BAD_ANIMATION.found("two animations have this name", where=f"animation '{name}'")
    owners = mesh.vertex_sets()
    kinds: dict[int | None, set[bool]] = {}
    for animation in mesh.animations:
        where = f"animation '{animation.name}'"
        for target in repeated(owner_name(track.submesh) for track in animation.tracks):
            yield rules.BAD_ANIMATION.found(f"two of its tracks move {target}", where=where)
        for track in animation.tracks:
            kinds.setdefault(track.submesh, set()).add(track.morphs)
            if track.submesh not in owners:
                yield rules.BAD_ANIMATION.found(f"{owner_name(track.submesh)} has no vertices of its own", where=where)
    for owner in (owner for owner, both in kinds.items() if len(both) > 1):
        yield found_in(mesh, owner, rules.BAD_ANIMATION, "both morph tracks and pose tracks move it")
    for owner in misfit_morphs(mesh):
        fault = "its buffer of positions does not hold just what its morph keys do, so OGRE throws when one plays"
        yield found_in(mesh, owner, rules.BAD_ANIMATION, f"{fault}; {CURE}")


def check_animated_values(bundle: Bundle[Mesh], _settings: CheckSettings) -> Iterator[Finding]:
    mesh = bundle.root
    moved = [(f"pose '{pose.name}'", [pose.offsets, pose.normals]) for pose in mesh.poses]
    for animation in mesh.animations:
        keys = [key for track in animation.tracks for key in track.morph_keys]
        moved.append((f"animation '{animation.name}'", [rows for key in keys for rows in (key.positions, key.normals)]))
    for where, arrays in moved:
        if bad := sum(int((~np.isfinite(rows)).sum()) for rows in arrays if rows is not None):
            yield rules.NON_FINITE_ATTRIBUTE.found(
                f"{counted(bad, 'number is', 'numbers are')} not finite", where=where
            )


def check_skeleton(bundle: Bundle[Skeleton], _settings: CheckSettings) -> Iterator[Finding]:
    skeleton = bundle.root
    yield from (rules.BAD_SKELETON.found(cause, where=where) for where, cause in skeleton.faults())
    for bone in skeleton.bones.values():
        if not np.isfinite(np.concatenate(bone.rest)).all():
            yield rules.BONE_KEYS.found("its bind pose is not finite", where=f"bone '{bone.name}'")
    for clip in skeleton.animations:
        where = f"animation '{clip.name}'"
        times = np.concatenate([[0], *(track.keys["time"] for track in clip.tracks)])
        if not clip.is_finite:
            yield rules.BONE_KEYS.found("its length or some of its keys are not finite", where=where)
        elif times.min() < 0 or times.max() > clip.length * _LENGTH_TOLERANCE:
            message = f"it runs from 0 to {clip.length:g}, but has keys from {times.min():g} to {times.max():g}"
            yield rules.BONE_KEYS.found(message, where=where)
    yield from _link_faults(bundle)


def _link_faults(bundle: Bundle[Skeleton]) -> Iterator[Finding]:
    """A skeleton that is missing or unreadable is reported by the checks of references."""
    for link in bundle.root.links:
        try:
            linked = bundle.skeleton(link.skeleton)
        except AssetError:
            continue
        moved = {track.bone for clip in linked.animations for track in clip.tracks} if linked else set()
        if unknown := sorted(moved - bundle.root.bones.keys()):
            message = f"its animations move bone {examples(unknown)}, which this skeleton does not have"
            yield rules.BAD_SKELETON.found(message, where=f"link '{link.skeleton}'")
