"""A compiled Quake 3 level. Z is up and fronts are clockwise. Lumps are arrays of the types in `records`."""

import re
from dataclasses import dataclass, field

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.core.names import decode_name
from ogretool.geometry.arrays import Array, expand_ranges
from ogretool.geometry.transform import ZERO, Vector
from ogretool.model.level.records import FaceType, Surface

PLAYER_STARTS = ("info_player_deathmatch", "info_player_start")
PLAYER_BOX: tuple[Vector, Vector] = ((-15.0, -15.0, -24.0), (15.0, 15.0, 32.0))
EYE_HEIGHT = 26.0

_LEADING_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?", re.ASCII)


def quake_number(text: str) -> float:
    """A number as the engine reads it: as much of the start as makes one, else 0."""
    match = _LEADING_NUMBER.match(text.strip()[:32])
    return min(max(float(match[0]), -1e30), 1e30) if match else 0.0


@dataclass(slots=True)
class LevelEntity:
    pairs: list[tuple[str, str]]
    """Keys and values in file order, repeats included."""
    offset: int | None = field(default=None, compare=False)
    """The byte at which it starts in the file that it was read from."""

    def get(self, key: str, default: str = "") -> str:
        """The value that the game's entity takes: keys ignore case, and the last wins."""
        for name, value in reversed(self.pairs):
            if name.lower() == key:
                return value
        return default

    def vector(self, key: str, default: Vector = ZERO) -> Vector:
        words = self.get(key).split()
        x, y, z = (quake_number(word) for word in [*words, "0", "0", "0"][:3])
        return (x, y, z) if words else default

    @property
    def classname(self) -> str:
        return self.get("classname")

    @property
    def is_world(self) -> bool:
        return self.classname.lower() == "worldspawn"

    @property
    def model(self) -> int | None:
        """The N of `"model" "*N"`."""
        match = re.fullmatch(r"\*([0-9]{1,9})", self.get("model"))
        return int(match[1]) if match else None


@dataclass(slots=True, eq=False)
class Level:
    entities: list[LevelEntity]
    shaders: Array
    planes: Array
    nodes: Array
    leaves: Array
    leaf_faces: Array
    leaf_brushes: Array
    models: Array
    brushes: Array
    brush_sides: Array
    vertices: Array
    indices: Array
    fogs: Array
    faces: Array
    lightmaps: list[Array] = field(repr=False)
    """RGB pages of bytes, shaped (height, width, 3), at a quarter of display brightness. Sizes may differ."""
    light_grid: Array
    visibility: Array
    """Bytes shaped (clusters, bytes per row). No rows means that everything sees everything."""
    entity_text: bytes | None = field(default=None, repr=False)
    """The spelling of `entities`. It is written for as long as it still means them."""
    stored: bytes | None = field(default=None, repr=False)
    """The file that it was read from. The writer keeps its version, its layout and what the arrays do not hold."""
    patch_steps: Array | None = field(default=None, repr=False)
    """For each face, into how many segments each span is cut along and down it; 0 leaves that to a tolerance."""

    @property
    def shader_names(self) -> list[str]:
        return [record_name(name) for name in self.shaders["name"]]

    @property
    def player_starts(self) -> list[LevelEntity]:
        return [entity for entity in self.entities if entity.classname in PLAYER_STARTS]

    @property
    def is_drawn(self) -> Array:
        """For each face, whether it is a surface that the engine draws: no flare, and no patch kept for collision."""
        is_hidden = self.shaders["surface_flags"][self.faces["shader"]] & Surface.NODRAW
        drawn: Array = (self.faces["type"] < FaceType.FLARE) & (is_hidden == 0)
        return drawn

    @property
    def has_deluxemaps(self) -> bool:
        """Whether each odd page of `lightmaps` holds the light directions of the page before it."""
        used = self.faces["lightmap"][self.faces["lightmap"] >= 0]
        if not len(used) or len(self.lightmaps) % 2 or (used % 2).any():
            return False
        # A map with one page is often given a second, black one.
        return bool(self.lightmaps[used[0] + 1].any())

    def check_uses(self) -> None:
        """Models may share faces and brushes, so a small file can use very many."""
        for part in ("face", "brush"):
            check_limit("objects", int(self.models[f"{part}_count"].sum(dtype=np.int64)), f"{part} uses")

    def face_triangles(self, faces: Array) -> tuple[Array, Array]:
        """The indexed triangles of some faces: (n, 3) rows into `vertices`, and the face of each."""
        records = self.faces[faces]
        counts = records["index_count"].astype(np.int64) // 3
        check_limit("triangles", int(counts.sum()), "triangles")
        corners = self.indices[expand_ranges(records["first_index"], counts * 3)].reshape(-1, 3)
        return corners + np.repeat(records["first_vertex"], counts)[:, None], np.repeat(faces, counts)


def record_name(raw: bytes) -> str:
    """The text of a 64-byte name field, which may have stray bytes after its NUL."""
    return decode_name(raw.split(b"\0", 1)[0])
