"""One earlier level's data as a draft takes it in, and a node's transform as it acts on that geometry."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ogretool.compiler.draft import Draft
from ogretool.compiler.light.grid import light_bytes
from ogretool.compiler.light.lightmaps import EVEN_BRIGHTNESS
from ogretool.core.findings import Report, examples
from ogretool.formats.images import image_info, read_image
from ogretool.geometry.arrays import (
    Array,
    level_to_scene_axes,
    scene_to_level_axes,
    transform_normals,
    transform_points,
)
from ogretool.geometry.transform import NO_ROTATION, UNIT_SCALE, Transform, Vector, z_up_to_y_up
from ogretool.model.level.data import CarriedAtlas, CarriedNode, LevelData
from ogretool.model.level.light import stored_light
from ogretool.model.level.records import LIGHTMAP_SIZE

_UNCHANGED = 1e-6

STALE = "convert/stale-level-data"


@dataclass(frozen=True, slots=True)
class Placement:
    transform: Transform

    @property
    def only_moves(self) -> bool:
        _, rotation, scale = self.transform
        return bool(np.abs(np.subtract((*np.abs(rotation), *scale), (*NO_ROTATION, *UNIT_SCALE))).max() < _UNCHANGED)

    @property
    def offset(self) -> Array:
        return scene_to_level_axes(self.transform.position)

    @property
    def is_identity(self) -> bool:
        return self.only_moves and not self.offset.any()

    @property
    def matrix(self) -> Array:
        """4 x 4, in level axes."""
        origin, *axes = self.points(np.eye(4, 3, -1))
        matrix = np.eye(4)
        matrix[:3] = np.column_stack([*(axes - origin).round(12), origin])
        return matrix

    def points(self, points: Array) -> Array:
        return scene_to_level_axes(transform_points(self.transform, level_to_scene_axes(points)))

    def normals(self, normals: Array) -> Array:
        if self.only_moves:
            return normals
        return scene_to_level_axes(transform_normals(self.transform, level_to_scene_axes(np.nan_to_num(normals))))


def follows(model: Transform, world: Transform | None, origin: Vector) -> bool:
    """Whether a model that stood at `origin` has only moved along with the whole level."""
    along = (world or Transform()).child(z_up_to_y_up(origin), NO_ROTATION, UNIT_SCALE)
    return bool(np.allclose(np.concatenate(model), np.concatenate(along), atol=_UNCHANGED))


def reach_of(node: CarriedNode, transform: Transform) -> float:
    """About how far from the origin a node's brushes come to lie."""
    axial = node.sides[(np.abs(node.sides["normal"]) == 1).any(axis=1) & np.isfinite(node.sides["distance"])]
    with np.errstate(all="ignore"):
        points = np.vstack([np.zeros(3), axial["normal"] * axial["distance"][:, None]])
        return float(np.abs(Placement(transform).points(points)).max())


@dataclass(slots=True)
class Staleness:
    """Gathers what edits have made stale, to say each kind once with the nodes or files that it concerns."""

    subjects: dict[str, dict[str, None]] = field(default_factory=dict)

    def note(self, what: str, subject: str) -> None:
        self.subjects.setdefault(what, {})[subject] = None

    def report_to(self, report: Report) -> None:
        for what, subjects in self.subjects.items():
            report.add("warning", STALE, f"{examples(subjects)}: {what}")


class Source:
    def __init__(
        self, data: LevelData, draft: Draft, open_file: Callable[[str], bytes | None], stale: Staleness
    ) -> None:
        self.data = data
        self.draft = draft
        self.stale = stale
        self.fog_numbers: dict[int, int] = {}
        self._open_file = open_file
        self._atlases: dict[int, Array | None] = {}
        self._pages: dict[tuple[int, int], int] = {}

    def shaders(self, numbers: Array, extra_flags: int = 0) -> Array:
        """The draft's numbers for some of the data's shaders."""
        table = np.zeros(len(self.data.shaders), np.int32)
        for number in np.flatnonzero(np.bincount(numbers)).tolist():
            shader = self.data.shaders[number]
            table[number] = self.draft.shader(shader.name, shader.surface_flags | extra_flags, shader.contents)
        result: Array = table[numbers]
        return result

    def blocks_sight(self, numbers: Array) -> Array:
        result: Array = np.array([shader.blocks_sight for shader in self.data.shaders], bool)[numbers]
        return result

    def atlas(self, number: int) -> Array | None:
        """An atlas's stored light, from its image as it now is. None if the level cannot have it."""
        if number not in self._atlases:
            self._atlases[number] = self._read_atlas(self.data.atlases[number])
        return self._atlases[number]

    def page(self, atlas: int, pixels: Array, cell: int) -> int:
        """The draft's number for one cell of an atlas."""
        if (atlas, cell) not in self._pages:
            row, column = (LIGHTMAP_SIZE * each for each in divmod(cell, pixels.shape[1] // LIGHTMAP_SIZE))
            self._pages[atlas, cell] = len(self.draft.lightmaps)
            self.draft.lightmaps.append(pixels[row : row + LIGHTMAP_SIZE, column : column + LIGHTMAP_SIZE].copy())
        return self._pages[atlas, cell]

    @cached_property
    def even_page(self) -> int:
        """The draft's number for a lightmap that stands in until faces are lit."""
        self.draft.lightmaps.append(light_bytes(np.full((LIGHTMAP_SIZE, LIGHTMAP_SIZE, 3), EVEN_BRIGHTNESS)))
        return len(self.draft.lightmaps) - 1

    def _read_atlas(self, atlas: CarriedAtlas) -> Array | None:
        if atlas.page_size != (LIGHTMAP_SIZE, LIGHTMAP_SIZE):
            self.stale.note("Quake 3 has no lightmap pages of that size, so its faces are lit by vertex", atlas.image)
            return None
        image = self._open_file(atlas.image)
        if image is None:
            self.stale.note("this lightmap is missing, so its faces are lit by vertex", atlas.image)
            return None
        height, width = atlas.clipped.shape[:2]
        info = image_info(image, atlas.image)
        if (info.width, info.height) != (width, height):
            self.stale.note(f"this lightmap was resized, and is scaled back to {width} x {height}", atlas.image)
        return stored_light(read_image(image, atlas.image, (width, height))[..., :3], atlas.clipped)
