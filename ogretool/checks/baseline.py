"""Findings that a project has accepted for now. They are known by rule, path and logical place, never by line."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from ogretool.core.errors import JobError, OgretoolError
from ogretool.core.findings import Finding
from ogretool.formats.common.text import decode_text
from ogretool.resources.places import read_file


class Key(NamedTuple):
    path: str
    """Relative to the baseline file."""
    rule: str
    where: str


class Baseline:
    def __init__(self, file: Path, counts: Counter[Key] | None = None) -> None:
        self.file = file
        self.counts = counts or Counter()

    @classmethod
    def read(cls, file: Path) -> "Baseline":
        if not file.exists():
            raise JobError("this baseline does not exist; --update-baseline writes it", path=file.as_posix())
        counts: Counter[Key] = Counter()
        try:
            for entry in json.loads(decode_text(read_file(file)))["findings"]:
                key = Key(entry["path"], entry["rule"], entry["where"] or "")
                if not all(isinstance(part, str) for part in key) or type(entry["count"]) is not int:
                    raise TypeError(f"{entry} is no entry")
                counts[key] += entry["count"]
        except (ValueError, TypeError, KeyError, RecursionError, OgretoolError) as error:
            cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
            raise JobError(f"this is not a baseline: {cause}", path=file.as_posix()) from error
        return cls(file, +counts)

    def write(self) -> None:
        from ogretool.resources.outputs import write_report

        entries = [{**key._asdict(), "where": key.where or None, "count": n} for key, n in sorted(self.counts.items())]
        # An entry on each line keeps diffs and merges simple.
        lines = ",".join(f"\n  {json.dumps(entry)}" for entry in entries)
        write_report(self.file, f'{{"schema": 1, "findings": [{lines}\n]}}\n'.encode())

    def key_of(self, finding: Finding) -> Key:
        path = Path(os.path.relpath(finding.path or ".", self.file.parent)).as_posix()
        return Key(path, finding.rule, finding.where or "")

    def path_of(self, key: Key) -> Path:
        return Path(os.path.normpath(self.file.parent / key.path))

    def compare(
        self, findings: Iterable[Finding], was_sought: Callable[[Key], bool]
    ) -> tuple[list[Finding], Counter[Key]]:
        """The findings that are new, and the entries that this run looked for and did not find."""
        left = self.counts.copy()
        new = []
        for finding in findings:
            key = self.key_of(finding)
            if left[key] > 0:
                left[key] -= 1
            else:
                new.append(finding)
        return new, Counter({key: count for key, count in left.items() if count > 0 and was_sought(key)})
