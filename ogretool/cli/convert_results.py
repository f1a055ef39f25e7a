"""What `convert` prints when it is done."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from ogretool.cli.terminal import byte_size, console, print_table, shown, text
from ogretool.core.findings import counted
from ogretool.core.names import printable

if TYPE_CHECKING:
    from ogretool.jobs.batch.running import Outcome
    from ogretool.jobs.convert import Conversion

_STYLES = {"converted": "green", "up-to-date": "dim", "failed": "red"}


def conversion_json(result: "Conversion") -> dict[str, Any]:
    return {
        "input": result.input,
        "output": result.output.as_posix(),
        "format": result.format,
        "files": [path.as_posix() for path in result.files],
        "figures": result.figures,
        "findings": [finding.to_json() for finding in result.findings],
    }


def print_conversion(result: "Conversion") -> None:
    sizes = [path.stat().st_size for path in result.files]
    line = f"{result.input} -> {result.output} ({byte_size(sizes[-1])})"
    if len(sizes) > 1:
        line += f" and {counted(len(sizes) - 1, 'side file')} ({byte_size(sum(sizes[:-1]))})"
    click.echo(printable(line))
    width = max(map(len, result.figures), default=0)
    for name, value in result.figures.items():
        click.echo(printable(f"  {name.replace('_', ' '):<{width}}  {shown(value)}"))


def batch_json(outcomes: list["Outcome"]) -> dict[str, Any]:
    def entry(outcome: "Outcome") -> dict[str, Any]:
        task = outcome.task
        planned = {"input": task.input.as_posix(), "map": task.map, "output": task.output.as_posix()}
        done = conversion_json(outcome.result) if outcome.result else {"files": []}
        findings = [finding.to_json() for finding in outcome.findings]
        return {"status": outcome.status} | done | planned | {"findings": findings}

    counts = Counter(outcome.status for outcome in outcomes)
    summary = {status.replace("-", "_"): counts[status] for status in ("converted", "up-to-date", "failed")}
    return {"results": [entry(outcome) for outcome in outcomes], "summary": summary}


def print_batch(outcomes: list["Outcome"]) -> None:
    def row(outcome: "Outcome") -> list[object]:
        files = outcome.result.files if outcome.result else ()
        size = byte_size(sum(path.stat().st_size for path in files)) if files else None
        warnings = sum(finding.severity == "warning" for finding in outcome.findings)
        status = text(outcome.status, _STYLES[outcome.status])
        return [outcome.task.output.as_posix(), status, len(files), size, warnings]

    out = console()
    changed = [outcome for outcome in outcomes if outcome.status != "up-to-date"]
    print_table(out, None, ["output", "status", "files", "size", "warnings"], map(row, changed))
    counts = Counter(outcome.status for outcome in outcomes)
    out.print(
        text(f"{counts['converted']:,} converted, {counts['up-to-date']:,} up to date, {counts['failed']:,} failed")
    )
