"""One HTML file that holds the page and every answer that it can ask for."""

import base64
import json
import posixpath
import re
import zlib
from pathlib import Path

from ogretool.core.errors import JobError
from ogretool.core.findings import Report
from ogretool.resources.outputs import write_files
from ogretool.viewer.gallery import Gallery
from ogretool.viewer.page_files import page_files

_IMPORT = re.compile(r'(?<=from ")\.[^"]+')
_STYLE_LINK = '<link rel="stylesheet" href="style.css">'
_MAIN_SCRIPT = '<script type="module" src="main.js"></script>'
_POLICY = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:"
_LARGEST = 400 << 20
"""Browsers refuse a string of 512 MB."""


def export_page(gallery: Gallery, output: Path, report: Report) -> None:
    """Of several assets, one that cannot be read shows its error in the page, and is a finding in the report."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise JobError("an exported page is an .html file", path=str(output))
    answers = {"listing": _encoded(gallery.answer("listing", {}))}
    files_read: list[Path] = []
    for number, asset in enumerate(gallery.assets):
        report.progress(asset.name, number / len(gallery.assets))
        showing = gallery.showing(number)
        if showing.error and len(gallery.assets) == 1:
            raise showing.error
        report.findings += [showing.error.finding] if showing.error else showing.findings
        files_read += showing.reads.files
        for route in (f"{number}/{key}" for key in ("document", *showing.exhibit.parts)):
            answers[route] = _encoded(gallery.answer(route, {}))
        if sum(map(len, answers.values())) > _LARGEST:
            raise JobError(f"the page would pass {_LARGEST >> 20} MB; export fewer assets", path=str(output))
    write_files(output.parent, {output.name: _page(answers).encode()}, files_read, report=report, force=None)


def _encoded(packet: bytes) -> str:
    """In base64, no name from an asset can be taken for markup."""
    return base64.b64encode(zlib.compress(packet, 3)).decode()


def _page(answers: dict[str, str]) -> str:
    files = {name: data.decode() for name, data in page_files().items() if not name.startswith("paint/")}
    modules = {name: _module_address(name, text) for name, text in files.items() if name.endswith(".js")}
    scripts = (
        f'<script type="application/json" id="answers">{json.dumps(answers)}</script>'
        f'<script type="importmap">{json.dumps({"imports": modules})}</script>'
        '<script type="module">import "main.js";</script>'
    )
    style = f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}"><style>{files["style.css"]}</style>'
    return files["index.html"].replace(_STYLE_LINK, style).replace(_MAIN_SCRIPT, scripts)


def _module_address(name: str, text: str) -> str:
    """A module in a data address has no folder, so it imports the others by their names in the import map."""
    folder = posixpath.dirname(name)
    text = _IMPORT.sub(lambda match: posixpath.normpath(posixpath.join(folder, match[0])), text)
    return f"data:text/javascript;base64,{base64.b64encode(text.encode()).decode()}"
