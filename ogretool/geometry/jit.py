"""numba, set up once for all of the compiler's kernels.

Kernels allocate nothing: their callers hand them every array. That lets numba's reference counting be switched
off, which makes them quicker both to compile and to run.
"""

import hashlib
import inspect
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from ogretool.core.cache import cache_folder
from ogretool.core.findings import Report

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def helper(function: Function) -> Function:
    """A function that kernels call. Called from Python, it is plain Python."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A helper in a hot loop. A call would copy the description of every array that it is given."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """A function that Python calls. It is compiled on first use, kept on disk, and runs without the GIL."""
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compiled = numba.njit(cache=folder is not None, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual
    return cast(Function, compiled)


@cache
def _cache_folder(package: Path) -> Path | None:
    """The first writable place for a package's compiled code.

    It is named after all the package's source, because numba notices a change only in a kernel's own file.
    """
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(package.glob("*.py")))).hexdigest()
    for root in _cache_roots(package):
        folder = root / f"ogretool-{digest[:16]}"
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def _cache_roots(package: Path) -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    yield package / "__pycache__"
    yield cache_folder()  # never the shared temporary folder: whoever can write to a cache can run code through it


class _CompileWatcher(event.Listener):  # type: ignore[misc]
    def __init__(self, report: Report, done: float) -> None:
        self.report = report
        self.done = done
        self.has_compiled = False

    def on_start(self, _event: object) -> None:
        self.has_compiled = True
        self.report.progress("Compiling code for this machine (first run only)", self.done)

    def on_end(self, _event: object) -> None:
        pass


@contextmanager
def compile_notice(report: Report, done: float) -> Iterator[None]:
    """Say so, at the share `done` of the job and again at its end, if a kernel in the block has to be compiled."""
    watcher = _CompileWatcher(report, done)
    with event.install_listener("numba:compile", watcher):
        yield
    if watcher.has_compiled:
        message = "this first run had to compile code for this machine; later runs reuse it and are quicker"
        report.add("note", "convert/first-run", f"{message} (NUMBA_CACHE_DIR sets where it is kept)")
