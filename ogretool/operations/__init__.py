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

    def on(self, kind: Kind) -> Callable[..., Any] | None:
        return getattr(import_module(f"{__name__}.{self.name}"), f"on_{kind}", None)


# They run in this order, whatever the order of the flags.
OPERATIONS = (
    Operation("entities"),
    Operation("scale", moves=True, neutral=1),
    Operation("up_axis", moves=True, neutral="y"),
    Operation("prefix", neutral=""),
)
