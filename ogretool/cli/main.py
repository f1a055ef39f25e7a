"""The `ogretool` entry point. Commands load when they are called, so `--help` is instant."""

import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from ogretool import __version__
from ogretool.cli.streams import prepare_streams

_COMMANDS = {
    "convert": "Turn scenes, meshes and levels into one another.",
    "inspect": "Show what is in a file: summary, tree, lumps, queries.",
    "validate": "Check assets for what would break in the engine.",
    "diff": "Compare two scenes, meshes or levels by meaning.",
    "render": "Draw a mesh, scene, level or terrain graph, with no GPU.",
    "view": "Show assets in the browser, with their findings.",
    "simulate": "Play a terrain's paging along a path.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"ogretool.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="ogretool")
@click.option("--debug", is_flag=True, help="Show a traceback when something fails.")
def ogretool(**_: Any) -> None:
    """Convert, inspect and validate the scenes, meshes and levels of OGRE games.

    \b
    Examples:
      ogretool convert pak1-maps.pk3 out/oa_dm1.scene --map oa_dm1
      ogretool inspect level.scene --tree
      ogretool validate assets/

    Exit status: 0 fine, 1 the asset is at fault, 2 the job could not be done.
    """


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        # A name in an asset must find the file of the same bytes in any locale, which only a new start can arrange.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # No array here is large enough to gain from BLAS threads, and starting them slows every run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unwind as on Ctrl-C, so that half-written files are cleared away.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    prepare_streams()
    # Nearly all that a run makes lives until its end, so looking for garbage often, or at exit, is wasted time.
    gc.set_threshold(200_000)
    try:
        ogretool(prog_name="ogretool")
    finally:
        gc.freeze()
