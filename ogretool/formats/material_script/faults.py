"""The findings about one script's words."""

from collections.abc import Collection

from ogretool.core.findings import Finding, Severity
from ogretool.formats.material_script.syntax import Origin
from ogretool.model.material.script import Cut, MaterialScript, Release

_MOST_HINTS = 200
_LONGEST_HINTED = 64
_LETTERS_IN_A_SLIP = 2


class Faults:
    """Each is said once for its place in the text, however many blocks inherit it."""

    def __init__(self, script: MaterialScript) -> None:
        self.findings: dict[tuple[Origin, str, str], Finding] = {}
        self._script = script
        self._hints = 0

    def say(
        self, severity: Severity, rule: str, message: str, origin: Origin, subject: str,
        *, cut: Cut | None = None, since: Release = (), until: Release | None = None,
    ) -> None:  # fmt: skip
        finding = Finding(rule, severity, message, origin.path, origin.line, where=origin.owner or None)
        if self.findings.setdefault((origin, rule, subject), finding) is finding:
            if cut:
                self._script.cuts[finding] = cut
            if since or until:
                self._script.releases[finding] = since, until

    def may_hint(self, word: str) -> bool:
        """Looking for a near word is slow, and a damaged script may have any number of wrong ones."""
        self._hints += 1
        return self._hints <= _MOST_HINTS and len(word) <= _LONGEST_HINTED

    def is_slip(self, word: str, known: Collection[str]) -> bool:
        """Whether it is one of OGRE's words misspelt, and not a plugin's own."""
        return self.may_hint(word) and any(is_near(word, each) for each in known)


def is_near(word: str, other: str) -> bool:
    from difflib import SequenceMatcher

    same = sum(each.size for each in SequenceMatcher(None, word.lower(), other.lower()).get_matching_blocks())
    return len(word) + len(other) - 2 * same <= _LETTERS_IN_A_SLIP
