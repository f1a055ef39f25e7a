"""A model together with the meshes, materials and images that it names."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, TypeVar

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.names import NameMaker
from ogretool.formats.context import Generated, ReadContext
from ogretool.formats.registry import Kind, identify
from ogretool.resources.library import Resources
from ogretool.resources.reads import Reads

if TYPE_CHECKING:
    from ogretool.model.material import Material
    from ogretool.model.mesh import Mesh

Root = TypeVar("Root")
Other = TypeVar("Other")


@dataclass(slots=True, eq=False)
class Bundle(Generic[Root]):
    """`root` is the model. What it names is loaded when asked for: from memory first, then from the resources."""

    root: Root
    kind: Kind
    resources: Resources = field(default_factory=Resources, repr=False)
    generated: Generated = field(default_factory=lambda: Generated(NameMaker("asset")), repr=False)
    report: Report = field(default_factory=Report, repr=False)
    """What reading and converting have observed so far."""
    path: str = ""
    format: str | None = None
    version: str | None = None
    reads: Reads = field(default_factory=Reads, repr=False)
    _meshes: dict[str, "Mesh | None"] = field(default_factory=dict, repr=False)

    def with_root(self, root: Other, kind: Kind) -> "Bundle[Other]":
        """Another model with the same assets and report."""
        return Bundle(
            root, kind, self.resources, self.generated, self.report,
            self.path, self.format, self.version, self.reads, self._meshes,
        )  # fmt: skip

    def file(self, name: str) -> bytes | None:
        """The bytes of an image or any other named file; None if it is missing."""
        made = self.generated.files.get(name)
        return self.resources.open(name) if made is None else made

    def material(self, name: str) -> "Material | None":
        return self.generated.materials.get(name) or self.resources.scripts.material(name)

    def mesh(self, name: "str | Mesh") -> "Mesh | None":
        """An entity's mesh; None if it is missing. One that is damaged raises `AssetError`."""
        if not isinstance(name, str):
            return name
        if name in self.generated.meshes:
            return self.generated.meshes[name]
        if name not in self._meshes:
            self._meshes[name] = self._read_mesh(name)
        return self._meshes[name]

    def _read_mesh(self, name: str) -> "Mesh | None":
        # Exporters name the binary mesh in the scene, and leave its XML form to be compiled later.
        found = self.resources.match(name) or self.resources.match(name + ".xml")
        if found is None:
            return None
        path, data = found.entry.path, found.entry.read()
        mesh_format = identify(data, path)
        if mesh_format.kind != "mesh":
            raise AssetError(f"a mesh is expected, but this is a {mesh_format.title}", path=path, offset=0)
        context = ReadContext(path, report=Report(path), open=self.resources.open, generated=self.generated)
        mesh: Mesh = mesh_format.read(data, context)
        return mesh
