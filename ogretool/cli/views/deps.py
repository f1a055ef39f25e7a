"""`inspect --deps`"""

from typing import TYPE_CHECKING

from ogretool.cli.terminal import print_facts, print_table, text
from ogretool.cli.views.view import Data, View
from ogretool.inspection.dependencies import describe_dependencies

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

_REMARKS = {
    "other-case": "in another letter case",
    "other-folder": "in another folder",
    "uncompiled": "only as XML",
    "unreadable": "unreadable",
}


def _where(row: Data) -> "Text":
    if row["status"] == "missing":
        return text("missing", "bold red") + text(f" (needed by {row['needed_by']})", "dim")
    if row["path"] is None:
        return text(row["status"], "dim")
    place = text(row["path"] if row["line"] is None else f"{row['path']}:{row['line']}")
    return place + text(f" ({_REMARKS[row['status']]})", "yellow") if row["status"] in _REMARKS else place


def _show(data: Data, out: "Console") -> None:
    print_facts(out, data["counts"])
    rows = ((row["kind"], row["name"], _where(row)) for row in data["dependencies"])
    print_table(out, "Dependencies", ("kind", "name", "found in"), rows)


VIEWS = {"deps": View(lambda request: describe_dependencies(request.bundle, request.limit), _show)}
