import pytest

from ogretool.checks.runner import validate
from tests.validate.assets import project, write


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """Each test works in an empty folder, outside any CI job."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    return tmp_path


@pytest.fixture
def check(here):
    """Writes the sound project with some changes, and returns what validate finds."""

    def run(changes=(), paths=".", **settings):
        write(here, project(changes))
        result = validate(paths, **{"jobs": 1, **settings})
        assert not result.failures, "".join(result.tracebacks)
        return result.findings

    return run
