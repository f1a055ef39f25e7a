"""Works out what a game uses, and so which of its scripts' broken references matter.

OGRE reads every script at start-up, but loads a material's textures and programs only when something draws with it.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple, get_args

from ogretool.checks.assets.programs import in_glsl, is_in_another_language
from ogretool.checks.assets.references import nearest_spelling
from ogretool.checks.config_file import shown_path
from ogretool.core.errors import AssetError
from ogretool.core.findings import SEVERITIES, Finding, Severity
from ogretool.formats.material_script.faults import is_near
from ogretool.model.material import DefinitionKind, Reference
from ogretool.model.material.script import Definition
from ogretool.resources.bundle import entry_source
from ogretool.resources.library import Resources, is_definition
from ogretool.resources.lookup import locate, with_cube_faces
from ogretool.resources.places import Entry, absolute
from ogretool.resources.references import references_of
from ogretool.resources.shader_sources import included_sources

Name = tuple[DefinitionKind, str]
Spot = tuple[str, int | None, str | None]
"""The absolute path, line and name of a reference."""

_ALWAYS_IN_USE: tuple[DefinitionKind, ...] = ("overlay", "overlay-element", "compositor")
"""Only code can ask for these, so they are there because it does."""


def _is_user(name: str) -> bool:
    return name.lower().endswith((".scene", ".bscene", ".mesh", ".mesh.xml"))


def spot_of(path: str | None, line: int | None, name: str | None) -> Spot:
    return str(absolute(Path(path or ""))), line, name


def is_root(name: str, roots: Iterable[str]) -> bool:
    return any(fnmatchcase(name, glob) or name == glob for glob in roots)


def is_entry_point(definition: Definition, roots: Iterable[str]) -> bool:
    """Whether the game's code asks for it by name."""
    return definition.kind in _ALWAYS_IN_USE or is_root(definition.name, roots)


@dataclass(slots=True)
class Sightings:
    """What checking some files has shown of who uses what. Workers gather these, and the run joins them."""

    files: set[str] = field(default_factory=set)
    """The absolute paths of all that was named."""
    users: dict[Name, str] = field(default_factory=dict)
    """For each definition that a scene or mesh names, the path of one that does."""
    doubtful: dict[Spot, Reference] = field(default_factory=dict)
    """The references in scripts and shaders that have a finding."""

    def add_user(self, name: Name, path: str) -> None:
        self.users[name] = min(path, self.users.get(name, path))

    def update(self, other: "Sightings") -> None:
        self.files |= other.files
        self.doubtful |= other.doubtful
        for name, path in other.users.items():
            self.add_user(name, path)


class _Need(NamedTuple):
    holder: Definition
    """Whose reference it is, as written or by inheritance."""
    user: str | None
    """What the chain starts from. None if that is the holder, or unknown."""
    spare_of: Definition | None = None
    """The unified program that has a better delegate."""


