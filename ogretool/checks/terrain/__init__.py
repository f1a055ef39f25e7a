"""Checks of terrain graphs, wherever they come from: a table, a scene or OGRE's pages."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from ogretool.checks.rule import Check, CheckSettings
from ogretool.checks.terrain.rules import RULES, UNKNOWN_KEY
from ogretool.core.findings import Finding, counted
from ogretool.core.kinds import Kind
from ogretool.model.scene import Node
from ogretool.model.terrain.compass import BLOCK_KEYS, holds_terrain
from ogretool.resources.bundle import Bundle

_PREFIX = "terrain."
_MOST_KEYS, _LONGEST_KEY = 100, 32
_LIKENESS = 0.8

__all__ = ["CHECKS", "RULES"]


def check_keys(bundle: Bundle[Any], _settings: CheckSettings) -> Iterator[Finding]:
    """A game may keep data of its own under the same prefix, so only a slip for one of our keys is a fault."""
    users: dict[str, list[Node]] = {}
    for node in bundle.root.nodes():
        for key in node.user_data:
            if key not in BLOCK_KEYS and key.lower().startswith(_PREFIX):
                users.setdefault(key, []).append(node)
    for key, nodes in islice(users.items(), _MOST_KEYS):
        if meant := _meant(key):
            message = f"'{key}' is no terrain key ({counted(len(nodes), 'node has', 'nodes have')} it)"
            yield UNKNOWN_KEY.found(f"{message}; did you mean '{meant}'?", line=nodes[0].line_of(key), where=key)


def _meant(key: str) -> str | None:
    from difflib import get_close_matches

    words = sorted(each.removeprefix(_PREFIX) for each in BLOCK_KEYS)
    near = get_close_matches(key[len(_PREFIX) : _LONGEST_KEY].lower(), words, n=1, cutoff=_LIKENESS)
    return _PREFIX + near[0] if near else None


def check_terrain(bundle: Bundle[Any], settings: CheckSettings) -> Iterator[Finding]:
    if bundle.kind != "scene" or holds_terrain(bundle.root):
        from ogretool.checks.terrain.survey import survey_all

        for survey in survey_all(bundle, settings):
            yield from map(survey.finding, survey.faults)


CHECKS: dict[Kind, tuple[Check, ...]] = {"terrain": (check_terrain,), "scene": (check_keys, check_terrain)}
