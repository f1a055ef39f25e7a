"""Checks of meshes and skeletons. They load numpy, so they are imported when the first one runs."""

from collections.abc import Iterator
from typing import Any

from ogretool.checks.mesh.rules import RULES
from ogretool.checks.rule import Check, CheckSettings
from ogretool.core.findings import Finding
from ogretool.core.kinds import Kind
from ogretool.resources.bundle import Bundle

__all__ = ["CHECKS", "RULES"]


def _check_mesh(bundle: Bundle[Any], settings: CheckSettings) -> Iterator[Finding]:
    from ogretool.checks.mesh import animation, geometry

    for check in (
        geometry.check_version,
        geometry.check_elements,
        geometry.check_submeshes,
        geometry.check_triangles,
        geometry.check_bounds,
        geometry.check_levels_of_detail,
        animation.check_weights,
        animation.check_bones,
        animation.check_animations,
        animation.check_animated_values,
    ):
        yield from check(bundle, settings)


def _check_skeleton(bundle: Bundle[Any], settings: CheckSettings) -> Iterator[Finding]:
    from ogretool.checks.mesh.animation import check_skeleton

    return check_skeleton(bundle, settings)


CHECKS: dict[Kind, tuple[Check, ...]] = {"mesh": (_check_mesh,), "skeleton": (_check_skeleton,)}
