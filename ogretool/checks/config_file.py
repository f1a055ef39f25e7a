"""Finds and reads `ogretool.toml`, or `[tool.ogretool]` in `pyproject.toml`."""

import math
import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from ogretool.checks.config import Budgets, Config, PathPattern, rules_selected
from ogretool.core.errors import JobError, OgretoolError
from ogretool.core.findings import SEVERITIES, Severity
from ogretool.core.names import did_you_mean
from ogretool.core.options import checked
from ogretool.formats.common.text import decode_text
from ogretool.resources.places import absolute, read_file

Value = TypeVar("Value")

_TYPE_NAMES = {dict: "a table", str: "a string", bool: "true or false"}
_SIZE = re.compile(r"(\d{1,15}(?:\.\d{1,9})?) ?([KMG]?)(?:i?B)?", re.IGNORECASE)
_OPTIONS = ("ogre", "north", "dialect", "game")


def _typed(value: object, kind: type[Value]) -> Value:
    if not isinstance(value, kind):
        raise JobError(f"{_TYPE_NAMES[kind]} is expected, not {value!r}")
    return value


def _strings(value: object) -> list[str]:
    """A lone string counts as a list of one. The library's callers may also give tuples, sets and paths."""
    items = value if isinstance(value, list | tuple | set | frozenset) else [value]
    return [_typed(os.fspath(each) if isinstance(each, os.PathLike) else each, str) for each in items]


def _known_key(key: str, known: Collection[str], noun: str) -> str:
    """The key as a field's name. `_` may stand for `-`."""
    if key.replace("_", "-") not in known:
        hint = did_you_mean(key, known) or f"; there are {', '.join(known)}"
        raise JobError(f"there is no {noun} '{key}'{hint}")
    return key.replace("-", "_")


def _severities(value: object, _: Path) -> dict[str, Severity]:
    chosen: dict[str, Severity] = {}
    # A rule's own entry beats its subject's, whatever their order.
    groups = [(rules_selected([selector]), level) for selector, level in _typed(value, dict).items()]
    for rules, level in sorted(groups, key=lambda group: -len(group[0])):
        if level not in SEVERITIES:
            hint = did_you_mean(str(level), SEVERITIES) or "; there are error, warning and note"
            raise JobError(f"there is no severity {level!r}{hint}")
        chosen.update((rule, level) for rule in rules)
    return chosen


def _amount(name: str, value: object) -> int:
    if type(value) is int and value >= 0:
        return value
    size = _SIZE.fullmatch(value) if isinstance(value, str) and name == "texture_memory" else None
    if size is None:
        example = ', or a size such as "64M"' if name == "texture_memory" else ""
        raise JobError(f"{name.replace('_', '-')} must be a whole number{example}, not {value!r}")
    return int(float(size[1]) * 1024 ** " KMG".index(size[2].upper() or " "))


def _budgets(value: object, _: Path) -> Budgets:
    known = [each.name.replace("_", "-") for each in fields(Budgets)]
    named = {_known_key(key, known, "budget"): amount for key, amount in _typed(value, dict).items()}
    return Budgets(**{name: _amount(name, amount) for name, amount in named.items()})


def _tolerance(value: Any, _: Path) -> float:
    if type(value) not in (int, float) or not 0 <= value < math.inf:
        raise JobError(f"a number of 0 or more is expected, not {value!r}")
    return float(value)


def _path(value: object, folder: Path) -> Path:
    name = os.fspath(value) if isinstance(value, os.PathLike) else _typed(value, str)
    return shown_path(folder / name.replace("\\", "/"))


