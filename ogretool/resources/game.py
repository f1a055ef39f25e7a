"""A game's shaders and images, found by its engine's rules, and those of them that a level needs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Finding
from ogretool.formats.common.text import decode_text
from ogretool.formats.quake_shader import Definition, parse_shader, split_script
from ogretool.formats.quake_shader.relatives import resolved, unknown_keyword
from ogretool.formats.quake_shader.verdict import Verdict
from ogretool.model.level import Level, record_name
from ogretool.model.level.games import QUAKE_3, Game
from ogretool.model.material.quake_shader import Shader
from ogretool.resources.places import Entry
from ogretool.resources.search import Search

_UNDECODED = {"crn": "Crunch (CRN)", "ktx": "KTX"}
_WORD = re.compile(r'[^\s{}"]+')
_SUFFIX = re.compile(r"\.[^./\\]*\Z")

# What compilers give to a face that has no shader. The engine draws its default on it.
_NO_SHADER = "noshader"


def without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name)


def undecoded_type(image: Entry) -> str | None:
    """The name of its type, if games load that and ogretool cannot."""
    return _UNDECODED.get(image.name.rpartition(".")[2].lower())


def verdict_in(game: Game, definition: Definition) -> Verdict | None:
    """None if the game draws it. Of other engines than ioquake3, only the keywords are known."""
    if game.is_ioquake3:
        return definition.verdict
    return unknown_keyword(definition, game.keywords) if game.keywords else None


class _Script:
    """A file of shaders. A level uses few of a game's files, so each is split only once a name is found in its text."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.fault: Finding | None = None
        """Why the engine ignores the file, once it has been split."""
        self._definitions: dict[str, list[Definition]] | None = None
        try:
            self._data = entry.read()
        except AssetError:
            self._data = b""
        self.text = decode_text(self._data).lower()

    def definitions(self, name: str) -> list[Definition]:
        if self._definitions is None:
            if name not in self.text:
                return []
            self._definitions = {}
            try:
                for definition in split_script(self._data, self.entry.path):
                    self._definitions.setdefault(definition.name.lower(), []).append(definition)
            except AssetError as error:
                self.fault = error.finding
        return self._definitions.get(name, [])


class GameFiles:
    def __init__(self, resources: Search, rules: Game = QUAKE_3, reason: str = "") -> None:
        self.rules = rules
        self.reason = reason
        """What completes "it is this game, because"."""
        self._resources = resources
        self._definitions: dict[str, list[tuple[_Script, Definition]]] = {}
        self._shaders: dict[Definition, Shader] = {}

    def definitions(self, name: str) -> list[Definition]:
        """Every definition of a shader, the one that the engine uses first."""
        key = without_suffix(name).lower()
        if key not in self._definitions:
            self._definitions[key] = [(script, each) for script in self._scripts for each in script.definitions(key)]
        found = self._definitions[key]
        script = found[0][0].entry if found else None
        self._resources.reads.answer("shader", f"{self.rules.script_folder}/{name}", script)
        return [definition for _, definition in found]

    def shader(self, name: str) -> Shader | None:
        """None if no script defines it: the name is then that of an image."""
        definitions = self.definitions(name)
        if not definitions:
            return None
        if definitions[0] not in self._shaders:
            definition = resolved(definitions[0], self.definitions) if self.rules.has_conditions else definitions[0]
            shader = self._shaders[definitions[0]] = parse_shader(definition)
            unseen = [self.rules.dynamic_light_image]
            shader.stages = [stage for stage in shader.stages if [name.lower() for name in stage.images] != unseen]
        return self._shaders[definitions[0]]

    def verdict(self, definition: Definition) -> Verdict | None:
        return verdict_in(self.rules, definition)

    def image(self, name: str) -> Entry | None:
        """The file of that name, or failing that one of another image type."""
        return next(self.image_candidates(name), None)

    def image_candidates(self, name: str) -> Iterator[Entry]:
        """In the order in which the engine tries them."""
        stem = without_suffix(name)
        candidates = [name] if name.lower().endswith(self.rules.image_suffixes) else []
        candidates += [pattern.format(stem) for pattern in self.rules.image_names]
        return filter(None, map(self._resources.find_by_path, dict.fromkeys(candidates)))

    def companions(self, image: str) -> dict[str, str]:
        """The names of the maps that the game finds for an image by their endings, by what they are."""
        names = {role: without_suffix(image) + ending for role, ending in self.rules.companions.items()}
        return {role: name for role, name in names.items() if self.image(name)}

    def images_of(self, name: str) -> dict[str, Entry | None]:
        """Each image that a level's shader name needs, with None for one that is missing."""
        shader = self.shader(name)
        images = shader.images if shader else [name]
        images += [companion for image in images for companion in self.companions(image).values()]
        return {image: self.image(image) for image in images if image.lower() not in self.rules.built_in_images}

    def discarded_with(self, names: Iterable[str]) -> list[Finding]:
        """Why the engine ignores script files that seem to define one of these shaders."""
        wanted = {without_suffix(name).lower() for name in names}
        for name in wanted:
            self.definitions(name)
        return [each.fault for each in self._scripts if each.fault and not wanted.isdisjoint(_WORD.findall(each.text))]

    @cached_property
    def script_files(self) -> list[Entry]:
        """In the order in which the engine lists them. A file hides others of its path."""
        files: dict[str, Entry] = {}
        for place in self._resources.places:
            for name in place.names_under(self.rules.script_folder):
                if name.lower().endswith(".shader"):
                    files.setdefault(name.lower(), Entry(place, name))
        return list(files.values())

    @cached_property
    def _scripts(self) -> list[_Script]:
        """The engine prefers the file that it lists last. An earlier run's pk3 must not hide what it was made from."""
        files = self.script_files[::-1]
        files.sort(key=lambda entry: entry.place.address == self._resources.site.output)
        return [entry.place.remember((_Script, entry), partial(_Script, entry)) for entry in files]


def files_with_scripts_in(folder: str, resources: Search) -> GameFiles:
    """To find a definition, for which nothing else about the game matters."""
    return GameFiles(resources, replace(QUAKE_3, script_folder=folder))


def drawn_shaders(level: Level) -> dict[str, int]:
    """The name of each shader that a drawn face has, with the first record of that name."""
    names = level.shader_names
    used = np.flatnonzero(np.bincount(level.faces["shader"][level.is_drawn]))
    records: dict[str, int] = {}
    for record in used.tolist():
        if names[record].removeprefix("textures/") != _NO_SHADER:
            records.setdefault(names[record], record)
    return records


def loaded_shaders(level: Level) -> list[str]:
    """Every shader that the engine loads: those of flares, undrawn patches and fogs too."""
    names = level.shader_names
    of_faces = [names[record] for record in np.flatnonzero(np.bincount(level.faces["shader"])).tolist()]
    return list(dict.fromkeys([*of_faces, *map(record_name, level.fogs["name"])]))


def missing_images(game: GameFiles, name: str) -> list[str]:
    """The images for want of which the engine draws its default shader. It does without the sides of a sky box."""
    shader = game.shader(name)
    optional = shader.sky.box_images if shader and shader.sky else []
    return [image for image, found in game.images_of(name).items() if found is None and image not in optional]
