"""What `inspect` shows of one of OGRE's terrain pages."""

from typing import TYPE_CHECKING

from ogretool.cli.terminal import print_facts, shown
from ogretool.cli.views.view import Data, Request, View
from ogretool.inspection.terrain import summarise_page
from ogretool.resources.terrain import is_page_name, slot_of

if TYPE_CHECKING:
    from rich.console import Console


def _describe(request: Request) -> Data:
    slot = slot_of(request.source.path, None)
    has_slot = is_page_name(request.source.path.rpartition("/")[2])
    return summarise_page(request.bundle.root) | {"slot": [slot.x, slot.y] if has_slot else None}


def _show(data: Data, out: "Console") -> None:
    facts = {
        "slot": data["slot"],
        "size": f"{data['size']} x {data['size']} samples",
        "world size": data["world_size"],
        "position": data["position"],
        "alignment": data["alignment"],
        "batch sizes": " to ".join(map(str, data["batch_sizes"])),
        "heights": f"{shown(data['min_height'])} to {shown(data['max_height'])}",
        "corners": [f"{corner.upper()} {shown(data[f'height_{corner}'])}" for corner in ("nw", "ne", "se", "sw")],
    }
    print_facts(out, facts)


VIEWS = {"summary": View(_describe, _show)}
