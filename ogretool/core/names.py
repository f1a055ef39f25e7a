"""Names from assets: kept byte for byte in files, shown as plain text, and made anew without clashes."""

import re
from bisect import bisect
from collections.abc import Iterable

# Controls, the bytes that did not decode, and the characters that reorder or break a line of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_UNSAFE_IN_FILE_NAME = re.compile(r"[^\w.+-]+")
_LONGEST_LABEL = 80
_LONGEST_NAME = 200
_NEIGHBOURS = 8


def decode_name(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


def encode_name(name: str) -> bytes:
    return name.encode("utf-8", "surrogateescape")


def printable(text: str) -> str:
    """One line of plain text, safe for a terminal, XML or a log."""
    return _UNPRINTABLE.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code - 0xDC00:02x}"
    return match[0].encode("unicode_escape").decode()


def nearest_name(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is most likely a slip for, if any is close."""
    import difflib

    by_lower = {candidate.lower(): candidate for candidate in sorted(candidates, reverse=True)}
    matches = difflib.get_close_matches(name[:_LONGEST_NAME].lower(), by_lower, n=1, cutoff=0.7)
    return by_lower[matches[0]] if matches else None


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """The end of a message that suggests a near name, or nothing."""
    near = nearest_name(name, candidates)
    return f"; did you mean '{near}'?" if near else ""


class NameIndex:
    """Finds candidates for `nearest_name` in about the same time however many names there are.

    A slip leaves the start or the end of a name whole, so the right name sorts near it one way or the other.
    """

    def __init__(self, names: Iterable[str]) -> None:
        short = {name for name in names if len(name) <= _LONGEST_NAME}
        self._forwards = sorted((name.lower(), name) for name in short)
        self._backwards = sorted((name.lower()[::-1], name) for name in short)

    def near(self, name: str) -> set[str]:
        found = set()
        for ordered, key in ((self._forwards, name.lower()), (self._backwards, name.lower()[::-1])):
            middle = bisect(ordered, (key, ""))
            found |= {each for _, each in ordered[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS]}
        return found


def with_article(noun: str) -> str:
    """`a mesh`, `an OGRE skeleton`, `an STL`."""
    return f"{'an' if re.match('[aeioAEIO]|STL|XML', noun) else 'a'} {noun}"


class NameMaker:
    """Hands out the names of generated files and materials: flat, unique, and led by the output's stem."""

    def __init__(self, stem: str, taken: Iterable[str] = ()) -> None:
        self.stem = stem
        self.batch_tag = ""
        """Set in a batch that changes shared files alike for all outputs. It tells those copies from others."""
        self._taken = {name.lower() for name in taken}
        self._next_number: dict[str, int] = {}

    def file(self, label: str, suffix: str) -> str:
        """`stem_label.suffix`, or `stem.suffix` for an empty label."""
        flat = _UNSAFE_IN_FILE_NAME.sub("_", label)[-_LONGEST_LABEL:].strip("_.")
        return self._unique(f"{self.stem}_{flat}" if flat else self.stem, suffix)

    def material(self, label: str) -> str:
        """`stem/label`, less the characters that a script cannot quote."""
        return self._unique(re.sub(r'["$\\\x00-\x1f]', "_", f"{self.stem}/{label}"), "")

    def leads(self, file_name: str) -> bool:
        """Whether the name is one that `file` could have given."""
        return file_name.startswith((f"{self.stem}_", f"{self.stem}."))

    def reserve(self, name: str) -> str:
        """Take a name that a format dictates, so that it is not handed out later."""
        self._taken.add(name.lower())
        return name

    def _unique(self, base: str, suffix: str) -> str:
        # Compared without case, because Windows and macOS folders do so.
        name = base + suffix
        wanted = name.lower()
        while name.lower() in self._taken:
            number = self._next_number[wanted] = self._next_number.get(wanted, 1) + 1
            name = f"{base}_{number}{suffix}"
        self._taken.add(name.lower())
        return name
