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
_MOST_AHEAD = 4
_LEFT_FOR_EACH_AHEAD = 16
"""A worker is given items ahead, so that it need not wait between them, but not near the end, where others would."""
_STARTING = threading.Lock()


@dataclass(frozen=True, slots=True)
class WorkerFailure:
    """Stands in for the result of an item whose work raised, or whose process died."""

    reason: str

    @classmethod
    def of(cls, error: Exception) -> "WorkerFailure":
        return cls(OUT_OF_MEMORY if is_out_of_memory(error) else f"internal error: {type(error).__name__}: {error}")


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

    waiting = deque(range(len(items)))
    workers = [_Worker(work, items) for _ in range(count)]

    def supply(worker: _Worker[Item, Result]) -> None:
        ahead = min(len(waiting) // (count * _LEFT_FOR_EACH_AHEAD), _MOST_AHEAD)
        while waiting and len(worker.given) <= ahead:
            worker.give(waiting.popleft())

    try:
        for worker in workers:
            supply(worker)
        while busy := {worker.pipe: worker for worker in workers if worker.given}:
            for pipe in wait(list(busy)):
                ended = busy[pipe].take()
                supply(busy[pipe])
                yield ended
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
        return WorkerFailure.of(error)


def _serve(
    work: Callable[[Any], Any], items: Sequence[Any], pipe: "Connection", parent_end: "Connection", limits: Limits
) -> None:
    parent_end.close()  # so that the pipe ends, and this worker with it, if the parent is killed
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # unwind, so that staged outputs are cleared away
    with use_limits(limits):
        try:
            while True:
                pipe.send(_attempt(work, items[pipe.recv()]))
        except (EOFError, OSError):
            return


class _Worker(Generic[Item, Result]):
    def __init__(self, work: Callable[[Item], Result], items: Sequence[Item]) -> None:
        self._work = work
        self._items = items
        self.given: deque[int] = deque()
        self._start()

    def _start(self) -> None:
        import multiprocessing

        method = _start_method()
        context: Any = multiprocessing.get_context(method)
        self.pipe, far_end = context.Pipe()
        arguments = (self._work, self._items, far_end, self.pipe, current_limits())
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        with _main_module_hidden() if method == "spawn" else nullcontext():
            self._process.start()
        far_end.close()

    def give(self, index: int) -> None:
        if not (self.given or self._process.is_alive()):
            self.pipe.close()
            self._start()
        self.given.append(index)
        with suppress(OSError):  # `take` will say that it died
            self.pipe.send(index)

    def take(self) -> tuple[int, Result | WorkerFailure]:
        index = self.given.popleft()
        try:
            return index, self.pipe.recv()
        except (EOFError, OSError):
            self._process.join()
            code = self._process.exitcode
        not_begun, self.given = self.given, deque()
        for each in not_begun:
            self.give(each)
        cause = f"; the system kills a process so when it is {OUT_OF_MEMORY}" if code == _KILLED else ""
        return index, WorkerFailure(f"the worker process died (exit code {code}){cause}")

    def stop(self) -> None:
        self._process.terminate()
        self._process.join(timeout=5)
        self._process.kill()
        self.pipe.close()