class Usage:
    """Follows names from scenes, meshes, overlays, compositors and the config's roots, as far as it has to."""

    def __init__(self, seen: Sightings, resources: Resources, roots: Collection[str], checked: Collection[str]) -> None:
        self._doubtful = seen.doubtful
        self._unsettled = set(seen.doubtful)
        self._resources = resources
        self._needs: dict[Spot, _Need] = {}
        self._followed: set[tuple[str, str, bool]] = set()
        self._bases: set[str] = set()
        self._asked_for = {name for _, name in seen.users}.union(each.name for each in seen.doubtful.values())
        if seen.doubtful:
            self._explore(seen, roots, checked)

    def weigh(self, finding: Finding, chosen: Severity | None) -> Finding:
        """The finding with who needs what it is about; if nothing does, no error unless the config has `chosen` so."""
        if finding.rule == "script/unquoted-name":
            is_missed = any(name.startswith(f"{finding.where} ") for name in self._asked_for)
            return finding if is_missed or chosen else replace(finding, severity="note")
        spot = spot_of(finding.path, finding.line, finding.where)
        reference = self._doubtful.get(spot)
        if reference is None or not finding.rule.startswith("reference/"):
            return finding
        need = self._needs.get(spot)
        severity = chosen or min(finding.severity, self._worst(reference, need), key=SEVERITIES[::-1].index)
        return replace(finding, severity=severity, message=f"{finding.message} ({self._story(reference, need)})")

    def _worst(self, reference: Reference, need: _Need | None) -> Severity:
        """A note where OGRE says nothing: of a shadow material, a spare delegate, or a program that it cannot run."""
        is_needed = need is not None and not need.spare_of
        if not reference.is_early and reference.kind == "material":
            return "note"
        if not reference.is_early and reference.kind == "program":
            return "error" if is_needed else "note"
        lines = need.holder.program_lines if need and reference.kind == "shared-params" else []
        if any(each.line == reference.line and is_in_another_language(each.program, self._resources) for each in lines):
            return "note"
        return "error" if is_needed else "warning"

    def _story(self, reference: Reference, need: _Need | None) -> str:
        place = f"in {reference.user}"
        if need is None:
            is_base = any((reference.user or "").endswith(f" '{base}'") for base in self._bases)
            return f"{place}, which {'serves only as a base' if is_base else 'nothing uses'}"
        if reference.user != need.holder.owner:
            place += (
                f" of {need.holder.label}" if reference.kind == "source" else f", which '{need.holder.name}' inherits"
            )
        if need.spare_of:
            return f"{place}; '{need.spare_of.name}' has another delegate"
        return f"{place}; used by {need.user}" if need.user and need.user != need.holder.owner else place

    def _explore(self, seen: Sightings, roots: Collection[str], checked: Collection[str]) -> None:
        files = list(self._resources.best_first(lambda place: filter(_is_user, place.names)))
        has_users = bool(roots or files)
        for name, user in self._starts(
            seen, roots, [each for each in files if str(absolute(Path(each.path))) not in checked]
        ):
            has_users = True
            self._follow(name, user)
            if not self._unsettled:
                return
        if not has_users:
            self._follow_a_library()

    def _starts(self, seen: Sightings, roots: Collection[str], unchecked: list[Entry]) -> Iterator[tuple[Name, str]]:
        """The cheapest first: the last have to be loaded."""
        yield from ((name, shown_path(path).as_posix()) for name, path in sorted(seen.users.items()))
        for kind in _ALWAYS_IN_USE:
            for name in self._names(kind):
                yield from (((kind, name), each.owner) for each in self._definitions(kind, name))
        for kind in get_args(DefinitionKind) if roots else ():
            yield from (((kind, name), "`roots` in the config") for name in self._names(kind) if is_root(name, roots))
        for entry in unchecked:
            try:
                references = references_of(entry_source(entry, self._resources).load())
            except AssetError:
                continue  # OGRE cannot load it either
            user = shown_path(entry.path).as_posix()
            for each in references:
                if is_definition(each.kind):
                    yield (each.kind, each.name), user

    def _follow_a_library(self) -> None:
        """With no user in sight, all is taken to be in use except what only serves other definitions."""
        scripts = self._resources.scripts
        definitions = [each for entry in scripts.all_scripts() for each in scripts.compiled(entry).content.definitions]
        self._bases.update(base for each in definitions for base in each.bases)
        serving = self._bases.union(delegate.name for each in definitions for delegate in each.delegates)
        for each in definitions:
            if each.name not in serving:
                self._follow((each.kind, each.name), None)

    def _names(self, kind: DefinitionKind) -> list[str]:
        scripts = self._resources.scripts
        return sorted({name for place in self._resources.places for name in scripts.likely_names(place, kind)})

    def _definitions(self, kind: DefinitionKind, name: str) -> Iterator[Definition]:
        """All of that name, since each of several folders may have its own."""
        scripts = self._resources.scripts
        return (
            each
            for entry in scripts.mentioning(kind, name)
            for each in scripts.compiled(entry).by_name.get((kind, name), ())
        )

    def _follow(self, start: Name, user: str | None) -> None:
        pending: deque[tuple[Reference, _Need | None]] = deque([(Reference(*start), None)])
        while pending:
            reference, need = pending.popleft()
            spare_of = need.spare_of if need else None
            if need:
                spot = spot_of(reference.path, reference.line, reference.name)
                if spot in self._unsettled:
                    self._needs[spot] = need
                    self._unsettled.difference_update([] if spare_of else [spot])
            if (key := (reference.kind, reference.name, spare_of is None)) in self._followed:
                continue
            self._followed.add(key)
            if is_definition(kind := reference.kind):
                for holder in self._definitions(kind, reference.name):
                    self._bases.update(holder.bases)
                    spares = self._spare_delegates(holder)
                    for each in holder.references:
                        inner = _Need(holder, user, holder if each in spares else spare_of)
                        pending += [(part, inner) for part in with_cube_faces(each, self._resources)]
            elif kind == "source":
                pending += [(each, need) for each in self._includes(reference)]

    def _includes(self, source: Reference) -> list[Reference]:
        entry = locate(source, self._resources).entry
        try:
            return included_sources(entry, self._resources) if entry else []
        except AssetError:
            return []  # following the reference has said why

    def _spare_delegates(self, unified: Definition) -> list[Reference]:
        """OGRE takes the first that it can run. That is the one in GLSL, or else any that is whole."""
        delegates = unified.delegates
        needed = [each for each in delegates if in_glsl(each.name, self._resources)][:1]
        needed = needed or [each for each in delegates if self._is_slip_for_glsl(each)]
        needed = needed or [each for each in delegates if self._is_whole(each)]
        return [each for each in delegates if needed and each not in needed]

    def _is_slip_for_glsl(self, program: Reference) -> bool:
        if self._resources.scripts.find("program", program.name):
            return False
        meant = nearest_spelling(program, self._resources)
        found = self._resources.scripts.find("program", meant) if meant else None
        return found is not None and "glsl" in found[1].languages and is_near(program.name, found[1].name)

    def _is_whole(self, program: Reference) -> bool:
        definition = locate(program, self._resources).definition
        return definition is not None and all(locate(each, self._resources).entry for each in definition.references)
