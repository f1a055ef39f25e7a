"""`ogretool inspect`"""

from importlib import import_module
from pathlib import Path
from typing import Any

import click

from ogretool.cli import command as shared
from ogretool.cli.command import PATH, Command
from ogretool.cli.terminal import console, print_json, text
from ogretool.core.errors import JobError
from ogretool.core.options import Options


@click.command(cls=Command)
@click.argument("file", type=PATH)
@shared.map_option
@shared.resources_option
@shared.dialect_option
@shared.north_option
@click.option("--tree", "view", flag_value="tree", help="A scene's nodes, a level's tree or a mesh's chunks.")
@click.option("--deps", "view", flag_value="deps", help="All that it depends on, and where each was found.")
@click.option("--depth", type=click.IntRange(0), help="How deep a tree goes.")
@click.option("--limit", type=click.IntRange(0), help="How many rows a list has.")
@shared.json_option
def inspect(
    file: Path,
    resources: tuple[Path, ...],
    view: str | None,
    depth: int | None,
    limit: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Show what is in a file."""
    from ogretool.cli.views.view import Request
    from ogretool.resources.inputs import open_source

    source = open_source(file, options["map"], resources)
    request = Request(source, Options(**options), depth, limit)
    module = "deps" if view == "deps" else source.format.kind.replace("-", "_")
    views = import_module(f"ogretool.cli.views.{module}").VIEWS
    if (view or "summary") not in views:
        raise JobError(f"--{view} does not apply to a {source.format.title}", path=source.path)
    chosen = views[view or "summary"]
    data = chosen.describe(request)
    version = request.bundle.version
    if as_json:
        print_json({"path": source.path, "format": source.format.name, "version": version, **data})
    else:
        out = console()
        out.print(text(source.path, "bold") + text(f"  {source.format.title} {version or ''}".rstrip()))
        chosen.show(data, out)
