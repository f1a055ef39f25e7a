import os
import sys

import pytest
from click.testing import CliRunner
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from ogretool.cli.main import ogretool
from tests import outside

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
# Hypothesis also draws on the literals of whichever modules are loaded, which would tie examples to the tests' order.
providers._get_local_constants = lambda: providers._local_constants

NEEDS_CORPUS = "needs the corpus of real files: set OGRETOOL_REFERENCE"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("OGRETOOL_NO_SKIPS") and NEEDS_CORPUS not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"in this run a test may skip only for lack of the corpus: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _private_stamps(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("OGRETOOL_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def cli():
    """Runs a command in this process. The result has `exit_code`, `stdout` and `stderr`."""
    return lambda *arguments: CliRunner().invoke(ogretool, [str(each) for each in arguments])


@pytest.fixture(scope="session")
def corpus():
    if not outside.CORPUS.is_dir():
        pytest.skip(NEEDS_CORPUS)
    return outside.CORPUS


@pytest.fixture(scope="session")
def engines():
    if not outside.ENGINES_WANTED:
        pytest.skip("needs the real engines: run .ci/run, or set OGRETOOL_ENGINES=1 to have them installed")


@pytest.fixture(scope="session")
def probe(engines):
    return outside.run_probe


@pytest.fixture(scope="session")
def ogre_live(engines):
    return outside.run_ogre_live


@pytest.fixture(scope="session")
def openarena():
    if not (outside.OPENARENA / "pak1-maps.pk3").exists():
        pytest.skip("needs OpenArena's data: install it, or set OGRETOOL_OPENARENA")
    return outside.OPENARENA


@pytest.fixture
def forked_workers(monkeypatch):
    """For a test whose workers must inherit a patched function."""
    if sys.platform != "linux":
        pytest.skip("workers are forked only on Linux")
    monkeypatch.delenv("OGRETOOL_WORKERS", raising=False)
