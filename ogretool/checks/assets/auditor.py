"""Follows an asset's references to their ends. Each shared mesh, script and image is read once."""

import os
from collections import Counter, deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ogretool.checks.assets import rules
from ogretool.checks.assets.images import ImageFacts, codec_needed, examine_image, level_images
from ogretool.checks.assets.meshes import MeshFacts, lacking_uv_set, nameless_materials, uv_findings
from ogretool.checks.assets.references import reference_findings
from ogretool.checks.assets.scripts import ScriptFaults, order_finding
from ogretool.checks.assets.usage import Sightings, is_entry_point, spot_of
from ogretool.checks.catalogue import checks_for
from ogretool.checks.config import Budgets, Config
from ogretool.checks.roles import IMAGE_SUFFIXES
from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding
from ogretool.model.material import Reference
from ogretool.model.material.script import Definition
from ogretool.model.scene import Entity, Scene, SkyBox
from ogretool.resources.bundle import Bundle, load_referenced
from ogretool.resources.library import Resources, is_definition
from ogretool.resources.lookup import Located, locate, with_cube_faces
from ogretool.resources.places import Entry
from ogretool.resources.references import generated_references, mesh_references, references_of
from ogretool.resources.shader_sources import included_sources

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh

_SUFFIXES = {"mesh": (".mesh", ".mesh.xml"), "skeleton": (".skeleton", ".skeleton.xml"), "texture": IMAGE_SUFFIXES}


@dataclass(frozen=True, slots=True)
class _Visited:
    """What is kept of a mesh or skeleton that some asset names."""

    facts: MeshFacts = field(default_factory=MeshFacts)
    references: list[Reference] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def _identity(path: str) -> str:
    return os.path.abspath(path)  # noqa: PTH100


