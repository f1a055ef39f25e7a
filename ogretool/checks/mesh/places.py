"""Where in a mesh a finding lies."""

from ogretool.checks.rule import Rule
from ogretool.core.findings import Finding
from ogretool.model.mesh import Mesh, owner_name


def found_in(mesh: Mesh, submesh: int | None, rule: Rule, message: str) -> Finding:
    """A finding in a submesh, or in the shared vertices."""
    owner = mesh.shared_vertices if submesh is None else mesh.submeshes[submesh]
    assert owner is not None
    return rule.found(message, line=owner.line, offset=owner.offset, where=owner_name(submesh))
