"""Fog volumes, and which faces lie in them."""

from dataclasses import dataclass, field

import numpy as np

from ogretool.converters.compiler.carried.placement import Placement
from ogretool.converters.compiler.carried.solids import Solid
from ogretool.converters.compiler.draft import Draft
from ogretool.converters.compiler.faces.records import FaceSet
from ogretool.converters.compiler.groups import maxima, minima
from ogretool.model.arrays import Array, expand_ranges
from ogretool.model.level_data import CarriedNode
from ogretool.model.level_records import FaceType

_SLACK = 0.25


@dataclass(slots=True)
class Fogs:
    draft: Draft
    boxes: list[Array] = field(default_factory=list)
    """The least and greatest corner of each of the draft's fogs. The engine, too, knows a fog by its box."""

    def add(self, node: CarriedNode, solids: list[Solid], brush_numbers: Array, placement: Placement) -> dict[int, int]:
        """Add the fogs whose brushes are left, and return the draft's number for each."""
        places = {solid.number: place for place, solid in enumerate(solids)}
        numbers = {}
        for fog in node.fogs:
            if fog.brush < 0:
                self.draft.fogs.append((fog.shader, -1, -1))
                self.boxes.append(np.array([[-np.inf] * 3, [np.inf] * 3]))
            elif fog.brush in places and len(planes := solids[places[fog.brush]].planes) >= 6:
                side = fog.visible_side
                if side >= 0:
                    old = node.sides["normal"][node.brushes["side_count"][: fog.brush].sum() + side]
                    side = int((planes["normal"] @ placement.normals(old)).argmax())
                self.draft.fogs.append((fog.shader, int(brush_numbers[places[fog.brush]]), side))
                self.boxes.append(np.stack([-planes["distance"][0:6:2], planes["distance"][1:6:2]]))
            else:
                continue
            numbers[fog.number] = len(self.boxes) - 1
        return numbers

    def mark(self, added: FaceSet, origin: Array) -> None:
        """For faces that have moved or changed: the fog that holds each, or failing that one that it reaches into."""
        faces = added.faces
        faces["fog"] = -1
        if not (self.boxes and len(faces)):
            return
        owners = np.repeat(np.arange(len(faces)), faces["vertex_count"])
        points = added.vertices["position"][expand_ranges(faces["first_vertex"], faces["vertex_count"])]
        low, high = minima(owners, points, len(faces)), maxima(owners, points, len(faces))
        flares = faces["type"] == FaceType.FLARE
        low[flares] = high[flares] = faces["origin"][flares]
        low, high = low + origin, high + origin
        for number, (least, greatest) in enumerate(self.boxes):
            reaches_in = (low < greatest - _SLACK) & (high > least + _SLACK)
            within = (low >= least - _SLACK) & (high <= greatest + _SLACK)
            faces["fog"][within.all(axis=1) | ((reaches_in | within).all(axis=1) & (faces["fog"] < 0))] = number
