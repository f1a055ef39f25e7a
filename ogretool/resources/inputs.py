"""From a path that a user gave to its source: which file is meant, its format, and where its resources are."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ogretool.core.errors import AssetError, JobError
from ogretool.core.findings import counted, examples
from ogretool.core.names import did_you_mean
from ogretool.formats.registry import identify
from ogretool.resources.bundle import Source, entry_source
from ogretool.resources.library import PlaceCache, Resources
from ogretool.resources.places import (
    ARCHIVE_SUFFIXES,
    UNPACKED_ARCHIVES,
    Entry,
    Place,
    absolute,
    address_of,
    base_name_of,
    read_file,
)
from ogretool.resources.reads import Reads
from ogretool.resources.search import Site

_DEEPEST_MAP = 3


def is_archive(path: Path) -> bool:
    """By content first and by suffix second, as for any input."""
    if not path.is_file():
        return False
    try:
        with path.open("rb", buffering=0) as stream:
            head = stream.read(4)
    except OSError:
        return False
    is_level = head[1:] == b"BSP"
    return head == b"PK\x03\x04" or (path.name.lower().endswith(ARCHIVE_SUFFIXES) and not is_level)


def map_key(name: str) -> str:
    """A map's name as the game has it, in lower case, from any way of writing it or its path: `mp/ffa1`."""
    return ("/" + name.replace("\\", "/").lower()).rpartition("/maps/")[2].lstrip("/").removesuffix(".bsp")


def maps_named(wanted: str, keys: Iterable[str]) -> list[str]:
    """The map of this name; or else those that differ from it only by leading folders."""
    key, known = map_key(wanted), list(dict.fromkeys(keys))
    return [key] if key in known else [each for each in known if each.endswith(f"/{key}") or key.endswith(f"/{each}")]


def maps_in(places: Iterable[Place]) -> dict[str, Entry]:
    """The levels in effect in some places, by `map_key`."""
    maps: dict[str, Entry] = {}
    for place in places:
        in_maps = [name for name in place.names_below("maps") if name.lower().endswith(".bsp")]
        for name in in_maps or [name for name in place.names if name.lower().endswith(".bsp")]:
            maps.setdefault(map_key(name if in_maps else base_name_of(name)), Entry(place, name))
    return dict(sorted(maps.items()))


def open_source(
    path: Path, map_name: str | None = None, resources: Sequence[Path] = (), cache: PlaceCache | None = None
) -> Source:
    """Open a file; one map of an archive, a game folder or a `quake3settings.cfg`; or an archive's only scene."""
    cache = cache or PlaceCache()
    if not path.exists():
        raise JobError("no such file or folder", path=str(path))
    reads = Reads()
    for config in (each for each in (path, *resources) if each.suffix.lower() == ".cfg"):
        reads.add(config)
    given = [place for each in resources for place in cache.given(each)]
    if path.suffix.lower() == ".cfg":
        from ogretool.resources.cfg import archive_and_map

        path, configured_map = archive_and_map(path)
        map_name = map_name or configured_map
    if path.is_dir():
        own = cache.game(path)
        beside = cache.game(absolute(path).parent) if path.suffix.lower() in UNPACKED_ARCHIVES else []
        return entry_source(_choose_map(own, map_name, path), Resources([*own, *beside, *given], reads))
    if is_archive(path):
        archive = cache.archive(path)
        if not maps_in([archive]):
            scene = _only_scene(archive)
            return entry_source(scene, Resources([archive, *given], reads, Site(address_of(Path(scene.path).parent))))
        places = [archive, *cache.game(path.parent), *given]
        return entry_source(_choose_map([archive], map_name, path), Resources(places, reads))
    reads.add(path)
    data = read_file(path)
    found = identify(data, str(path))
    own = places_of_level(path, cache) if found.is_of_a_game else [cache.folder(path.parent, deep=False)]
    return Source(path.as_posix(), data, found, Resources([*own, *given], reads, Site(own[0].address)))


def places_of_level(path: Path, cache: PlaceCache) -> list[Place]:
    places = cache.game(path.parent)
    nearby = absolute(path).parents[:_DEEPEST_MAP]
    if folder := next((each for each in nearby if each.name.lower() == "maps"), None):
        places = [*(places[:1] if folder == nearby[0] else places), *cache.game(folder.parent)]
        if folder.parent.suffix.lower() in UNPACKED_ARCHIVES:
            places += cache.game(folder.parent.parent)
    return places


def scenes_in(archive: Place) -> list[Entry]:
    return [Entry(archive, name) for name in archive.names if name.lower().endswith((".scene", ".bscene"))]


def _only_scene(archive: Place) -> Entry:
    names = [entry.name for entry in scenes_in(archive)]
    if not names:
        raise AssetError("it holds no .bsp level and no scene", path=str(archive.path))
    if len(names) > 1:
        message = f"it holds {len(names):,} scenes ({examples(names)}); unpack the one that you mean"
        raise JobError(message, path=str(archive.path))
    return Entry(archive, names[0])


def _choose_map(places: list[Place], wanted: str | None, path: Path) -> Entry:
    maps = maps_in(place for place in places if not place.fault)
    if not maps:
        raise JobError("this is a folder, and no game with a .bsp level; name a file in it", path=str(path))
    if wanted is None:
        if len(maps) > 1:
            message = f"it holds {counted(len(maps), 'map')} ({examples(maps)}); choose one with --map"
            raise JobError(message, path=str(path))
        return next(iter(maps.values()))
    named = maps_named(wanted, maps)
    if len(named) != 1:
        hint = did_you_mean(map_key(wanted), maps) if not named else ""
        hint = hint or f"; it holds {examples(named or maps)}"
        raise JobError(f"there is no map '{wanted}' in it{hint}", path=str(path))
    return maps[named[0]]
