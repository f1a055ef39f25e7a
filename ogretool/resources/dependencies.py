"""All that an asset needs, directly or through what it names, and where each thing was found."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding
from ogretool.model.material import Reference
from ogretool.resources.bundle import Bundle, load_referenced
from ogretool.resources.lookup import Located, locate, with_cube_faces
from ogretool.resources.places import Entry
from ogretool.resources.references import generated_references, mesh_references, references_of, skeleton_references
from ogretool.resources.shader_sources import included_sources


@dataclass(slots=True)
class Dependency:
    reference: Reference
    """The first use of it."""
    located: Located
    fault: Finding | None = None
    """Why the file that was found cannot be read."""


class DependencyWalk:
    """Breadth first, each thing once. Later calls yield only what earlier ones did not."""

    def __init__(self, bundle: Bundle[Any]) -> None:
        self._bundle = bundle
        self._seen: set[tuple[str, str]] = set()
        self._scripts: set[Entry] = set()

    def follow(self, references: list[Reference]) -> list[Dependency]:
        found = []
        pending = deque(references)
        while pending:
            for reference in self._unseen(pending.popleft()):
                dependency = Dependency(reference, Located("generated"))
                found.append(dependency)
                try:
                    pending += self._resolve(dependency)
                except AssetError as error:
                    dependency.fault = error.finding
        return found

    def _unseen(self, reference: Reference) -> list[Reference]:
        if (reference.kind, reference.name) in self._seen:
            return []
        parts = with_cube_faces(reference, self._bundle.resources)
        unseen = [each for each in parts if (each.kind, each.name) not in self._seen]
        self._seen.update((each.kind, each.name) for each in (reference, *parts))
        return unseen

    def _resolve(self, dependency: Dependency) -> list[Reference]:
        """Locate it, and return what it names in turn."""
        bundle, kind, name = self._bundle, dependency.reference.kind, dependency.reference.name
        if kind == "mesh" and name in bundle.generated.meshes:
            return mesh_references(bundle.generated.meshes[name], bundle.path)
        if kind == "skeleton" and name in bundle.generated.skeletons:
            return skeleton_references(bundle.generated.skeletons[name], bundle.path)
        if kind == "material" and name in bundle.generated.materials:
            return generated_references(bundle.generated.materials[name], bundle.path)
        if kind != "material" and name in bundle.generated.files:
            return []
        located = dependency.located = locate(dependency.reference, bundle.resources)
        if located.entry is None:
            return []
        if located.definition:
            return [*self._imports(located.entry), *located.definition.references]
        if kind == "script":
            return self._imports(located.entry)
        if kind in ("mesh", "skeleton"):
            return references_of(load_referenced(located.entry, kind, bundle.resources))
        return included_sources(located.entry, bundle.resources) if kind == "source" else []

    def _imports(self, script: Entry) -> list[Reference]:
        if script in self._scripts:
            return []
        self._scripts.add(script)
        return self._bundle.resources.scripts.compiled(script).content.imports
