"""`inspect` on a mesh."""

from typing import TYPE_CHECKING

from ogretool.cli.terminal import byte_size, print_facts, print_findings, print_table, shown, text
from ogretool.cli.views.view import Data, Request, View
from ogretool.core.errors import JobError
from ogretool.core.findings import counted, examples
from ogretool.inspection.mesh import chunk_tree, summarise_mesh

if TYPE_CHECKING:
    from rich.console import Console


def _summary(request: Request) -> Data:
    bundle = request.bundle
    print_findings(finding for finding in bundle.report.findings if finding.severity != "note")
    return summarise_mesh(bundle.root, bundle.version)


def _show_summary(data: Data, out: "Console") -> None:
    bounds = data["bounds"]
    unindexed = sum(submesh["triangles"] for submesh in data["submeshes"] if not submesh["indices"])
    facts = {
        "loads in": data["oldest_ogre"] and f"OGRE {data['oldest_ogre']} and later",
        **data["counts"],
        "without indices": counted(unindexed, "more triangle") if unindexed else None,
        "materials": len(data["materials"]),
        "bounds": f"{shown(bounds['min'])} to {shown(bounds['max'])}, radius {shown(bounds['radius'])}",
        "GPU memory": byte_size(data["gpu_bytes"]),
        "cache misses": data["cache_misses"] and f"{data['cache_misses']:.2f} a triangle",
        "skeleton": data["skeleton"],
        "edge lists": data["edge_lists"] or None,
    }
    print_facts(out, {label: value for label, value in facts.items() if value is not None})
    columns = ["#", "name", "material", "operation", "vertices", "triangles", "indices"]
    print_table(out, "Submeshes", columns, [_submesh_row(*each) for each in enumerate(data["submeshes"])])
    _show_layouts(data, out)
    levels = [(number, *level.values()) for number, level in enumerate(data["lods"], 1)]
    print_table(out, f"Levels of detail, by {data['lod_strategy']}", ["#", "from", "mesh", "triangles"], levels)
    print_table(out, "Poses", ["name", "submesh", "vertices"], [list(pose.values()) for pose in data["poses"]])
    show_animations(data, out)


def show_animations(data: Data, out: "Console") -> None:
    rows = [[each[key] for key in ("name", "length", "tracks", "keys")] for each in data["animations"]]
    print_table(out, "Animations", ["name", "seconds", "tracks", "keys"], rows)


def _submesh_row(number: int, submesh: Data) -> list[object]:
    vertices = submesh["vertices"]["count"] if submesh["vertices"] else "shared"
    indices = f"{submesh['index_bits']}-bit" if submesh["indices"] else "none"
    return [number, submesh["name"], submesh["material"], submesh["operation"], vertices, submesh["triangles"], indices]


def _show_layouts(data: Data, out: "Console") -> None:
    """Each distinct layout once, with those that have it."""
    owned = [("shared", data["shared_vertices"]), *enumerate(submesh["vertices"] for submesh in data["submeshes"])]
    users: dict[tuple[int, tuple[tuple[object, ...], ...]], list[object]] = {}
    for owner, vertices in owned:
        if vertices:
            layout = tuple(tuple(element.values()) for element in vertices["layout"])
            users.setdefault((vertices["bytes_each"], layout), []).append(owner)
    for (size, layout), owners in users.items():
        title = f"Vertex layout of {examples(owners)}" if len(users) > 1 else "Vertex layout"
        print_table(out, f"{title}: {size} bytes", ["element", "type", "buffer", "offset"], layout)


def _tree(request: Request) -> Data:
    source = request.source
    if source.format.name != "mesh":
        raise JobError(f"--tree shows the chunks of a binary mesh; {source.format.title} has none")
    return chunk_tree(source.data, request.depth, request.limit)


def _show_tree(data: Data, out: "Console") -> None:
    rows = []
    for chunk in data["chunks"]:
        name = "  " * chunk["depth"] + chunk["name"] + (f" x {chunk['count']:,}" if chunk["count"] > 1 else "")
        stated = text(f"states {chunk['stated_bytes']:,}" if chunk["stated_bytes"] != chunk["bytes"] else "", "dim")
        rows.append([chunk["offset"], chunk["id"], name, chunk["bytes"], stated])
    print_table(out, None, ["offset", "id", "chunk", "bytes", ""], rows)
    if data["omitted"]:
        out.print(text(f"  and {data['omitted']:,} more", "dim"))


VIEWS = {"summary": View(_summary, _show_summary), "tree": View(_tree, _show_tree)}
