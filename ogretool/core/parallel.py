"""Runs one function over many items at once: on threads, or in worker processes that may die."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from contextvars import copy_context
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ogretool.core.errors import OUT_OF_MEMORY, is_out_of_memory
from ogretool.core.limits import Limits, current_limits, use_limits

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

_KILLED = -9
_STARTING = threading.Lock()


@dataclass(frozen=True, slots=True)
class WorkerFailure:
    """Stands in for the result of an item whose work raised, or whose process died."""

    reason: str


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def on_threads(work: Callable[[Item], Result], items: Iterable[Item], most: int | None = None) -> Iterator[Result]:
    """`map` on a thread for each core, under the caller's limits. The threads end with it, so the process may fork."""
    from concurrent.futures import ThreadPoolExecutor

    context = copy_context()
    pool = ThreadPoolExecutor(min(core_count(), most or core_count()))
    try:
        yield from pool.map(lambda item: context.copy().run(work, item), items)
    finally:
        pool.shutdown(cancel_futures=True)


def run_each(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int | None = None
) -> Iterator[tuple[int, Result | WorkerFailure]]:
    """Yield each item's index and result as it ends. Every worker keeps its own copy of `work`, caches and all.

    The standard pools are no use here: one dead worker breaks the whole pool, and nothing says on which item.
    """
    count = min(jobs or core_count(), len(items))
    if len(items) <= 1 or _is_a_worker():
        yield from ((index, _attempt(work, item)) for index, item in enumerate(items))
        return
    from multiprocessing.connection import wait

    waiting = deque(enumerate(items))
    workers = [_Worker(work) for _ in range(count)]
    try:
        for worker in workers:
            worker.give(*waiting.popleft())
        while busy := {worker.pipe: worker for worker in workers if worker.index is not None}:
            for pipe in wait(list(busy)):
                worker = busy[pipe]
                yield worker.take()
                if waiting:
                    worker.give(*waiting.popleft())
    finally:
        for worker in workers:
            worker.stop()


def _is_a_worker() -> bool:
    """A pool's worker may start no process of its own."""
    import multiprocessing

    return multiprocessing.current_process().daemon


def _start_method() -> str:
    """Forking spares each worker the imports; off Linux it is unsafe or absent."""
    return "fork" if sys.platform == "linux" and os.environ.get("OGRETOOL_WORKERS") != "spawn" else "spawn"


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """A spawned worker would first run the caller's script again. Ours need nothing of it."""
    with _STARTING:
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = main


def _attempt(work: Callable[[Item], Result], item: Item) -> Result | WorkerFailure:
    try:
        return work(item)
    except Exception as error:
        return WorkerFailure(
            OUT_OF_MEMORY if is_out_of_memory(error) else f"internal error: {type(error).__name__}: {error}"
        )


def _serve(work: Callable[[Any], Any], pipe: "Connection", parent_end: "Connection", limits: Limits) -> None:
    parent_end.close()  # so that the pipe ends, and this worker with it, if the parent is killed
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # unwind, so that staged outputs are cleared away
    with use_limits(limits):
        try:
            while True:
                pipe.send(_attempt(work, pipe.recv()))
        except (EOFError, OSError):
            return


class _Worker(Generic[Item, Result]):
    def __init__(self, work: Callable[[Item], Result]) -> None:
        self._work = work
        self.index: int | None = None
        self._start()

    def _start(self) -> None:
        import multiprocessing

        method = _start_method()
        context: Any = multiprocessing.get_context(method)
        self.pipe, far_end = context.Pipe()
        arguments = (self._work, far_end, self.pipe, current_limits())
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        with _main_module_hidden() if method == "spawn" else nullcontext():
            self._process.start()
        far_end.close()

    def give(self, index: int, item: Item) -> None:
        if not self._process.is_alive():
            self.pipe.close()
            self._start()
        self.index = index
        with suppress(OSError):  # `take` will say that it died
            self.pipe.send(item)

    def take(self) -> tuple[int, Result | WorkerFailure]:
        index, self.index = self.index, None
        assert index is not None
        try:
            return index, self.pipe.recv()
        except (EOFError, OSError):
            self._process.join()
            code = self._process.exitcode
            cause = f"; the system kills a process so when it is {OUT_OF_MEMORY}" if code == _KILLED else ""
            return index, WorkerFailure(f"the worker process died (exit code {code}){cause}")

    def stop(self) -> None:
        self._process.terminate()
        self._process.join(timeout=5)
        self._process.kill()
        self.pipe.close()
