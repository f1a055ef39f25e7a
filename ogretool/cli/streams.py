"""Standard streams that may be closed, or lose their reader. The job goes on, and keeps its own exit status."""

import errno
import io
import os
import sys
from pathlib import Path
from typing import Any, TextIO

# Windows says EINVAL for a pipe that has lost its reader.
_NO_READER = (errno.EPIPE, errno.EBADF, errno.EINVAL)


class _Outlet(io.FileIO):
    """Drops all that follows its first failure. A result that a reader wanted and did not get is still an error."""

    holds_results = False
    _has_failed = False

    def write(self, data: Any) -> int:
        try:
            if not self._has_failed:
                return super().write(data)
        except OSError as error:
            self._has_failed = True
            if self.holds_results and error.errno not in _NO_READER:
                raise
        return len(data)


def prepare_streams() -> None:
    sys.stdout, sys.stderr = _prepared(sys.stdout, holds_results=True), _prepared(sys.stderr, holds_results=False)


def _prepared(stream: TextIO | None, *, holds_results: bool) -> TextIO:
    if stream is None:
        return Path(os.devnull).open("w", encoding="utf-8", errors="backslashreplace")
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors="backslashreplace")
    if stream.isatty() or stream not in (sys.__stdout__, sys.__stderr__):
        return stream
    outlet = _Outlet(stream.fileno(), "w", closefd=False)
    outlet.holds_results = holds_results
    return io.TextIOWrapper(io.BufferedWriter(outlet), stream.encoding, stream.errors, line_buffering=not holds_results)
