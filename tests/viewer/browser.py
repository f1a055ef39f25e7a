"""Drives the viewer in headless Chromium, for the tests, the sweep and the benchmarks."""

import base64
import json
import shutil
import threading
from contextlib import contextmanager

from ogretool.core.options import Options
from ogretool.formats.images import read_image
from ogretool.jobs.convert import Job
from ogretool.viewer.gallery import Gallery
from ogretool.viewer.server import Server

CHROMIUM = shutil.which("chromium")
# Reading a pixel waits until the frame has been drawn.
FINISH_DRAWING = "viewer.gl.readPixels(0, 0, 1, 1, viewer.gl.RGBA, viewer.gl.UNSIGNED_BYTE, new Uint8Array(4))"
_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)


@contextmanager
def serving(path, map_name=None, *, paint=False, resources=()):
    with Server(Gallery(path, Job(resources=resources, options=Options(map=map_name)), can_paint=paint)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def content_of(packet):
    return json.loads(packet[4 : 4 + int.from_bytes(packet[:4], "little")])


def new_page(browser, width, height, **options):
    """Materials and clips stand still in it until they are started."""
    page = browser.new_page(viewport={"width": width, "height": height}, reduced_motion="reduce", **options)
    page.set_default_timeout(90_000)
    return page


def wait_for(page, condition):
    """As a function, since the page's policy forbids evaluating text."""
    page.wait_for_function(f"() => {condition}", polling=50)


def open_page(page, address, *, bare=False):
    page.goto(address)
    if bare:
        page.evaluate("document.body.classList.add('bare')")
    wait_for(page, "globalThis.viewer?.frames || !document.getElementById('notice').hidden")


def picture_file(page):
    """The canvas as a PNG, without what floats over it."""
    return base64.b64decode(page.evaluate("viewer.draw(), viewer.canvas.toDataURL()").partition(",")[2])


def picture(page):
    return read_image(picture_file(page))[..., :3].astype(int)
