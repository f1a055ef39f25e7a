"""Places as a message names them: in the input's own axes and units, where the user will look for them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ogretool.geometry.arrays import level_to_scene_axes
from ogretool.geometry.transform import inverse, normalised, rotate, y_up_to_z_up
from ogretool.model.level import LevelEntity
from ogretool.model.scene import Node


@dataclass(frozen=True, slots=True)
class Places:
    root: Node
    """It carries `--rotate`, `--center` and `--translate`."""
    scale: float
    up_axis: str | None
    nodes: dict[int, Node]
    """By the `id` of their entities."""

    def of_point(self, point: ArrayLike) -> str:
        x, y, z = ((level_to_scene_axes(point) - np.array(self.root.position)) / self.scale).tolist()
        place = rotate(inverse(normalised(self.root.rotation)), (x, y, z))
        parts = y_up_to_z_up(place) if self.up_axis == "z" else place
        return "(" + ", ".join(f"{round(part, 2 if self.scale > 1 else 0) + 0.0:g}" for part in parts) + ")"

    def of_entity(self, entity: LevelEntity) -> str:
        node = self.nodes.get(id(entity))
        name = f"'{node.name}'" if node and node.name else entity.classname
        return f"{name} at {self.of_point(entity.vector('origin'))}"
