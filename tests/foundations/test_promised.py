"""A program written against release 0.1 keeps working.

`promised-0.1.txt` lists what that release had, less the members that its manual did not name. Never edit it: a fact
that is missing here is a broken promise.
"""

from pathlib import Path

import pytest

import ogretool
from tests.foundations import promised
from tests.outside import EXAMPLES

PROMISED = Path(__file__).with_name("promised-0.1.txt").read_text("utf-8").splitlines()
RAMP = EXAMPLES / "ramp" / "ramp.scene"
DIALECTS = [
    *("ogre", "ogre-1.12", "ogre-exporter", "ogremax", "easy-ogre-exporter", "lfa-maya", "ogitor", "blender24"),
    *("blender2ogre", "blender2ogre-y-up", "blender2ogre-z-up", "jmonkeyengine", "ogretool"),
]


def test_nothing_is_gone(tmp_path, monkeypatch):
    promised.make_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    present = {*promised.python_facts(), *promised.command_facts(), *promised.json_facts(), *promised.rule_facts()}
    assert [fact for fact in PROMISED if fact not in present] == []


def test_convert_and_save_take_every_keyword(tmp_path):
    reading = {"map": None, "dialect": None, "north": "-z", "ogre": "14"}
    scenes = {"scale": 1.0, "up_axis": None, "prefix": "", "bundle": False, "manual_objects": "mesh"}
    meshes = {"object": None, "mesh_version": "1.100"}
    from_levels = {"patch_error": 1.0, "entities": None, "bsp_version": None}
    to_levels = {"light": "bake", "texel_size": 16.0, "vis": "full"}
    options = reading | scenes | meshes | from_levels | to_levels
    assert ogretool.convert(RAMP, tmp_path / "a.bscene", **options).format == "bscene"
    bundle = ogretool.load(RAMP)
    assert ogretool.save(bundle, tmp_path / "b.bscene", **options).format == "bscene"
    assert isinstance(bundle.report.findings, list | tuple)


def test_validate_takes_every_setting():
    lists = {"resources": [], "exclude": [], "select": ["xml"], "extend_select": [], "ignore": []}
    tables = {"severities": {}, "per_path_ignores": {}, "budgets": {}}
    values = {"baseline": None, "strict": False, "ogre": "14", "dialect": "ogre"}
    terrain = {"start": "a1", "north": "-z", "seam_tolerance": 0.1}
    assert ogretool.validate(RAMP, **lists, **tables, **values, **terrain).passed


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_is_known(cli, dialect):
    assert cli("inspect", RAMP, "--dialect", dialect).exit_code == 0


@pytest.mark.parametrize("limit", ["file-bytes", "archive-members", "nesting", "objects", "triangles", "image-pixels"])
def test_every_limit_is_known(cli, limit):
    assert cli("inspect", RAMP, "--max", f"{limit}=1M").exit_code == 0
