"""The kinds of asset, and what each part of the tool does with them.

Functions are named as `module:function` and imported on first use, so that a job pays only for its own kinds.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal, NamedTuple

Kind = Literal["scene", "mesh", "level", "terrain", "terrain-page", "material", "skeleton", "map"]


class AssetKind(NamedTuple):
    model: str | None = None
    """The name of its class, if `save` takes one."""
    checks: tuple[str, ...] = ()
    """The packages of `checks` that judge it."""
    parts: str | None = None
    """Gives what `diff` compares and `--dump` prints. By default, that is the model's fields."""
    references: str | None = None
    """Gives the names that it uses for other assets."""
    to_scene: str | None = None
    from_scene: str | None = None
    made_from: tuple[tuple[Kind, ...], ...] = ()
    """For a batch into this kind, a folder gives the first of these groups that it has files of."""


KINDS: dict[Kind, AssetKind] = {
    "scene": AssetKind(
        model="Scene",
        checks=("scene", "map", "terrain"),
        parts="inspection.facts.scene:scene_parts",
        references="resources.references:scene_references",
        made_from=(("scene", "level"), ("mesh", "terrain")),
    ),
    "mesh": AssetKind(
        model="Mesh",
        checks=("mesh",),
        parts="inspection.facts.mesh:mesh_parts",
        references="resources.references:mesh_references",
        to_scene="converters.mesh:mesh_to_scene",
        from_scene="converters.mesh:scene_to_mesh",
        made_from=(("mesh",), ("scene", "level")),
    ),
    "level": AssetKind(
        model="Level",
        checks=("level",),
        parts="inspection.facts.level:level_parts",
        to_scene="converters.level_to_scene:level_to_scene",
        from_scene="compiler.stages:compile_level",
        made_from=(("scene", "level"), ("mesh",)),
    ),
    "terrain": AssetKind(
        model="Terrain",
        checks=("terrain",),
        parts="inspection.facts.terrain:terrain_parts",
        references="resources.references:terrain_references",
        to_scene="converters.terrain.to_scene:terrain_to_scene",
        from_scene="converters.terrain:scene_to_terrain",
        made_from=(("terrain",), ("scene",)),
    ),
    "map": AssetKind(),  # only ever written: a `.map` is read as a scene
    "terrain-page": AssetKind(checks=("terrain",)),
    "material": AssetKind(parts="inspection.facts:script_parts", references="resources.references:script_references"),
    "skeleton": AssetKind(
        model="Skeleton",
        checks=("mesh",),
        parts="inspection.facts.mesh:skeleton_parts",
        references="resources.references:skeleton_references",
        to_scene="converters.rigged:skeleton_to_scene",
        from_scene="converters.rigged:scene_to_skeleton",
        made_from=(("skeleton",), ("scene",)),
    ),
}


def function_named(name: str) -> Callable[..., Any]:
    module, _, attribute = name.partition(":")
    function: Callable[..., Any] = getattr(import_module(f"ogretool.{module}"), attribute)
    return function
