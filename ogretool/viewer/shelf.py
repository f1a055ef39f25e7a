"""The assets that a path stands for: one file, or those of a folder or an archive."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ogretool.core.errors import JobError
from ogretool.core.findings import Finding, Report
from ogretool.core.options import Options
from ogretool.formats.registry import format_by_suffix
from ogretool.jobs.convert import Job
from ogretool.resources.bundle import Bundle, entry_source
from ogretool.resources.inputs import is_archive, map_key, maps_in, open_source
from ogretool.resources.library import PlaceCache, Resources
from ogretool.resources.places import Entry
from ogretool.resources.terrain import is_page_name


class Asset(NamedTuple):
    name: str
    kind: str
    path: Path
    resources: tuple[Path, ...]
    map: str | None = None
    member: str | None = None
    """Its name in the archive at `path`, if it is no level."""

    def load(self) -> Bundle[Any]:
        """As it is on disk now."""
        cache = PlaceCache()
        if self.member is None:
            job = Job(resources=self.resources, options=Options(map=self.map))
            return job.load(self.path, Report(), None, cache)
        archive = cache.archive(self.path)
        given = [place for each in self.resources for place in cache.given(each)]
        return entry_source(Entry(archive, self.member), Resources([archive, *given])).load()

    def validate(self) -> list[Finding]:
        from ogretool.checks.runner import validate

        result = validate(self.path, map=self.map, jobs=1, resources=list(self.resources) or None)
        found = [*result.failures, *result.findings]
        return [each for each in found if not self.member or (each.path or "").endswith(self.member)]


def assets_in(path: Path, map_name: str | None, resources: tuple[Path, ...]) -> list[Asset]:
    """No file is parsed, so that a large folder is listed at once."""
    cache = PlaceCache()
    for each in resources:
        cache.given(each)  # a wrong one fails the command, not every asset
    if not path.exists():
        raise JobError("no such file or folder", path=str(path))
    if map_name is not None or path.suffix.lower() == ".cfg":
        return [Asset(map_key(open_source(path, map_name, resources, cache).stem), "level", path, resources, map_name)]
    if path.is_dir():
        found = list(_in_folder(path, (*resources, path), cache))
    elif is_archive(path):
        found = list(_in_archive(path, "", resources, cache))
    else:
        found = [Asset(path.name, _kind_of(path.name) or "file", path, resources)]
    if not found:
        raise JobError("it holds no scene, mesh, level, material or terrain", path=str(path))
    return sorted(found, key=lambda asset: asset.name.lower())


def _kind_of(name: str) -> str | None:
    known = format_by_suffix(name)
    is_other_script = known and known.kind == "material" and not name.lower().endswith(".material")
    return None if known is None or is_other_script or known.kind == "terrain-page" else known.kind


def _in_folder(folder: Path, resources: tuple[Path, ...], cache: PlaceCache) -> Iterator[Asset]:
    names = cache.folder(folder, deep=True).names
    for name in names:
        if name.lower().endswith((".pk3", ".zip")):
            yield from _in_archive(folder / name, f"{name}/", resources, cache)
        elif kind := _kind_of(name):
            yield Asset(name, kind, folder / name, resources)
    for parent in {name.rpartition("/")[0] for name in names if is_page_name(name.rpartition("/")[2])}:
        yield Asset(f"{parent or '.'}/", "terrain", folder / parent, resources)


def _in_archive(path: Path, prefix: str, resources: tuple[Path, ...], cache: PlaceCache) -> Iterator[Asset]:
    archive = cache.archive(path)
    if archive.fault:  # opening it shows why
        yield Asset(prefix.rstrip("/") or path.name, "archive", path, resources)
        return
    for key, entry in maps_in([archive]).items():
        yield Asset(prefix + entry.name, "level", path, resources, map=key)
    for name in archive.names:
        if (kind := _kind_of(name)) and kind != "level":
            yield Asset(prefix + name, kind, path, resources, member=name)
