"""Which input each file of a batch belongs to, so that none replaces another's side file.

Side files are known only once their input is converted, so they cannot be planned.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ogretool.core.errors import JobError
from ogretool.jobs.batch.planning import collision_key
from ogretool.resources.ownership import holds


class Ledger:
    def __init__(self) -> None:
        self._owners: dict[bytes, dict[Path, str]] = {}

    def enter(self, owner: str, files: Iterable[Path]) -> None:
        for path in files:
            self._owners.setdefault(collision_key(path), {}).setdefault(path, owner)

    def refuse_clashes(self, owner: str, files: Mapping[Path, bytes]) -> None:
        """Raise if writing these would change a file of another input."""
        for target, data in files.items():
            for path, other in self._owners.get(collision_key(target), {}).items():
                if _is_same_file(target, path) and not holds(target, data):
                    clash = f"{other} and {owner} each need another file of this name"
                    raise JobError(f"{clash}; rename one, or convert them to two folders", path=str(target))


def _is_same_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)
