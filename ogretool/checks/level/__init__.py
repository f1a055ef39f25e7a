"""Levels, held to what ioquake3 does with them. The checks load late: they need numpy, and the catalogue does not."""

from collections.abc import Iterator
from typing import Any

from ogretool.checks.level import rules
from ogretool.checks.rule import Check, CheckSettings, Rule
from ogretool.core.findings import Finding
from ogretool.core.kinds import Kind
from ogretool.resources.bundle import Bundle


def check_level(bundle: Bundle[Any], _settings: CheckSettings) -> Iterator[Finding]:
    from ogretool.checks.level import entities, geometry, images, ogre_plugin, placement, shaders, spawning, whole
    from ogretool.checks.level.subject import Subject

    subject = Subject(bundle)
    for module in (whole, geometry, entities, spawning, placement, shaders, images, ogre_plugin):
        for check in module.CHECKS:
            yield from check(subject)


RULES: tuple[Rule, ...] = tuple(rule for rule in vars(rules).values() if isinstance(rule, Rule))
CHECKS: dict[Kind, tuple[Check, ...]] = {"level": (check_level,)}