class Auditor:
    """Files in `checked` answer for themselves. Of any other that is reached, only what breaks its user is said."""

    def __init__(self, checked: frozenset[str]) -> None:
        self._checked = checked
        self._scripts = ScriptFaults()
        self._seen = Sightings()
        self._visited: dict[tuple[str, Config], _Visited] = {}
        self._images: dict[tuple[str, bool], ImageFacts | Finding] = {}
        self._located: dict[tuple[Resources, str, str], Located] = {}
        self._followed: set[tuple[Resources, Config, str, str]] = set()

    def take_sightings(self) -> Sightings:
        """Those since the last call."""
        seen, self._seen = self._seen, Sightings()
        return seen

    def bundle_findings(self, bundle: Bundle[Any], config: Config) -> Iterator[Finding]:
        references, made = references_of(bundle), bundle.generated
        for mesh in made.meshes.values():
            references += mesh_references(mesh, bundle.path)
        for material in made.materials.values():
            references += generated_references(material, bundle.path)
        in_memory: dict[str, Container[str]] = {
            "mesh": made.meshes,
            "material": made.materials,
            "skeleton": made.skeletons,
        }
        outside = [each for each in references if each.name not in in_memory.get(each.kind, made.files)]
        yield from self._follow((each for each in outside if each.role != "terrain"), bundle.resources, config)
        if config.is_on(rules.UNUSED.name):
            found = (self.locate(each, bundle.resources).entry for each in outside if each.role == "terrain")
            self._seen.files.update(_identity(entry.path) for entry in found if entry)
        if bundle.kind == "mesh":
            facts = MeshFacts.of(bundle.root)
            self._visited[_identity(bundle.path), config] = _Visited(facts, references)
            yield from uv_findings(facts, bundle, bundle.path)
            yield from nameless_materials(facts)
        elif bundle.kind == "scene":
            yield from self._scene_findings(bundle, config)
        elif bundle.kind == "level":
            yield from self._level_findings(bundle, config)
        if config.budgets != Budgets():
            from ogretool.checks.assets.budgets import budget_findings

            yield from budget_findings(
                bundle, config, lambda mesh: self.mesh_facts(mesh, bundle, config), self.image_memory
            )

    def script_findings(self, entry: Entry, resources: Resources, config: Config) -> Iterator[Finding]:
        script = resources.scripts.compiled(entry)
        yield from self._scripts.of_script(script, resources, config)
        yield from self._follow(script.content.imports, resources, config)
        for definition in script.content.definitions:
            if is_entry_point(definition, config.roots):
                self._seen.files.add(_identity(entry.path))
            yield from self._order_findings(definition, resources)
            yield from self._follow(definition.references, resources, config)

    def image_findings(self, entry: Entry, config: Config, *, decode: bool = True) -> Iterator[Finding]:
        facts = self._image(entry, decode)
        if isinstance(facts, Finding):
            yield facts
            return
        budget = config.budgets.texture_size
        if budget is not None and max(facts.width, facts.height) > budget:
            message = f"{facts.width} x {facts.height} pixels is over the budget of {budget} a side"
            yield rules.TEXTURE_SIZE.found(message, path=entry.path)
        if decode and (need := codec_needed(facts, entry.name)):
            yield rules.IMAGE_CODEC.found(need, path=entry.path)

    def image_memory(self, entry: Entry) -> int:
        facts = self._image(entry, decode=False)
        return 0 if isinstance(facts, Finding) else facts.memory

    def mesh_facts(self, mesh: "str | Mesh", bundle: Bundle[Any], config: Config) -> MeshFacts:
        """Empty for a mesh that is missing or damaged."""
        mesh = bundle.generated.meshes.get(mesh, mesh) if isinstance(mesh, str) else mesh
        if not isinstance(mesh, str):
            return MeshFacts.of(mesh)
        entry = self.locate(Reference("mesh", mesh), bundle.resources).entry
        return self._visit(entry, "mesh", bundle.resources, config).facts if entry else MeshFacts()

    def locate(self, reference: Reference, resources: Resources) -> Located:
        key = (resources, reference.kind, reference.name)
        if key not in self._located:
            self._located[key] = locate(reference, resources)
        return self._located[key]

    def _follow(self, references: Iterable[Reference], resources: Resources, config: Config) -> Iterator[Finding]:
        pending = deque([references])
        while pending:
            group = [part for each in pending.popleft() for part in with_cube_faces(each, resources)]
            uses = Counter((each.kind, each.name, each.role) for each in group)
            for reference in group:
                if count := uses.pop((reference.kind, reference.name, reference.role), 0):
                    located = self.locate(reference, resources)
                    yield from self._reference_findings(reference, count, located, resources)
                    key = (resources, config, reference.kind, reference.name)
                    if key not in self._followed:
                        self._followed.add(key)
                        findings, further = self._look_into(reference, located, resources, config)
                        yield from findings
                        pending.append(further)

    def _reference_findings(
        self, reference: Reference, uses: int, located: Located, resources: Resources
    ) -> list[Finding]:
        """Whether one in a script matters is known only when all files have been seen."""
        if reference.role == "script":
            findings = list(reference_findings(reference._replace(user=None), uses, located, resources))
            return self._doubt(reference, findings)
        if is_definition(reference.kind) and reference.path:
            self._seen.add_user((reference.kind, reference.name), reference.path)
        return list(reference_findings(reference, uses, located, resources))

    def _doubt(self, reference: Reference, findings: list[Finding]) -> list[Finding]:
        if findings:
            self._seen.doubtful[spot_of(reference.path, reference.line, reference.name)] = reference
        return findings

    def _look_into(
        self, reference: Reference, located: Located, resources: Resources, config: Config
    ) -> tuple[Iterable[Finding], list[Reference]]:
        """The faults of what a reference leads to, and what it names in turn."""
        entry, kind = located.entry, reference.kind
        if entry is None:
            # A script that was meant to define it may have lost it to a syntax error.
            meant = resources.scripts.mentioning(kind, reference.name) if is_definition(kind) else ()
            scripts = (resources.scripts.compiled(each) for each in meant if _identity(each.path) not in self._checked)
            return [error for script in scripts for error in self._scripts.errors(script, config)], []
        self._seen.files.add(_identity(entry.path))
        name = entry.name.lower()
        is_what_it_seems = name.endswith(_SUFFIXES.get(kind, ""))
        if is_what_it_seems and _identity(entry.path) in self._checked:
            return (), []
        if kind in ("texture", "cube-map"):
            return self.image_findings(entry, config), []
        if kind in ("mesh", "skeleton"):
            visited = self._visit(entry, kind, resources, config)
            fit = uv_findings(visited.facts, Bundle(None, "mesh", resources), entry.path)
            return [*visited.findings, *fit], visited.references
        if kind in ("source", "font-file", "data"):
            return (), included_sources(entry, resources) if kind == "source" else []
        script, definition = resources.scripts.compiled(entry), located.definition
        findings = self._scripts.errors(script, config)
        imports = script.content.imports if self._scripts.is_new("imports", script, config) else []
        if definition is None:
            return findings, imports
        findings += self._scripts.of_definition(script, definition, resources, config)
        findings += self._order_findings(definition, resources)
        return findings, imports + definition.references

    def _order_findings(self, user: Definition, resources: Resources) -> Iterator[Finding]:
        for reference in user.references:
            used = self.locate(reference, resources).definition if reference.is_early else None
            if used and (finding := order_finding(reference, user, used)):
                yield from self._doubt(reference, [finding])

    def _visit(self, entry: Entry, kind: str, resources: Resources, config: Config) -> _Visited:
        key = (_identity(entry.path), config)
        if key not in self._visited:
            try:
                bundle = load_referenced(entry, kind, resources)
                errors = [] if key[0] in self._checked else _errors_of(bundle, config)
                facts = MeshFacts.of(bundle.root) if kind == "mesh" else MeshFacts()
                self._visited[key] = _Visited(facts, references_of(bundle), errors)
            except AssetError as error:
                self._visited[key] = _Visited(findings=[replace(error.finding, path=error.path or entry.path)])
        return self._visited[key]

    def _image(self, entry: Entry, decode: bool) -> ImageFacts | Finding:
        key = (_identity(entry.path), decode)
        if key not in self._images:
            try:
                self._images[key] = examine_image(entry, decode=decode)
            except AssetError as error:
                rule = rules.UNREADABLE_IMAGE.name if error.rule == AssetError.default_rule else error.rule
                self._images[key] = replace(error.finding, rule=rule)
        return self._images[key]

    def _scene_findings(self, bundle: Bundle[Scene], config: Config) -> Iterator[Finding]:
        seen = set()
        for node, entity in bundle.root.objects(Entity):
            key = (entity.mesh, entity.material, *entity.submesh_materials.items())
            if (entity.material or entity.submesh_materials) and key not in seen:
                seen.add(key)
                for number, part in enumerate(self.mesh_facts(entity.mesh, bundle, config).parts):
                    name = entity.material_of(number, part.material)
                    if name != part.material and (lack := lacking_uv_set(bundle.material(name), part)):
                        yield rules.MISSING_UV_SET.found(lack, line=entity.line, where=entity.name or node.name)
        for sky in bundle.root.skies:
            material = bundle.material(sky.material) if isinstance(sky, SkyBox) and sky.active else None
            if material and not any(unit.cubic for first in material.passes[:1] for unit in first.units[:1]):
                message = f"the sky box's material '{material.name}' does not start with a cube map"
                yield rules.SKY_NOT_CUBIC.found(message, line=sky.line, where=material.name)

    def _level_findings(self, bundle: Bundle[Any], config: Config) -> Iterator[Finding]:
        from ogretool.resources.game import loaded_shaders

        definitions = (each for name in loaded_shaders(bundle.root) for each in bundle.resources.game.definitions(name))
        self._seen.files.update(_identity(each.path) for each in definitions if each.path)
        for entry in level_images(bundle):
            identity = _identity(entry.path)
            self._seen.files.add(identity)
            if identity not in self._checked:
                # Decoding a whole game's art would take far longer than all other checks together.
                yield from self.image_findings(entry, config, decode=False)


def _errors_of(bundle: Bundle[Any], config: Config) -> list[Finding]:
    findings = [*bundle.report.findings]
    for check in checks_for(bundle.kind):
        findings += check(bundle, config.settings)
    errors = (each for each in findings if config.severity_of(each.rule) == "error")
    return [replace(each, path=each.path or bundle.path) for each in errors]
