"""`inspect` on a skeleton."""

from typing import TYPE_CHECKING

from ogretool.cli.terminal import print_facts, print_table
from ogretool.cli.views.mesh import show_animations
from ogretool.cli.views.view import Data, View
from ogretool.inspection.mesh import summarise_skeleton

if TYPE_CHECKING:
    from rich.console import Console


def _show_summary(data: Data, out: "Console") -> None:
    print_facts(out, data["counts"] | ({"links": data["links"]} if data["links"] else {}))
    names = {bone["handle"]: bone["name"] for bone in data["bones"]}
    rows = [[bone["handle"], bone["name"], names.get(bone["parent"]), bone["position"]] for bone in data["bones"]]
    print_table(out, "Bones", ["#", "name", "parent", "position"], rows)
    show_animations(data, out)


VIEWS = {"summary": View(lambda request: summarise_skeleton(request.bundle.root), _show_summary)}
