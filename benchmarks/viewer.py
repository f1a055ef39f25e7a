"""From the command to the first picture, in a Chromium that is already running and draws without a GPU."""

import shutil
import subprocess
import time
from contextlib import contextmanager

import ogretool
from benchmarks.measure import OGRETOOL, Row
from ogretool.model.scene import Entity, Node, Scene
from tests.outside import EXAMPLES, maps_in_effect
from tests.viewer.browser import FINISH_DRAWING, chromium, new_page, open_page, wait_for


@contextmanager
def viewing(*arguments):
    """The page's address."""
    command = [*OGRETOOL, "view", *arguments, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def seconds_until(page, condition, *arguments):
    page.goto("about:blank")
    start = time.perf_counter()
    with viewing(*arguments) as address:
        page.goto(address)
        wait_for(page, condition)
        return time.perf_counter() - start


def run(folder):
    crate, crates = EXAMPLES / "courtyard/courtyard_crate.mesh", folder / "crates"
    crates.mkdir()
    for number in range(2000):
        shutil.copy(crate, crates / f"{number}.mesh")
    nodes = [
        Node(str(n), (n % 200 * 99, 0, n // 200 * 99), objects=[Entity(str(n), f"crates/{n % 10}.mesh")])
        for n in range(20_000)
    ]
    crowd = ogretool.save(Scene(Node(children=nodes)), folder / "crowd.scene").output

    with chromium() as browser:
        page = new_page(browser, 960, 480)
        drawn = f"globalThis.viewer?.frames && !{FINISH_DRAWING}"
        level = (maps_in_effect()["czest1dm"], "--map", "czest1dm")
        yield Row("czest1dm on screen", min(seconds_until(page, drawn, *level) for _ in range(2)), 3, "s")
        listed = "document.querySelector('#assets .row')"
        yield Row("2,000 assets listed", min(seconds_until(page, listed, crates) for _ in range(2)), 1, "s")
        with viewing(crowd, "-r", crates) as address:
            open_page(page, address)
            calls = page.evaluate("viewer.renderer.device.drawCalls")
            yield Row("20,000 instances of ten meshes", calls, 99, "draw calls")
            wait_for(page, "viewer.findings")
            frames = page.evaluate("viewer.frames")
            page.wait_for_timeout(2000)
            yield Row("A still view, in two seconds", page.evaluate("viewer.frames") - frames, 0, "frames")
