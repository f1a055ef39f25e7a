"""`ogretool inspect`"""

import re
from dataclasses import fields, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ogretool.cli import command as shared
from ogretool.cli.command import PATH, POINT, Command, Numbers
from ogretool.cli.terminal import console, print_json, text
from ogretool.core.errors import AssetError, JobError, errors_in
from ogretool.core.findings import Report
from ogretool.core.names import printable, with_article
from ogretool.core.options import Options

if TYPE_CHECKING:
    from ogretool.cli.views.view import Data, Request, Show, View

_VIEWS = ("tree", "deps", "dump", "lumps", "lump", "at", "extract")
# A flag, and the flag without which it means nothing.
_NEEDS = {
    **dict.fromkeys(("sees", "look", "objects", "radius", "box", "trace"), "at"),
    **dict.fromkeys(("fov", "aspect"), "look"),
    **dict.fromkeys(("range", "csv"), "lump"),
    "mask": "trace",
    "dot": "tree",
}
_EXCLUSIVE = (_VIEWS, ("json", "csv", "dot", "dump"), ("box", "radius"), ("trace", "radius"))


def _parse_range(_context: click.Context, _parameter: click.Parameter, value: str | None) -> slice | None:
    if value is None:
        return None
    match = re.fullmatch(r"([0-9]{0,18})(?:(:)([0-9]{0,18}))?", value)
    if not match or not value:
        raise click.BadParameter(f"'{value}' is not of the form 7, 10:20, 10: or :20")
    first = int(match[1] or 0)
    return slice(first, (int(match[3]) if match[3] else None) if match[2] else first + 1)


class _Box(Numbers):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[float, ...]:
        from ogretool.model.level import PLAYER_BOX

        return (*PLAYER_BOX[0], *PLAYER_BOX[1]) if value == "player" else super().convert(value, param, ctx)


