"""Printing for people and for programs. Names from assets always come out as plain text."""

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, TextIO

import click

from ogretool.core.findings import LOSS, Finding
from ogretool.core.names import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

SEVERITY_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}

_REPEATS_SHOWN = 5
_UNWRAPPED = 10_000
_LONG_JOB_SECONDS = 3.0


def wants_colour(stream: TextIO) -> bool:
    context = click.get_current_context(silent=True)
    choice = context.meta.get("color", "auto") if context else "auto"
    if choice != "auto":
        return bool(choice == "always")
    return not os.environ.get("NO_COLOR") and bool(os.environ.get("FORCE_COLOR") or stream.isatty())


def print_message(severity: str, message: str) -> None:
    """One line on stderr."""
    label = click.style(f"{severity}:", fg=SEVERITY_COLOURS[severity], bold=True)
    click.echo(f"{label} {printable(message)}", err=True, color=wants_colour(sys.stderr))


def print_findings(findings: Iterable[Finding], *, everything: bool = False, brief: bool = False) -> None:
    """A job's findings on stderr. Repeats of one rule past the first few are only counted; if `brief`, losses too."""
    by_rule: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        by_rule.setdefault((finding.severity, finding.rule), []).append(finding)
    hidden = 0
    for (severity, rule), group in by_rule.items():
        # Each of these is about something else, so the whole list is the point.
        distinct = severity == "error" or "missing" in rule or (rule == LOSS and not brief)
        listed = group if everything or distinct else group[: 1 if severity == "note" else _REPEATS_SHOWN]
        for finding in listed:
            print_message(severity, f"{finding} [{rule}]")
        hidden += len(group) - len(listed)
    if hidden:
        print_message("note", f"{hidden:,} more like the above; --verbose lists them")


def print_json(document: Mapping[str, Any]) -> None:
    """One JSON document on stdout, led by the schema version. Non-finite numbers become strings."""
    import json

    whole = {"schema": 1, **document}
    try:
        click.echo(json.dumps(whole, indent=2, allow_nan=False))
    except ValueError:
        click.echo(json.dumps(_finite(whole), indent=2))


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def console(*, stderr: bool = False) -> "Console":
    """A rich console that reads no markup, and wraps nothing that goes into a pipe."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    colour = wants_colour(stream)
    return Console(
        stderr=stderr,
        markup=False,
        emoji=False,
        highlight=False,
        force_terminal=colour or None,
        no_color=False,
        color_system="standard" if colour else None,
        width=None if stream.isatty() else _UNWRAPPED,
    )


def text(value: object, style: str = "") -> "Text":
    """Any value as a rich cell: numbers grouped, vectors spaced, names escaped."""
    from rich.text import Text

    return Text(printable(shown(value)), style)


def shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value + 0:.6g}"
    if isinstance(value, list | tuple):
        return (", " if any(isinstance(item, str) for item in value) else " ").join(map(shown, value))
    return "-" if value is None else str(value)


def byte_size(size: float) -> str:
    for unit in ("B", "kB", "MB"):
        if size < 1000:
            return f"{size:.0f} B" if unit == "B" else f"{size:.1f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"


def print_facts(out: "Console", facts: Mapping[str, object]) -> None:
    """Labels and values in two columns."""
    width = max(map(len, facts), default=0)
    for label, value in facts.items():
        out.print(text(f"  {label:<{width}}  ", "dim") + text(value), soft_wrap=True)


def print_table(out: "Console", title: str | None, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A plain table, with columns of numbers set to the right. Nothing is printed for no rows."""
    from rich.cells import cell_len
    from rich.segment import Segment, Segments
    from rich.text import Text

    values = list(rows)
    if not values:
        return
    # Laid out here because rich's own Table takes a second for each thousand rows.
    lines = [[text(column, "dim") for column in columns], *values]
    words = [[cell.plain if isinstance(cell, Text) else printable(shown(cell)) for cell in line] for line in lines]
    widths = [max(map(cell_len, column)) for column in zip(*words, strict=True)]
    numeric = [any(type(cell) in (int, float) for cell in column) for column in zip(*values, strict=True)]
    segments = []
    for line, plain in zip(lines, words, strict=True):
        gap = 0
        for cell, word, width, is_numeric in zip(line, plain, widths, numeric, strict=True):
            room = width - cell_len(word)
            gap += 2 + room * is_numeric
            if word:
                style = out.get_style(cell.style) if isinstance(cell, Text) else None
                segments += [Segment(" " * gap), Segment(word, style)]
                gap = 0
            gap += room * (not is_numeric)
        segments.append(Segment.line())
    if title:
        out.print()
        out.print(text(title, "bold"))
    out.print(Segments(segments), crop=False)


class _StageLog:
    """Once a job has proved long: a line for each stage, and another now and then while a stage lasts."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._latest = ("", 0.0)
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def show(self, stage: str, done: float) -> None:
        self._latest = (stage, done)
        if self._thread.ident is None:  # not before it is needed, so that a batch forks its workers first
            self._thread.start()

    def _watch(self) -> None:
        printed, due = None, 0.0
        while not self._ended.wait(_LONG_JOB_SECONDS / 3):
            (stage, done), seconds = self._latest, time.monotonic() - self._start
            if seconds >= _LONG_JOB_SECONDS and (stage != printed or seconds >= due):
                click.echo(f"{seconds:4.0f} s {done:4.0%}  {printable(stage)}", err=True)
                printed, due = stage, seconds + 10 * _LONG_JOB_SECONDS

    def close(self) -> None:
        self._ended.set()
        if self._thread.is_alive():
            self._thread.join()


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yields a function that shows a stage and the share done. The bar appears on first use; a log gets lines."""
    if not sys.stderr.isatty():
        with closing(_StageLog()) as log:
            yield log.show
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    bar = Progress(*columns, console=console(stderr=True), transient=True)
    task = bar.add_task("", total=1)

    def show(stage: str, done: float) -> None:
        bar.update(task, description=printable(stage), completed=done)
        bar.start()

    try:
        yield show
    finally:
        bar.stop()
