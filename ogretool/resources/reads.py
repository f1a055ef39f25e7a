"""Keeps track of what a job reads, to protect those files and to know later whether its output is out of date."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Question = Literal["match", "path", "scripts", "shaders"]


@dataclass(slots=True)
class Reads:
    files: set[Path] = field(default_factory=set)
    """Absolute paths on disk. An archive stands for its members."""
    look_ups: set[tuple[Question, str]] = field(default_factory=set)
    """What was asked of the resources, found or not: a new file may change the answer."""


_current: ContextVar[Reads | None] = ContextVar("reads", default=None)


@contextmanager
def recording(reads: Reads) -> Iterator[Reads]:
    token = _current.set(reads)
    try:
        yield reads
    finally:
        _current.reset(token)


def note_read(path: Path) -> None:
    if reads := _current.get():
        reads.files.add(absolute(path))


def note_look_up(question: Question, name: str = "") -> None:
    if reads := _current.get():
        reads.look_ups.add((question, name))


def absolute(path: Path) -> Path:
    """Without following links: a linked pk3 belongs to the game folder that holds the link."""
    return Path(os.path.abspath(path))  # noqa: PTH100
