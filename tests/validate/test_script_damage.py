"""A quick share of `sweeps/scripts.py`."""

from sweeps.scripts import compare, wheel_media
from tests.validate.assets import write
from tests.validate.script_cases import FILES, SOUND


def test_damaged_scripts_are_judged_as_ogre_judges_them(engines, here):
    folders = [write(here / "sound" / str(number), FILES | files) for number, files in enumerate(SOUND.values())]
    outcomes = compare([*folders, wheel_media()], 80, 1, here)
    assert len(outcomes["error", True]) > 30 and len(outcomes["silent", False]) > 10
    assert len(outcomes["error", False]) <= 1 and len(outcomes["silent", True]) <= 1
