"""A player's touches of terrain blocks: a line for each, such as `touch a1` or `2.5, leave, a1`."""

import re
from typing import NamedTuple

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit
from ogretool.formats.common.text import decode_text

_BEGINS = ("touch", "enter", "begin", "start", "on", "+")
_ENDS = ("leave", "untouch", "release", "exit", "end", "stop", "off", "-")
_EVENT = re.compile(
    rf"(?:\d++(?:[.,]\d++)?[\s,;:]++)?(?:\"?({'|'.join(_BEGINS[:-1] + _ENDS[:-1])})\"?[\s,;:]++|([-+])\s*+)(.+)",
    re.IGNORECASE,
)
_HEADER = re.compile(r"(?:time\W++)?(?:event|action)\W++(?:block|name)\W*", re.IGNORECASE)


class TouchEvent(NamedTuple):
    line: int
    begins: bool
    block: str


def read_events(data: bytes, path: str) -> list[TouchEvent]:
    """In the order of the file. A time before an event is for the reader alone."""
    lines = decode_text(data).split("\n")
    check_limit("objects", len(lines), "events", path=path)
    events = []
    for number, line in enumerate((line.strip(" \t,;") for line in lines), start=1):
        if match := _EVENT.fullmatch(line):
            events.append(TouchEvent(number, (match[1] or match[2]).lower() in _BEGINS, match[3].strip('"')))
        elif line and not line.startswith("#") and not _HEADER.fullmatch(line):
            message = f"an event is 'touch BLOCK' or 'leave BLOCK', not '{line[:60]}'"
            raise AssetError(message, path=path, line=number)
    return events
