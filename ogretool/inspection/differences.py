"""What differs between two assets, by meaning."""

import copy
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from ogretool.converters.terrain import terrain_in
from ogretool.core.collector import collector_paused
from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.names import NameMaker
from ogretool.formats.common.numbers import short_float
from ogretool.inspection.dump import part_lines
from ogretool.inspection.facts import embedded_looks, parts_of
from ogretool.inspection.facts.fields import Facts, Part
from ogretool.inspection.facts.values import DEFAULT_TOLERANCE, bulk_change, is_bulk, is_same, spelt
from ogretool.model.scene.names import SceneNames, name_clashes
from ogretool.model.terrain.compass import holds_terrain
from ogretool.operations.manual_objects import bake_manual_objects
from ogretool.resources.bundle import Bundle

_OGRE_MESHES = frozenset(("mesh", "mesh-xml", None))
_GLTF = frozenset(("glb", "gltf"))
_MADE_UP = re.compile(r"_(?:mesh)?\d+\.mesh\Z")
_PLACING = frozenset(("parent", "position", "origin"))


@dataclass(frozen=True, slots=True)
class Change:
    """One fact that differs. A side that lacks it has None; bulk data is given as its size and hash."""

    field: str
    a: Any
    b: Any
    text: str


@dataclass(frozen=True, slots=True)
class Difference:
    change: Literal["added", "removed", "moved", "changed"]
    where: str
    fields: tuple[Change, ...] = ()


def compare(a: Bundle[Any], b: Bundle[Any], tolerance: float = DEFAULT_TOLERANCE) -> list[Difference]:
    """Empty if the two mean the same."""
    a, b = _baked(a), _baked(b)
    if a.format != b.format:
        a, b = (_without_slips(_uniquely_named(each)) for each in (a, b))
    a, b = _as_kind_of(a, b), _as_kind_of(b, a)
    if a.kind != b.kind:
        return [Difference("changed", "the asset", (Change("kind", a.kind, b.kind, f"{a.kind} -> {b.kind}"),))]
    with collector_paused():
        first, second = parts_of(a), parts_of(b)
        # Each format boils materials down in its own way, so only like can be held against like.
        if a.format == b.format or {a.format, b.format} == _GLTF:
            first, second = first + embedded_looks(a, b), second + embedded_looks(b, a)
        elif a.kind == "mesh" and not {a.format, b.format} <= _OGRE_MESHES:
            for part in first + second:
                part.facts.pop("name", None)  # other formats make one up for each submesh, or have none
        if a.kind == "mesh":
            _compare_by_motion(a, b, first[0].facts, second[0].facts, "skeleton")
        return list(_Comparison(a, b, tolerance).between(first, second, ""))


def compare_digests(first: list[Part], second: list[Part]) -> Iterator[Difference]:
    """For parts whose one fact is a `digest`."""
    for old, new in _pairs(first, second):
        if old and new:
            if (a := old.facts["digest"]) != (b := new.facts["digest"]):
                yield Difference("changed", old.label, (Change("digest", a, b, f"{a} -> {b}"),))
        elif part := old or new:
            yield Difference("removed" if old else "added", part.label)


def _compare_by_motion(a: Bundle[Any], b: Bundle[Any], old: Facts, new: Facts, key: str) -> None:
    """An embedded skeleton is named after its file. So in two meshes' facts, what it does replaces its name."""
    if not any(each.root.skeleton in each.generated.skeletons for each in (a, b)):
        return
    from ogretool.inspection.facts.mesh import motion_facts

    for facts, motion in zip((old, new), motion_facts(a, b), strict=True):
        if motion:
            facts.pop(key, None)
            facts |= {f"skeleton {name}": value for name, value in motion.items()}


