"""Holds a scene that a program has built to what readers promise, and so writers rely on."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from typing import Any, Literal, get_args, get_origin

from ogretool.core.errors import AssetError
from ogretool.core.names import did_you_mean
from ogretool.model.scene import Node, Scene, UserData, kind_of

_PLAIN = frozenset({bool, int, float, str})


def sound_scene(scene: Scene) -> Scene:
    """The scene, or a copy with Python's own numbers for numpy's. What no file could hold raises `AssetError`."""
    _refuse_cycles(scene.root)
    _check_words(scene.fog, None)
    is_plain = True
    for node in scene.nodes():
        for part in (*node.named_parts, node.look_target, node.track_target):
            _check_words(part, node)
        for data in (node.user_data, *(thing.user_data for thing in node.objects)):
            is_plain = is_plain and _PLAIN.issuperset(map(type, data.values()))
    if is_plain:
        return scene
    scene = scene.copy()
    for node in scene.nodes():
        node.user_data = _plain(node.user_data)
        for thing in node.objects:
            thing.user_data = _plain(thing.user_data)
    return scene


def _refuse_cycles(root: Node) -> None:
    """A node may be a child of several others, and is then written once for each."""
    above: dict[int, None] = {}
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        while len(above) > depth:
            above.popitem()
        if id(node) in above:
            raise AssetError("the nodes form a cycle: this one is among its own descendants", where=node.place)
        above[id(node)] = None
        pending += [(child, depth + 1) for child in node.children if child.children]


@cache
def _choices(owner: Any) -> dict[str, tuple[str, ...]]:
    return {each.name: get_args(each.type) for each in fields(owner) if get_origin(each.type) is Literal}


def _check_words(part: object, node: Node | None) -> None:
    owner: type = type(part)
    for name, words in _choices(owner).items() if part is not None else ():
        if (word := getattr(part, name)) not in words:
            message = f"the {kind_of(part)}'s {name} is {word!r}, and must be one of {', '.join(words)}"
            raise AssetError(message + did_you_mean(str(word), words), where=node.place if node else None)


def _plain(data: Mapping[str, Any]) -> UserData:
    return {key: value.item() if getattr(value, "ndim", None) == 0 else value for key, value in data.items()}
