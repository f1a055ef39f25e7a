import pytest


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def new_machine(tmp_path_factory, monkeypatch):
    """Call it to go on with an empty cache."""
    return lambda: monkeypatch.setenv("OGRETOOL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
