"""Imports and inheritance, as OGRE's script compiler applies them."""

import re
from collections import ChainMap, Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from ogretool.core.errors import LimitError
from ogretool.core.findings import Finding
from ogretool.core.limits import check_limit
from ogretool.formats.material_script.grammar.overlays import ELEMENTS
from ogretool.formats.material_script.syntax import (
    DEEPEST_BLOCK,
    Block,
    Import,
    Origin,
    Property,
    Script,
    Variable,
    unquoted,
)

Scope = ChainMap[str, Variable]

# Each of these adds to what its base says; any other property replaces it.
_CUMULATIVE = re.compile(
    r"set_texture_alias|wave_xform|lighting_stage|shared_params_ref|delegate|.*param_.*|gpu_.*|glyph|code_points"
    r"|input|texture_ref|tiling"
)
_MOST_OVERRIDDEN = 3


@dataclass(slots=True, eq=False)
class Linked:
    """A script whose blocks hold all that they inherit."""

    source: Script
    imports: list[tuple[Import, "Linked"]] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    by_name: dict[str, Block] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    templates: dict[Origin, tuple[str, bool]] = field(default_factory=dict)
    """The element that each overlay element copies, and whether the script or its imports have a block of that name."""
    respellings: dict[Finding, str] = field(default_factory=dict)
    work: int = 0

    def spend(self, statements: int, line: int) -> None:
        """Count work against the limit: inheritance and variables can make a short script huge."""
        self.work += statements
        check_limit("objects", self.work, "statements after expansion", path=self.source.path, line=line)

    def all_imports(self) -> Iterator[tuple[Import, "Linked"]]:
        """Nearest first. OGRE lets a script see what its imports import."""
        seen, pending = {self}, deque([self])
        while pending:
            for request, linked in pending.popleft().imports:
                yield request, linked
                if linked not in seen:
                    seen.add(linked)
                    pending.append(linked)

    def fault(self, rule: str, message: str, line: int, where: str) -> None:
        self.findings.append(Finding(rule, "error", message, self.source.path, line, where=where))


class Linker:
    """Links each script once. `imported` must give the same object whenever it is asked for the same file."""

    def __init__(self, imported: Callable[[str], Script | None]) -> None:
        self._imported = imported
        self._done: dict[Script, Linked] = {}

    def link(self, script: Script) -> Linked:
        for circle in self._circles(script):
            try:
                self._done |= {member: self._link_one(member) for member in circle}
            except LimitError as error:
                # Kept, so that each script that imports this one does not do all that work again.
                self._done |= {member: Linked(member, findings=[error.finding]) for member in circle}
                raise
        return self._done[script]

    def _circles(self, script: Script) -> Iterator[list[Script]]:
        """Strongly connected groups, imported ones first. They are the same whichever script is asked for first."""
        chain = [] if script in self._done else [(script, iter(script.imports))]
        unfinished, starts = {script: 0}, [0]
        while chain:
            current, requests = chain[-1]
            request = next(requests, None)
            if request is None:
                chain.pop()
                if starts[-1] == unfinished[current]:
                    yield [unfinished.popitem()[0] for _ in range(starts.pop(), len(unfinished))]
            elif (other := self._imported(request.source)) in unfinished:
                while starts[-1] > unfinished[other]:
                    starts.pop()
            elif other and other not in self._done:
                check_limit("nesting", len(chain), "nested imports", path=current.path, line=request.line)
                starts.append(len(unfinished))
                unfinished[other] = starts[-1]
                chain.append((other, iter(other.imports)))

    def _link_one(self, script: Script) -> Linked:
        linked = Linked(script, findings=list(script.findings))
        is_complete = True
        for request in script.imports:
            other = self._imported(request.source)
            if other is None or other not in self._done:
                is_complete = False
                if other is not None:
                    message = f"the import of '{request.source}' leads back to this script"
                    linked.fault("script/import-cycle", message, request.line, request.source)
                continue
            if request.target != "*" and request.target not in self._done[other].by_name:
                message = f"'{request.source}' defines no '{request.target}' to import"
                linked.fault("script/missing-base", message, request.line, request.target)
            linked.imports.append((request, self._done[other]))
        _Inheritor(linked, report_missing=is_complete).run()
        return linked


