"""A scene's tree for the page: flat, with each parent before its children."""

from dataclasses import asdict, fields

import numpy as np

from ogretool.model.scene import Camera, Light, Node, Scene, SceneObject, kind_of
from ogretool.viewer.exhibit import Fields


def describe_tree(scene: Scene) -> Fields:
    nodes = list(scene.nodes())
    parents = {id(child): number for number, node in enumerate(nodes) for child in node.children}
    numbers = {node.name: number for number, node in enumerate(nodes)}
    attached = [(number, node, each) for number, node in enumerate(nodes) for each in node.objects]
    return {
        "nodes": [_describe(node, parents.get(id(node), -1)) for node in nodes],
        "transforms": np.array([(*node.position, *node.rotation, *node.scale) for node in nodes]),
        "lights": [_on(number, each) for number, _, each in attached if isinstance(each, Light) and each.visible],
        "cameras": [
            _on(number, each) | {"tracks": numbers.get(node.track_target.node) if node.track_target else None}
            for number, node, each in attached
            if isinstance(each, Camera)
        ],
    }


def _on(node: int, subject: SceneObject) -> Fields:
    return asdict(subject) | {"node": node, "user_data": None, "extension": None}


def _describe(node: Node, parent: int) -> Fields:
    return {
        "name": node.name,
        "parent": parent,
        "line": node.line,
        "objects": [{"kind": kind_of(each), "facts": _facts(each)} for each in node.objects],
        "user_data": [*node.user_data.items()],
    }


def _facts(subject: SceneObject) -> list[tuple[str, object]]:
    """Its plain fields that are not at their defaults, and its user data."""
    values = ((each, getattr(subject, each.name)) for each in fields(subject) if each.repr)
    plain = [
        (each.name.replace("_", " "), value)
        for each, value in values
        if value != each.default and isinstance(value, str | int | float | tuple)
    ]
    return [*plain, *subject.user_data.items()]
