import shutil
from contextlib import ExitStack

import pytest

from tests.outside import EXAMPLES
from tests.viewer.browser import CHROMIUM, chromium, new_page, open_page, serving
from tests.viewer.studio import RED, Hand


@pytest.fixture(scope="package")
def browser(engines):
    pytest.importorskip("playwright")
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """Its picture is 500 by 400. An error in its scripts fails the test."""
    opened, errors = new_page(browser, 820, 400), []
    opened.on("pageerror", lambda error: errors.append(error.stack))
    yield opened
    opened.close()
    assert errors == []


@pytest.fixture
def view(page):
    """Serves a path, and gives the page once it has drawn it."""
    with ExitStack() as servers:

        def show(path):
            open_page(page, servers.enter_context(serving(path)).address)
            return page

        yield show


@pytest.fixture
def grub(tmp_path):
    return shutil.copytree(EXAMPLES / "grub", tmp_path / "grub") / "grub.mesh"


@pytest.fixture
def paint(page):
    """Serves a path with `--paint`, and gives a hand with a hard red brush, before the model's +Z side."""
    with ExitStack() as servers:

        def begin(path, **options):
            hand = Hand(page, servers.enter_context(serving(path, paint=True, **options)).address)
            hand.look((0, 0, 250))
            hand.take("Brush", colour=RED, size=30, hardness=100)
            return hand

        yield begin