_READERS: dict[str, Callable[[Any, Path], object]] = {
    "select": lambda value, _: rules_selected(_strings(value), on_request=False),
    "extend-select": lambda value, _: rules_selected(_strings(value), on_request=False),
    "ignore": lambda value, _: rules_selected(_strings(value)),
    "severities": _severities,
    "per-path-ignores": lambda value, folder: tuple(
        (PathPattern(absolute(folder), glob), rules_selected(_strings(rules)))
        for glob, rules in _typed(value, dict).items()
    ),
    "exclude": lambda value, folder: tuple(PathPattern(absolute(folder), glob) for glob in _strings(value)),
    "resources": lambda value, folder: tuple(_path(each, folder) for each in _strings(value)),
    "roots": lambda value, _: tuple(_strings(value)),
    "budgets": _budgets,
    "strict": lambda value, _: _typed(value, bool),
    "own-scene-loader": lambda value, _: _typed(value, bool),
    "baseline": _path,
    "ogre": lambda value, _: str(value),
    "north": lambda value, _: _typed(value, str),
    "dialect": lambda value, _: _typed(value, str),
    "game": lambda value, _: _typed(value, str),
    "start": lambda value, _: _typed(value, str),
    "seam-tolerance": _tolerance,
}


def with_settings(config: Config, settings: Mapping[str, object], folder: Path) -> Config:
    """`config` overridden by the keys of a config file, whose paths start from `folder`."""
    for key, value in settings.items():
        name = _known_key(key, _READERS, "setting")
        try:
            read: Any = _READERS[name.replace("_", "-")](value, folder)
            config = _with_value(config, name, read)
        except JobError as error:
            error.where = name.replace("_", "-")
            raise
    return config


def _with_value(config: Config, name: str, value: Any) -> Config:
    return replace(config, **{name: checked(name, value) if name in _OPTIONS else value})


def read_config(path: Path) -> Config | None:
    """None for a `pyproject.toml` that has nothing for us."""
    try:
        text = decode_text(read_file(path))
        if path.name == "pyproject.toml" and "ogretool" not in text:
            return None
        settings = _settings_in(text, is_shared=path.name == "pyproject.toml")
        return None if settings is None else with_settings(Config(file=path), settings, path.parent)
    except OgretoolError as error:
        raise JobError(error.message, path=path.as_posix(), where=error.where) from error


def _settings_in(text: str, *, is_shared: bool) -> dict[str, object] | None:
    import tomllib

    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise JobError(f"this is not valid TOML: {error}") from error
    tools = document.get("tool")
    if isinstance(tools, dict) and "ogretool" in tools and (is_shared or len(document) == 1):
        return _typed(tools["ogretool"], dict)
    return None if is_shared else document


def _config_in(folder: Path) -> Config | None:
    for file in (folder / "ogretool.toml", folder / "pyproject.toml"):
        if os.path.isfile(file) and (config := read_config(shown_path(file))):  # noqa: PTH113
            return config
    return None


class ConfigFinder:
    """Gives each file the nearest config above it, or else the working directory's. Flags override either."""

    def __init__(self, flags: Mapping[str, object], chosen: Path | None = None) -> None:
        self._flags = flags
        self._nearest: dict[Path, Config | None] = {}
        self._chosen = self._with_flags(read_config(chosen) or Config()) if chosen else None
        self._default = self._with_flags(Config())

    def config_for(self, folder: Path) -> Config:
        return self._chosen or self._search(absolute(folder)) or self._search(Path.cwd()) or self._default

    def _search(self, folder: Path) -> Config | None:
        passed, config = [], None
        for each in (folder, *folder.parents):
            if each in self._nearest:
                config = self._nearest[each]
                break
            passed.append(each)
            if found := _config_in(each):
                config = self._with_flags(found)
                break
        self._nearest |= dict.fromkeys(passed, config)
        return config

    def _with_flags(self, config: Config) -> Config:
        given = with_settings(config, self._flags, Path())
        # Lists add to the file's, and a rule that a flag asks for is on even if the file ignores it.
        asked = with_settings(Config(), self._flags, Path())
        wanted = (asked.select or frozenset()) | asked.extend_select
        return replace(
            given,
            extend_select=asked.extend_select | (config.extend_select if asked.select is None else frozenset()),
            ignore=(config.ignore - wanted) | asked.ignore,
            exclude=config.exclude + asked.exclude,
            resources=asked.resources + config.resources,
        )


def shown_path(path: Path | str) -> Path:
    """Relative if it lies within the working directory, so that a report is the same on every machine."""
    whole, here = absolute(Path(path)), Path.cwd()
    return whole.relative_to(here) if whole.is_relative_to(here) else Path(os.path.normpath(path))
