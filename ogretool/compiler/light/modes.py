"""The ways to light a scene, and which of them it gets."""

from typing import Any, NamedTuple

from ogretool.core.errors import JobError
from ogretool.geometry.transform import Vector
from ogretool.model.level.data import DATA_KEY
from ogretool.resources.bundle import Bundle

PHYSICAL = ("full", "add")


class LightOptions(NamedTuple):
    mode: str
    texel_size: float
    sky: Vector | None
    bounces: int | None
    quality: str


def light_mode(bundle: Bundle[Any], asked: str | None = None) -> str:
    """Each scene is lit as the program that made it shows it, and one that was made from a level keeps its light."""
    is_from_a_level = bundle.kind == "scene" and any(DATA_KEY in node.user_data for node in bundle.root.nodes())
    if asked == "add" and not is_from_a_level:
        raise JobError("--light add is for a scene that was made from a level; use --light full for this one")
    is_physical = bundle.format in ("gltf", "glb") or bool(bundle.generated.brushwork)
    return asked or ("full" if is_physical and not is_from_a_level else "bake")
