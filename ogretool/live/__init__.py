"""Scenes in a running OGRE, through its Python bindings (`ogre-python`). The names in `__all__` are the public API."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ogretool.core.errors import JobError, OgretoolError
from ogretool.core.findings import Finding, Report
from ogretool.core.names import NameMaker, printable
from ogretool.core.options import Options
from ogretool.core.releases import NEWEST
from ogretool.formats.context import Generated
from ogretool.formats.registry import format_named, stem_of
from ogretool.geometry.transform import Colour
from ogretool.jobs import convert
from ogretool.jobs.convert import Conversion, Job, StrPath, paths_of
from ogretool.jobs.pipeline import convert_bundle
from ogretool.live import bindings as ogre
from ogretool.live.assets import free_stem
from ogretool.live.building import Builder, NeedsModelError
from ogretool.live.memory import Memory
from ogretool.live.objects import OWN_TYPES, OwnType
from ogretool.model.scene import Node, Scene, SceneObject, Sky, UserData
from ogretool.model.scene.element import Element
from ogretool.resources.bundle import Bundle
from ogretool.resources.inputs import open_source
from ogretool.resources.library import PlaceCache, Resources

__all__ = ["Loaded", "extension", "load", "register_type", "save", "user_data"]

Own = TypeVar("Own", bound=SceneObject)


class Loaded(Mapping[str, Any]):
    """The `SceneNode`s that `load` created, by name."""

    def __init__(self, bundle: Bundle[Scene], builder: Builder, manager: ogre.SceneManager) -> None:
        self.background: Colour | None = bundle.root.background
        """For the viewport."""
        self.extension: Element | None = bundle.root.extension
        """The game's own attributes and elements of `<scene>`."""
        self.findings: tuple[Finding, ...] = tuple(dict.fromkeys(bundle.report.findings))
        self.group: str | None = builder.assets.group
        """The resource group with the files that the engine lacked, if there were any."""
        self._builder, self._manager = builder, manager

    @cached_property
    def user_data(self) -> dict[str, UserData]:
        """That of each node, by its name. `save` writes what is changed in these."""
        return {name: user_data(self[name]) for name in self if self._manager.hasSceneNode(ogre.engine_name(name))}

    @cached_property
    def _names(self) -> dict[str, None]:
        return dict.fromkeys(self._builder.node_names())

    def __getitem__(self, name: str) -> ogre.SceneNode:
        node = name in self._names and self._manager.getSceneNode(ogre.engine_name(name), False)
        if not node:
            raise KeyError(name)
        return node

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def load(
    path: StrPath, scene_node: ogre.SceneNode, *, resources: StrPath | Iterable[StrPath] = (), **options: Any
) -> Loaded:
    """Build any file that converts to a scene under `scene_node`. If that fails, the engine is left as it was.

    `options` are the flags of `ogretool convert`, with `_` for `-`. `ogre` is by default that of the bindings.
    """
    _require_node(scene_node)
    job = Job(resources=paths_of(resources), options=Options({"ogre": NEWEST.name}, **options))
    try:
        loaded = _load_quickly(Path(path), scene_node, job)
        if loaded is None:
            loaded = _load(Path(path), scene_node, job)
    except OgretoolError as error:
        error.path = error.path or str(path)
        raise
    except RuntimeError as error:  # how the bindings raise all of OGRE's exceptions
        raise JobError(f"OGRE refuses it: {error}", path=str(path)) from error
    _log(loaded.findings)
    return loaded


def _require_node(scene_node: object) -> None:
    if not isinstance(scene_node, ogre.SceneNode):
        hint = "; castSceneNode() gives one" if isinstance(scene_node, ogre.Node) else ""
        raise TypeError(f"scene_node must be an Ogre.SceneNode, not {type(scene_node).__name__}{hint}")


def _load(path: Path, scene_node: ogre.SceneNode, job: Job) -> Loaded:
    stem = free_stem(stem_of(Path(job.options["map"] or path).name))
    return _built(job.load(path, Report(), stem, None), scene_node, job.options)


def _load_quickly(path: Path, scene_node: ogre.SceneNode, job: Job) -> Loaded | None:
    """A `.bscene` that is built as it is needs no model of its plain leaves. None if it does after all."""
    if path.suffix != ".bscene" or job.options.given:
        return None
    source = open_source(path, None, job.resources)
    if source.format.name != "bscene":
        return None
    source = source._replace(format=source.format._replace(module="bscene.plain_leaves"))
    bundle = source.load(generated=Generated(NameMaker(free_stem(source.stem))))
    try:
        return _built(bundle, scene_node, job.options)
    except (NeedsModelError, RuntimeError):  # the latter may be a name that the file repeats, which can be mended
        return None


def _built(read: Bundle[Any], scene_node: ogre.SceneNode, options: Options) -> Loaded:
    bundle = convert_bundle(read, format_named("bscene"), options)
    builder = Builder(bundle, scene_node, options)
    builder.build()
    return Loaded(bundle, builder, scene_node.getCreator())


def save(
    scene_node: ogre.SceneNode,
    path: StrPath,
    *,
    sky: Sky | None = None,
    background: Colour | None = None,
    resources: StrPath | Iterable[StrPath] = (),
    **options: Any,
) -> Conversion:
    """Write `scene_node` and all under it in any format. `options` are those of `ogretool.save`.

    OGRE cannot be asked for `sky` and `background`. Without them, those that were loaded are saved.
    """
    from ogretool.live.capturing import Capture  # which loads numpy

    _require_node(scene_node)
    cache = PlaceCache()
    given = Resources(place for each in paths_of(resources) for place in cache.given(each))
    bundle = Capture(scene_node).bundle(sky, given)
    bundle.root.background = background or bundle.root.background
    done = convert.save(bundle, path, **options)
    _log(done.findings)
    return done


def user_data(thing: ogre.SceneNode | ogre.MovableObject) -> UserData:
    """The user data of a live node or object, which the bindings cannot hold. `save` writes what is put in it."""
    return _source_of(thing).user_data


def extension(thing: ogre.SceneNode | ogre.MovableObject) -> Element | None:
    """The game's own attributes and elements of a live node or object, if its file had any."""
    return _source_of(thing).extension


def _source_of(thing: ogre.SceneNode | ogre.MovableObject) -> Node | SceneObject:
    is_node = isinstance(thing, ogre.Node)
    manager = thing.castSceneNode().getCreator() if is_node else thing._getManager()
    source: Node | SceneObject = Memory.of(manager).origin(thing, Node() if is_node else SceneObject()).source
    return source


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
