"""What a job has drawn on, to protect those files and to know later whether its output is out of date."""

from dataclasses import dataclass, field
from pathlib import Path

from ogretool.resources.places import Entry, absolute, state_of

LookUp = tuple[str, str]
"""What was sought, such as `file` or `material`, and under which name."""


@dataclass(slots=True)
class Reads:
    files: dict[Path, str] = field(default_factory=dict)
    """The state that each had before it was read, by absolute path. An archive stands for its members."""
    look_ups: dict[LookUp, Entry | None] = field(default_factory=dict)
    """Those that found nothing too: a new file may change the answer."""
    scene_places: tuple[list[str], list[str]] = ([], [])
    """The locations and external files that the scene names, which add to the places searched."""

    def add(self, path: Path) -> None:
        self.files.setdefault(absolute(path), state_of(path))

    def use(self, entry: Entry) -> Entry:
        file, state = entry.place.stamp(entry.name)
        self.files.setdefault(file, state)
        return entry

    def answer(self, sought: str, name: str, entry: Entry | None) -> None:
        self.look_ups.setdefault((sought, name), entry and self.use(entry))
