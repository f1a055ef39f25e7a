"""Remembers what each output was made from, so that `--update` can skip it.

A stamp holds the job's look-ups, and one digest of their answers and of the state of every file read or written. To
check it, the look-ups are made again. So its size and cost follow what the output used, not what lay around it.
"""

import json
import zlib
from dataclasses import astuple
from pathlib import Path
from typing import Any, NamedTuple

from ogretool import __version__
from ogretool.core.errors import OgretoolError
from ogretool.core.findings import Finding, digest_of
from ogretool.jobs.convert import Conversion, Job, target_format
from ogretool.resources.library import PlaceCache, Resources
from ogretool.resources.outputs import BACKUP, SHARED_FILE
from ogretool.resources.places import absolute, address_of, state_of
from ogretool.resources.reads import LookUp
from ogretool.resources.records import Records

# What is said of the files that were replaced is true of that run alone.
_OF_ONE_RUN = (BACKUP, SHARED_FILE)


class Origin(NamedTuple):
    """The part of a stamp that is known before the output is written, as plain data that a worker can send."""

    digest: str
    look_ups: list[LookUp]
    scene_places: tuple[list[str], list[str]]
    other_files: list[str]


def origin_of(job: Job, source: Path, result: Conversion, resources: Resources) -> Origin:
    reads = resources.reads
    looked_up = {absolute(entry.file) for entry in reads.look_ups.values() if entry} | {absolute(source)}
    other_files = [str(path) for path in reads.files if path not in looked_up]
    return Origin(_origin_digest(job, result, resources), list(reads.look_ups), reads.scene_places, other_files)


def record_stamp(origin: Origin, result: Conversion, records: Records) -> None:
    stamp = [
        *origin._replace(digest=_digest(origin.digest, result)),
        [str(path.relative_to(result.output.parent)) for path in result.files[:-1]],
        [astuple(finding) for finding in result.findings if finding.rule not in _OF_ONE_RUN],
        result.figures,
    ]
    packed = zlib.compress(json.dumps(stamp, separators=(",", ":")).encode(), wbits=-15)
    records.remember("made from", {result.output: packed})


def earlier_result(job: Job, source: Path, output: Path, stamp: bytes, cache: PlaceCache) -> Conversion | None:
    """What the last conversion did, if doing it again would change nothing."""
    # Scripts that are as they were need no parsing, unless one mentions a name that it does not define.
    results = (_checked(job, source, output, stamp, cache, parse) for parse in (False, True))
    return next(filter(None, results), None)


def _checked(job: Job, source: Path, output: Path, stamp: bytes, cache: PlaceCache, parse: bool) -> Conversion | None:
    try:
        last: Any = json.loads(zlib.decompress(stamp, wbits=-15))
        digest, look_ups, scene_places, other_files, side_files, findings, figures = last
        opened = job.open(source, output, cache)
        resources = opened.resources
        if any(scene_places):
            from ogretool.resources.scene_places import with_scene_places

            resources = with_scene_places(resources, *scene_places)
        for sought, name in look_ups:
            resources.look_up(sought, name, parse=parse)
        for path in other_files:
            resources.reads.add(Path(path))
        result = Conversion(
            opened.path,
            output,
            target_format(output, job.to).name,
            (*(output.parent / name for name in side_files), output),
            tuple(sorted(resources.reads.files)),
            tuple(Finding(*finding) for finding in findings),
            figures,
        )
        return result if _digest(_origin_digest(job, result, resources), result) == digest else None
    except (OgretoolError, zlib.error, ValueError, TypeError):  # converting will say what is wrong, if anything is
        return None


def _digest(origin_digest: str, result: Conversion) -> str:
    return digest_of(",".join([origin_digest, *map(state_of, result.files)]).encode())


def _origin_digest(job: Job, result: Conversion, resources: Resources) -> str:
    settings = (__version__, job.to, job.options, job.strict, *map(address_of, (Path(result.input), *job.resources)))
    reads = resources.reads
    return digest_of(
        [
            repr(settings),
            sorted((*look_up, entry.address if entry else "") for look_up, entry in reads.look_ups.items()),
            [(taken.address, other.address) for _, taken, other in resources.namesakes()],
            {str(path): state for path, state in reads.files.items()},
        ]
    )
