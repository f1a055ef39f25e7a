"""What `inspect` shows of a scene: a summary, or the tree."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ogretool.cli.terminal import print_facts, print_table, shown, text
from ogretool.cli.views.view import Data, Request, View
from ogretool.core.findings import counted, examples
from ogretool.formats.dotscene.dialects import DIALECTS
from ogretool.inspection.scene import scene_summary, scene_tree
from ogretool.model.terrain.compass import holds_terrain

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

_ROWS_FOR_A_PERSON = 12
_LONGEST_VALUE = 40
_DEEPEST_GUIDES = 40
_NOUNS = {"entities": ("entity", "entities"), "unknown": ("unknown object", None)}
_TABLES = {
    "meshes": {"name": "mesh", "instances": "instances", "triangles": "triangles"},
    "lights": {"name": "light", "type": "type", "diffuse": "colour", "range": "range", "cone_degrees": "cone"},
    "cameras": {"name": "camera", "projection": "projection", "fov_degrees": "fov", "near": "near", "far": "far"},
    "animations": {"name": "animation", "node": "node", "length": "seconds", "keyframes": "keyframes", "loop": "loops"},
    "clips": {"name": "clip", "moves": "moves", "owner": "of", "length": "seconds"},
}
_NAME_LISTS = {"materials": "materials", "user_data_keys": "user data", "extension_elements": "extension data"}
_UNMOVED = {"position": [0, 0, 0], "rotation": [1, 0, 0, 0], "scale": [1, 1, 1]}


def _describe_summary(request: Request) -> Data:
    data = scene_summary(request.bundle, request.limit) | {"limit": request.limit}
    if holds_terrain(request.bundle.root):
        from ogretool.cli.views.terrain import describe_terrain

        data["terrain"] = describe_terrain(request.bundle, request.options["north"])
    return data


def _show_summary(data: Data, out: "Console") -> None:
    print_facts(out, {label: value for label, value in _facts(data) if value})
    limit = _ROWS_FOR_A_PERSON if data["limit"] is None else data["limit"]
    for name, columns in _TABLES.items():
        rows = data[name][:limit]
        print_table(out, name.capitalize(), list(columns.values()), ([row[key] for key in columns] for row in rows))
        if hidden := len(data[name]) - len(rows) + data["left_out"][name]:
            out.print(text(f"  and {hidden:,} more; --limit shows them", "dim"))
    if "terrain" in data:
        from ogretool.cli.views.terrain import show_terrain

        out.print()
        out.print(text("Terrain", "bold"))
        show_terrain(data["terrain"], out)


def _facts(data: Data) -> Iterator[tuple[str, object]]:
    if dialect := DIALECTS.get(data["producer"]):
        yield "producer", dialect.title + ("" if dialect.title == dialect.name else f" (dialect {dialect.name})")
    yield "holds", _contents(data["counts"] | data["other_counts"])
    absent = data["meshes_not_at_hand"]
    unread = f" in entities, less {counted(absent, 'mesh', 'meshes')} not at hand" if absent else " in entities"
    yield "triangles", data["triangles"] and shown(data["triangles"]) + unread
    bounds = data["node_bounds"]
    yield "nodes span", bounds and f"{shown(bounds['min'])} to {shown(bounds['max'])}"
    yield from _environment(data["environment"])
    for key, label in _NAME_LISTS.items():
        yield label, examples(row["name"] for row in data[key])
    yield "externals", examples(data["externals"])
    yield "locations", examples(data["resource_locations"])
    found = data["findings"]
    yield (
        "findings",
        found and f"{sum(found.values()):,} on reading ({examples(found)}); `ogretool validate` lists them",
    )
    yield "not read", "; ".join(data["losses"])


def _contents(counts: dict[str, int]) -> str:
    nouns = {name: _NOUNS.get(name, (name.replace("_", " ")[:-1], None)) for name in counts}
    return ", ".join(counted(count, *nouns[name]) for name, count in counts.items() if count or name == "nodes")


def _environment(data: Data) -> Iterator[tuple[str, object]]:
    yield "ambient", data["ambient"]
    yield "background", data["background"]
    fog = data["fog"]
    if fog and fog["mode"] != "none":
        reach = f"from {shown(fog['start'])} to {shown(fog['end'])}"
        yield "fog", f"{fog['mode']}, {reach if fog['mode'] == 'linear' else 'density ' + shown(fog['density'])}"
    for sky in data["skies"]:
        yield sky["kind"], sky["material"] + ("" if sky["active"] else " (off)")


def _describe_tree(request: Request) -> Data:
    return scene_tree(request.bundle, request.depth, request.limit)


def _show_tree(data: Data, out: "Console") -> None:
    from rich.text import Text

    lines = []
    children_left: list[int] = []
    for node in data["nodes"]:
        del children_left[node["depth"] :]
        if children_left:
            children_left[-1] -= 1
        guides = ["│  " if left else "   " for left in children_left[-_DEEPEST_GUIDES:]]
        branch = "".join(guides[:-1]) + ("├─ " if children_left[-1] else "└─ ") if guides else ""
        lines.append(text(branch, "dim") + _heading(node))
        below = "".join(guides) + ("│  " if node["children"] else "   ")
        lines += [text(below, "dim") + line for line in _contents_of(node)]
        children_left.append(node["children"])
    if data["left_out"]:
        lines.append(text(f"and {counted(data['left_out'], 'more node')}", "dim"))
    out.print(Text("\n").join(lines), soft_wrap=True)


def _heading(node: Data) -> "Text":
    name = text(node["name"], "bold") if node["name"] else text("(unnamed)" if node["depth"] else "(root)", "dim")
    parts = [f"  {key} {shown(node[key])}" for key, unmoved in _UNMOVED.items() if node[key] != unmoved]
    return name + text("".join(parts), "dim")


def _contents_of(node: Data) -> Iterator["Text"]:
    for thing in node["objects"]:
        yield text(thing["kind"], "cyan") + text(f" {thing['name']}") + text(f"  {_brief(thing)}".rstrip(), "dim")
        for each in thing.get("submeshes", ()):
            origin = f"  from the {each['from']}; defined in {each['defined_in'] or 'no script at hand'}"
            yield text(f"  submesh {each['index']}", "cyan") + text(f" {each['material']}") + text(origin, "dim")
    for each in node["animations"]:
        brief = f"  {shown(each['length'])} s, {counted(each['keyframes'], 'keyframe')}"
        yield text("animation", "cyan") + text(f" {each['name']}") + text(brief, "dim")
    notes = {
        "looks at": node["look_target"] and shown(node["look_target"]),
        "tracks": node["track_target"],
        "user data": ", ".join(f"{key}={_clipped(value)}" for key, value in node["user_data"].items()),
        "extension": " ".join(f"<{tag}>" for tag in dict.fromkeys(node["extension_elements"])),
    }
    yield from (text(label, "green") + text(f" {value}") for label, value in notes.items() if value)


def _brief(thing: Data) -> str:
    parts = [thing.get(key) for key in ("mesh", "type", "projection", "template", "material")]
    parts += [f"{key}={_clipped(value)}" for key, value in thing["user_data"].items()]
    if "billboards" in thing:
        parts.append(counted(thing["billboards"], "billboard"))
    if thing.get("visible") is False:
        parts.append("hidden")
    return ", ".join(filter(None, parts))


def _clipped(value: object) -> str:
    whole = str(value).lower() if isinstance(value, bool) else str(value)
    return whole if len(whole) <= _LONGEST_VALUE else whole[: _LONGEST_VALUE - 3] + "..."


VIEWS = {"summary": View(_describe_summary, _show_summary), "tree": View(_describe_tree, _show_tree)}
