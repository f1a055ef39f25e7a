"""A config and a baseline as the first release stored them. They are never edited."""

from pathlib import Path

import ogretool


def test_the_first_releases_config_and_baseline_still_hold():
    result = ogretool.validate(Path(__file__).parent / "data" / "version-1")
    assert (result.passed, result.strict, result.baselined, result.stale) == (True, True, 3, ())
