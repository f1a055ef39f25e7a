"""A painted texture's file: where it lies, and how it is saved so that nothing is lost."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np

from ogretool.core.errors import JobError
from ogretool.core.limits import check_limit
from ogretool.formats.images import read_image
from ogretool.formats.material_script.texturing import Textured, with_texture
from ogretool.formats.repainting import Encoding, encoding_of, new_image, repainted
from ogretool.geometry.arrays import Array
from ogretool.resources.bundle import Bundle
from ogretool.resources.outputs import replace_files
from ogretool.resources.places import Entry, Folder, base_name_of, read_file
from ogretool.resources.records import Records

# What every system takes for one file, and none hides.
_FILE_NAME = re.compile(r'(?!(con|prn|aux|nul|com\d|lpt\d)\.|[. ])[^\0-\x1f<>:"/\\|?*]{1,200}', re.IGNORECASE)


class Addition(NamedTuple):
    """A material that gets its texture when that is first saved."""

    scene: Bundle[Any]
    material: str
    script: Entry

    def edit(self, image: str) -> Textured:
        resources = self.scene.resources
        if found := resources.match(image):
            raise JobError("an image has this name already; choose another", path=found.entry.path)
        return with_texture(self.script.read(), self.script.path, self.material, image, resources.open)


@dataclass(slots=True, eq=False)
class TextureFile:
    label: str
    """What the material calls it."""
    shape: tuple[int, ...]
    path: Path
    original: bytes = b""
    """The file as it was opened. Each save starts from it, so that losses do not add up."""
    encoding: Encoding = field(default_factory=Encoding)
    on_disk: bytes | None = None
    """What `path` held when it was last read or written; None if the texture has no file of its own yet."""
    container: str | None = None
    """The archive or the model that it lies in."""
    addition: Addition | None = None

    @property
    def obstacle(self) -> str | None:
        """Why it needs Save As."""
        return f"it is inside {self.container}" if self.container else self.encoding.obstacle

    @property
    def other_name(self) -> str:
        """A name for Save As."""
        stem = self.path.stem if self.on_disk is None else f"{self.path.stem}_painted"
        return stem + (".png" if self.encoding.obstacle else self.path.suffix)

    def has_changed(self) -> bool:
        return self.on_disk is not None and self._held() != self.on_disk

    def save(self, pixels: Array) -> list[Path]:
        """Over its own file. Returns the backup, if this is the first save over what someone else wrote."""
        if self.obstacle:
            raise JobError(f"{self.obstacle}; save it under another name", path=self.path.as_posix())
        if self.on_disk is None:
            return self.save_as(pixels, self.path.name)
        data, held = repainted(self.original, pixels), self._held()
        if data == held:
            self.on_disk = data
            return []
        with Records() as records:
            is_theirs = held is not None and records.recall("painted", [self.path]).get(self.path) != _digest(held)
        return self._write(self.path, data, {}, is_theirs=is_theirs)

    def save_as(self, pixels: Array, name: str) -> list[Path]:
        """To a new file in the same folder, which is the texture's from then on."""
        path = self.path.with_name(_file_name(name))
        if os.path.lexists(path):
            raise JobError("a file has this name already; choose another", path=path.as_posix())
        keeps_type = self.original and not self.encoding.obstacle and path.suffix.lower() == self.path.suffix.lower()
        data = repainted(self.original, pixels) if keeps_type else new_image(pixels, name)
        script = {self.addition.script.file.resolve(): self.addition.edit(name).script} if self.addition else {}
        backups = self._write(path, data, script)
        if not keeps_type:
            self.original, self.encoding = data, encoding_of(data)
        self.label = name if self.addition else self.label
        self.path, self.container, self.addition = path, None, None
        return backups

    def _held(self) -> bytes | None:
        return read_file(self.path) if self.path.exists() else None

    def _write(self, path: Path, data: bytes, scripts: dict[Path, bytes], *, is_theirs: bool = False) -> list[Path]:
        target = path.resolve()  # through a link, not over it
        backups = replace_files({target: data} | scripts, [target] if is_theirs else [])
        with Records() as records:
            records.remember("painted", {path: _digest(data)})
        self.on_disk = data
        return backups


def open_texture(scene: Bundle[Any], label: str) -> tuple[TextureFile, Array]:
    data = scene.file(label)
    if data is None:
        raise JobError("not found; -r adds a place to look", path=label)
    entry, pixels = _entry_of(scene, label, data), read_image(data, label)
    path = _folder_for(scene, entry) / base_name_of(entry.name if entry else label)
    texture = TextureFile(label, pixels.shape, path, data, encoding_of(data, label))
    if entry and isinstance(entry.place, Folder):
        texture.on_disk = data
    else:
        texture.container = entry.place.path.as_posix() if entry else scene.path
    return texture, pixels


def new_texture(scene: Bundle[Any], material: str, name: str, side: int) -> tuple[TextureFile, Array, list[str]]:
    """A white one, which leaves the material as it looks; and the other materials that would inherit it."""
    check_limit("image_pixels", side * side, "pixels", path=name)
    shown, found = scene.material(material), scene.resources.scripts.find("material", material)
    if not (shown and found and found[0].entry.path == shown.path):
        raise JobError(f"no script defines the material '{material}'; converting to .mesh or .scene writes one")
    script = found[0].entry
    if not isinstance(script.place, Folder):
        raise JobError("a script inside an archive cannot be changed; unpack it first", path=script.path)
    addition, pixels = Addition(scene, material, script), np.full((side, side, 4), 255, np.uint8)
    new_image(pixels[:1, :1], _file_name(name))  # what would stop the save is said before any painting
    heirs = addition.edit(name).heirs
    return TextureFile(name, pixels.shape, _folder_for(scene, script) / name, addition=addition), pixels, heirs


def _file_name(name: str) -> str:
    if not _FILE_NAME.fullmatch(name):
        raise JobError(f"'{name}' is not a plain file name")
    return name


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def _entry_of(scene: Bundle[Any], label: str, data: bytes) -> Entry | None:
    """The file of an image. The readers of glTF and OBJ copy theirs, under other names."""
    if label not in scene.generated.files:
        found = scene.resources.match(label)
        return found.entry if found else None
    alike = [each for each in scene.resources.reads.look_ups.values() if each and each.read() == data]
    return max(alike, key=lambda each: PurePath(label).stem.endswith(PurePath(each.name).stem), default=None)


def _folder_for(scene: Bundle[Any], entry: Entry | None) -> Path:
    """Beside the file, or beside its archive; but in the asset's own folder if that is outside the resource paths."""
    if entry and isinstance(entry.place, Folder):
        return (entry.place.path / entry.name).parent
    folders = [place for place in scene.resources.places if isinstance(place, Folder)]
    if entry and any(entry.address.startswith(each.address) for each in folders):
        return entry.place.path.parent
    return folders[0].path if folders else scene.resources.places[0].path.parent
