"""Scenes in a running OGRE, through its Python bindings (`ogre-python`). The names in `__all__` are the public API."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ogretool.core.errors import JobError, OgretoolError
from ogretool.core.findings import Finding, Report
from ogretool.core.names import printable
from ogretool.core.options import Options
from ogretool.formats.registry import format_named, stem_of
from ogretool.geometry.transform import Colour
from ogretool.jobs import convert
from ogretool.jobs.convert import Conversion, Job, StrPath
from ogretool.jobs.pipeline import convert_bundle
from ogretool.live import bindings as ogre
from ogretool.live.assets import Assets, free_stem
from ogretool.live.building import Builder
from ogretool.live.memory import Memory
from ogretool.live.objects import OWN_TYPES, OwnType
from ogretool.model.scene import Node, Scene, SceneObject, Sky, UserData
from ogretool.resources.bundle import Bundle
from ogretool.resources.library import PlaceCache, Resources

__all__ = ["Loaded", "load", "register_type", "save", "user_data"]

Own = TypeVar("Own", bound=SceneObject)


class Loaded(Mapping[str, Any]):
    """The `SceneNode`s that `load` created, by name."""

    def __init__(self, bundle: Bundle[Scene], builder: Builder, group: str | None) -> None:
        self.scene: Scene = bundle.root
        """The scene as it was read, with its background colour and the game's own elements."""
        self.findings: tuple[Finding, ...] = tuple(dict.fromkeys(bundle.report.findings))
        self.group = group
        """The resource group with the files that the engine lacked, if there were any."""
        self._builder = builder

    @cached_property
    def user_data(self) -> dict[str, UserData]:
        """That of each node, by its name. `save` writes what is changed in these."""
        return {node.name: node.user_data for node in self._builder.nodes if node.name}

    @cached_property
    def _nodes(self) -> dict[str, Any]:
        pairs = zip(self._builder.nodes, self._builder.live_nodes, strict=True)
        return {node.name: live for node, live in pairs if node.name}

    def __getitem__(self, name: str) -> ogre.SceneNode:
        return self._nodes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)


def load(path: StrPath, scene_node: ogre.SceneNode, *, resources: Iterable[StrPath] = (), **options: Any) -> Loaded:
    """Build any file that converts to a scene under `scene_node`. If that fails, the engine is left as it was.

    `options` are the flags of `ogretool convert`, with `_` for `-`.
    """
    ogre.require()
    job = Job(resources=tuple(map(Path, resources)), options=Options(**options))
    stem = free_stem(stem_of(Path(job.options["map"] or path).name))
    try:
        bundle = convert_bundle(job.load(Path(path), Report(), stem, None), format_named("bscene"), job.options)
        assets = Assets(bundle, [thing for node in bundle.root.nodes() for thing in node.objects], job.options)
        builder = Builder(bundle.root, scene_node, assets, bundle.report)
        builder.build()
    except OgretoolError as error:
        error.path = error.path or str(path)
        raise
    except RuntimeError as error:  # how the bindings raise all of OGRE's exceptions
        raise JobError(f"OGRE refuses it: {error}", path=str(path)) from error
    if assets.group:
        Memory.of(scene_node.getCreator()).generated[assets.group] = bundle.generated
    loaded = Loaded(bundle, builder, assets.group)
    _log(loaded.findings)
    return loaded


def save(
    scene_node: ogre.SceneNode,
    path: StrPath,
    *,
    sky: Sky | None = None,
    background: Colour | None = None,
    resources: Iterable[StrPath] = (),
    **options: Any,
) -> Conversion:
    """Write `scene_node` and all under it in any format. `options` are those of `ogretool.save`.

    OGRE cannot be asked for `sky` and `background`. Without them, those that were loaded are saved.
    """
    from ogretool.live.capturing import Capture  # which loads numpy

    ogre.require()
    cache = PlaceCache()
    given = Resources(place for each in resources for place in cache.given(Path(each)))
    bundle = Capture(scene_node).bundle(sky, given)
    bundle.root.background = background or bundle.root.background
    done = convert.save(bundle, path, **options)
    _log(done.findings)
    return done


def user_data(thing: ogre.SceneNode | ogre.MovableObject) -> UserData:
    """The user data of a live node or object, which the bindings cannot hold. `save` writes what is put in it."""
    is_node = isinstance(thing, ogre.Node)
    manager = thing.castSceneNode().getCreator() if is_node else thing._getManager()
    data: UserData = Memory.of(manager).origin(thing, Node() if is_node else SceneObject()).source.user_data
    return data


def register_type(
    cls: type[Own],
    *,
    create: Callable[[Own, ogre.SceneNode], ogre.MovableObject | None],
    describe: Callable[[ogre.MovableObject], Own | None],
) -> None:
    """Let a program's own subclass of `SceneObject` stand for some live objects.

    `load` attaches what `create` returns. `save` asks `describe` first about every object: None means not one of these.
    """
    OWN_TYPES[cls] = OwnType(create, describe)


def _log(findings: Iterable[Finding]) -> None:
    for finding in findings:
        if finding.severity != "note":
            ogre.LogManager.getSingleton().logWarning(printable(f"ogretool: {finding}"))
