"""`inspect` on a script."""

from typing import TYPE_CHECKING

from ogretool.cli.terminal import print_facts, print_findings, print_table
from ogretool.cli.views.view import Data, View
from ogretool.core.findings import Finding
from ogretool.inspection.material import describe_script

if TYPE_CHECKING:
    from rich.console import Console


def _show(data: Data, out: "Console") -> None:
    facts = {name.replace("_", " "): count for name, count in data["counts"].items() if count or name == "materials"}
    print_facts(out, facts | ({"imports": data["imports"]} if data["imports"] else {}))
    rows = ((each["name"], each["line"], each["passes"], each["textures"] or None) for each in data["materials"])
    print_table(out, "Materials", ("name", "line", "passes", "textures"), rows)
    others = ((each["name"], each["line"], each["kind"]) for each in data["definitions"])
    print_table(out, "Other definitions", ("name", "line", "kind"), others)
    print_findings(Finding(**each) for each in data["findings"])


VIEWS = {"summary": View(lambda request: describe_script(request.bundle, request.limit), _show)}
