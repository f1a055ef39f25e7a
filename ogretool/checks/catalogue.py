"""All rules and checks. Each subject is a package with `RULES` and `CHECKS`, imported when first needed."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from types import ModuleType

from ogretool.checks.rule import Check, Rule
from ogretool.core.kinds import KINDS, Kind

_SUBJECTS = ("assets", "scene", "mesh", "level", "map", "terrain")


def _packages(subjects: tuple[str, ...]) -> Iterator[ModuleType]:
    return (import_module(f"ogretool.checks.{each}") for each in subjects)


def _rules() -> Iterator[Rule]:
    return (rule for package in _packages((*_SUBJECTS, "job_rules")) for rule in package.RULES)


def all_rules() -> list[Rule]:
    return sorted(_rules(), key=lambda rule: rule.name)


@cache
def rule_named(name: str) -> Rule | None:
    return next((rule for rule in _rules() if rule.name == name), None)


@cache
def checks_for(kind: Kind) -> tuple[Check, ...]:
    return tuple(check for package in _packages(KINDS[kind].checks) for check in package.CHECKS.get(kind, ()))
