"""`diff` and `inspect --dump`, from paths. An archive is its levels or its scene, and all of its other members."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ogretool.core.findings import Report
from ogretool.core.names import printable
from ogretool.inspection.differences import Difference, compare, compare_digests
from ogretool.inspection.dump import dump_lines, part_lines
from ogretool.inspection.facts.archive import member_parts
from ogretool.jobs.convert import Job
from ogretool.jobs.saving import check_memory
from ogretool.resources.bundle import Bundle
from ogretool.resources.inputs import is_archive, maps_in, scenes_in
from ogretool.resources.library import PlaceCache, Resources
from ogretool.resources.places import Archive, Entry


def compare_files(job: Job, a: Path, b: Path, tolerance: float) -> list[Difference]:
    if not (is_archive(a) and is_archive(b)):
        return _compared(job, a, b, tolerance)
    archives = Archive(a), Archive(b)
    old, new = map(_assets, archives)
    differences = []
    if job.options["map"] or len(old) == len(new) == 1:
        differences += _compared(job, a, b, tolerance)
    else:
        for name in sorted(old | new):
            if name not in old or name not in new:
                differences.append(
                    Difference("added" if name in new else "removed", f"map {name}" if name else "scene")
                )
            elif old[name].read() != new[name].read():
                found = _compared(job, a, b, tolerance, name)
                differences += [replace(each, where=f"map {name}: {each.where}") for each in found]
    return [*differences, *compare_digests(*map(member_parts, archives, (old.values(), new.values())))]


def dump_file(job: Job, path: Path) -> Iterator[str]:
    archive = Archive(path) if is_archive(path) else None
    assets = (
        _assets(archive) if archive else maps_in(Resources(PlaceCache().game(path)).places if path.is_dir() else [])
    )
    if job.options["map"] or len(assets) == 1 or not (assets or archive):
        yield from dump_lines(_load(job, path))
    else:
        for name in assets:
            yield f"map {printable(name)}"
            yield from dump_lines(_load(job, path, name))
    for part in member_parts(archive, assets.values()) if archive else ():
        yield from map(printable, part_lines(part))


def _assets(archive: Archive) -> dict[str, Entry]:
    """Its maps by name; or else its scene, without a name, if it has just one."""
    scenes = scenes_in(archive)
    return maps_in([archive]) or ({"": scenes[0]} if len(scenes) == 1 else {})


def _compared(job: Job, a: Path, b: Path, tolerance: float, map_name: str | None = None) -> list[Difference]:
    first, second = _load(job, a, map_name), _load(job, b, map_name)
    check_memory([first, second], "diff")
    return compare(first, second, tolerance)


def _load(job: Job, path: Path, map_name: str | None = None) -> Bundle[Any]:
    chosen = replace(job, options=job.options.replace(map=map_name)) if map_name else job
    return chosen.load(path, Report(), None, None)
