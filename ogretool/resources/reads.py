"""What a job has drawn on, to protect those files and to know later whether its output is out of date."""

import os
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

    def add(self, path: Path) -> None:
        self.files.add(absolute(path))


def absolute(path: Path) -> Path:
    """Without following links: a linked pk3 belongs to the game folder that holds the link."""
    return Path(os.path.abspath(path))  # noqa: PTH100
