"""The files that go with a map into a pk3: those of the pk3 that it came from, and those that it needs of its game."""

import re

from ogretool.core.findings import Severity, counted, examples
from ogretool.core.limits import check_limit
from ogretool.core.names import encode_name, printable
from ogretool.formats.quake_shader import split_script
from ogretool.model.level import Level
from ogretool.resources.archives import source_member
from ogretool.resources.bundle import Bundle
from ogretool.resources.game import drawn_shaders, loaded_shaders, missing_images, without_suffix
from ogretool.resources.inputs import map_key, maps_in
from ogretool.resources.places import Archive, Entry

_KEYS_OF_FILES = ("noise", "music", "model2")


def gather_game_files(bundle: Bundle[Level]) -> Bundle[Level]:
    """Add them to the generated files, which may hold the compiler's own shaders and images already."""
    files = bundle.generated.files
    made = {without_suffix(name).lower() for name in files}
    made |= {
        each.name.lower() for name in files if name.endswith(".shader") for each in split_script(files[name], name)
    }
    source = source_member(bundle) if bundle.format == "bsp" else None
    if source and isinstance(source.place, Archive):
        _keep_members(bundle, source.place, map_key(source.name))
    _add_shaders(bundle, made, source)
    held = {name.lower() for name in files}
    named = {name for entity in bundle.root.entities for key in _KEYS_OF_FILES if (name := entity.get(key))}
    if others := sorted(name for name in named if name.lower() not in held):
        listed = f"{counted(len(others), 'file')} that entities name: {examples(others)}"
        bundle.report.add("note", "convert/not-packed", f"sounds and models are not packed; that leaves out {listed}")
    return bundle


def _add_shaders(bundle: Bundle[Level], made: set[str], source: Entry | None) -> None:
    """One script of the game's shaders that the level uses, and their images."""
    level, game, files = bundle.root, bundle.resources.game, bundle.generated.files
    names = [name for name in loaded_shaders(level) if name.lower() not in made]
    if made and not names:
        return
    definitions = dict.fromkeys(found[0] for found in map(game.definitions, names) if found)
    kept = {Entry(source.place, name).path for name in source.place.names} if source else set()
    if script := "\n".join(each.text for each in definitions if each.path not in kept):
        _append(files, f"{game.rules.script_folder}/{bundle.generated.names.stem}.shader", encode_name(script))
    images = {entry.name: entry for name in names for entry in game.images_of(name).values() if entry}
    files.update((name, entry.read()) for name, entry in images.items() if name not in files)
    bundle.report.figures |= {"shaders": len(definitions), "images": len(images)}
    drawn = [name for name in drawn_shaders(level) if name.lower() not in made]
    if missing := dict.fromkeys(image for name in drawn for image in missing_images(game, name)):
        message = f"{counted(len(missing), 'image')} not found, and not packed: {examples(missing)}"
        # A scene that is given no game is meant to be played with the one that it came from.
        severity: Severity = "warning" if bundle.format == "bsp" or definitions or images else "note"
        bundle.report.add(severity, "convert/missing-image", f"{message}; -r adds a place to look")


def _keep_members(bundle: Bundle[Level], archive: Archive, map_name: str) -> None:
    """All but the maps. The game finds a map's own files by its name, so those get a copy under its new one."""
    files, report, new_name = bundle.generated.files, bundle.report, bundle.generated.names.stem
    maps = maps_in([archive])
    names = [name for name in archive.names if Entry(archive, name) not in maps.values()]
    if others := [name for name in maps if name != map_name]:
        theirs = _own_files(others)
        names = [name for name in names if not theirs.match(name) or _own_files([map_name]).match(name)]
        report.add("note", "convert/other-maps", f"left out {counted(len(others), 'other map')}: {examples(others)}")
    if odd := [name for name in names if printable(name) != name]:
        report.loss(f"left out {counted(len(odd), 'file')} with a name that is not plain text: {examples(odd)}")
    check_limit("file_bytes", sum(map(archive.size_of, names)), "bytes when expanded", path=str(archive.path))
    members = {name: Entry(archive, name).read() for name in names if name not in odd}
    for name, data in members.items():
        if name.endswith(".shader"):
            _append(files, name, data)
        else:
            files.setdefault(name, data)
    if new_name.lower() != map_name and (copies := _renamed(members, map_name, new_name)):
        files |= copies
        message = (
            f"the map '{map_name}' is now '{new_name}', and its files have copies of that name: {examples(copies)}"
        )
        report.add("note", "convert/renamed-map", message)


def _own_files(maps: list[str]) -> re.Pattern[str]:
    """Matches the start of a bot file's, a lightmap's or a levelshot's name."""
    return re.compile(rf"(maps/|levelshots/)({'|'.join(map(re.escape, maps))})(?=[./])", re.IGNORECASE)


def _renamed(members: dict[str, bytes], old: str, new: str) -> dict[str, bytes]:
    own = _own_files([old])
    copies = {
        start[1] + new + name[start.end() :]: data for name, data in members.items() if (start := own.match(name))
    }
    key = re.compile(rb'(\bmap\s+"?)%b(?=["\s}])' % re.escape(encode_name(old)), re.IGNORECASE)
    arenas = (data for name, data in members.items() if name.lower().endswith(".arena"))
    for entry in (entry for data in arenas for entry in re.findall(rb"\{[^{}]*\}", data)):
        if found := key.search(entry):
            script = f"scripts/{new}.arena"
            renamed = entry[: found.end(1)] + encode_name(new) + entry[found.end() :]
            copies[script] = members.get(script, b"") + renamed + b"\n"
    return copies


def _append(files: dict[str, bytes], name: str, script: bytes) -> None:
    files[name] = files[name] + b"\n" + script if name in files else script
