"""Remembers what each output was made from, so that `--update` can skip it.

Stamps lie in the user's cache, not among the outputs: those stay the same bytes for the same input.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ogretool import __version__
from ogretool.core.cache import cache_folder
from ogretool.core.errors import OgretoolError
from ogretool.core.findings import Finding
from ogretool.formats.material_script import SCRIPT_SUFFIXES
from ogretool.jobs.convert import Conversion, Job
from ogretool.resources.bundle import Source
from ogretool.resources.library import Resources
from ogretool.resources.outputs import write_file
from ogretool.resources.reads import Question, absolute


class Stamp:
    def __init__(self, job: Job, source: Path, output: Path) -> None:
        self._output = output
        self._file = _stamp_file(output)
        settings = replace(job, force=False, resources=tuple(map(absolute, job.resources)))
        self._recipe = f"{__version__} {absolute(source)} {settings!r}"

    def record(self, result: Conversion, resources: Resources) -> None:
        document = {
            "recipe": self._recipe,
            "states": {str(absolute(path)): _state(path) for path in (*result.files_read, *result.files)},
            "look_ups": [[*asked, _answer(resources, *asked)] for asked in resources.reads.look_ups],
            "input": str(absolute(Path(result.input))),
            "format": result.format,
            "files": [str(path.relative_to(self._output.parent)) for path in result.files],
            "files_read": [str(path) for path in result.files_read],
            "findings": [asdict(finding) for finding in result.findings],
            "figures": result.figures,
        }
        with suppress(OgretoolError):  # with no cache to write to, the output is simply never up to date
            write_file(self._file, json.dumps(document).encode())

    def earlier_result(self, source: Source) -> Conversion | None:
        """What the last conversion did, if doing it again would change nothing."""
        try:
            last: Any = json.loads(self._file.read_bytes())
            if (
                (last["recipe"], last["input"]) != (self._recipe, str(absolute(Path(source.path))))
                or any(_state(Path(path)) != state for path, state in last["states"].items())
                or any(_answer(source.resources, *asked) != answer for *asked, answer in last["look_ups"])
            ):
                return None
            return Conversion(
                source.path,
                self._output,
                last["format"],
                tuple(self._output.parent / name for name in last["files"]),
                tuple(map(Path, last["files_read"])),
                tuple(Finding(**finding) for finding in last["findings"]),
                last["figures"],
            )
        except (OSError, ValueError, KeyError, TypeError):
            return None


def is_untouched_output(path: Path) -> bool:
    """Whether an earlier batch wrote this file, and nobody has changed it since."""
    try:
        return bool(json.loads(_stamp_file(path).read_bytes())["states"][str(absolute(path))] == _state(path))
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _stamp_file(output: Path) -> Path:
    return cache_folder() / "stamps" / hashlib.sha256(bytes(absolute(output))).hexdigest()[:32]


def _state(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns}"


def _answer(resources: Resources, question: Question, name: str) -> str:
    if question == "path":
        entries = [resources.find_by_path(name)]
    elif question == "match":
        found = resources.match(name)
        entries = [found.entry if found else None]
    elif question == "shaders":
        entries = [*resources.game.script_files]
    else:
        entries = [*resources.with_suffix(*SCRIPT_SUFFIXES)]
    return ";".join(f"{absolute(entry.file)} {entry.name} {_state(entry.file)}" for entry in entries if entry)
