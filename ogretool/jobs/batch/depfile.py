"""Tells Make, Ninja and CMake what each output was made from.

Names come from assets, and Make runs what follows a `;`, so only what both tools take for a plain name is written.
"""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ogretool.core.findings import Report, examples
from ogretool.core.names import encode_name
from ogretool.resources.outputs import write_report

_PLAIN = re.compile(
    r"""(?! [-~] | \.[A-Z] )  # a library, a home folder, a special target
    ( [\w+,/.@!~{}()\ #:\x80-\U0010ffff-] | \$(?![({]) )+
    (?<![)\ ])  # an archive's member""",
    re.VERBOSE,
)
_DRIVE = re.compile(r"[A-Za-z]:/")
_NEVER_THERE = "ogretool-always-rebuild"
_OUR_LINE = re.compile(rb"(  \S.*|\S.*:( \\)?)?")


def write_depfile(path: Path, needs: Mapping[Path, Iterable[Path]], protect: Iterable[Path], report: Report) -> None:
    """A rule for each output. Each prerequisite gets an empty one, so that the build goes on when that file is gone."""
    rules = []
    prerequisites: dict[str, None] = {}
    for output, files in needs.items():
        if (target := _escaped(output.as_posix())) is None:
            _warn(report, output, "its own name, so it has no rule")
            continue
        names = {file: _prerequisite(file) for file in files}
        if unsafe := [f"'{file.as_posix()}'" for file, name in names.items() if name is None]:
            _warn(report, output, f"{examples(unsafe)}, so it is always rebuilt")
        own = dict.fromkeys(name or _NEVER_THERE for name in names.values())
        rules.append(" \\\n  ".join([f"{target}:", *own]))
        prerequisites |= own
    text = "".join(f"{rule}\n" for rule in (*rules, *(f"{name}:" for name in prerequisites)))
    write_report(path, encode_name(text), protect, report=report, keep_old=not _is_depfile(path))


def _prerequisite(file: Path) -> str | None:
    """By its absolute path; or, if the trouble lies in a folder above, from the working directory."""
    with suppress(ValueError):  # on another drive
        return _escaped(file.as_posix()) or _escaped(Path(os.path.relpath(file)).as_posix())
    return None


def _escaped(name: str) -> str | None:
    if not _PLAIN.fullmatch(name):
        return None
    start = 3 if os.name == "nt" and _DRIVE.match(name) else 0
    return name[:start] + re.sub("[ #:]", r"\\\g<0>", name[start:]).replace("$", "$$")


def _warn(report: Report, output: Path, what: str) -> None:
    report.about(output.as_posix()).add("warning", "convert/depfile-name", f"a depfile cannot safely hold {what}")


def _is_depfile(path: Path) -> bool:
    try:
        return path.is_file() and all(map(_OUR_LINE.fullmatch, path.read_bytes().splitlines()))
    except OSError:
        return False
