"""What a rule is, and what a check is handed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ogretool.core.findings import Finding, Severity
from ogretool.core.options import ReadOptions
from ogretool.core.releases import DEFAULT_RELEASE, RELEASES, Release, ReleaseName
from ogretool.resources.bundle import Bundle


@dataclass(frozen=True, slots=True)
class Rule:
    """An entry of the catalogue. It sets the severity of every finding of its name, a reader's included."""

    name: str
    severity: Severity
    summary: str
    engine: str
    """What the engine does with such an asset; empty for the rule of a job."""
    fix: str
    severity_in_1_12: Severity | None = None
    on_request: bool = False
    """Off unless selected by name."""
    of_validate: bool = True
    """False for what only a conversion or another job reports."""
    severity_in_14_6: Severity | None = None

    @property
    def other_severities(self) -> dict[ReleaseName, Severity]:
        """For the releases in which it is not `severity`."""
        given: dict[ReleaseName, Severity | None] = {"14.6": self.severity_in_14_6, "1.12": self.severity_in_1_12}
        return {release: severity for release, severity in given.items() if severity}

    def found(
        self, message: str, *, path: str | None = None, line: int | None = None,
        offset: int | None = None, where: str | None = None,
    ) -> Finding:  # fmt: skip
        """A finding of this rule. With no `path` it lies in the file being checked."""
        return Finding(self.name, self.severity, message, path, line, offset, where)


@dataclass(frozen=True, slots=True)
class CheckSettings:
    ogre: ReleaseName = DEFAULT_RELEASE.name
    dialect: str | None = None
    north: str = "-z"
    start: str | None = None
    """The terrain block that all others must be reachable from."""
    seam_tolerance: float | None = None
    game: str | None = None

    @property
    def release(self) -> Release:
        return RELEASES[self.ogre]

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(self.dialect, self.ogre, game=self.game)


Check = Callable[[Bundle[Any], CheckSettings], Iterable[Finding]]
