"""Scenes, held to what OGRE's loaders do with them. The DotScene reader reports most of these rules itself."""

from collections.abc import Iterator
from typing import Any

from ogretool.checks.rule import Check, CheckSettings, Rule
from ogretool.checks.scene import rules
from ogretool.core.findings import Finding
from ogretool.core.kinds import Kind
from ogretool.resources.bundle import Bundle


def check_scene(bundle: Bundle[Any], settings: CheckSettings) -> Iterator[Finding]:
    from ogretool.checks.scene.dotscene_loader import check_for_loader
    from ogretool.checks.scene.values import check_mesh_names, check_names, check_values

    release = settings.release
    if bundle.format in ("dotscene", "bscene"):
        yield from check_values(bundle.root, release)
        yield from check_mesh_names(bundle, release)
    if bundle.format == "dotscene":
        yield from check_for_loader(bundle, release)
    elif bundle.format == "bscene":
        yield from check_names(bundle.root)


RULES: tuple[Rule, ...] = tuple(rule for rule in vars(rules).values() if isinstance(rule, Rule))
CHECKS: dict[Kind, tuple[Check, ...]] = {"scene": (check_scene,)}
