"""A model to the same kind of model, a file for each operation.

An operation's file has the name of the option that asks for it, and a function for each kind of model that it works
on: `on_scene`, `on_mesh` and so on. Each takes a bundle, and its options as keyword-only parameters.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from ogretool.core.kinds import Kind


class Operation(NamedTuple):
    name: str
    moves: bool = False
    """Whether it changes places. A level or terrain that is moved has to go through a scene."""
    neutral: object = None
    """The value with which it changes nothing."""
    edits_meshes: bool = False
    """Whether it changes the meshes of a scene or terrain. With no function for those, `on_mesh` runs on each."""
    reshapes: bool = False
    """Whether it can change how many triangles or vertices they have."""

    def on(self, kind: Kind) -> Callable[..., Any] | None:
        module = import_module(f"{__name__}.{self.name}")
        step: Callable[..., Any] | None = getattr(module, f"on_{kind}", None)
        if step is None and self.edits_meshes and kind in ("scene", "terrain"):
            from ogretool.operations.every_mesh import for_every_mesh

            return for_every_mesh(module.on_mesh)
        return step


# They run in this order, whatever the order of the flags.
OPERATIONS = (
    Operation("entities"),
    Operation("strip", edits_meshes=True),
    Operation("rename_material", edits_meshes=True),
    Operation("scale", moves=True, neutral=1),
    Operation("up_axis", moves=True, neutral="y"),
    Operation("rotate", moves=True, neutral=(0, 0, 0)),
    Operation("center", moves=True),
    Operation("translate", moves=True, neutral=(0, 0, 0)),
    *(
        Operation(name, edits_meshes=True, reshapes=True)
        for name in ("normals", "weld", "simplify", "tangents", "lod", "optimize")
    ),
    Operation("edge_lists", edits_meshes=True),
    Operation("thin_keys", edits_meshes=True),
    Operation("prefix", neutral=""),
    Operation("bsp_version"),
)
