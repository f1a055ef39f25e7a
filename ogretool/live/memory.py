"""What OGRE cannot be asked for: the part of a file that each live node and object was made from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from ogretool.formats.context import Generated
from ogretool.live import bindings as ogre
from ogretool.live.bindings import address, engine_name
from ogretool.model.scene import Node, Scene, SceneObject
from ogretool.model.scene.element import Element

_MARK = "ogretool/memory"
_BY_MANAGER: dict[int, Memory] = {}


@dataclass(slots=True)
class Origin:
    """What a live node or object was loaded from."""

    name: str
    """Its name in the engine, which tells it from a later thing at the same address."""
    source: Any
    absent: list[tuple[int, SceneObject]] = field(default_factory=list)
    """A node's objects that were not created, each with its place among the others."""
    is_root: bool = False
    scene_extension: Element | None = None


class Memory:
    """That of one scene manager."""

    def __init__(self) -> None:
        self.settings = Scene()
        """The ambient light, background, fog and skies of the files that were loaded."""
        self.has_loaded = False
        self.sky_node: int | None = None
        self.generated: dict[str, Generated] = {}
        """What each load generated, by its resource group."""
        self.mesh_names: dict[str, str] = {}
        """From the name that a mesh had to get in the engine to the one in its file."""
        self._origins: dict[int, Origin] = {}
        self._unfiled: Iterable[tuple[Any, Node | SceneObject]] = ()

    @staticmethod
    def of(manager: ogre.SceneManager) -> Memory:
        # A node outside the tree marks the manager, so that clearScene ends the memory too.
        if not manager.hasSceneNode(_MARK):
            manager.createSceneNode(_MARK)
            _BY_MANAGER[address(manager)] = Memory()
        return _BY_MANAGER[address(manager)]

    def add(self, made: Iterable[tuple[Any, Node | SceneObject]]) -> None:
        """They are filed only when one is asked for, which a game that never saves is spared."""
        self._file()
        self._unfiled = made

    def _file(self) -> None:
        for thing, source in self._unfiled:
            self._origins[address(thing)] = Origin(engine_name(source.name), source)
        self._unfiled = ()

    def recall(self, thing: Any) -> Origin | None:
        self._file()
        origin = self._origins.get(address(thing))
        return origin if origin and origin.name == thing.getName() else None

    def origin(self, thing: Any, blank: Node | SceneObject) -> Origin:
        """A thing that was not loaded gets `blank` for its source."""
        origin = self.recall(thing)
        if origin is None:
            origin = self._origins[address(thing)] = Origin(thing.getName(), blank)
        return origin

    def add_root(self, scene_node: ogre.SceneNode, scene: Scene, *, was_empty: bool) -> None:
        """Several scenes may be loaded under one node. What a scene left on one that was emptied since is dropped."""
        origin = self.origin(scene_node, Node())
        if origin.is_root and was_empty:
            origin = self._origins[address(scene_node)] = Origin(origin.name, Node())
        earlier, root = origin.source, scene.root
        origin.source = replace(
            root,
            name=earlier.name or root.name,
            children=[],
            user_data=earlier.user_data | root.user_data,
            extension=joined(earlier.extension, root.extension),
            look_target=root.look_target or earlier.look_target,
            animations=earlier.animations + root.animations,
        )
        origin.is_root = True
        origin.scene_extension = joined(origin.scene_extension, scene.extension)

    def add_settings(self, scene: Scene, manager: ogre.SceneManager) -> None:
        if scene.skies:
            self.sky_node = shown_sky(manager)
        skies, background = scene.skies or self.settings.skies, scene.background or self.settings.background
        self.settings = Scene(ambient=scene.ambient, background=background, fog=scene.fog, skies=skies)
        self.has_loaded = True


def shown_sky(manager: ogre.SceneManager) -> int | None:
    """The address of the sky's node, which is all that the bindings tell of it."""
    return address(manager.getSkyNode()) if manager.isSkyRenderingEnabled() else None


def joined(first: Element | None, second: Element | None) -> Element | None:
    """The children of both. Of an attribute that both have, the first's stands."""
    if not (first and second):
        return first or second
    return replace(first, attributes=second.attributes | first.attributes, children=first.children + second.children)
