"""Which fog a face lies in."""

import numpy as np

from ogretool.compiler.faces.records import FaceSet
from ogretool.geometry.arrays import Array, expand_ranges
from ogretool.geometry.groups import maxima, minima
from ogretool.model.level.records import FaceType

_SLACK = 0.25


def mark_fog(added: FaceSet, boxes: list[Array], origin: Array) -> None:
    """Give each face the fog that holds it, or failing that one that it reaches into."""
    faces = added.faces
    faces["fog"] = -1
    if not (boxes and len(faces)):
        return
    owners = np.repeat(np.arange(len(faces)), faces["vertex_count"])
    points = added.vertices["position"][expand_ranges(faces["first_vertex"], faces["vertex_count"])]
    low, high = minima(owners, points, len(faces)), maxima(owners, points, len(faces))
    flares = faces["type"] == FaceType.FLARE
    low[flares] = high[flares] = faces["origin"][flares]
    low, high = low + origin, high + origin
    for number, (least, greatest) in enumerate(boxes):
        reaches_in = (low < greatest - _SLACK) & (high > least + _SLACK)
        within = (low >= least - _SLACK) & (high <= greatest + _SLACK)
        faces["fog"][within.all(axis=1) | ((reaches_in | within).all(axis=1) & (faces["fog"] < 0))] = number
