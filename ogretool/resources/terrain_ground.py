"""The meshes or pages of a terrain's blocks, of which any may be missing or damaged."""

from typing import TYPE_CHECKING, Any

from ogretool.core.errors import AssetError
from ogretool.resources.bundle import Bundle
from ogretool.resources.terrain_pages import read_page

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh
    from ogretool.model.terrain.page import Rim, Slot


class GroundFiles:
    def __init__(self, bundle: Bundle[Any]) -> None:
        self._bundle = bundle
        self._meshes: dict[str, Mesh | None] = {"": None}
        self._triangles: dict[str, int] = {}
        self._rims: dict[str, Rim | None] = {}
        self.errors: dict[str, AssetError] = {}
        """Why a file that was found could not be read."""

    def mesh(self, name: str) -> "Mesh | None":
        if name not in self._meshes:
            try:
                self._meshes[name] = self._bundle.mesh(name)
            except AssetError as error:
                self._meshes[name], self.errors[name] = None, error
        return self._meshes[name]

    def rim(self, slot: "Slot") -> "Rim | None":
        """A folder's pages are read already; those that a scene names are looked up here."""
        if self._bundle.kind != "scene":
            return slot.rim
        if slot.file not in self._rims:
            found = self._bundle.resources.match(slot.file)
            try:
                self._rims[slot.file] = read_page(found.entry).rim() if found else None
            except AssetError as error:
                self._rims[slot.file], self.errors[slot.file] = None, error
        return self._rims[slot.file]

    def why_absent(self, name: str) -> str:
        return f"cannot be read: {self.errors[name]}" if name in self.errors else "cannot be found"

    def triangles(self, name: str) -> int | None:
        if name not in self._triangles and (mesh := self.mesh(name)):
            self._triangles[name] = sum(len(mesh.triangles_of(submesh)) for submesh in mesh.submeshes)
        return self._triangles.get(name)
