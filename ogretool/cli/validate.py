"""`ogretool validate`"""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ogretool.cli import command as shared
from ogretool.cli.command import ASSET_AT_FAULT, JOB_FAILED, PATH, Command
from ogretool.cli.reports import REPORT_FORMATS, Style, render
from ogretool.cli.terminal import print_message, progress_bar, wants_colour
from ogretool.core.errors import JobError
from ogretool.core.names import printable
from ogretool.core.options import OPTIONS

if TYPE_CHECKING:
    from ogretool.checks.runner import BaselineChange, Run, Validation

_FORMAT_BY_SUFFIX = {".json": "json", ".sarif": "sarif", ".xml": "junit", ".txt": "text", ".log": "text"}


def _rules_option(name: str, help: str) -> shared.Decorator:
    def split(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str]:
        return [word for value in values for word in value.replace(",", " ").split()]

    return click.option(name, multiple=True, metavar="RULES", callback=split, help=help)


@click.command(cls=Command)
@click.argument("paths", nargs=-1, type=PATH, metavar="PATH...")
@shared.resources_option
@click.option("--ogre", type=click.Choice(OPTIONS["ogre"].choices), help=f"{OPTIONS['ogre'].help}  [default: 14]")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--format", "form", type=click.Choice([*REPORT_FORMATS, "markdown"]), help="The form of the report.")
@click.option("-o", "--output", type=PATH, metavar="FILE", help="Save the report here, and print text.")
@click.option("--notes", is_flag=True, help="List notes, which are otherwise only counted.")
@click.option("-v", "--verbose", is_flag=True, help="List notes and every repeat.")
@click.option("--exit-zero", is_flag=True, help="Exit with 0 whatever is found.")
@_rules_option("--select", "Check only these rules or subjects.")
@_rules_option("--extend-select", "Check these too, such as rules that are on request.")
@_rules_option("--ignore", "Do not check these.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Skip these files and folders.")
@click.option("--config", type=PATH, metavar="FILE", help="Use this in place of the nearest ogretool.toml.")
@click.option("--baseline", type=PATH, metavar="FILE", help="Fail only on findings that are not in this file.")
@click.option("--update-baseline", "change", flag_value="update", help="Write all present findings to the baseline.")
@click.option("--prune-baseline", "change", flag_value="prune", help="Remove what is no longer found from it.")
@shared.jobs_option
@click.option("--map", "map_name", metavar="NAME", help="Check only this map of a pk3 or game folder.")
@shared.game_option
@shared.dialect_option
@click.option("--start", metavar="BLOCK", help="Terrain: the block that all others must be reachable from.")
@click.option(
    "--north", type=click.Choice(OPTIONS["north"].choices), help="Terrain: which way north lies.  [default: -z]"
)
@click.option("--seam-tolerance", type=float, metavar="NUMBER", help="Terrain: how far heights may differ at a seam.")
@click.option("--fix", is_flag=True, help="Repair, in place, the faults that have one answer.")
@click.option("--diff", is_flag=True, help="Show what --fix would change, and write nothing.")
@click.option("--list-rules", is_flag=True, help="List all rules; as text, json or markdown.")
@click.option("--explain", metavar="RULE", help="Say what the engine does about a rule, and how to fix it.")
@click.pass_context
def validate(
    context: click.Context,
    /,
    paths: tuple[Path, ...],
    form: str | None,
    output: Path | None,
    notes: bool,
    verbose: bool,
    exit_zero: bool,
    config: Path | None,
    change: "BaselineChange | None",
    jobs: int | None,
    map_name: str | None,
    fix: bool,
    diff: bool,
    list_rules: bool,
    explain: str | None,
    **settings: Any,
) -> None:
    """Check assets for what would break in the engine.

    A PATH is a file, a folder, a zip, a pk3 or a resources.cfg. A folder is its own resource path, subfolders
    included. Settings come from the nearest ogretool.toml, and flags override them.

    \b
    Examples:
      ogretool validate assets/
      ogretool validate level.scene -r media/ --ogre 1.12 --strict
      ogretool validate assets/ --output report.sarif
      ogretool validate assets/ --baseline baseline.json --update-baseline
      ogretool validate assets/ --extend-select reference/unused-file

    Exit status: 0 passed, 1 errors were found, 2 the job could not be done.
    """
    if list_rules or explain is not None:
        click.echo(_about_rules(explain, form), nl=False)
        return
    if not paths:
        raise click.UsageError("give a file or folder to check, such as: ogretool validate assets/")
    if form == "markdown":
        raise click.UsageError("--format markdown is for --list-rules")
    from ogretool.checks.runner import Run

    saved_form = _saved_form(form, output) if output else None
    flags = {name: value for name, value in settings.items() if value is not False and value not in (None, (), [])}
    run = Run(paths, flags, config, map_name)
    if diff:
        context.exit(ASSET_AT_FAULT if _show_fixes(run) and not exit_zero else 0)
    if fix and _apply_fixes(run):
        run = Run(paths, flags, config, map_name)  # the first remembers the files as they were
    with progress_bar() as on_progress:
        result = run.check(jobs, change, on_progress)
    _report(result, form or "text", output, saved_form, Style(notes or verbose, verbose))
    context.exit(JOB_FAILED if result.failures else ASSET_AT_FAULT if not (result.passed or exit_zero) else 0)


