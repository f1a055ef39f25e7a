"""The promises that the package makes as a whole: its names, its help and its start-up."""

import ast
import os
import subprocess
import sys

import pytest

import ogretool
from tests.outside import EXAMPLES, REPOSITORY

COMMANDS = ["convert", "inspect", "validate", "diff", "render", "view", "simulate"]


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, cwd=REPOSITORY, env=os.environ | environment, check=False
    )


def test_every_public_name_loads_is_typed_and_is_documented():
    source = ast.parse((REPOSITORY / "ogretool" / "__init__.py").read_text())
    typed = {alias.asname for alias in ast.walk(source) if isinstance(alias, ast.alias) and alias.asname}
    assert typed - {"live"} == set(ogretool.__all__) == {getattr(ogretool, name).__name__ for name in ogretool.__all__}
    page = (REPOSITORY / "docs" / "api.md").read_text()
    assert [name for name in ogretool.__all__ if f"`{name}`" not in page and f"`{name}(" not in page] == []


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_has_an_example_and_loads_nothing_heavy(command):
    result = python("-X", "importtime", "-m", "ogretool", *command, "--help")
    assert "Example" in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "rich", "lxml", "PIL", "trimesh", "numba"}


@pytest.mark.parametrize(
    ("words", "offered"),
    [("ogretool con", "convert"), ("ogretool convert --ou", "--out-dir"), ("ogretool convert --to bsc", "bscene")],
)
def test_the_shell_completes(words, offered):
    last = str(len(words.split()) - 1)
    result = python("-m", "ogretool", _OGRETOOL_COMPLETE="bash_complete", COMP_WORDS=words, COMP_CWORD=last)
    assert result.stdout.split() == [f"plain,{offered}"]


def test_a_path_with_accents_works_in_an_ascii_locale(tmp_path):
    source = tmp_path / "prêt à jouer" / "scène.scene"
    source.parent.mkdir()
    source.write_bytes((EXAMPLES / "ramp" / "ramp.scene").read_bytes())
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    outputs = []
    for name, environment in (("a", plain), ("b", {"LC_ALL": "C.UTF-8"})):
        assert python("-m", "ogretool", "convert", source, tmp_path / name / "é é.scene", **environment).returncode == 0
        outputs.append({path.name: path.read_bytes() for path in (tmp_path / name).iterdir()})
    assert outputs[0] == outputs[1]
