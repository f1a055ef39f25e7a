"""Checks of a mesh's vertices, indices and bounds."""

from collections.abc import Iterator

import numpy as np

from ogretool.checks.mesh import rules
from ogretool.checks.rule import CheckSettings, Rule
from ogretool.core.findings import Finding, counted, examples
from ogretool.core.releases import NEWEST
from ogretool.formats.common.ogre_chunks import CURE
from ogretool.formats.mesh.layout import FIRST_RELEASE, at_least
from ogretool.geometry.arrays import Array, area_normals
from ogretool.model.mesh import OPERATION_NAMES, Bounds, Mesh, Operation, Semantic, owner_name, stray_indices
from ogretool.model.mesh.vertex_types import COLOUR, VERTEX_TYPES
from ogretool.resources.bundle import Bundle

_TRIANGLES_AT_ONCE = 1 << 16


def found_in(mesh: Mesh, submesh: int | None, rule: Rule, message: str) -> Finding:
    """A finding in a submesh, or in the shared vertices."""
    owner = mesh.shared_vertices if submesh is None else mesh.submeshes[submesh]
    assert owner is not None
    return rule.found(message, line=owner.line, offset=owner.offset, where=owner_name(submesh))


def check_version(bundle: Bundle[Mesh], _settings: CheckSettings) -> Iterator[Finding]:
    if bundle.version in FIRST_RELEASE and not at_least(bundle.version, NEWEST.oldest_mesh_version):
        yield rules.OLD_VERSION.found(f"{NEWEST} does not read version {bundle.version}; {CURE}", offset=2)


def check_elements(bundle: Bundle[Mesh], settings: CheckSettings) -> Iterator[Finding]:
    mesh, release = bundle.root, settings.release
    for owner, vertices in mesh.vertex_sets().items():
        for element in vertices.elements:
            kind = VERTEX_TYPES[element.type]
            if not release.has_come(kind.since):
                message = f"its {element.label} is of type {kind.name}, which came with OGRE {kind.since}"
                yield found_in(mesh, owner, rules.UNSUPPORTED_TYPE, message)
            if element.type == COLOUR and (element.data[:, 0] != element.data[:, 2]).any():
                message = f"its {element.label} does not say which byte is red: OGRE 1.12 and 14 choose differently"
                yield found_in(mesh, owner, rules.COLOUR_ORDER, message)
            if len(bad := _non_finite_rows(element.data)):
                rule = rules.NON_FINITE if element.semantic == Semantic.POSITION else rules.NON_FINITE_ATTRIBUTE
                yield found_in(mesh, owner, rule, f"the {element.label} is not finite on {some_vertices(bad)}")


def _non_finite_rows(rows: Array) -> Array:
    finite = np.isfinite(rows)
    return np.empty(0, np.intp) if finite.all() else np.flatnonzero(~finite.all(axis=1))


def some_vertices(numbers: Array) -> str:
    return f"{counted(len(numbers), 'vertex', 'vertices')} ({examples(numbers.tolist())})"


def check_submeshes(bundle: Bundle[Mesh], _settings: CheckSettings) -> Iterator[Finding]:
    mesh = bundle.root
    if not mesh.submeshes:
        yield rules.EMPTY.found("the mesh has no submesh")
    placed = {each for each in mesh.vertex_sets().values() if each.count and each.element(Semantic.POSITION)}
    for number, submesh in enumerate(mesh.submeshes):
        count = mesh.index_count(submesh)
        if mesh.vertices_of(submesh) not in placed:
            yield found_in(
                mesh, number, rules.EMPTY, "its vertices have no positions" if count else "it has no vertices"
            )
        elif stray := stray_indices(submesh.operation, count):
            what = "indices" if len(submesh.indices) else "vertices, without indices,"
            message = f"its {count:,} {what} leave {stray} over in a {OPERATION_NAMES[submesh.operation]}"
            yield found_in(mesh, number, rules.PARTIAL_PRIMITIVE, message)
        if submesh.texture_aliases:
            aliases = examples(alias for alias, _ in submesh.texture_aliases)
            yield found_in(mesh, number, rules.TEXTURE_ALIAS, f"it has texture aliases: {aliases}")


def check_triangles(bundle: Bundle[Mesh], _settings: CheckSettings) -> Iterator[Finding]:
    """Only lists: a strip joins its pieces with degenerate triangles on purpose."""
    mesh = bundle.root
    positions = {each: each.positions for each in mesh.vertex_sets().values() if each.element(Semantic.POSITION)}
    for number, submesh in enumerate(mesh.submeshes):
        vertices = mesh.vertices_of(submesh)
        # Submeshes that each draw all the shared vertices would cost their product.
        is_own_work = len(submesh.indices) or submesh.vertices
        if submesh.operation == Operation.TRIANGLE_LIST and vertices in positions and is_own_work:
            triangles = mesh.triangles_of(submesh)
            if flat := _without_area(positions[vertices], triangles):
                message = f"{len(flat):,} of {counted(len(triangles), 'triangle')} without area ({examples(flat)})"
                yield found_in(mesh, number, rules.DEGENERATE_TRIANGLES, message)


def _without_area(positions: Array, triangles: Array) -> list[int]:
    found: list[int] = []
    for start in range(0, len(triangles), _TRIANGLES_AT_ONCE):
        with np.errstate(all="ignore"):
            corners = positions[triangles[start : start + _TRIANGLES_AT_ONCE]].astype(np.float64)
            found += (start + np.flatnonzero(~area_normals(corners).any(axis=1))).tolist()
    return found


def check_bounds(bundle: Bundle[Mesh], _settings: CheckSettings) -> Iterator[Finding]:
    mesh = bundle.root
    stored = mesh.bounds
    if stored is None:
        if bundle.format == "mesh" and mesh.submeshes:
            yield rules.SMALL_BOUNDS.found("the file has no bounds", where="bounds")
        return
    if not stored.is_sound:
        yield rules.BAD_BOUNDS.found(f"the stored box is {_box(stored)}, radius {stored.radius:g}", where="bounds")
        return
    actual = mesh.measure_bounds()
    if mesh.submeshes and not stored.holds(actual):
        message = f"the stored box is {_box(stored)}, but the vertices reach {_box(actual)}"
        yield rules.SMALL_BOUNDS.found(message, where="bounds")
    elif stored.radius < actual.radius - 2 * actual.rounding:
        message = f"the stored radius is {stored.radius:g}, but a vertex is {actual.radius:g} from the origin"
        yield rules.SMALL_RADIUS.found(message, where="bounds")


def _box(bounds: Bounds) -> str:
    return "({:g}, {:g}, {:g}) to ({:g}, {:g}, {:g})".format(*bounds.minimum, *bounds.maximum)


def check_levels_of_detail(bundle: Bundle[Mesh], _settings: CheckSettings) -> Iterator[Finding]:
    mesh = bundle.root
    values = [level.value for level in mesh.lods]
    falling = mesh.lod_strategy.endswith("pixel_count")
    if values != sorted(values, reverse=falling):
        listed = examples(f"{value:g}" for value in values)
        message = f"by {mesh.lod_strategy} the values must {'fall' if falling else 'rise'}, but they are {listed}"
        yield rules.LOD_ORDER.found(message, where="levels of detail")
