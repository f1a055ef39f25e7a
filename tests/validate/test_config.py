import json
import shutil
from pathlib import Path

import pytest

from ogretool.checks.config import PathPattern
from tests.outside import EXAMPLES
from tests.validate.assets import entity, mesh, project, scene, write

FAULTS = {"a/hard.scene": scene(entity("no.mesh")), "b/soft.mesh": mesh("Moss")}
HARD, SOFT = ("reference/missing-mesh", "error"), ("reference/missing-mesh-material", "warning")


@pytest.fixture
def found(cli, here):
    def run(files, *arguments):
        write(here, project(FAULTS | files))
        report = json.loads(cli("validate", *(arguments or ["."]), "--format", "json", "-j1").stdout)
        return [(each["rule"], each["severity"]) for each in report["findings"]]

    return run


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("", [HARD, SOFT]),
        ('select = ["reference/missing-mesh"]', [HARD]),
        ('select = ["reference"]', [HARD, SOFT]),
        ('ignore = ["reference/*-material"]', [HARD]),
        ('exclude = ["a/"]', [SOFT]),
        ('[per-path-ignores]\n"*.mesh" = ["reference"]', [HARD]),
        (
            '[severities]\n"reference/missing-mesh" = "note"\nreference = "error"',
            [(HARD[0], "note"), (SOFT[0], "error")],
        ),
        ('\ufeffignore = "reference/missing-mesh"\r\nogre = 1.12\r\n', [SOFT]),
    ],
)
def test_settings(found, config, expected):
    assert found({"ogretool.toml": config}) == expected


def test_pyproject(found):
    assert found({"pyproject.toml": '[tool.ogretool]\nexclude = ["b"]', "a/pyproject.toml": "[project]"}) == [HARD]


def test_the_nearest_file_wins_whole(found):
    assert found({"ogretool.toml": 'ignore = ["reference"]', "a/ogretool.toml": ""}) == [HARD]


def test_flags_override_the_file(found):
    files = {"ogretool.toml": 'ignore = ["reference"]', "other.toml": 'exclude = ["a"]'}
    assert found(files, ".", "--select", "reference/missing-mesh,file") == [HARD]
    assert found(files, ".", "--config", "other.toml") == [SOFT]
    assert found(files, ".", "--config", "other.toml", "--exclude", "soft.*") == []


def test_paths_start_from_the_config(found, monkeypatch, here):
    write(here, {"elsewhere/x": ""})
    monkeypatch.chdir(here / "elsewhere")
    assert (
        found({"ogretool.toml": 'resources = ["media"]', "media/no.mesh": mesh("BaseWhite")}, "../a/hard.scene") == []
    )


def test_an_excluded_file_passes_even_when_named(cli, here):
    write(here, FAULTS | {"ogretool.toml": 'exclude = ["a"]\nstrict = true'})
    assert [cli("validate", name).exit_code for name in FAULTS] == [0, 1]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("excludes = []", "no setting 'excludes'; did you mean 'exclude'?"),
        ('ignore = ["reference/mising-mesh"]', "did you mean 'reference/missing-mesh'?"),
        ('select = ["missing-mesh"]', "did you mean 'reference/missing-mesh'?"),
        ("[budgets]\ntriangels = 1", "did you mean 'triangles'?"),
        ("[budgets]\nlights = -1", "whole number"),
        ('[severities]\nfile = "warn"', "did you mean 'warning'?"),
        ('strict = "yes"', "true or false"),
        ("exclude = [1]", "a string is expected"),
        ('ogre = "13"', "must be one of"),
        ("seam-tolerance = nan", "0 or more"),
        ("select = [", "not valid TOML"),
    ],
)
def test_a_wrong_config_is_exit_2(cli, here, config, message):
    write(here, project({"ogretool.toml": config}))
    result = cli("validate", ".")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "ogretool.toml" in result.stderr and message in result.stderr


@pytest.mark.parametrize(
    ("glob", "fits"),
    [
        ("b", True),
        ("*.mesh", True),
        ("a/b", True),
        ("./a", True),
        ("a/**/c.mesh", True),
        ("**/b/*", True),
        ("a/*.mesh", False),
        ("b/c.mesh", False),
        ("top", False),
    ],
)
def test_globs(glob, fits):
    assert PathPattern(Path("/top"), glob).matches(Path("/top/a/b/c.mesh")) == fits


def test_the_example_config(cli, here):
    write(here / "assets", project())
    shutil.copy(EXAMPLES / "ci" / "ogretool.toml", here)
    assert cli("validate", "assets").stdout == "Checked 4 files: no findings.\n"
