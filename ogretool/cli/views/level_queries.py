"""`inspect --at`, and the questions that start from that point."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ogretool.cli.terminal import print_facts, print_findings, print_table, shown, text
from ogretool.cli.views.view import Data, LevelFlags, Request, View
from ogretool.core.errors import JobError
from ogretool.core.names import did_you_mean, with_article
from ogretool.geometry.transform import ZERO
from ogretool.inspection import level_queries as answers
from ogretool.model.level.queries import LevelQueries
from ogretool.model.level.records import Contents
from ogretool.resources.bundle import Bundle
from ogretool.resources.inputs import open_source

if TYPE_CHECKING:
    from rich.console import Console

_FARTHEST = 1e9


def _describe(request: Request) -> Data:
    flags, queries = request.level, LevelQueries(request.bundle.root)
    viewpoint, game = _viewpoint(flags), request.bundle.resources.game.rules
    eye = viewpoint.eye
    x, y, z, far_x, far_y, far_z = flags.box or ZERO * 2
    box = (x, y, z), (far_x, far_y, far_z)
    data = answers.describe_viewpoint(queries, viewpoint, game)
    if flags.sees:
        data["sees"] = answers.describe_sight(queries, eye, flags.sees, game)
    if flags.trace:
        data["trace"] = answers.describe_trace(queries, eye, flags.trace, box, _mask(flags.mask or "solid"), game)
    elif flags.box:
        data["touches"] = answers.describe_leaves(queries.level, queries.leaves_in_box(*np.add(eye, box)))
    elif flags.radius is not None:
        data["touches"] = answers.describe_leaves(queries.level, queries.leaves_in_sphere(eye, flags.radius))
    if flags.look:
        drawn = answers.describe_drawing(request.bundle, viewpoint)
        data["draws"] = drawn | {name: drawn[name][: request.limit] for name in ("opaque", "transparent")}
    if flags.objects:
        scene = _scene(flags.objects, request)
        data["objects"] = answers.describe_objects(queries, viewpoint, scene)[: request.limit]
        print_findings(scene.report.findings)
    return data


def _viewpoint(flags: LevelFlags) -> answers.Viewpoint:
    for name in ("at", "sees", "look", "trace", "box", "radius", "fov", "aspect"):
        if not (np.abs(getattr(flags, name) or 0) <= _FARTHEST).all():
            raise JobError(f"--{name} takes numbers within {_FARTHEST:,.0f} of zero")
    eye = flags.at or ZERO
    if flags.look and math.dist(flags.look, eye) < 1e-6:
        raise JobError("--look is the point to look at, and must differ from --at")
    lens = {name: value for name in ("fov", "aspect") if (value := getattr(flags, name))}
    return answers.Viewpoint(eye, flags.look, **lens)


def _mask(names: str) -> int:
    known = {name.lower(): flag.value for name, flag in Contents.__members__.items()}
    mask = 0
    for name in names.lower().replace(",", " ").split():
        if name not in known:
            raise JobError(f"--mask: there are no contents '{name}'{did_you_mean(name, known)}")
        mask |= known[name]
    return mask


def _scene(path: Path, request: Request) -> Bundle[Any]:
    source = open_source(path, None, request.resource_paths)
    if source.format.kind != "scene":
        raise JobError(f"--objects takes a scene, not {with_article(source.format.title)}", path=source.path)
    return source.load(request.options.reading)


def _show(data: Data, out: "Console") -> None:
    visible = ("visible_clusters", "visible_leaves", "visible_faces")
    print_facts(out, _facts(data, "point", "leaf", "cluster", "area", "contents", *visible))
    if sees := data.get("sees"):
        _show_section(out, "Sees", _facts(sees, "point", "leaf", "cluster", "visible"))
    if touches := data.get("touches"):
        _show_section(
            out, "Touches", {name: " ".join(map(str, numbers)) or "none" for name, numbers in touches.items()}
        )
    if trace := data.get("trace"):
        plane = (
            trace["plane"] and f"normal {shown(trace['plane']['normal'])}, distance {shown(trace['plane']['distance'])}"
        )
        hit = {name: value for name, value in (trace | {"plane": plane}).items() if value is not None}
        names = hit if trace["shader"] is not None else ("fraction", "point", "start_solid")
        _show_section(out, "Trace" if trace["fraction"] < 1 else "Trace: nothing is hit", _facts(hit, *names))
    if draws := data.get("draws"):
        _show_section(out, "Draws", _facts(draws, "faces", "triangles", "batches", "facing_away", "never_drawn"))
        for name, title in (("opaque", "Opaque, front to back"), ("transparent", "Transparent, back to front")):
            rows = [(len(row["faces"]), row["triangles"], row["lightmap"], row["shader"]) for row in draws[name]]
            print_table(out, title, ("faces", "triangles", "lightmap", "shader"), rows)
    if "objects" in data:
        objects = [(row["name"], row["node"], len(row["leaves"]), row["visible"]) for row in data["objects"]]
        title = f"Objects: {sum(row['visible'] for row in data['objects']):,} of {len(objects):,} can be seen"
        print_table(out, title, ("name", "node", "leaves", "visible"), objects)


def _facts(data: Data, *names: str) -> Data:
    return {name.replace("_", " "): "none" if data[name] == [] else data[name] for name in names}


def _show_section(out: "Console", title: str, facts: Data) -> None:
    out.print()
    out.print(text(title, "bold"))
    print_facts(out, facts)


VIEWS = {"at": View(_describe, _show)}
