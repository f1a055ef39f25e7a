"""What all commands share: common flags, and the way a failure becomes one line and an exit status."""

import math
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from ogretool.cli.terminal import print_findings, print_message
from ogretool.core.errors import OUT_OF_MEMORY, AssetError, OgretoolError, StrictError, is_out_of_memory
from ogretool.core.limits import Limits, use_limits
from ogretool.core.names import did_you_mean
from ogretool.core.options import OPTIONS, flag

ASSET_AT_FAULT, JOB_FAILED, INTERRUPTED = 1, 2, 130

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PATH = click.Path(path_type=Path)

_LIMIT_NAMES = [each.name.replace("_", "-") for each in fields(Limits)]
_MULTIPLES = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30}


class Command(click.Command):
    """Adds `--color`, `--max` and `--debug`, and keeps tracebacks from users."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        colour = click.Choice(["auto", "always", "never"])
        limit_help = f"Move a safety limit: {', '.join(_LIMIT_NAMES)}."
        self.params += [
            click.Option(["--color"], type=colour, default="auto", help="When to use colour."),
            click.Option(["--max", "limits"], multiple=True, metavar="NAME=N", help=limit_help),
            click.Option(["--debug"], is_flag=True, help="Show a traceback when something fails."),
        ]

    def invoke(self, ctx: click.Context) -> Any:
        debug = ctx.meta["debug"] = ctx.params.pop("debug") or ctx.find_root().params.get("debug")
        ctx.meta["color"] = ctx.params.pop("color")
        try:
            with use_limits(_parse_limits(ctx.params.pop("limits"))):
                super().invoke(ctx)
                sys.stdout.flush()
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            print_message("error", "interrupted")
            ctx.exit(INTERRUPTED)
        except Exception as error:
            if debug:
                raise
            ctx.exit(report_failure(error))


def report_failure(error: Exception) -> int:
    """Print why a job failed, and return its exit status."""
    if isinstance(error, StrictError):
        print_findings(error.findings)
    if isinstance(error, OgretoolError):
        print_message("error", str(error))
    elif is_out_of_memory(error):
        print_message("error", OUT_OF_MEMORY)
    elif isinstance(error, OSError):
        print_message("error", str(error))
    else:
        print_message("error", f"a bug in ogretool: {type(error).__name__}: {error} (--debug shows where)")
    return ASSET_AT_FAULT if isinstance(error, AssetError) else JOB_FAILED


def _parse_limits(settings: tuple[str, ...]) -> Limits:
    values = {}
    for setting in settings:
        name, _, number = setting.partition("=")
        if name not in _LIMIT_NAMES:
            hint = did_you_mean(name, _LIMIT_NAMES)
            raise click.BadParameter(f"there is no limit '{name}'{hint}", param_hint="--max")
        multiple = _MULTIPLES.get(number[-1:].upper(), 1)
        digits = number[:-1] if multiple > 1 else number
        if not digits.isdecimal():
            raise click.BadParameter(f"'{setting}' needs a number, such as 5000 or 2G", param_hint="--max")
        values[name.replace("-", "_")] = int(digits) * multiple
    return Limits(**values)


class Numbers(click.ParamType[tuple[float, ...]]):
    """Finite numbers with commas between them, such as `X,Y,Z`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[float, ...]:
        try:
            numbers = tuple(float(word) for word in str(value).replace(",", " ").split())
        except ValueError:
            numbers = ()
        if len(numbers) != self.name.count(",") + 1 or not all(map(math.isfinite, numbers)):
            self.fail(f"'{value}' is not of the form {self.name}", param, ctx)
        return numbers


POINT = Numbers("X,Y,Z")


def option_flag(name: str) -> Decorator:
    """The flag for one of the `OPTIONS`. Its value is None unless it is given."""
    option = OPTIONS[name]
    if option.parse is bool:
        return click.option(flag(name), is_flag=True, default=None, help=option.help)
    return click.option(
        flag(name),
        type=click.Choice(option.choices) if option.choices else None,
        metavar=option.metavar,
        multiple=option.repeats,
        callback=lambda _context, _parameter, value: None if value == () else value,
        help=f"{option.help}  [default: {option.default}]" if option.default else option.help,
    )


map_option = option_flag("map")
resources_option = click.option(
    "-r",
    "--resources",
    type=PATH,
    multiple=True,
    help="Also look for meshes, materials and images in this folder, zip, pk3 or resources.cfg.",
)
dialect_option = option_flag("dialect")
game_option = option_flag("game")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
jobs_option = click.option("-j", "--jobs", type=click.IntRange(1), help="Worker processes.  [default: all cores]")
north_option = option_flag("north")
