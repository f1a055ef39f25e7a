"""`inspect` on a skeleton."""

from typing import TYPE_CHECKING

from ogretool.cli.terminal import print_facts, print_table
from ogretool.cli.views.mesh import show_animations
from ogretool.cli.views.view import Data, View
from ogretool.inspection.mesh import summarise_skeleton

if TYPE_CHECKING:
    from rich.console import Console


def _show_summary(data: Data, out: "Console") -> None:
    links = [
        name + f" (x {scale:g})" * (scale != 1) for name, scale in zip(data["links"], data["link_scales"], strict=True)
    ]
    bases = [
        f"{each['name']} from {base['animation']} at {base['time']:g}"
        for each in data["animations"]
        if (base := each["base"])
    ]
    facts = {"blend mode": data["blend_mode"], "base keys": bases, "links": links}
    print_facts(out, data["counts"] | {name: value for name, value in facts.items() if value})
    names = {bone["handle"]: bone["name"] for bone in data["bones"]}
    rows = [[bone["handle"], bone["name"], names.get(bone["parent"]), bone["position"]] for bone in data["bones"]]
    print_table(out, "Bones", ["#", "name", "parent", "position"], rows)
    show_animations(data, out)


VIEWS = {"summary": View(lambda request: summarise_skeleton(request.bundle.root), _show_summary)}
