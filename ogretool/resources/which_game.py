"""Works out which game a level is for, from its file and what lies around it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path, PurePosixPath

from ogretool.core.options import ReadOptions
from ogretool.formats.quake_shader import Definition
from ogretool.formats.quake_shader.relatives import keywords_in
from ogretool.model.level import Level, quake_number
from ogretool.model.level.games import GAMES, QUAKE_3, Game
from ogretool.resources.game import GameFiles, drawn_shaders
from ogretool.resources.search import Search

_MOST_OVERBRIGHT = 3
_DEEPEST_MAP = len(("base", "archive", "maps", "mp", "level"))


def game_of(level: Level, version: str | None, path: str, options: ReadOptions, resources: Search) -> GameFiles:
    if options.game:
        rules, reason = GAMES[options.game], "it was asked for"
    else:
        record_folder_signs(resources)
        rules, reason = next(_signs(level, version or QUAKE_3.formats[0], path, resources))
    if options.overbright is not None:
        rules = replace(rules, overbright=options.overbright)
    elif rules.overbright_key and level.entities and (bits := level.entities[0].get(rules.overbright_key)):
        rules = replace(rules, overbright=int(min(max(quake_number(bits), 0), _MOST_OVERBRIGHT)))
    return GameFiles(resources, rules, reason)


def game_of_script(definitions: list[Definition], path: str, asked: str | None) -> Game:
    """For a `.shader` file by itself."""
    if asked:
        return GAMES[asked]
    folders = Path(path).absolute().parts[-_DEEPEST_MAP:-1]
    games = sorted(GAMES.values(), key=lambda game: game.script_folder != folders[-1].lower())
    return next(chain(_by_folder(games, folders), _by_keyword(games, definitions)), (games[0], ""))[0]


def record_folder_signs(resources: Search) -> None:
    """A new folder can make a level another game's, so these count among a job's look-ups, as files do."""
    games = list(GAMES.values())
    marks = [mark for game in games for mark in game.marks if mark.endswith("/") and _marked(mark, "", resources)]
    named = [game.name for game, _ in _by_places(games, resources)]
    resources.reads.answer("game", " ".join([*marks, *named]), None)


def _signs(level: Level, version: str, path: str, resources: Search) -> Iterator[tuple[Game, str]]:
    """Each game that something points to, and what does; the surest first."""
    games = [game for game in GAMES.values() if version in game.formats]
    classes = {entity.classname for entity in level.entities}
    yield from _by_folder(games, Path(path).absolute().parts[-_DEEPEST_MAP:])
    for game in games:
        yield from ((game, f"of {found}") for mark in game.marks if (found := _marked(mark, path, resources)))
    yield from ((game, f"it has the class {name}") for game in games for name in game.own_classes if name in classes)
    yield from _by_places(games, resources)

    if len(games) > 1:
        files = GameFiles(resources, games[0])
        yield from _by_keyword(games, (each for name in drawn_shaders(level) for each in files.definitions(name)[:1]))
    yield games[0], f"the file is {version}"


def _by_keyword(games: list[Game], definitions: Iterable[Definition]) -> Iterator[tuple[Game, str]]:
    """What the likeliest game knows too is no sign."""
    found = {word for each in definitions for word, _ in keywords_in(each.body)} - (games[0].keywords or set())
    return ((game, f"a shader has the keyword {word}") for game in games for word in game.own_keywords if word in found)


def _by_folder(games: list[Game], folders: Iterable[str]) -> Iterator[tuple[Game, str]]:
    names = {name.lower() for name in folders}
    return ((game, f"of the folder {name}") for game in games for name in game.folders if name in names)


def _by_places(games: list[Game], resources: Search) -> Iterator[tuple[Game, str]]:
    return _by_folder(games, [part for place in resources.places for part in place.location.parts[-2:]])


def _marked(mark: str, path: str, resources: Search) -> str | None:
    """The archive, file or folder that shows the mark."""
    if mark.startswith("."):
        return next((part for part in Path(path).absolute().parts if part.lower().endswith(mark)), None)
    if mark.endswith("/"):
        is_there = any(place.names_below(f"{mark}textures") for place in resources.places)
        return f"the folder {mark}" if is_there else None
    name = mark.format(map=PurePosixPath(path).stem)
    return name if resources.find_by_path(name) else None