def _saved_form(form: str | None, output: Path) -> str:
    """`--format` names the file's form, unless it is one for the terminal and the file's suffix names another."""
    by_suffix = "sarif" if output.name.lower().endswith(".sarif.json") else _FORMAT_BY_SUFFIX.get(output.suffix.lower())
    chosen = by_suffix or form if form in (None, "text", "github") else form
    if chosen is None:
        raise click.UsageError(f"give --format, or an --output that ends in {', '.join(_FORMAT_BY_SUFFIX)}")
    return chosen


def _report(result: "Validation", form: str, output: Path | None, saved_form: str | None, style: Style) -> None:
    for failure in result.failures:
        print_message("error", str(failure))
    if click.get_current_context().meta.get("debug"):
        click.echo("".join(result.tracebacks), err=True, nl=False)
    if output and saved_form:
        _save(output, render(saved_form, result, style), result)
    if form == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        from ogretool.cli.reports.github import step_summary

        with Path(summary).open("a", encoding="utf-8") as stream:
            stream.write(step_summary(result, style))
    colour = wants_colour(sys.stdout)
    printed = render("text" if form == saved_form else form, result, replace(style, colour=colour))
    click.echo(printed, nl=False, color=colour)


def _save(output: Path, report: str, result: "Validation") -> None:
    from ogretool.resources.outputs import write_report

    write_report(output, report.encode(), map(Path, result.files))


def _about_rules(name: str | None, form: str | None) -> str:
    from ogretool.checks.catalogue import all_rules, rule_named
    from ogretool.checks.config import rule_hint
    from ogretool.cli.reports import catalogue

    if name is None:
        if form == "json":
            return catalogue.rules_json(all_rules())
        return catalogue.rules_page() if form == "markdown" else catalogue.rule_list()
    rule = rule_named(name)
    if rule is None:
        raise JobError(f"there is no rule '{name}'{rule_hint(name)}")
    return catalogue.rules_json([rule]) if form == "json" else catalogue.explanation(rule)


def _show_fixes(run: "Run") -> bool:
    from ogretool.checks.fixes import fixes

    lines = [line for each in fixes(run) for line in each.diff()]
    for line in lines:
        click.echo("\t".join(map(printable, line.split("\t"))))
    if not lines:
        print_message("note", "--fix would change nothing")
    return bool(lines)


def _apply_fixes(run: "Run") -> bool:
    from ogretool.checks.fixes import fixes

    found = list(fixes(run))
    for each in found:
        each.apply()
        print_message("note", f"{each.path.as_posix()}: repaired")
    return bool(found)
