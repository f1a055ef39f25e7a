"""A terrain's files: a folder of OGRE's pages as one graph, and the meshes or pages of its blocks.

The file names of pages give their slots, and each prefix is a group.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report, digest_of
from ogretool.resources.bundle import Bundle, load_referenced
from ogretool.resources.library import Resources
from ogretool.resources.places import Entry, Folder

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh
    from ogretool.model.terrain.graph import Terrain
    from ogretool.model.terrain.page import Page, Rim, Slot

_PAGE_NAME = re.compile(r"((.*)_([0-9a-f]{4})([0-9a-f]{4}))\.(?:dat|ogt)", re.IGNORECASE | re.DOTALL)


def is_page_name(file_name: str) -> bool:
    return _PAGE_NAME.fullmatch(file_name) is not None


def slot_of(path: str, page: "Page | None") -> "Slot":
    """The slot that a page's file name stands for. Any other name is a group of its own."""
    from ogretool.model.terrain.page import Slot

    file_name = path.rpartition("/")[2]
    match = _PAGE_NAME.fullmatch(file_name)
    name, group, *digits = match.groups() if match else (file_name, file_name, "0", "0")
    x, y = (int.from_bytes(bytes.fromhex(each.zfill(4)), signed=True) for each in digits)
    if page is None:
        return Slot(name, group, x, y, 1.0, path)
    return Slot(
        name, group, x, y, page.world_size, path, page.alignment, page.rim(), digest_of(page.heights.astype("<f4").data)
    )


def load_page_folder(path: Path, report: Report) -> "Bundle[Terrain] | None":
    """None if the folder has no pages. A damaged page keeps its slot, and is an error in the report."""
    folder = Folder(path, deep=False)
    entries = [Entry(folder, name) for name in folder.names if is_page_name(name)]
    if not entries:
        return None
    from ogretool.model.terrain.graph import Terrain

    name, slots, resources = path.as_posix(), [], Resources([folder])
    for entry in entries:
        try:
            page = load_referenced(entry, "terrain-page", resources)
            slots.append(slot := slot_of(entry.path, page.root))
            report.unread += [replace(each, where=slot.name, path=name, offset=None) for each in page.report.unread]
        except AssetError as error:
            report.findings.append(error.finding)
            slots.append(slot_of(entry.path, None))
    sound = {slot.group: slot for slot in reversed(slots) if slot.rim}
    for number, slot in enumerate(slots):
        like = sound.get(slot.group, slot)
        slots[number] = replace(slot, world_size=like.world_size, alignment=like.alignment)
    terrain = Terrain.from_slots(slots)
    return Bundle(terrain, "terrain", resources, report=report.about(name), path=name, format="terrain-page")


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
                page = found and load_referenced(found.entry, "terrain-page", self._bundle.resources)
                self._rims[slot.file] = page.root.rim() if page else None  # only the rim, since pages are large
            except AssetError as error:
                self._rims[slot.file], self.errors[slot.file] = None, error
        return self._rims[slot.file]

    def why_absent(self, name: str) -> str:
        return f"cannot be read: {self.errors[name]}" if name in self.errors else "cannot be found"

    def triangles(self, name: str) -> int | None:
        if name not in self._triangles and (mesh := self.mesh(name)):
            self._triangles[name] = sum(len(mesh.triangles_of(submesh)) for submesh in mesh.submeshes)
        return self._triangles.get(name)