class _Inheritor:
    def __init__(self, linked: Linked, *, report_missing: bool) -> None:
        self._linked = linked
        self._report_missing = report_missing
        self._own = {block.name: block for block in linked.source.blocks}
        self._finished: dict[Block, Block] = {}
        self._bare: dict[Block, Block] = {}
        self._found_in_imports: dict[str, Block | None] = {}

    def run(self) -> None:
        for block in self._linked.source.blocks:
            finished = self._finished[block] = self._finish(block, ChainMap(), 1, inherit=True)
            self._linked.blocks.append(finished)
            self._linked.by_name[block.name] = finished

    def _finish(self, block: Block, outer: Scope, depth: int, *, inherit: bool) -> Block:
        if block.size:
            return block
        for name in block.bases if inherit else ():
            if base := self._template(name, block) if block.kind in ELEMENTS else self._base(name, block):
                block = self._overlay(base, block, outer, depth)
        children = block.children
        if children:
            scope = outer.new_child(block.variables)
            children = [self._finish(child, scope, depth + 1, inherit=inherit) for child in children]
        properties = _merged(block)
        size = 1 + len(properties) + sum(child.size for child in children)
        return replace(block, properties=properties, children=children, inherited=(), size=size)

    def _template(self, name: str, element: Block) -> Block | None:
        """An overlay element inherits only from an abstract block. Any other base is an element that OGRE copies."""
        base = self._own.get(name) or self._search_imports(name, element.origin.line)
        if base and base.abstract:
            return self._base(name, element)
        self._linked.templates[element.origin] = name, base is not None
        return None

    def _base(self, name: str, heir: Block) -> Block | None:
        own = self._own.get(name)
        if own in self._finished:
            return self._finished[own]
        if own is not None:
            if own.bases:
                message = f"the base '{name}' is not defined above, so it passes on nothing that it inherits"
                finding = Finding("script/late-base", "note", message, heir.origin.path, heir.origin.line, where=name)
                self._linked.findings.append(finding)
            if own not in self._bare:
                self._bare[own] = self._finish(own, ChainMap(), 1, inherit=False)
            return self._bare[own]
        if name not in self._found_in_imports:
            self._found_in_imports[name] = self._search_imports(name, heir.origin.line)
        base = self._found_in_imports[name]
        if base is None and self._report_missing:
            self._say_missing(name, heir)
        return base

    def _say_missing(self, name: str, heir: Block) -> None:
        linked, alike = self._linked, self._spellings.get(name.lower(), set()) - {heir.name}
        cause = "is neither defined in this script nor imported"
        if name.startswith('"'):
            cause = "is in quotes, which OGRE takes for part of the name"
        elif alike:
            cause = f"exists only in another letter case, as '{min(alike)}'"
        linked.fault("script/missing-base", f"the base '{unquoted(name)}' {cause}", heir.origin.line, unquoted(name))
        if len(alike) == 1:
            linked.respellings[linked.findings[-1]] = min(alike)

    @cached_property
    def _spellings(self) -> dict[str, set[str]]:
        """The names that can be a base, by their lower case."""
        names = list(self._own)
        for request, other in self._linked.all_imports():
            names += [name for name in other.by_name if request.target in ("*", name)]
            self._linked.spend(len(other.by_name), request.line)
        found: dict[str, set[str]] = {}
        for name in names:
            found.setdefault(name.lower(), set()).add(name)
        return found

    def _search_imports(self, name: str, line: int) -> Block | None:
        for request, other in self._linked.all_imports():
            self._linked.spend(1, line)
            if request.target in ("*", name) and name in other.by_name:
                return other.by_name[name]
        return None

    def _overlay(self, base: Block, heir: Block, outer: Scope, depth: int) -> Block:
        """The heir with the base beneath it. It recurses no deeper than `DEEPEST_BLOCK`."""
        self._linked.spend(_weight(base) + _weight(heir), heir.origin.line)
        variables = {name: value for name, value in base.variables.items() if name not in outer} | heir.variables
        children = heir.children
        if base.children and depth < DEEPEST_BLOCK:
            children = self._overlay_children(base, heir, outer.new_child(variables), depth + 1)
        inherited = (*heir.inherited, *base.properties)
        return replace(heir, children=children, variables=variables, inherited=inherited, size=0)

    def _overlay_children(self, base: Block, heir: Block, scope: Scope, depth: int) -> list[Block]:
        own = self._expand_wildcards(base, heir)
        partners = _pair(base.children, own)
        # A block of the base that nothing overrides follows the last one that was overridden.
        after: dict[int, list[Block]] = {}
        position = -1
        for number, child in enumerate(base.children):
            if number in partners:
                position = partners[number]
                own[position] = self._overlay(child, own[position], scope, depth)
            else:
                after.setdefault(position, []).append(child)
        return [*after.get(-1, ()), *(each for at, child in enumerate(own) for each in (child, *after.get(at, ())))]

    def _expand_wildcards(self, base: Block, heir: Block) -> list[Block]:
        """`pass *` stands for a copy of itself for each of the base's passes that it matches."""
        own = []
        for child in heir.children:
            if "*" not in child.name:
                own.append(child)
                continue
            self._linked.spend(len(base.children) * (1 + child.name.count("*")), child.origin.line)
            matches = (each for each in base.children if each.kind == child.kind and _matches(each.name, child.name))
            own += [replace(child, name=each.name) for each in matches]
        return own


def _weight(block: Block) -> int:
    return 2 + len(block.properties) + len(block.inherited) + len(block.children) + len(block.variables)


def _matches(name: str, pattern: str) -> bool:
    first, *middle, last = pattern.split("*")
    position = len(first) if name.startswith(first) else -1
    for part in middle:
        found = name.find(part, position) if position >= 0 else -1
        position = found + len(part) if found >= 0 else -1
    return position >= 0 and name.endswith(last, position)


def _pair(theirs: list[Block], own: list[Block]) -> dict[int, int]:
    """Which of a base's blocks each of the heir's overrides: by name, and unnamed ones in order."""
    free: dict[tuple[str, str], deque[int]] = {}
    for number, child in enumerate(theirs):
        free.setdefault((child.kind, child.name), deque()).append(number)
    partners: dict[int, int] = {}
    last_named = 0
    for position, child in enumerate(own):
        waiting = free.get((child.kind, child.name), deque())
        while waiting and not child.name and waiting[0] < last_named:
            waiting.popleft()
        if waiting:
            number = waiting.popleft()
            partners[number] = position
            last_named = max(last_named, number) if child.name else last_named
    return partners


def _merged(block: Block) -> list[Property]:
    """Only the last few of each property stay, so that a long chain of heirs does not grow.

    The very last is not enough: OGRE skips it if it is faulty.
    """
    if not block.inherited:
        return block.properties
    later: Counter[tuple[str, ...]] = Counter()
    kept = []
    for each in reversed((*block.inherited, *block.properties)):
        is_compositor_texture = each.name == "texture" and block.kind == "technique"
        adds = is_compositor_texture or _CUMULATIVE.fullmatch(each.name) or "vertexcolour" in each.values
        key = (each.name, *each.values) if adds else (each.name,)
        if later[key] <= _MOST_OVERRIDDEN:
            later[key] += 1
            kept.append(each)
    return kept[::-1]
