"""`ogretool view`"""

import contextlib
import threading
import webbrowser
from pathlib import Path
from typing import Any

import click

from ogretool.cli import command as shared
from ogretool.cli.command import PATH, Command
from ogretool.cli.terminal import byte_size, print_findings, progress_bar
from ogretool.core.findings import Report
from ogretool.core.names import printable
from ogretool.core.options import Options


@click.command(cls=Command)
@click.argument("path", type=PATH)
@shared.map_option
@shared.game_option
@shared.resources_option
@shared.dialect_option
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Listen here.  [default: any free port]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--paint", is_flag=True, help="Paint textures on the model, and let the page save them.")
@click.option("--export", type=PATH, metavar="PAGE.html", help="Write one page that opens from disk, and stop.")
def view(
    path: Path,
    resources: tuple[Path, ...],
    port: int | None,
    no_browser: bool,
    paint: bool,
    export: Path | None,
    **options: Any,
) -> None:
    """Show a mesh, scene, level or terrain in the browser; or those of a folder or pk3.

    The first line printed is the page's address. The page follows changes on disk until Ctrl-C.

    \b
    Examples:
      ogretool view robot.mesh -r media
      ogretool view baseoa/pak1-maps.pk3 --map oa_dm1
      ogretool view crate.mesh --paint
      ogretool view level.scene --export review.html
    """
    from ogretool.jobs.convert import Job
    from ogretool.resources.outputs import BACKUP
    from ogretool.viewer.export import export_page
    from ogretool.viewer.gallery import Gallery
    from ogretool.viewer.server import Server

    if export and (paint or port is not None):
        raise click.UsageError(f"--export starts no server, so it takes no {'--paint' if paint else '--port'}")
    gallery = Gallery(path, Job(resources=resources, options=Options(**options)), can_paint=paint)
    if export:
        with progress_bar() as on_progress:
            export_page(gallery, export, report := Report(on_progress=on_progress))
        print_findings(
            each for each in dict.fromkeys(report.findings) if each.severity != "note" or each.rule == BACKUP
        )
        click.echo(printable(f"{path} -> {export} ({byte_size(export.stat().st_size)})"))
        return
    with Server(gallery, port or 0) as server, contextlib.suppress(KeyboardInterrupt):
        click.echo(server.address)
        click.echo("Press Ctrl-C to stop.", err=True)
        if not no_browser:  # a browser in the terminal would not return
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        if len(gallery.assets) == 1:
            gallery.showing(0)  # while the browser starts
        server.serve_forever()
