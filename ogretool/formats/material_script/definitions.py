"""From linked blocks to what they define, with variables expanded."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import Any

from ogretool.core.findings import Finding, Report, Severity
from ogretool.core.limits import check_limit
from ogretool.core.names import did_you_mean
from ogretool.formats.material_script.inheritance import Linked, Scope
from ogretool.formats.material_script.properties import (
    KNOWN_PROPERTIES,
    MATERIAL_SETTERS,
    PASS_SETTERS,
    UNIT_SETTERS,
    Setter,
    TextureNameError,
    words,
)
from ogretool.formats.material_script.syntax import Block, Origin, Property, Variable, split_value, unquoted
from ogretool.model.material import (
    BUILT_IN_MATERIALS,
    Definition,
    DefinitionKind,
    FileKind,
    Material,
    MaterialScript,
    Pass,
    Reference,
    TextureUnit,
)

_STAGES = words("vertex fragment geometry tessellation_hull tessellation_domain compute mesh task")
_PROGRAMS = frozenset(f"{stage}_program" for stage in _STAGES)
_SHADOW_PROGRAMS = {f"shadow_{side}_{stage}_program" for side in ("caster", "receiver") for stage in _STAGES}
_PROGRAM_REFS = frozenset(f"{program}_ref" for program in _PROGRAMS | _SHADOW_PROGRAMS)

DEFINED_BY: dict[str, DefinitionKind] = {
    "material": "material",
    "particle_system": "particle-system",
    "sampler": "sampler",
    "shared_params": "shared-params",
    **dict.fromkeys(_PROGRAMS, "program"),
}
_KNOWN_BLOCKS = {
    "": words("compositor technique pass texture_unit font overlay overlay_element hlms").union(DEFINED_BY),
    "material": words("technique"),
    "technique": words("pass"),
    "pass": words("texture_unit rtshader_system") | _PROGRAM_REFS | _PROGRAMS,
    "texture_unit": words("texture_source rtshader_system"),
}
_NAMING_PROPERTIES: dict[str, DefinitionKind | FileKind] = {
    "material": "material",
    "shadow_caster_material": "material",
    "shadow_receiver_material": "material",
    "image": "texture",
    "delegate": "program",
    "source": "source",
    "sampler_ref": "sampler",
    "shared_params_ref": "shared-params",
}
_PARTICLE_PARTS = {
    "emitter": words("Point Box Ellipsoid HollowEllipsoid Cylinder Ring"),
    "affector": words("""LinearForce ColourFader ColourFader2 ColourImage ColourInterpolator Scaler Rotator
        DirectionRandomiser DeflectorPlane TextureAnimator"""),
}
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_IMAGE_PROPERTIES = ("texture", "anim_texture", "cubic_texture")
_MOST_SUBSTITUTIONS = 100
_MOST_HINTS = 100
_SHORT_TEXT = 64


def read_definitions(linked: Linked, report: Report) -> MaterialScript:
    source = linked.source
    concrete = [block for block in linked.blocks if not block.abstract]
    size = sum(block.size for block in concrete)
    check_limit("objects", size, "statements after inheritance", path=source.path, line=1)
    reader = _Reader(linked)
    definitions = [each for block in concrete if (each := reader.definition(block))]
    report.findings += [*linked.findings, *reader.findings.values()]
    imports = [Reference("script", each.source, source.path, each.line) for each in source.imports]
    abstract = {
        (DEFINED_BY[each.kind], each.name) for each in source.blocks if each.abstract and each.kind in DEFINED_BY
    }
    return MaterialScript(definitions, imports, abstract)


class _Reader:
    def __init__(self, linked: Linked) -> None:
        self._linked = linked
        self.findings: dict[tuple[Origin, str], Finding] = {}
        self._globals: dict[str, Variable] = {}
        for _, other in linked.all_imports():
            linked.spend(len(other.source.variables), 1)
            self._globals.update(other.source.variables)
        self._globals.update(linked.source.variables)
        self._start(Origin(linked.source.path, 1, ""))

    def _start(self, origin: Origin) -> None:
        self._origin = origin
        self._references: dict[tuple[str, str], Reference] = {}
        self._aliases: dict[str, Property] = {}

    def definition(self, block: Block) -> Definition | None:
        self._start(block.origin)
        kind = DEFINED_BY.get(block.kind)
        if not self._is_known(block, "") or kind is None:
            return None
        if not block.name:
            self._say("error", "script/syntax", f"this {block.kind} has no name", block.origin, block.kind)
            return None
        scope, (path, line, _) = ChainMap(block.variables, self._globals), block.origin
        if kind != "material":
            self._other(block, scope)
            return Definition(kind, block.name, list(self._references.values()), path, line)
        if block.name in BUILT_IN_MATERIALS:
            message = "OGRE itself defines a material of this name"
            self._say("error", "script/duplicate-name", message, block.origin, block.name)
        passes = self._passes(block, scope)
        material = Material(block.name, passes, list(self._references.values()), path, line)
        return Definition(kind, block.name, material.references, path, line, material)

    def _passes(self, material: Block, scope: Scope) -> list[Pass]:
        """Those of the first technique. The others are read for their faults and references."""
        properties = self._properties(material, scope)
        self._apply(properties, material, MATERIAL_SETTERS)
        for each in properties:
            if each.name == "set_texture_alias" and len(each.values) == 2:
                self._aliases.setdefault(each.values[0], each)
        techniques = []
        for technique, inner in self._children(material, scope):
            self._properties(technique, inner)
            techniques.append([self._pass(*child) for child in self._children(technique, inner)])
        return techniques[0] if techniques else []

    def _pass(self, block: Block, scope: Scope) -> Pass:
        result = Pass()
        self._apply(self._properties(block, scope), result, PASS_SETTERS)
        for child, inner in self._children(block, scope):
            if child.kind == "texture_unit":
                result.units.append(self._unit(child, inner))
            else:
                self._other(child, inner)
        return result

    def _unit(self, block: Block, scope: Scope) -> TextureUnit:
        unit, alias, source = TextureUnit(), block.name, None
        properties = self._properties(block, scope)
        self._apply(properties, unit, UNIT_SETTERS)
        for each in properties:
            alias = each.values[0] if each.name == "texture_alias" else alias
            source = each if each.name in _IMAGE_PROPERTIES else source
        if alias in self._aliases:
            source = self._aliases[alias]
            unit.images = [source.values[1]]
        if source:
            self._linked.spend(len(unit.images), source.origin.line)
            for image in unit.images:
                self._refer("cube-map" if unit.cubic and len(unit.images) == 1 else "texture", image, source.origin)
        for child in self._children(block, scope):
            self._other(*child)
        return unit

    def _other(self, block: Block, scope: Scope) -> None:
        """A block that is read only for the names in it and in its own blocks."""
        if block.kind in _PROGRAM_REFS and block.name:
            name = self._expanded(Property(block.kind, (block.name,), block.origin), scope)
            for value in name.values[:1]:
                self._refer("program", value, name.origin)
        for part, inner in ((block, scope), *self._children(block, scope)):
            self._check_particle_type(part)
            for each in self._properties(part, inner):
                if part.kind == "rtshader_system":
                    for kind, image in _shader_system_images(each):
                        self._refer(kind, image, each.origin)

    def _check_particle_type(self, part: Block) -> None:
        """Plugins add types, so only a slip for one of OGRE's own is a fault."""
        known = _PARTICLE_PARTS.get(part.kind)
        if known and part.name not in known and len(self.findings) < _MOST_HINTS:
            from difflib import get_close_matches

            if get_close_matches(part.name[:_SHORT_TEXT].lower(), [each.lower() for each in known], cutoff=0.85):
                self._unknown(part.origin, part.name, f"a type of {part.kind}", known)

    def _apply(self, properties: list[Property], owner: object, setters: Mapping[str, Setter[Any]]) -> None:
        for each in properties:
            try:
                if each.name in setters:
                    setters[each.name](owner, each.values)
            except TextureNameError as error:
                self._say("error", "script/texture-name", str(error), each.origin, each.name)
            except ValueError as error:
                self._say("warning", "script/bad-value", f"{each.name}: {error}", each.origin, each.name)

    def _properties(self, block: Block, scope: Scope) -> list[Property]:
        """Those that OGRE knows and that have values, as plain words. The names that they hold are noted."""
        known = KNOWN_PROPERTIES.get(block.kind)
        usable = []
        for written in block.properties:
            if known is not None and written.name not in known:
                self._unknown(written.origin, written.name, f"a property of a {block.kind}", known)
            elif not written.values:
                self._say("warning", "script/bad-value", f"{written.name} has no value", written.origin, written.name)
            elif (each := self._expanded(written, scope)).values:
                usable.append(each)
                if number := next(filter(_DECIMAL_COMMA.fullmatch, each.values), None):
                    message = f"{each.name}: '{number}' has a decimal comma, and OGRE reads only what is before it"
                    self._say("warning", "script/bad-value", message, each.origin, each.name)
                if each.name in _NAMING_PROPERTIES:
                    self._refer(_NAMING_PROPERTIES[each.name], each.values[0], each.origin)
        return usable

    def _children(self, block: Block, scope: Scope) -> Iterator[tuple[Block, Scope]]:
        for child in block.children:
            if not child.abstract and self._is_known(child, block.kind):
                yield child, scope.new_child(child.variables) if child.variables else scope

    def _is_known(self, block: Block, parent: str) -> bool:
        known = _KNOWN_BLOCKS.get(parent)
        if known is not None and block.kind not in known:
            self._unknown(block.origin, block.kind, f"a block of a {parent or 'script'}", known)
        return known is None or block.kind in known

    def _expanded(self, written: Property, scope: Scope) -> Property:
        """Without quotes and variables. If a variable gives the first value, its place is where that was set."""
        joined = "".join(written.values)
        if len(joined) > _SHORT_TEXT:
            self._linked.spend(len(written.values) + len(joined) // _SHORT_TEXT, written.origin.line)
        if "$" not in joined and '"' not in joined:
            return written
        values: list[str] = []
        pending, origin, substitutions = list(reversed(written.values)), written.origin, 0
        while pending:
            token = pending.pop()
            if not token.startswith("$") or len(token) == 1:
                values.append(unquoted(token))
            elif token not in scope:
                # It is for the heir to set what its base leaves open.
                place = written.origin if written.origin.owner == self._origin.owner else self._origin
                self._say("error", "script/variable", f"the variable {token} is not set", place, token)
            elif (substitutions := substitutions + 1) > _MOST_SUBSTITUTIONS:
                self._say("error", "script/variable", f"the variable {token} expands without end", origin, token)
                return written._replace(values=())
            else:
                variable = scope[token]
                self._linked.spend(1 + len(variable.text) // 4, origin.line)
                pending += reversed(split_value(variable.text))
                origin = origin if values else variable.origin
        return Property(written.name, tuple(values), origin)

    def _refer(self, kind: DefinitionKind | FileKind, name: str, origin: Origin) -> None:
        self._references.setdefault((kind, name), Reference(kind, name, origin.path, origin.line, origin.owner))

    def _unknown(self, origin: Origin, word: str, role: str, known: frozenset[str]) -> None:
        if (origin, word) not in self.findings:
            hint = did_you_mean(word[:_SHORT_TEXT], known) if len(self.findings) < _MOST_HINTS else ""
            self._say("warning", "script/unknown-word", f"'{word}' is not {role}{hint}", origin, word)

    def _say(self, severity: Severity, rule: str, message: str, origin: Origin, subject: str) -> None:
        """Once for each place in the text, however many materials inherit it."""
        finding = Finding(rule, severity, message, origin.path, origin.line, where=origin.owner or None)
        self.findings.setdefault((origin, subject), finding)


def _shader_system_images(setting: Property) -> list[tuple[FileKind, str]]:
    name, values = setting.name, setting.values
    if name == "triplanarTexturing":
        return [("texture", image) for image in values[3:6]]
    if name == "lighting_stage" and values[0] == "normal_map":
        return [("texture", image) for image in values[1:2]]
    if name in ("lighting_stage", "image_based_lighting") and "texture" in values[:-1]:
        kind: FileKind = "texture" if name == "lighting_stage" else "cube-map"
        return [(kind, values[values.index("texture") + 1])]
    return []