@click.command(cls=Command)
@click.argument("file", type=PATH)
@shared.map_option
@shared.resources_option
@shared.game_option
@shared.dialect_option
@shared.north_option
@click.option("--tree", is_flag=True, help="A scene's nodes, a level's tree or a mesh's chunks.")
@click.option("--deps", is_flag=True, help="All that it depends on, and where each was found.")
@click.option("--dump", is_flag=True, help="A canonical text form, for git diff. A damaged file exits with 0.")
@click.option("--depth", type=click.IntRange(0), metavar="N", help="How deep a tree goes.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="How many rows a list has.")
@shared.json_option
@click.option("--dot", is_flag=True, help="With --tree: a level's tree for Graphviz.")
@click.option("--lumps", is_flag=True, help="A level's lump directory, even of a damaged file.")
@click.option("--lump", metavar="NAME", help="The records of one lump of a level.")
@click.option("--range", metavar="FIRST:END", callback=_parse_range, help="With --lump: these records, END left out.")
@click.option("--csv", is_flag=True, help="With --lump: print CSV.")
@click.option("--extract", type=PATH, metavar="DIR", help="Save a level's lightmaps, entity text and raw lumps.")
@click.option("--at", type=POINT, help="The leaf, cluster, area and contents at a point of a level (Z up).")
@click.option("--sees", type=POINT, help="With --at: whether the PVS lets it see this point.")
@click.option("--look", type=POINT, help="With --at: what a camera that looks at this point draws.")
@click.option(
    "--fov", type=click.FloatRange(1, 179), metavar="DEGREES", help="With --look: width of view.  [default: 90]"
)
@click.option(
    "--aspect", type=click.FloatRange(0.01, 100), metavar="RATIO", help="With --look: width/height.  [default: 1.333]"
)
@click.option("--objects", type=PATH, metavar="SCENE", help="With --at: which objects of this scene it can see.")
@click.option("--radius", type=click.FloatRange(0), metavar="R", help="With --at: the leaves that a sphere touches.")
@click.option(
    "--box",
    type=_Box("X,Y,Z,X,Y,Z"),
    help="With --at: the leaves that a box touches. Two corners relative to the point, or 'player'.",
)
@click.option("--trace", type=POINT, help="With --at: move a ray, or the --box, to this point, and say what it hits.")
@click.option("--mask", metavar="NAMES", help="With --trace: the contents that stop it.  [default: solid]")
def inspect(
    file: Path, map: str | None, resources: tuple[Path, ...], dialect: str | None, north: Any, **flags: Any
) -> None:
    """Show what is in a file. Given an archive or a game folder, list its maps.

    \b
    Examples:
      ogretool inspect level.scene --tree
      ogretool inspect pak1-maps.pk3 --map oa_dm1 --lump shaders --csv
      ogretool inspect map.bsp --at 0,0,64 --look 100,0,64
      ogretool inspect map.bsp --at 0,0,64 --trace 0,0,-512 --box player
    """
    from ogretool.cli.views.view import LevelFlags, Request
    from ogretool.resources.inputs import open_source

    flags["json"] = flags.pop("as_json")
    view = _chosen_view(flags)
    options = Options(map=map, dialect=dialect, north=north, game=flags.pop("game"))
    if view == "dump":
        _dump(file, options, resources)
    elif view != "summary" or map is not None or not _show_collection(file, options, flags):
        level = LevelFlags(**{each.name: flags[each.name] for each in fields(LevelFlags)})
        request = Request(open_source(file, map, resources), options, flags["depth"], flags["limit"], resources, level)
        with errors_in(request.source.path):
            _show_file(request, view, flags)


def _chosen_view(flags: dict[str, Any]) -> str:
    given = {name for name, value in flags.items() if value is not None and value is not False}
    for name, needed in _NEEDS.items():
        if name in given and needed not in given:
            raise click.UsageError(f"--{name} needs --{needed}")
    for group in _EXCLUSIVE:
        if len(clash := [f"--{name}" for name in group if name in given]) > 1:
            raise click.UsageError(f"{clash[0]} and {clash[1]} cannot be used together")
    return next((name for name in _VIEWS if name in given), "summary")


def _show_file(request: "Request", view: str, flags: dict[str, Any]) -> None:
    source = request.source
    module = "deps" if view == "deps" else source.format.kind.replace("-", "_")
    chosen: View | None = import_module(f"ogretool.cli.views.{module}").VIEWS.get(view)
    if chosen is None or (flags["dot"] and not chosen.export):
        raise JobError(f"--{'dot' if chosen else view} does not apply to {with_article(source.format.title)}")
    data = chosen.describe(request)
    if chosen.export and (flags["csv"] or flags["dot"]):
        click.echo(chosen.export(data), nl=False)
        return
    version = data.pop("version") if "version" in data else request.bundle.version
    heading = {"path": source.path, "format": source.format.name, "version": version}
    _print(heading | data, source.format.title, chosen.show, flags["json"])


def _show_collection(path: Path, options: Options, flags: dict[str, Any]) -> bool:
    """Show a folder of terrain pages, or the maps of an archive or game folder, if `path` is one of those."""
    from ogretool.cli.views.archive import describe_archive, maps_at, show_archive

    if path.is_dir():
        from ogretool.resources.terrain import load_page_folder

        if bundle := load_page_folder(path, Report()):
            from ogretool.cli.views.terrain import describe_terrain, show_terrain

            heading = {"path": bundle.path, "format": bundle.format, "version": bundle.version}
            _print(heading | describe_terrain(bundle, options["north"]), "terrain pages", show_terrain, flags["json"])
            return True
    maps = maps_at(path)
    if len(maps) < 2:
        return False
    title = "game folder" if path.is_dir() else "Quake 3 archive"
    _print(describe_archive(path, maps, flags["limit"]), title, show_archive, flags["json"])
    return True


def _print(data: "Data", title: str, show: "Show", as_json: bool) -> None:
    if as_json:
        print_json(data)
        return
    out = console()
    out.print(text(data["path"], "bold") + text(f"  {title} {data['version'] or ''}".rstrip()), soft_wrap=True)
    show(data, out)


def _dump(path: Path, options: Options, resources: tuple[Path, ...]) -> None:
    """Git gives up on a whole diff when this fails, so a damaged file's dump is the reason why it cannot be read."""
    from ogretool.jobs.compare import dump_file
    from ogretool.jobs.convert import Job

    try:
        click.echo("\n".join(dump_file(Job(None, resources, options), path)))
    except AssetError as error:
        click.echo(printable(f"unreadable: {replace(error.finding, path=None)}"))
