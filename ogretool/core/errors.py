"""The exceptions that ogretool raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from ogretool.core.findings import Finding


class OgretoolError(Exception):
    """Base of all our errors. It has the fields of a `Finding`."""

    default_rule: ClassVar[str] = "job/failed"

    def __init__(
        self,
        message: str,
        *,
        path: str | None = None,
        line: int | None = None,
        offset: int | None = None,
        where: str | None = None,
        rule: str | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.path = path
        self.line = line
        self.offset = offset
        self.where = where
        self.column = column
        self.rule = rule or self.default_rule

    @property
    def finding(self) -> Finding:
        return Finding(self.rule, "error", self.message, self.path, self.line, self.offset, self.where, self.column)

    def __str__(self) -> str:
        return str(self.finding)


class AssetError(OgretoolError):
    """The asset is at fault: it cannot be read, or cannot become what was asked for. Exit status 1."""

    default_rule = "file/unreadable"


class LimitError(AssetError):
    """The asset is past one of the adjustable limits."""

    default_rule = "file/over-limit"


class StrictError(AssetError):
    """A strict conversion met warnings, and wrote nothing."""

    default_rule = "convert/strict"

    def __init__(self, message: str, *, findings: tuple[Finding, ...] = (), **place: Any) -> None:
        super().__init__(message, **place)
        self.findings = findings


class JobError(OgretoolError):
    """The job cannot be done: a wrong option, a missing path, an unwritable output. Exit status 2."""


@contextmanager
def errors_in(path: str) -> Iterator[None]:
    """Place the errors of a block in this file, unless they name another."""
    try:
        yield
    except OgretoolError as error:
        error.path = error.path or path
        raise


OUT_OF_MEMORY = "out of memory"
# The words of the C library, the loader of modules, Python's threads, and Pillow's decoders.
_NO_MEMORY = ("cannot allocate memory", "failed to map segment", "can't start new thread", OUT_OF_MEMORY)


def is_out_of_memory(error: BaseException) -> bool:
    """Which is no fault of the asset, nor a bug."""
    is_from_below = isinstance(error, OSError | ImportError | RuntimeError)
    return isinstance(error, MemoryError) or (is_from_below and any(each in str(error).lower() for each in _NO_MEMORY))


def raise_if_out_of_memory(error: Exception) -> None:
    """For code that blames the asset for whatever a library raises."""
    if is_out_of_memory(error):
        raise MemoryError from error
