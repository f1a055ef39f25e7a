"""An earlier level's fog volumes."""

import numpy as np

from ogretool.compiler.carried.placement import Placement
from ogretool.compiler.carried.solids import Solid
from ogretool.compiler.draft import Draft
from ogretool.geometry.arrays import Array
from ogretool.model.level.data import CarriedNode


def add_fogs(
    draft: Draft, node: CarriedNode, solids: list[Solid], brush_numbers: Array, placement: Placement
) -> dict[int, int]:
    """Add the fogs whose brushes are left, and return the draft's number for each."""
    places = {solid.number: place for place, solid in enumerate(solids)}
    numbers = {}
    for fog in node.fogs:
        if fog.brush < 0:
            draft.fogs.append((fog.shader, -1, -1))
            draft.fog_boxes.append(np.array([[-np.inf] * 3, [np.inf] * 3]))
        elif fog.brush in places and len(planes := solids[places[fog.brush]].planes) >= 6:
            side = fog.visible_side
            if side >= 0:
                old = node.sides["normal"][node.brushes["side_count"][: fog.brush].sum() + side]
                side = int((planes["normal"] @ placement.normals(old)).argmax())
            draft.fogs.append((fog.shader, int(brush_numbers[places[fog.brush]]), side))
            draft.fog_boxes.append(np.stack([-planes["distance"][0:6:2], planes["distance"][1:6:2]]))
        else:
            continue
        numbers[fog.number] = len(draft.fog_boxes) - 1
    return numbers
