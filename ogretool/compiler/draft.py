"""The level under construction. Stages add to it in any order, and `assembly` turns it into a `Level`."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ogretool.compiler.faces.records import FaceSet
from ogretool.geometry.arrays import Array, expand_ranges, starts_of
from ogretool.geometry.transform import Vector
from ogretool.model.level import LevelEntity
from ogretool.model.level.data import CarriedGrid
from ogretool.model.level.records import BRUSH, FACE, PLANE, VERTEX

WORLD = 0


class _Table:
    """An array that grows in batches."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._batches: list[Array] = [np.zeros(0, dtype)]
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(self, rows: Array) -> None:
        self._batches.append(rows.astype(self._batches[0].dtype, copy=False))
        self._count += len(rows)

    def keep(self, chosen: Array) -> None:
        self._batches = [self.rows[chosen]]
        self._count = len(self._batches[0])

    @property
    def rows(self) -> Array:
        if len(self._batches) > 1:
            self._batches = [np.concatenate(self._batches)]
        return self._batches[0]


@dataclass(slots=True, eq=False)
class Draft:
    """Level axes throughout. A model that an entity places with `origin` has its own, local coordinates."""

    entities: list[LevelEntity] = field(default_factory=lambda: [LevelEntity([("classname", "worldspawn")])])
    lightmaps: list[Array] = field(default_factory=list)
    grid: CarriedGrid | None = None
    model_count: int = 1
    carried_models: dict[int, tuple[int, Vector]] = field(default_factory=dict)
    """The carried brush model that new geometry below a node joins, and that model's origin, by the node's `id`."""
    carried_materials: dict[str, str] = field(default_factory=dict)
    """For the name of each of an earlier level's shaders, a material that the scene draws it with."""
    shaders: dict[tuple[str, int, int], int] = field(default_factory=dict)
    fogs: list[tuple[str, int, int]] = field(default_factory=list)
    """Each fog's shader name, its brush as `add_brushes` numbered it, and the visible side of that brush."""
    fog_boxes: list[Array] = field(default_factory=list)
    """The least and greatest corner of each fog. The engine, too, knows a fog by its box."""

    faces: _Table = field(default_factory=lambda: _Table(FACE))
    face_models: _Table = field(default_factory=lambda: _Table(np.int32))
    opaque_faces: _Table = field(default_factory=lambda: _Table(bool))
    vertices: _Table = field(default_factory=lambda: _Table(VERTEX))
    indices: _Table = field(default_factory=lambda: _Table(np.int32))

    brushes: _Table = field(default_factory=lambda: _Table(BRUSH))
    brush_models: _Table = field(default_factory=lambda: _Table(np.int32))
    structural_brushes: _Table = field(default_factory=lambda: _Table(bool))
    side_planes: _Table = field(default_factory=lambda: _Table(PLANE))
    side_shaders: _Table = field(default_factory=lambda: _Table(np.int32))

    def shader(self, name: str, surface_flags: int, contents: int) -> int:
        """The number of a record in the shaders lump."""
        return self.shaders.setdefault((name, int(surface_flags), int(contents)), len(self.shaders))

    def add_model(self) -> int:
        """The N for an entity's `"model" "*N"`."""
        self.model_count += 1
        return self.model_count - 1

    def add_faces(self, added: FaceSet, *, opaque: ArrayLike, model: ArrayLike = WORLD) -> None:
        """Faces of any type, whose shader, fog and lightmap numbers are this draft's. `opaque` ones block sight."""
        faces = added.faces.copy()
        faces["first_vertex"] += len(self.vertices)
        faces["first_index"] += len(self.indices)
        self.faces.add(faces)
        self.face_models.add(np.broadcast_to(model, len(faces)))
        self.opaque_faces.add(np.broadcast_to(opaque, len(faces)))
        self.vertices.add(added.vertices)
        self.indices.add(added.indices)

    def drop_faces(self, chosen: Array) -> None:
        """Take some faces out, with the vertices and lightmap pages that no other uses."""
        if not chosen.any():
            return
        for table in (self.faces, self.face_models, self.opaque_faces):
            table.keep(~chosen)
        faces = self.faces.rows
        self.vertices.keep(expand_ranges(faces["first_vertex"], faces["vertex_count"]))
        faces["first_vertex"] = starts_of(faces["vertex_count"])
        has_page = faces["lightmap"] >= 0
        used, faces["lightmap"][has_page] = np.unique(faces["lightmap"][has_page], return_inverse=True)
        self.lightmaps = [self.lightmaps[number] for number in used]

    def add_brushes(
        self,
        planes: Array,
        side_counts: Array,
        *,
        shaders: ArrayLike,
        side_shaders: ArrayLike,
        structural: ArrayLike = False,
        model: ArrayLike = WORLD,
    ) -> Array:
        """Brushes whose sides follow each other in `planes`, the six axial ones first. Returns their numbers."""
        brushes = np.zeros(len(side_counts), BRUSH)
        brushes["first_side"] = len(self.side_planes) + starts_of(side_counts)
        brushes["side_count"], brushes["shader"] = side_counts, shaders
        numbers = len(self.brushes) + np.arange(len(brushes))
        self.brushes.add(brushes)
        self.brush_models.add(np.broadcast_to(model, len(brushes)))
        self.structural_brushes.add(np.broadcast_to(structural, len(brushes)))
        self.side_planes.add(planes)
        self.side_shaders.add(np.broadcast_to(side_shaders, len(planes)))
        return numbers
