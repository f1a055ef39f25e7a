"""The resource places that a scene file names itself: Ogitor's locations and Blender's externals."""

from collections.abc import Iterator
from pathlib import Path

from ogretool.resources.library import Resources
from ogretool.resources.places import ARCHIVE_SUFFIXES, Archive, Folder, Place, clean_name

_MOST_PLACES = 256


def with_scene_places(resources: Resources, locations: list[str], external_files: list[str]) -> Resources:
    """The resources, then the scene's own places. Each lies within a place that was already there."""
    if not (locations or external_files):
        return resources
    resources.reads.scene_places = list(locations), list(external_files)
    known = {place.path for place in resources.places}
    found = dict.fromkeys((*_locations(resources, locations), *_script_folders(resources, external_files)))
    added: list[Place] = [
        Folder(path, deep=False) if path.is_dir() else Archive(path) for path in found if path not in known
    ]
    return (
        Resources([*resources.places, *added[:_MOST_PLACES]], resources.reads, resources.site) if added else resources
    )


def _locations(resources: Resources, names: list[str]) -> Iterator[Path]:
    folders = [place for place in resources.places if isinstance(place, Folder)]
    for name in filter(None, map(clean_name, dict.fromkeys(names))):
        for folder in folders:
            if name.lower().endswith(ARCHIVE_SUFFIXES) and (archive := folder.find(name)):
                yield archive.file
            elif inside := folder.names_under(name.lower()):
                yield (folder.path / inside[0]).parent


def _script_folders(resources: Resources, names: list[str]) -> Iterator[Path]:
    """Scripts are read only from what a place lists, and a scene's own folder does not list its subfolders."""
    for name in dict.fromkeys(names):
        match = resources.match(name)
        if match and isinstance(match.entry.place, Folder) and not match.entry.place.deep:
            yield match.entry.file.parent
