"""The names in a scene that OGRE needs to be unique, and new ones for those that are not."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from ogretool.model.scene import (
    LONGEST_LABEL,
    Animation,
    Entity,
    ManualGeometry,
    Node,
    Plane,
    Scene,
    SceneObject,
    kind_of,
)

CLIP_ATTRIBUTE = "clip"
"""Of an `<animation>` that had to be renamed: the clip that it is a track of."""

Named = Node | SceneObject | Animation

# OGRE keeps one table of names for each class. These become entities, and share their table.
_TABLES: dict[type, type] = {Plane: Entity, ManualGeometry: Entity}


class Clash(NamedTuple):
    """`thing`, which is or belongs to `node`, needs a new name: `first` has its name, or it has none."""

    node: Node
    thing: Named
    first: Named | None

    def __str__(self) -> str:
        kind, name = kind_of(self.thing), self.thing.name
        if self.first is None:
            return f"the {kind} has no name"
        other = f"the {kind_of(self.first)} on line {self.first.line}"
        if self.first.line is None:
            other = f"an earlier {kind_of(self.first)}"
        return f"the {kind} '{name}' has the name of {other}" if name else f"the {kind} has no name, like {other}"


def name_clashes(scene: Scene, *, allow_clips: bool = True) -> list[Clash]:
    """Each repeated name but the first, and each unnamed object or animation. Nodes need no name.

    Animations of one name and the same settings on several nodes are one clip. Only DotScene cannot hold that.
    """
    clashes: list[Clash] = []
    everything = list(scene.nodes())
    if _all_differ([node.name for node in everything if node.name]) and _all_differ(
        ["", *(part.name for node in everything for part in node.named_parts)]
    ):
        return clashes
    nodes: dict[str, Node] = {}
    tables: defaultdict[type, dict[str, Named]] = defaultdict(dict)
    for node in everything:
        if node.name and nodes.setdefault(node.name, node) is not node:
            clashes.append(Clash(node, node, nodes[node.name]))
        on_node: dict[str, Named] = {}
        clips_on_node: set[str] = set()
        for thing in node.named_parts:
            kind, name = type(thing), thing.name
            table = tables[_TABLES.get(kind, kind)]
            first = table.get(name) or (None if kind is Animation else on_node.get(name))
            if allow_clips and name not in clips_on_node and are_one_clip(first, thing):
                first = None
            if kind is Animation and not first:
                clips_on_node.add(name)
            if first or not name:
                clashes.append(Clash(node, thing, first))
            table.setdefault(name, thing)
            on_node.setdefault(name, thing)
    return clashes


def are_one_clip(first: Named | None, second: Named) -> bool:
    if not (isinstance(first, Animation) and isinstance(second, Animation)):
        return False
    return replace(first, keyframes=[], extension=None) == replace(second, keyframes=[], extension=None)


def _all_differ(names: list[str]) -> bool:
    return len(set(names)) == len(names)


class SceneNames:
    """Makes names that nothing in a scene has."""

    def __init__(self, scene: Scene) -> None:
        self._taken = {node.name for node in scene.nodes()}
        self._taken |= {each.name for node in scene.nodes() for each in node.named_parts}
        self._last_number: dict[str, int] = {}

    def unique(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            number = self._last_number[wanted] = self._last_number.get(wanted, 1) + 1
            name = f"{wanted}_{number}"
        self._taken.add(name)
        return name

    def settle(self, clash: Clash, prefix: str = "") -> str:
        """Rename the thing, and say what was wrong and what it is called now. What names the first still finds it."""
        problem, thing = str(clash), clash.thing
        if isinstance(thing, Node):
            thing.renamed_from = thing.name
        owner = f"{clash.node.name[:LONGEST_LABEL]}_" if clash.node.name else prefix
        thing.name = self.unique(thing.name or owner + kind_of(thing).replace(" ", "_"))
        return f"{problem}; converting names it '{thing.name}'"
