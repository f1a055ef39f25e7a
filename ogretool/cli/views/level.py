"""A level: its summary and tree here, with its lumps and its queries from the modules beside this one."""

from typing import TYPE_CHECKING

from ogretool.cli.terminal import print_facts, print_findings, print_table, shown, text
from ogretool.cli.views import level_lumps, level_queries
from ogretool.cli.views.view import Data, Request, View
from ogretool.core.findings import counted
from ogretool.inspection.level import describe_tree, summarise_level

if TYPE_CHECKING:
    from rich.console import Console

_SHADERS_SHOWN = 15
_AXES = {(1, 0, 0): "x", (0, 1, 0): "y", (0, 0, 1): "z"}


def _describe_summary(request: Request) -> Data:
    summary = summarise_level(request.bundle)
    print_findings(request.bundle.report.findings)
    lists = {name: summary[name][: request.limit] for name in ("shaders", "player_starts")}
    return summary | lists | {"limit": request.limit}


def _show_summary(data: Data, out: "Console") -> None:
    def listed(*nouns: str) -> str:
        """Each noun is `singular/plural`, and the plural is its key in the counts."""
        pairs = (noun.split("/") for noun in nouns)
        return ", ".join(counted(data["counts"][many.replace(" ", "")], one, many) for one, many in pairs)

    facts = {
        "title": data["title"] or None,
        "game": f"{data['game']['title']}, because {data['game']['reason']}",
        "bounds": f"{shown(data['bounds']['min'])} to {shown(data['bounds']['max'])}",
        "faces": f"{data['counts']['faces']:,}: "
        + listed("polygon/polygons", "patch/patches", "mesh/meshes", "flare/flares"),
        "geometry": listed("triangle/triangles", "vertex/vertices", "model/models", "fog/fogs"),
        "collision": listed("brush/brushes", "brush side/brush sides", "plane/planes"),
        "tree": listed("node/nodes", "leaf/leaves", "cluster/clusters", "area/areas"),
        "visibility": _visibility_text(data["visibility"]),
        **_lighting_facts(data["counts"]["lightmaps"], data["lighting"]),
    }
    print_facts(out, facts)
    _show_shaders(data["shaders"], data["limit"] or _SHADERS_SHOWN, out)
    print_table(
        out,
        counted(data["counts"]["entities"], "entity", "entities"),
        ("class", "count"),
        data["entity_classes"].items(),
    )
    starts = [(start["classname"], start["origin"], start["angle"]) for start in data["player_starts"]]
    print_table(out, "Player starts", ("class", "origin", "angle"), starts)


def _visibility_text(shares: Data | None) -> str:
    if shares is None:
        return "none: everything is drawn from everywhere"
    worst = f"{shares['worst']:.0%} at worst (cluster {shares['worst_cluster']})"
    return f"a cluster sees {shares['average']:.0%} on average, {worst}"


def _lighting_facts(pages: int, lighting: Data) -> dict[str, str]:
    sizes = " or ".join(f"{width} x {height}" for width, height in lighting["page_sizes"])
    use = "half of them deluxemaps" if lighting["deluxemaps"] else f"{lighting['pages_used']:,} in use"
    drawn = lighting["lightmapped_faces"] + lighting["other_faces"]
    faces = f"on {lighting['lightmapped_faces']:,} of {counted(drawn, 'drawn face')}"
    return {
        "lightmaps": f"{pages:,} of {sizes}, {use}, {faces}" if pages else "none",
        "light grid": counted(lighting["grid_points"], "point"),
    }


def _show_shaders(shaders: list[Data], limit: int, out: "Console") -> None:
    chosen = [row for place, row in enumerate(shaders) if place < limit or row["missing_images"]]
    rows = [(row["faces"], row["area"], text(row["name"]) + text(_missing_text(row), "red")) for row in chosen]
    print_table(out, "Shaders by area", ("faces", "area", "name"), rows)
    if len(chosen) < len(shaders):
        out.print(text(f"  and {len(shaders) - len(chosen):,} more; --limit N lists more", "dim"))


def _missing_text(shader: Data) -> str:
    missing = shader["missing_images"]
    if missing == [shader["name"]]:
        return "  (missing)"
    return f"  (missing {', '.join(missing)})" if missing else ""


def _describe_tree(request: Request) -> Data:
    return describe_tree(request.bundle.root, request.depth, request.limit)


def _show_tree(data: Data, out: "Console") -> None:
    figures = data["figures"]
    depths = f"{figures['min_depth']} to {figures['max_depth']}, {figures['mean_depth']:.1f} on average"
    facts = {
        "nodes": figures["nodes"],
        "leaves": figures["leaves"],
        "depth": f"{depths} ({figures['balanced_depth']:.1f} if balanced)",
        "balance": f"{figures['balance']:.2f} (1 if every split halved its leaves)",
    }
    print_facts(out, facts)
    lines = (
        "  " * row["depth"] + (f"{row['side']}: " if row["side"] else "") + "  ".join(_label(row)) + "\n"
        for row in data["tree"]
    )
    out.file.writelines(["\n", *lines])


def _label(row: Data) -> tuple[str, str]:
    if "node" in row:
        x, y, z = row["normal"]
        plane = _AXES.get((x, y, z)) or f"{x:.3g}x {y + 0:+.3g}y {z + 0:+.3g}z"
        return f"node {row['node']}", f"{plane} >= {shown(row['distance'])} ({row['leaves']:,} leaves)"
    place = f"cluster {row['cluster']}, area {row['area']}" if row["cluster"] >= 0 else "solid"
    return (
        f"leaf {row['leaf']}",
        f"{place}, {counted(row['faces'], 'face')}, {counted(row['brushes'], 'brush', 'brushes')}",
    )


def _tree_as_dot(data: Data) -> str:
    lines = ["digraph level {"]
    for row in data["tree"]:
        title, facts = _label(row)
        lines.append(f'  "{title}" [label="{title}\\n{facts}", shape={"ellipse" if "node" in row else "box"}];')
        if row["side"]:
            lines.append(f'  "node {row["parent"]}" -> "{title}" [label="{row["side"]}"];')
    return "\n".join([*lines, "}\n"])


VIEWS = {
    "summary": View(_describe_summary, _show_summary),
    "tree": View(_describe_tree, _show_tree, _tree_as_dot),
    **level_lumps.VIEWS,
    **level_queries.VIEWS,
}
