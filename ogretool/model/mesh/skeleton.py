"""The outline of a skeleton: its bones and what animations it has, without their keys."""

from dataclasses import dataclass, field

from ogretool.geometry.transform import Transform


@dataclass(slots=True)
class Bone:
    handle: int
    """The number by which bone weights name it."""
    name: str
    rest: Transform
    """Relative to its parent."""
    parent: int | None = None


@dataclass(slots=True)
class SkeletalAnimation:
    name: str
    length: float
    tracks: int = 0
    keys: int = 0


@dataclass(slots=True)
class Skeleton:
    bones: dict[int, Bone] = field(default_factory=dict)
    """By handle."""
    animations: list[SkeletalAnimation] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    """Other skeleton files, whose animations it may play."""
