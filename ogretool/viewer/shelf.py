"""The assets that a path stands for: one file, or those of a folder or an archive."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ogretool.core.errors import JobError
from ogretool.core.findings import Finding, Report
from ogretool.core.options import Options
from ogretool.formats.registry import format_by_suffix
from ogretool.jobs.convert import Job
from ogretool.resources.bundle import Bundle, entry_source
from ogretool.resources.inputs import is_archive, maps_in
from ogretool.resources.library import PlaceCache, Resources
from ogretool.resources.places import Entry
from ogretool.resources.terrain import is_page_name


class Asset(NamedTuple):
    name: str
    kind: str
    path: Path
    job: Job
    """How to read it."""
    member: str | None = None
    """Its name in the archive at `path`, if it is no level."""

    def load(self) -> Bundle[Any]:
        """As it is on disk now."""
        cache = PlaceCache()
        if self.member is None:
            return self.job.load(self.path, Report(), None, cache)
        archive = cache.archive(self.path)
        given = [place for each in self.job.resources for place in cache.given(each)]
        return entry_source(Entry(archive, self.member), Resources([archive, *given])).load(self.job.options.reading)

    def validate(self) -> list[Finding]:
        from ogretool.checks.runner import validate

        settings = {name: self.job.options[name] for name in ("map", "game", "dialect")}
        result = validate(self.path, jobs=1, resources=list(self.job.resources) or None, **settings)
        found = [*result.failures, *result.findings]
        return [each for each in found if not self.member or (each.path or "").endswith(self.member)]


def assets_in(path: Path, job: Job) -> list[Asset]:
    """No file is parsed, so that a large folder is listed at once."""
    cache = PlaceCache()
    for each in job.resources:
        cache.given(each)  # a wrong one fails the command, not every asset
    if not path.exists():
        raise JobError("no such file or folder", path=str(path))
    if job.options["map"] is not None or path.suffix.lower() == ".cfg":
        return [Asset(job.open(path, None, cache).stem, "level", path, job)]
    if path.is_dir():
        found = list(_in_folder(path, replace(job, resources=(*job.resources, path)), cache))
    elif is_archive(path):
        found = list(_in_archive(path, "", job, cache))
    else:
        found = [Asset(path.name, _kind_of(path.name) or "file", path, job)]
    if not found:
        raise JobError("it holds no scene, mesh, level, material or terrain", path=str(path))
    return sorted(found, key=lambda asset: asset.name.lower())


def _kind_of(name: str) -> str | None:
    known = format_by_suffix(name)
    is_other_script = known and known.kind == "material" and not name.lower().endswith(".material")
    return None if known is None or is_other_script or known.kind == "terrain-page" else known.kind


def _in_folder(folder: Path, job: Job, cache: PlaceCache) -> Iterator[Asset]:
    names = cache.folder(folder, deep=True).names
    for name in names:
        if name.lower().endswith((".pk3", ".zip")):
            yield from _in_archive(folder / name, f"{name}/", job, cache)
        elif kind := _kind_of(name):
            yield Asset(name, kind, folder / name, job)
    for parent in {name.rpartition("/")[0] for name in names if is_page_name(name.rpartition("/")[2])}:
        yield Asset(f"{parent or '.'}/", "terrain", folder / parent, job)


def _in_archive(path: Path, prefix: str, job: Job, cache: PlaceCache) -> Iterator[Asset]:
    archive = cache.archive(path)
    if archive.fault:  # opening it shows why
        yield Asset(prefix.rstrip("/") or path.name, "archive", path, job)
        return
    for key, entry in maps_in([archive]).items():
        yield Asset(
            prefix + entry.name, "level", path, replace(job, options=Options(map=key, game=job.options["game"]))
        )
    for name in archive.names:
        if (kind := _kind_of(name)) and kind != "level":
            yield Asset(prefix + name, kind, path, job, member=name)
