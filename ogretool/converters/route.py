"""Which converters lead from one kind of model to another. The scene is the hub, so N kinds cost 2N converters."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ogretool.core.errors import JobError
from ogretool.core.kinds import KINDS, Kind, function_named
from ogretool.core.options import Options
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.scene import Scene

Step = Callable[..., Bundle[Any]]
"""A converter or an operation. It takes a bundle, which it leaves as it was, and its options by keyword."""


def route(source: Kind, target: Kind, *, through_scene: bool = False) -> list[Kind]:
    """The kinds of model on the way, both ends included."""
    if source == target and (source == "scene" or not through_scene):
        return [source]
    return [source, target] if "scene" in (source, target) else [source, "scene", target]


def converter(source: Kind, target: Kind) -> Step:
    """For two neighbours of a route."""
    name = KINDS[source].to_scene if target == "scene" else KINDS[target].from_scene
    if name is None:
        raise JobError(f"a {source} file can be inspected and validated, but not converted to a {target}")
    return function_named(name)


def brushwork_converter() -> Step:
    """Gives meshes to a scene that has brushes and patches instead."""
    return function_named("converters.brushwork:brushwork_to_meshes")


def as_scene(bundle: Bundle[Any]) -> "Bundle[Scene]":
    """With every option at its default."""
    if bundle.kind == "scene" and not bundle.generated.brushwork:
        return bundle
    step = brushwork_converter() if bundle.kind == "scene" else converter(bundle.kind, "scene")
    return step(bundle, **Options().for_step(step))
