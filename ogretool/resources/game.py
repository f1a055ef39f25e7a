"""Quake 3's shaders and images, found by the engine's rules."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding
from ogretool.formats.quake_shader import Definition, parse_shader, split_script
from ogretool.formats.text import decode_text
from ogretool.model.quake_shader import Shader
from ogretool.resources.places import Entry
from ogretool.resources.reads import Reads, note_read, recording

if TYPE_CHECKING:
    from ogretool.resources.search import Resources

_IMAGE_SUFFIXES = (".tga", ".jpg", ".jpeg", ".png", ".pcx", ".bmp")
_WORD = re.compile(r'[^\s{}"]+')
_SUFFIX = re.compile(r"\.[^./\\]*\Z")


def without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name)


@dataclass(slots=True)
class _Scripts:
    definitions: dict[str, list[Definition]] = field(default_factory=dict)
    discarded: list[tuple[Finding, set[str]]] = field(default_factory=list)
    """For each file that the engine ignores: why, and the words in it."""

    def add(self, entry: Entry) -> None:
        data = b""
        try:
            data = entry.read()
            for definition in split_script(data, entry.path):
                self.definitions.setdefault(definition.name.lower(), []).append(definition)
        except AssetError as error:
            self.discarded.append((error.finding, set(_WORD.findall(decode_text(data).lower()))))


class GameFiles:
    def __init__(self, resources: "Resources") -> None:
        self._resources = resources
        self._shaders: dict[Definition, Shader] = {}

    def definitions(self, name: str) -> list[Definition]:
        """Every definition of a shader, the one that the engine uses first."""
        found = self._scripts.definitions.get(without_suffix(name).lower(), [])
        if found:
            note_read(self._files_by_path[found[0].path or ""].file)
        return found

    def shader(self, name: str) -> Shader | None:
        """None if no script defines it: the name is then that of an image."""
        definitions = self.definitions(name)
        if not definitions:
            return None
        if definitions[0] not in self._shaders:
            self._shaders[definitions[0]] = parse_shader(definitions[0])
        return self._shaders[definitions[0]]

    def image(self, name: str) -> Entry | None:
        """The file of that name, or failing that one of another image type."""
        stem = without_suffix(name)
        candidates = [name] if name.lower().endswith(_IMAGE_SUFFIXES) else []
        candidates += [stem + suffix for suffix in _IMAGE_SUFFIXES]
        return next(filter(None, map(self._resources.find_by_path, candidates)), None)

    def images_of(self, name: str) -> dict[str, Entry | None]:
        """Each image that a level's shader name needs, with None for one that is missing."""
        shader = self.shader(name)
        return {image: self.image(image) for image in (shader.images if shader else [name])}

    def discarded_with(self, names: Iterable[str]) -> list[Finding]:
        """Why the engine ignores script files that seem to define one of these shaders."""
        wanted = {without_suffix(name).lower() for name in names}
        return [finding for finding, words in self._scripts.discarded if not wanted.isdisjoint(words)]

    @cached_property
    def script_files(self) -> list[Entry]:
        """In the order in which the engine lists them. A file hides others of its path."""
        files: dict[str, Entry] = {}
        for place in self._resources.places:
            for name in place.names_under("scripts"):
                if name.lower().endswith(".shader"):
                    files.setdefault(name.lower(), Entry(place, name))
        return list(files.values())

    @cached_property
    def _files_by_path(self) -> dict[str, Entry]:
        return {entry.path: entry for entry in self.script_files}

    @cached_property
    def _scripts(self) -> _Scripts:
        scripts = _Scripts()
        # The engine prefers the file that it lists last. Only a script that defines what a job uses counts as read.
        with recording(Reads()):
            for entry in reversed(self.script_files):
                scripts.add(entry)
        return scripts
