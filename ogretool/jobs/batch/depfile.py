"""Tells Make, Ninja and CMake what each output was made from."""

from collections.abc import Iterable
from pathlib import Path

from ogretool.core.names import encode_name
from ogretool.jobs.convert import Conversion


def depfile(results: Iterable[Conversion]) -> bytes:
    rules = (" \\\n  ".join([f"{_escaped(each.output)}:", *map(_escaped, each.files_read)]) for each in results)
    return encode_name("".join(f"{rule}\n" for rule in rules))


def _escaped(path: Path) -> str:
    text = path.as_posix().replace("$", "$$").replace("\n", "?")
    return "".join(f"\\{letter}" if letter in " #" else letter for letter in text)
