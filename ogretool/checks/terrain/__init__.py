"""Checks of terrain graphs, wherever they come from: a table, a scene or OGRE's pages."""

from collections.abc import Iterator
from typing import Any

from ogretool.checks.rule import Check, CheckSettings
from ogretool.checks.terrain.keys import check_keys
from ogretool.checks.terrain.rules import RULES
from ogretool.core.findings import Finding
from ogretool.core.kinds import Kind
from ogretool.model.terrain.compass import holds_terrain
from ogretool.resources.bundle import Bundle

__all__ = ["CHECKS", "RULES"]


def check_terrain(bundle: Bundle[Any], settings: CheckSettings) -> Iterator[Finding]:
    if bundle.kind != "scene" or holds_terrain(bundle.root):
        from ogretool.checks.terrain.survey import survey_all

        for survey in survey_all(bundle, settings):
            yield from map(survey.finding, survey.faults)


CHECKS: dict[Kind, tuple[Check, ...]] = {"terrain": (check_terrain,), "scene": (check_keys, check_terrain)}
