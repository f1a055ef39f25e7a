"""An archive that stands for the one level or scene in it, and its members that have no part in that."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from ogretool.core.losses import Losses
from ogretool.resources.bundle import Bundle
from ogretool.resources.inputs import maps_in
from ogretool.resources.places import Archive, Entry

_CLUTTER = (".ds_store", "thumbs.db", "desktop.ini", "shaderlist.txt")


def member_names(archive: Archive) -> list[str]:
    """Less what file managers and level editors leave behind."""
    return [name for name in archive.names if PurePosixPath(name).name.lower() not in _CLUTTER]


def source_member(bundle: Bundle[Any]) -> Entry | None:
    """The bundle's own file, if it is in an archive that the user named."""
    for place in bundle.resources.places[:1]:
        if isinstance(place, Archive) and bundle.path.startswith(prefix := f"{place.path.as_posix()}/"):
            return place.find(bundle.path.removeprefix(prefix))
    return None


def lose_other_members(bundle: Bundle[Any]) -> None:
    """Whoever picks one of several maps does not expect the rest of their archive."""
    source = source_member(bundle)
    if source is None or not isinstance(source.place, Archive) or len(maps_in([source.place])) > 1:
        return
    used = {source.path, *(_level_files(bundle) if bundle.kind == "level" else _scene_files(bundle))}
    lightmaps = f"{PurePosixPath(source.name).with_suffix('')}/lm_".lower()
    losses = Losses()
    for name in member_names(source.place):
        if Entry(source.place, name).path not in used and not name.lower().startswith(lightmaps):
            losses.add("not read, and so left out: {}", "file of the archive", name)
    losses.report_to(bundle.report.about(source.place.path.as_posix()))


def _level_files(bundle: Bundle[Any]) -> Iterator[str | None]:
    from ogretool.resources.game import loaded_shaders

    game = bundle.resources.game
    for name in loaded_shaders(bundle.root):
        yield from (definition.path for definition in game.definitions(name)[:1])
        yield from (entry.path for entry in game.images_of(name).values() if entry)
        if (shader := game.shader(name)) and shader.is_not_understood and (stand_in := game.image(name)):
            yield stand_in.path


def _scene_files(bundle: Bundle[Any]) -> Iterator[str | None]:
    from ogretool.resources.dependencies import DependencyWalk
    from ogretool.resources.references import references_of

    found = (each.located.entry for each in DependencyWalk(bundle).follow(references_of(bundle)))
    return (entry.path for entry in found if entry)
