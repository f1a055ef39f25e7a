"""What to say about a reference that OGRE could not follow."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from weakref import WeakKeyDictionary

from ogretool.checks.assets import rules
from ogretool.checks.assets.images import TEXTURE_SUFFIXES
from ogretool.checks.rule import Rule
from ogretool.core.findings import Finding
from ogretool.core.names import NameIndex, nearest_name
from ogretool.formats.material_script import SCRIPT_SUFFIXES
from ogretool.model.material import DefinitionKind, Reference
from ogretool.resources.library import Resources, is_definition
from ogretool.resources.lookup import Located, is_reached_from_beside
from ogretool.resources.places import Place

_MISSING: dict[str, Rule] = {
    "mesh": rules.MISSING_MESH,
    "skeleton": rules.MISSING_SKELETON,
    "material": rules.MISSING_MATERIAL,
    "texture": rules.MISSING_TEXTURE,
    "cube-map": rules.MISSING_TEXTURE,
    "particle-system": rules.MISSING_PARTICLE_SYSTEM,
    "compositor": rules.MISSING_COMPOSITOR,
    "overlay-element": rules.MISSING_TEMPLATE,
    "font": rules.MISSING_FONT,
    "font-file": rules.MISSING_FONT,
    "script": rules.MISSING_IMPORT,
    "data": rules.MISSING_LEVEL_DATA,
}
_SUFFIXES = {
    "mesh": (".mesh",),
    "skeleton": (".skeleton",),
    "script": SCRIPT_SUFFIXES,
    "font-file": (".ttf", ".otf", ".ttc"),
    "texture": TEXTURE_SUFFIXES,
    "cube-map": TEXTURE_SUFFIXES,
}
_KNOWN_SUFFIXES = (".scene", ".bscene", ".xml", *(suffix for each in _SUFFIXES.values() for suffix in each))
_QUAKE_MODELS = (".md3", ".ase")
_MOST_SCRIPTS = 4

_indexes: WeakKeyDictionary[Place, dict[str, NameIndex]] = WeakKeyDictionary()


def reference_findings(reference: Reference, uses: int, located: Located, resources: Resources) -> Iterator[Finding]:
    """`reference` is the first of `uses` to one name in one file."""
    verdict = _verdict(reference, located, resources)
    if verdict:
        rule, fault, advice = verdict
        others = f" and {uses - 1:,} more" if uses > 1 else ""
        users = f" (used by {reference.user}{others})" if reference.user else ""
        message = f"{reference.kind.replace('-', ' ')} '{reference.name}' {fault}{users}{advice}"
        yield rule.found(message, path=reference.path, line=reference.line, where=reference.name)


def _verdict(reference: Reference, located: Located, resources: Resources) -> tuple[Rule, str, str] | None:
    status, entry = located.status, located.entry
    if status == "missing" and reference.role == "submesh" and (reference.path or "").lower().endswith(_QUAKE_MODELS):
        is_known = resources.game.shader(reference.name) or resources.game.image(reference.name)
        return None if is_known else (rules.MISSING_MESH_MATERIAL, "is no shader or image of the game", "")
    if status == "missing":
        return _missing(reference, resources)
    if entry is None:
        return None
    if status == "other-case":
        return rules.WRONG_CASE, f"exists only in another letter case, as {entry.name}", ""
    if status == "other-folder" and is_reached_from_beside(reference.name, entry, resources.places):
        return rules.PARENT_FOLDER, "is reached through '../', which only OGRE 14 follows", ""
    if status == "other-folder":
        verb = "is defined only in another folder, by" if located.definition else "exists only in another folder, as"
        return rules.WRONG_FOLDER, f"{verb} {entry.name}", ""
    # An XML mesh is compiled together with its XML skeleton.
    if status == "uncompiled" and not (reference.path or "").lower().endswith(".mesh.xml"):
        return rules.UNCOMPILED, f"exists only as {entry.name}, which OGRE does not load", ""
    if "\\" in reference.name and not located.definition:
        return rules.BACKSLASH, "has a backslash in its name, which works only on Windows", ""
    return None


def _missing(reference: Reference, resources: Resources) -> tuple[Rule, str, str]:
    kind = reference.kind
    rule = _MISSING.get(kind, rules.MISSING_PROGRAM)
    name, near = _sought_name(reference), nearest_spelling(reference, resources)
    advice = f"; did you mean '{near}'?" if near else ""
    if rule is rules.MISSING_MATERIAL and reference.role == "submesh":
        rule = rules.MISSING_MESH_MATERIAL
    if rule is rules.MISSING_TEXTURE and "." not in name and f"'{name.lower()}." not in advice.lower():
        return rules.RUN_TIME_TEXTURE, "is no file, so the application has to make it", ""
    if not is_definition(kind):
        if _is_link_to_elsewhere(name, reference, resources):
            return rule, "is a link to a file outside the folders searched, which is not followed", ""
        return rule, "is missing", advice
    lost = _loss(kind, name, resources)
    return (rule, lost, "") if lost else (rule, "is not defined in any script", advice)


def _sought_name(reference: Reference) -> str:
    return reference.name if is_definition(reference.kind) else reference.name.replace("\\", "/").rpartition("/")[2]


def nearest_spelling(reference: Reference, resources: Resources) -> str | None:
    """The name that a missing one may have been meant for."""
    name = _sought_name(reference)
    candidates = {each for place in resources.places for each in _index(place, reference, resources).near(name)}
    candidates.discard(name)
    if is_definition(kind := reference.kind):  # the index also has names that scripts only mention
        candidates = {each for each in candidates if resources.scripts.find(kind, each)}
    elif kind == "source":  # one in another language is no cure
        candidates = {each for each in candidates if Path(each).suffix == Path(name).suffix}
    # A shared extension would make any two short names look alike.
    stem = name.rpartition(".")[0] or name
    by_stem = {
        each.rpartition(".")[0] or each: each
        for each in sorted(candidates, key=lambda each: (each[-3:] == name[-3:], each))
    }
    near = nearest_name(stem, by_stem)
    return by_stem[near] if near else None


def _is_link_to_elsewhere(name: str, reference: Reference, resources: Resources) -> bool:
    folders = [Path(reference.path or "").parent, *(place.path for place in resources.places)]
    return any(os.path.islink(folder / name) and os.path.isfile(folder / name) for folder in folders)  # noqa: PTH113, PTH114


def _loss(kind: DefinitionKind, name: str, resources: Resources) -> str | None:
    """Why a script that has the name does not define it."""
    for entry in islice(resources.scripts.mentioning(kind, name), _MOST_SCRIPTS):
        script = resources.scripts.compiled(entry)
        if (kind, name) in script.content.abstract:
            return f"is only a base for others: {entry.name} makes it abstract"
        dropped = (each for each in script.findings if each.rule == "script/dropped-block")
        if fault := next((each for each in dropped if (each.where or "").endswith(f" '{name}'")), None):
            return f"is lost to the fault at {entry.name}:{fault.line}"
        if script.syntax_error:
            return f"is lost to the syntax error at {entry.name}:{script.syntax_error.line}"
    return None


def _index(place: Place, reference: Reference, resources: Resources) -> NameIndex:
    indexes, kind = _indexes.setdefault(place, {}), reference.kind
    if kind not in indexes:
        if is_definition(kind):
            indexes[kind] = NameIndex(resources.scripts.likely_names(place, kind))
        else:
            names = (name.rpartition("/")[2] for name in place.names_in_reach())
            wanted = _SUFFIXES.get(kind)
            indexes[kind] = NameIndex(
                name for name in names if name.lower().endswith(wanted or _KNOWN_SUFFIXES) == (wanted is not None)
            )
    return indexes[kind]