def _baked(bundle: Bundle[Any]) -> Bundle[Any]:
    """A manual object means the entity that every conversion makes of it. The caller's bundle stays as it was."""
    if bundle.kind != "scene":
        return bundle
    own = replace(bundle.generated, names=copy.deepcopy(bundle.generated.names), meshes=dict(bundle.generated.meshes))
    return bake_manual_objects(replace(bundle, generated=own, report=Report(unread=bundle.report.unread)))


def _uniquely_named(bundle: Bundle[Any]) -> Bundle[Any]:
    """glTF lets names repeat or be absent, and OGRE's formats do not: give each the name that conversion would."""
    if bundle.kind != "scene" or not name_clashes(bundle.root):
        return bundle
    scene = bundle.root.copy()
    names = SceneNames(scene)
    for clash in name_clashes(scene):
        names.settle(clash)
    return replace(bundle, root=scene)


def _without_slips(bundle: Bundle[Any]) -> Bundle[Any]:
    """Unread content with a finding of its own, such as stray bytes, is a matter of its format alone."""
    unread = [each for each in bundle.report.unread if each.said is None]
    return replace(bundle, report=replace(bundle.report, unread=unread))


def _as_kind_of(bundle: Bundle[Any], other: Bundle[Any]) -> Bundle[Any]:
    """A scene is compared with a mesh as all its geometry, and with a terrain as its graph."""
    if bundle.kind == "scene" and other.kind == "terrain" and holds_terrain(bundle.root):
        return bundle.with_root(terrain_in(bundle), "terrain")
    if bundle.kind == "scene" and other.kind == "mesh":
        from ogretool.converters.mesh import scene_to_mesh

        try:
            return scene_to_mesh(bundle)
        except AssetError:  # a scene with nothing to draw is simply another kind of thing
            return bundle
    return bundle


def _pairs(first: list[Part], second: list[Part]) -> Iterator[tuple[Part | None, Part | None]]:
    groups: dict[str, tuple[list[Part], list[Part]]] = {}
    for side, parts in enumerate((first, second)):
        for part in parts:
            groups.setdefault(part.group or part.label, ([], []))[side].append(part)
    for old, new in groups.values():
        if len(old) > 1 or len(new) > 1:
            # Of parts that share a name, the unchanged ones pair off first, so that one removal shifts nothing.
            for likeness in (_content, _label):
                yield from _take_alike(old, new, likeness)
        yield from zip(old, new, strict=False)
        yield from ((part, None) for part in old[len(new) :])
        yield from ((None, part) for part in new[len(old) :])


def _short(value: Any) -> Any:
    """A float32 as the double that prints as it does."""
    if isinstance(value, tuple):
        return tuple(map(_short, value))
    return short_float(value) if isinstance(value, float) else value


def _content(part: Part) -> str:
    return "\n".join(part_lines(part))


def _label(part: Part) -> str:
    return part.label


def _take_alike(old: list[Part], new: list[Part], likeness: Callable[[Part], str]) -> list[tuple[Part, Part]]:
    waiting: dict[str, deque[Part]] = {}
    for part in new:
        waiting.setdefault(likeness(part), deque()).append(part)
    pairs = [(part, alike.popleft()) for part in old if (alike := waiting.get(likeness(part)))]
    taken = {id(part) for pair in pairs for part in pair}
    for parts in (old, new):
        parts[:] = [part for part in parts if id(part) not in taken]
    return pairs


