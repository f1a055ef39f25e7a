"""What `--simplify` and `--lod` share: the steps down, and which meshes are blocks of terrain."""

from collections.abc import Iterator, Sequence
from typing import Any

from ogretool.core.findings import counted
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import Transform, Vector, inverse, rotate
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.reduction import Reduction
from ogretool.model.scene import Entity, Node
from ogretool.model.terrain.compass import AXES, is_block
from ogretool.operations.surfaces import submesh_label
from ogretool.resources.bundle import Bundle

NOT_REACHED = "convert/not-reached"
_NEAR_ENOUGH = 1.02


def reduced_to(
    percents: Sequence[float], reduction: Reduction, bundle: Bundle[Mesh], flag: str
) -> Iterator[dict[int, Array]]:
    """The triangles of each submesh at each percentage. Where too many are left, one warning says what holds them."""
    missed, cause = [], ""
    for percent in percents:
        target = round(reduction.full_count * percent / 100)
        triangles = reduction.reduce(target)
        if reduction.count > max(target * _NEAR_ENOUGH, 1):
            missed.append(f"{percent:g}")
            cause = _why_it_stops(reduction, triangles, bundle.root)
        yield triangles
    if missed:
        bundle.report.add("warning", NOT_REACHED, f"{flag} {','.join(missed)} cannot be reached: {cause}")


def _why_it_stops(reduction: Reduction, triangles: dict[int, Array], mesh: Mesh) -> str:
    number, causes = reduction.obstacles()
    left = f"{counted(reduction.count, 'triangle')} ({100 * reduction.count / reduction.full_count:.3g}%)"
    held = f"{submesh_label(mesh, number)} is held at {len(triangles[number]):,} by {' and '.join(causes[:2])}"
    return f"it stops at {left}, because {held}"


def block_entity(node: Node) -> Entity | None:
    return next((each for each in node.objects if isinstance(each, Entity)), None) if is_block(node) else None


def ground_meshes(bundle: Bundle[Any], north: str) -> dict[str, Vector]:
    """The meshes of a scene's or table's blocks, each with its own axis that points up."""
    if bundle.kind == "terrain":
        placed = [(name, bundle.root.turned.get(block, Transform())) for block, name in enumerate(bundle.root.meshes)]
    else:
        entities = ((block_entity(node), world) for node, world in bundle.root.placed_nodes())
        placed = [(entity.mesh, world) for entity, world in entities if entity]
    ups: dict[str, Vector] = {}
    for name, world in placed:
        if name and name not in ups:
            up = rotate(inverse(world.rotation), AXES[north].up)
            axis = max(range(3), key=lambda each: abs(up[each]))
            sign = 1.0 if up[axis] * world.scale[axis] > 0 else -1.0
            ups[name] = (sign * (axis == 0), sign * (axis == 1), sign * (axis == 2))
    return ups
