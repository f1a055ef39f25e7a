"""Lists what programs can rely on, as one fact a line, so that two releases can be compared as sets."""

import dataclasses
import enum
import inspect
import json
import shlex
import shutil
import zipfile

import click
from click.testing import CliRunner

import ogretool
from ogretool.cli.main import ogretool as main
from tests.hostile.samples import make_samples
from tests.levels.building import level_bytes, room
from tests.outside import EXAMPLES

# These run among the files of `make_inputs`.
JSON_COMMANDS = [
    "convert scene/a.scene out/a.glb --json",
    "convert game/a.bsp out/b.scene --json",
    "convert examples/ramp/ramp.scene out/c.bsp --vis none --light none --json",
    "convert mesh/a.mesh --out-dir out --to obj --jobs 1 --json",
    "diff scene/a.scene examples/ramp/ramp.scene --json",
    "diff mesh/a.mesh exchange/e.stl --json",
    "inspect scene/a.scene --json",
    "inspect scene/a.scene --tree --json",
    "inspect mesh/a.mesh --json",
    "inspect mesh/a.mesh --tree --json",
    "inspect mesh/a.mesh --deps --json",
    "inspect mesh/a.skeleton --json",
    "inspect mesh/a.material --json",
    "inspect examples/terrain/broken/world.terrain.csv --json",
    "inspect pages --json",
    "inspect two.pk3 --json",
    "inspect game/a.bsp --json",
    "inspect game/a.bsp --tree --json",
    "inspect game/a.bsp --lumps --json",
    *(f"inspect room.bsp --lump {number} --json" for number in range(17)),
    "inspect game/a.bsp --extract out/lumps --json",
    "inspect game/a.bsp --at -100,0,40 --sees -50,0,40 --look 0,0,0 --radius 8 --json",
    "inspect game/a.bsp --at -100,0,40 --trace -100,0,-99 --json",
    "inspect game/a.bsp --at -100,0,40 --objects carried/a.scene --json",
    "simulate examples/terrain/world.terrain.csv --path a3,b3,c2,lake --strategy directional --json",
    "validate scene/a.scene --format json",
    "validate --list-rules --format json",
]


def make_inputs(folder):
    make_samples(folder)
    shutil.copytree(EXAMPLES, folder / "examples")
    (folder / "room.bsp").write_bytes(level_bytes(room()))
    with zipfile.ZipFile(folder / "two.pk3", "w") as archive:
        for name in ("a", "b"):
            archive.write(folder / "room.bsp", f"maps/{name}.bsp")


def python_facts():
    for name in ogretool.__all__:
        thing = getattr(ogretool, name)
        yield f"name {name}"
        yield from class_facts(name, thing) if inspect.isclass(thing) else argument_facts(name, thing)


def class_facts(name, kind):
    yield from (f"base {name} {base.__name__}" for base in kind.__mro__[1:] if base.__name__ in ogretool.__all__)
    if issubclass(kind, enum.Enum):
        yield from (f"member {name}.{key} = {each.value}" for key, each in kind.__members__.items())
        return
    if dataclasses.is_dataclass(kind):
        yield from (f"field {name} {place} {each.name}" for place, each in enumerate(dataclasses.fields(kind)))
    if inspect.isfunction(kind.__init__):
        yield from argument_facts(name, kind.__init__)
    for key, member in inspect.getmembers(kind("") if issubclass(kind, Exception) else kind):
        if not key.startswith("_"):
            yield f"member {name}.{key}"
            if inspect.isfunction(member):
                yield from argument_facts(f"{name}.{key}", member)


def argument_facts(name, function):
    """A new argument without a default changes the `requires` line, and one out of turn another's position."""
    arguments = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    named = [each for each in arguments if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    yield f"requires {name}({', '.join(each.name for each in named if each.default is each.empty)})"
    for place, each in enumerate(named):
        yield f"argument {name} {each.name}"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"position {name} {place} {each.name}"


def command_facts():
    context = click.Context(main)
    commands = {name: main.get_command(context, name) for name in main.list_commands(context)}
    for name, command in {"ogretool": main, **commands}.items():
        yield f"command {name}"
        for option in command.params:
            if isinstance(option, click.Option):
                value = "" if option.is_flag else " VALUE"
                yield from (f"flag {name} {spelling}{value}" for spelling in option.opts + option.secondary_opts)
                offers = option.shell_complete(context, "")
                yield from (f"choice {name} {option.opts[-1]} {each.value}" for each in offers if each.type == "plain")


def json_of(command):
    return json.loads(CliRunner().invoke(main, shlex.split(command)).stdout)


def json_facts():
    for command in JSON_COMMANDS:
        yield from (f"json {command}: {path}" for path in key_paths(json_of(command)))


def key_paths(value, path=""):
    if isinstance(value, list):
        for each in value:
            yield from key_paths(each, f"{path}[]")
    elif isinstance(value, dict):
        for key, each in value.items():
            yield f"{path}.{key}"
            yield from key_paths(each, f"{path}.{key}")


def rule_facts():
    return [f"rule {rule['name']}" for rule in json_of("validate --list-rules --format json")["rules"]]
