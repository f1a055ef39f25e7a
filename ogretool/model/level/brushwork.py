"""A level as its author draws it: exact brushes and patches, before any face is made. Z is up."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ogretool.core.findings import counted, digest_of
from ogretool.geometry.arrays import Array, dot, starts_of, unit_vectors
from ogretool.model.level import LevelEntity
from ogretool.model.level.brushes import Polygons, convex_polygons

SHADER_FOLDER = "textures/"
"""A `.map` names shaders from here on, and so can name no others."""
BRUSHWORK_KEY = "level.brushwork"
"""The user data that names a node's brushwork in its bundle."""

SIDE = np.dtype(
    [
        # Three points of its plane, clockwise from outside.
        ("points", "f8", (3, 3)),
        ("shader", "i4"),
        # Rows for u and v, which are `projection @ (x, y, z, 1)`: in pixels of the shader's image, or else in repeats.
        ("projection", "f8", (2, 4)),
        ("in_pixels", "?"),
        # As the editor set them. A shader's own flags come on top, and compilers heed only `Contents.DETAIL` of these.
        ("contents", "u4"),
        ("surface_flags", "u4"),
        ("value", "i4"),
        ("line", "i4"),
    ]
)
SOLID = np.dtype([("side_count", "i4"), ("line", "i4")])

_AXIAL = 1e-5


class Patch(NamedTuple):
    shader: int
    points: Array
    """x, y, z, u and v of the control points, shaped (rows, columns, 5) as a level has them. Both are odd."""
    line: int = 0


@dataclass(slots=True, eq=False)
class Brushwork:
    """One entity's geometry: in the world in a `MapEntity`, and about its node in a bundle.

    A line of 0 means that it came from no text.
    """

    shaders: list[str] = field(default_factory=list)
    """Whole names, with the `textures/` that a `.map` leaves off."""
    brushes: Array = field(default_factory=lambda: np.zeros(0, SOLID))
    sides: Array = field(default_factory=lambda: np.zeros(0, SIDE))
    """Brush after brush."""
    patches: list[Patch] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(len(self.brushes) or self.patches)

    @property
    def first_sides(self) -> Array:
        return starts_of(self.brushes["side_count"])

    @property
    def brush_of_side(self) -> Array:
        return np.repeat(np.arange(len(self.brushes)), self.brushes["side_count"])

    def planes(self) -> tuple[Array, Array]:
        """Each side's outward normal and distance. The normal is zero where the three points lie in a line."""
        normals = normals_of(self.sides["points"])
        return normals, dot(normals, self.sides["points"][:, 0])

    def polygons(self) -> Polygons:
        return convex_polygons(*self.planes(), self.brushes["side_count"])

    def only(self, brushes: Array) -> "Brushwork":
        """With the brushes that a mask marks, and all patches."""
        return replace(self, brushes=self.brushes[brushes], sides=self.sides[brushes[self.brush_of_side]])

    @property
    def label(self) -> str:
        """`2 brushes, 1 patch, 5f0c...`. It changes with all but the lines, so that `diff` sees any edit."""
        columns = [self.brushes["side_count"], *(self.sides[name] for name in SIDE.names or () if name != "line")]
        columns += [np.append(patch.points, patch.shader) for patch in self.patches]
        digest = digest_of([self.shaders, *(digest_of((column + 0).tobytes()) for column in columns)])
        counts = counted(len(self.brushes), "brush", "brushes"), counted(len(self.patches), "patch", "patches")
        return ", ".join([*counts, digest])

    def moved(self, offset: Array) -> "Brushwork":
        matrix = np.eye(4)
        matrix[:3, 3] = offset
        return self.transformed(matrix)

    def transformed(self, matrix: Array) -> "Brushwork":
        """By a 4 x 4 matrix. The textures stay where they are on the sides."""
        if np.array_equal(matrix, np.eye(4)):
            return self
        linear, offset = matrix[:3, :3].T, matrix[:3, 3]
        order = -1 if np.linalg.det(linear) < 0 else 1
        sides = self.sides.copy()
        sides["points"] = (sides["points"] @ linear + offset)[:, ::order]
        sides["projection"] = sides["projection"] @ np.linalg.pinv(matrix)
        patches = [
            patch._replace(points=np.dstack([patch.points[..., :3] @ linear + offset, patch.points[..., 3:]])[::order])
            for patch in self.patches
        ]
        return replace(self, sides=sides, patches=patches)

    @staticmethod
    def joined(parts: "Sequence[Brushwork]") -> "Brushwork":
        numbers: dict[str, int] = {}
        whole = Brushwork()
        sides = [whole.sides]
        for part in parts:
            renumbered = np.array([numbers.setdefault(name, len(numbers)) for name in part.shaders], np.int32)
            sides.append(part.sides.copy())
            sides[-1]["shader"] = renumbered[part.sides["shader"]]
            whole.patches += [patch._replace(shader=int(renumbered[patch.shader])) for patch in part.patches]
        whole.shaders, whole.sides = list(numbers), np.concatenate(sides)
        whole.brushes = np.concatenate([whole.brushes, *(part.brushes for part in parts)])
        return whole


class MapEntity(NamedTuple):
    """An entity of a `.map`, which holds its geometry itself."""

    keys: LevelEntity
    brushwork: Brushwork
    line: int = 0


def normals_of(points: Array) -> Array:
    """Of planes through three points each. One that is all but axial is made so, as compilers do."""
    normals = unit_vectors(np.cross(points[:, 2] - points[:, 0], points[:, 1] - points[:, 0]))
    is_axial = np.sort(np.abs(normals), axis=1)[:, 1] < _AXIAL
    normals[is_axial] = np.rint(normals[is_axial]) + 0.0
    return normals
