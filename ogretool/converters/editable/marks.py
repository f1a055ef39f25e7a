"""What ties the objects and materials in an editor to the level. No mark depends on a node's name or on any order."""

import re

from ogretool.model.level.data import EDIT_FILE_KEY

FILE_KEY = EDIT_FILE_KEY
"""On a node that has level data: the side file."""
ENTRY_KEY = "level.edit.entry"
"""And its entry there."""
ORDER_KEY = "level.edit.order"
"""The entity's place in the level. Editors sort by name, and games take the first that fits."""
PIECE_KEY = "level.edit.piece"
"""On a piece or volume: the entry that it is part of."""
HULL_KEY = "level.edit.hull"
"""On a volume: its submesh of the collision mesh."""
SKY_KEY = "level.edit.sky"

VOLUME = "[volume]"

_NUMBERED = re.compile(r"\[([0-9]{1,6})\]")


def marked_material(number: int, name: str) -> str:
    """The mark comes first, since editors cut long names short, and add to their ends."""
    return f"[{number}] {name.rpartition('/')[2]}"


def material_number(name: str) -> int | None:
    """Its place among the materials of the level data."""
    match = _NUMBERED.search(name)
    return int(match[1]) if match else None
