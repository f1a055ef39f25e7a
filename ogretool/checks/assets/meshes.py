"""The little that scenes need to know of a mesh, and whether its materials fit it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ogretool.checks.assets.rules import MISSING_UV_SET, NO_MATERIAL
from ogretool.core.findings import Finding
from ogretool.model.material import Material
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh


class PartFacts(NamedTuple):
    material: str
    uv_sets: frozenset[int]
    line: int | None
    offset: int | None


@dataclass(frozen=True, slots=True)
class MeshFacts:
    """Kept in place of the mesh, which may be large."""

    triangles: int = 0
    parts: list[PartFacts] = field(default_factory=list)

    @classmethod
    def of(cls, mesh: "Mesh") -> "MeshFacts":
        from ogretool.model.mesh import Semantic

        parts = []
        for submesh in mesh.submeshes:
            sets = frozenset(each.index for each in mesh.vertices_of(submesh).elements if each.semantic == Semantic.UV)
            parts.append(PartFacts(submesh.material, sets, submesh.line, submesh.offset))
        return cls(mesh.triangles_drawn, parts)


def uv_findings(facts: MeshFacts, bundle: Bundle[Any], path: str) -> Iterator[Finding]:
    """A mesh against its own materials."""
    for number, part in enumerate(facts.parts):
        if lack := lacking_uv_set(bundle.material(part.material), part):
            yield MISSING_UV_SET.found(lack, path=path, line=part.line, offset=part.offset, where=f"submesh {number}")


def nameless_materials(facts: MeshFacts) -> Iterator[Finding]:
    for number, part in enumerate(facts.parts):
        if not part.material:
            yield NO_MATERIAL.found(
                "it names no material", line=part.line, offset=part.offset, where=f"submesh {number}"
            )


def lacking_uv_set(material: Material | None, part: PartFacts) -> str | None:
    # A GPU program may compute its coordinates, or take them from any set.
    if material is None or any(each.kind == "program" for each in material.references):
        return None
    units = (unit for each in material.passes for unit in each.units)
    needed = {unit.uv_set for unit in units if unit.images and not unit.environment_map and not unit.cubic}
    needed |= {each.uv_set for each in material.pbr.maps} if material.pbr else set()
    if needed <= part.uv_sets:
        return None
    has = f"only {', '.join(map(str, sorted(part.uv_sets)))}" if part.uv_sets else "none"
    return f"material '{material.name}' needs UV set {min(needed - part.uv_sets)}, and the submesh has {has}"
