"""What an asset depends on, as plain data."""

from collections import Counter
from typing import Any

from ogretool.resources.bundle import Bundle
from ogretool.resources.dependencies import Dependency, DependencyWalk
from ogretool.resources.references import references_of


def describe_dependencies(bundle: Bundle[Any], limit: int | None = None) -> dict[str, Any]:
    if bundle.kind == "level":
        rows = _level_rows(bundle)
    else:
        rows = [_row(each) for each in DependencyWalk(bundle).follow(references_of(bundle))]
    statuses = Counter(row["status"] for row in rows)
    return {"counts": {"dependencies": len(rows), "missing": statuses["missing"]}, "dependencies": rows[:limit]}


def _row(dependency: Dependency) -> dict[str, Any]:
    reference, located = dependency.reference, dependency.located
    return {
        "kind": reference.kind,
        "name": reference.name,
        "status": "unreadable" if dependency.fault else located.status,
        "path": located.entry.path if located.entry else None,
        "line": located.definition.line if located.definition else None,
        "needed_by": reference.path,
    }


def _level_rows(bundle: Bundle[Any]) -> list[dict[str, Any]]:
    from ogretool.resources.game import drawn_shaders

    game = bundle.resources.game
    found: dict[tuple[str, str], tuple[str | None, int | None, str]] = {}
    for name in sorted(drawn_shaders(bundle.root)):
        user = bundle.path
        for definition in game.definitions(name)[:1]:
            found["shader", name] = definition.path, definition.line, user
            user = definition.path or user
        for image, entry in game.images_of(name).items():
            found.setdefault(("texture", image), (entry.path if entry else None, None, user))
    return [
        {
            "kind": kind,
            "name": name,
            "status": "found" if path else "missing",
            "path": path,
            "line": line,
            "needed_by": user,
        }
        for (kind, name), (path, line, user) in found.items()
    ]