class _Comparison:
    def __init__(self, a: Bundle[Any], b: Bundle[Any], tolerance: float) -> None:
        self._bundles = a, b
        self._tolerance = tolerance
        self._mesh_changes: dict[tuple[str, str], Change | None] = {}

    def between(self, first: list[Part], second: list[Part], owner: str) -> Iterator[Difference]:
        for old, new in _pairs(first, second):
            if old and new:
                if changes := tuple(self._changes(old.facts, new.facts)):
                    is_moved = any(
                        each.field in _PLACING and not is_bulk(old.facts.get(each.field)) for each in changes
                    )
                    yield Difference("moved" if is_moved else "changed", owner + old.label, changes)
                if old.inner or new.inner:
                    yield from self.between(old.inner, new.inner, f"{old.label}: ")
            elif part := old or new:
                yield Difference("removed" if old else "added", owner + part.label)

    def _changes(self, old: Facts, new: Facts) -> Iterator[Change]:
        for key in old | new:
            a, b = old.get(key), new.get(key)
            if type(a) is str and type(b) is str:
                change = self._name_change(key, a, b)
            elif type(a) is type(b) and not is_bulk(a) and a == b:
                continue
            else:
                change = None if is_same(key, a, b, self._tolerance) else self._change(key, a, b)
            if change:
                yield change

    def _change(self, key: str, a: Any, b: Any) -> Change:
        texts = ["nothing" if value is None else spelt(key, value) for value in (a, b)]
        how = bulk_change(a, b, self._tolerance) if is_bulk(a) and is_bulk(b) else None
        old, new = (text if is_bulk(value) else value for text, value in zip(texts, (a, b), strict=True))
        return Change(key, _short(old), _short(new), how or " -> ".join(texts))

    def _name_change(self, key: str, a: str, b: str) -> Change | None:
        if key == "mesh" and self._bundles[0].kind == "scene":
            if (a, b) not in self._mesh_changes:
                self._mesh_changes[a, b] = self._mesh_change(a, b)
            return self._mesh_changes[a, b]
        is_material = "material" in key and not key.startswith(("user_data", "extension"))
        return None if a == b or (is_material and self._are_one_name(a, b, "/")) else self._change(key, a, b)

    def _are_one_name(self, a: str, b: str, joint: str) -> bool:
        """Conversions lead the names of what they make with the output's stem: `Stone` becomes `out/Stone`."""
        stems = [bundle.generated.names.stem + joint for bundle in self._bundles]

        def spellings(name: str) -> set[str]:
            bare = {name, *(name.removeprefix(stem) for stem in stems)}
            bare |= {each.removeprefix(stem) for each in bare for stem in stems}
            return {NameMaker("").material(each) if joint == "/" else NameMaker("").file(each, "") for each in bare}

        return not spellings(a).isdisjoint(spellings(b))

    def _is_renamed(self, a: str, b: str) -> bool:
        """Whether two embedded meshes have other names, beyond what conversions put before them or make up."""
        if not all(name in each.generated.meshes for name, each in zip((a, b), self._bundles, strict=True)):
            return False
        old, new = (
            name.removeprefix(each.generated.names.stem) for name, each in zip((a, b), self._bundles, strict=True)
        )
        return not (a.endswith(new) or b.endswith(old) or _MADE_UP.search(a) or _MADE_UP.search(b))

    def _mesh_change(self, a: str, b: str) -> Change | None:
        """A scene names its meshes, and their files are compared on their own. What a file embeds is part of it."""
        first, second = self._bundles
        is_embedded = a in first.generated.meshes or b in second.generated.meshes
        if a == b and not is_embedded:
            return None
        may_be_same = is_embedded or self._are_one_name(a, b, "_")
        meshes = (first.mesh(a), second.mesh(b)) if may_be_same else (None, None)
        if meshes[0] is None or meshes[1] is None:
            return None if a == b else self._change("mesh", a, b)
        from ogretool.inspection.facts.mesh import mesh_facts

        old, new = mesh_facts(meshes[0]), mesh_facts(meshes[1])
        _compare_by_motion(
            first.with_root(meshes[0], "mesh"), second.with_root(meshes[1], "mesh"), old, new, "mesh skeleton"
        )
        change = next(self._changes(old, new), None)
        if change is None and first.format == second.format and self._is_renamed(a, b):
            return self._change("mesh", a, b)
        return change and Change("mesh", a, b, f"{spelt('', a)} -> {spelt('', b)}, {change.field}: {change.text}")
