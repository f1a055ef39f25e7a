"""Answers the page's requests, whether the server passes them on or an export makes them all beforehand."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from ogretool.core.errors import JobError, OgretoolError, errors_in
from ogretool.core.findings import Finding, digest_of
from ogretool.core.kinds import function_named
from ogretool.jobs.convert import Job
from ogretool.resources.places import state_of
from ogretool.resources.reads import Reads
from ogretool.viewer.exhibit import Exhibit
from ogretool.viewer.packet import pack
from ogretool.viewer.shelf import Asset, assets_in

_ASSETS_KEPT = 4
_EXHIBITORS = {"level": "viewer.level:exhibit_level"}
_AS_SCENE = "viewer.scene:exhibit_scene"


def packed_answer(work_out: Callable[[], object]) -> bytes:
    """A request that fails is answered with its `error`."""
    try:
        with np.errstate(all="ignore"):
            return pack(work_out())
    except OgretoolError as error:
        return pack({"error": str(error)})


def number_below(count: int, text: str, noun: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text) < count):
        raise JobError(f"there is no {noun} {text}")
    return int(text)


class Showing:
    """An asset as it was read once, and the files that it was read from."""

    def __init__(self, asset: Asset, earlier: "Showing | None") -> None:
        self._asset = asset
        self._states = {asset.path: state_of(asset.path)}
        self.reads = Reads()
        self.findings: list[Finding] = []
        self.error: OgretoolError | None = None
        try:
            self.exhibit = self._read()
        except OgretoolError as error:
            self.error, self.exhibit = error, Exhibit({"error": str(error)})
            self._states |= {path: state_of(path) for path in (earlier._states if earlier else ())}
        self._states = self.reads.files | self._states
        self.exhibit.document |= {"name": asset.name, "state": self.state(self._states.__getitem__)}
        self.exhibit.parts["findings"] = self._all_findings

    def _read(self) -> Exhibit:
        bundle = self._asset.load()
        self.reads = bundle.resources.reads
        with errors_in(bundle.path), np.errstate(all="ignore"):
            exhibit: Exhibit = function_named(_EXHIBITORS.get(bundle.kind, _AS_SCENE))(bundle)
        exhibit.document |= {"kind": bundle.kind, "path": bundle.path}
        self.findings = bundle.report.findings
        if None in self.reads.look_ups.values():  # what was not found may yet be put beside what was
            folders = {*(path.parent for path in self.reads.files), *self._asset.job.resources}
            self._states |= {folder: state_of(folder) for folder in folders}
        return exhibit

    def state(self, state_of_file: Callable[[Path], str] = state_of) -> str:
        """Text that changes when one of its files does."""
        return digest_of([*map(state_of_file, self._states)])

    def _all_findings(self) -> list[Finding]:
        """Those of `validate`, and what was met in making the picture."""
        try:
            validated = self._asset.validate()
        except OgretoolError as error:
            validated = [error.finding]
        said = {each.message for each in validated}
        return [*validated, *(each for each in dict.fromkeys(self.findings) if each.message not in said)]


class Gallery:
    """A request is a route and its arguments. Assets are asked for by their place in the listing, never by path."""

    def __init__(self, path: Path, job: Job, *, can_paint: bool = False) -> None:
        self.can_paint = can_paint
        self._title = path.absolute().name
        self.assets = assets_in(path, job)
        self._showings: dict[int, Showing] = {}
        self._lock = threading.Lock()

    def answer(self, route: str, arguments: Mapping[str, str]) -> bytes:
        return packed_answer(lambda: self._content(route, arguments))

    def _content(self, route: str, arguments: Mapping[str, str]) -> object:
        if route == "listing":
            assets = [{"name": each.name, "kind": each.kind} for each in self.assets]
            return {"title": self._title, "assets": assets, "can_paint": self.can_paint}
        number, _, key = route.partition("/")
        showing = self.showing(number_below(len(self.assets), number, "asset"), fresh=key == "document")
        if key == "document":
            return showing.exhibit.document
        if key == "state":
            return showing.state()
        if key in showing.exhibit.queries:
            return showing.exhibit.queries[key](arguments)
        if key not in showing.exhibit.parts:
            raise JobError(f"it has no {key}")
        return showing.exhibit.parts[key]()

    def showing(self, number: int, *, fresh: bool = True) -> Showing:
        with self._lock:
            showing = self._showings.pop(number, None)
            if showing is None or (fresh and showing.state() != showing.exhibit.document["state"]):
                showing = Showing(self.assets[number], showing)
            self._showings[number] = showing
            if len(self._showings) > _ASSETS_KEPT:
                del self._showings[next(iter(self._showings))]
            return showing
