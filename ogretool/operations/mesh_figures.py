"""The figures that a conversion gives of its meshes, before and after they are changed."""

from collections.abc import Callable
from typing import Any

from ogretool.core.findings import Report
from ogretool.operations.every_mesh import meshes_of
from ogretool.resources.bundle import Bundle

Steps = list[Callable[..., Bundle[Any]]]


def measuring(*, with_cache: bool) -> tuple[Steps, Steps]:
    """The step that goes before the operations, and the one that goes after."""
    before: dict[str, int | float] = {}

    def first(bundle: Bundle[Any]) -> Bundle[Any]:
        before.update(_measure(bundle, with_cache))
        return bundle

    def last(bundle: Bundle[Any]) -> Bundle[Any]:
        for name, after in _measure(bundle, with_cache).items():
            bundle.report.figures |= {f"{name}_before": before[name], f"{name}_after": after}
        return bundle

    return [first], [last]


def _measure(bundle: Bundle[Any], with_cache: bool) -> dict[str, int | float]:
    """Each mesh counts once, however often it is placed."""
    from ogretool.geometry.vertex_cache import misses_per_triangle

    meshes = list(meshes_of(bundle))
    figures: dict[str, int | float] = {
        "triangles": sum(mesh.triangles_drawn for mesh in meshes),
        "vertices": sum(vertices.count for mesh in meshes for vertices in mesh.vertex_sets().values()),
    }
    if with_cache:
        lists = [mesh.triangles_of(each) for mesh in meshes for each in mesh.submeshes]
        figures["cache_misses"] = misses_per_triangle(lists) or 0.0
    return figures


def add_up(report: Report, name: str, count: int) -> None:
    report.figures[name] = int(report.figures.get(name, 0)) + count


def keep_largest(report: Report, name: str, value: float) -> None:
    report.figures[name] = max(float(report.figures.get(name, 0)), float(f"{value:.3g}"))
