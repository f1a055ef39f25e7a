"""What can be said only when a whole run has been checked: of files that nothing named, and names that nothing has."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import get_args

from ogretool.checks.assets.rules import MISSING_MESH, UNUSED
from ogretool.checks.assets.usage import is_root
from ogretool.checks.roles import NAMED_BY_SCRIPTS, role_of
from ogretool.core.findings import Finding
from ogretool.model.material import DefinitionKind
from ogretool.resources.library import Resources
from ogretool.resources.places import absolute

_LOADED_BY_NAME = (".mesh", ".skeleton", *NAMED_BY_SCRIPTS)


def unused_file(path: Path, used: Collection[str], roots: Iterable[str]) -> Iterator[Finding]:
    is_resource = role_of(path.name) in ("script", "image") or path.name.lower().endswith(_LOADED_BY_NAME)
    if is_resource and str(absolute(path)) not in used and not is_root(path.name, roots):
        yield UNUSED.found("nothing that was checked uses this file", path=path.as_posix())


def unknown_roots(roots: Iterable[str], resources: Resources) -> list[str]:
    names = {name.rpartition("/")[2] for place in resources.places for name in place.names}
    for kind in get_args(DefinitionKind):
        names.update(name for place in resources.places for name in resources.scripts.likely_names(place, kind))
    return [glob for glob in roots if not any(is_root(name, [glob]) for name in names)]


def with_spare_mesh(findings: list[Finding], resources: Resources, used: Collection[str]) -> list[Finding]:
    """If just one mesh is missing and just one is left over, an exporter has likely named them apart."""
    if len({each.where for each in findings if each.rule == MISSING_MESH.name}) != 1:
        return findings
    meshes = resources.best_first(lambda place: (name for name in place.names if name.lower().endswith(".mesh")))
    spare = [Path(each.name).name for each in meshes if str(absolute(Path(each.path))) not in used]
    hint = f"; did you mean '{spare[0]}', the only mesh that nothing uses?" if len(spare) == 1 else ""
    has_no_hint = {each for each in findings if each.rule == MISSING_MESH.name and not each.message.endswith("?")}
    return [replace(each, message=each.message + hint) if each in has_no_hint else each for each in findings]
