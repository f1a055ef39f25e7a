"""Builds a scene in the engine: the whole of it, or else nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

from ogretool.core.collector import collector_paused
from ogretool.core.losses import Losses
from ogretool.core.options import Options
from ogretool.formats.bscene.plain_leaves import PlainLeaves
from ogretool.geometry.transform import NO_ROTATION, Transform
from ogretool.live import bindings as ogre, objects
from ogretool.live.assets import Assets, group_of_material, has_template
from ogretool.live.bindings import engine_name
from ogretool.live.memory import Memory
from ogretool.model.scene import (
    Animation,
    BillboardSet,
    Camera,
    Entity,
    Fog,
    Light,
    Node,
    ParticleSystem,
    Plane,
    Scene,
    SceneObject,
    Sky,
    SkyBox,
    SkyDome,
    Unknown,
    words_of,
)
from ogretool.resources.bundle import Bundle

_BOW_SEGMENTS = 16  # a single quad cannot bow


class NeedsModelError(Exception):
    """Plain leaves have met something that has to be mended or reported, which takes a model of each."""


class Builder:
    def __init__(self, bundle: Bundle[Scene], top: ogre.SceneNode, options: Options) -> None:
        self.assets = Assets(bundle, options)
        self._nodes: list[tuple[ogre.SceneNode, Node]] = []
        self._objects: list[tuple[ogre.MovableObject, SceneObject]] = []
        self._leaves: list[PlainLeaves] = []
        self._absent: list[tuple[ogre.SceneNode, int, SceneObject]] = []
        self._trackers: list[tuple[ogre.SceneNode, Node]] = []
        self._animations: dict[str, ogre.Animation] = {}
        self._scene, self._report, self._top = bundle.root, bundle.report, top
        self._generated = bundle.generated
        self._manager = top.getCreator()
        self._losses = Losses()
        self._undo = ExitStack()

    def build(self) -> None:
        top, was_empty = self._top, not (self._top.numChildren() or self._top.numAttachedObjects())
        with self._undo, collector_paused():
            self._undo.callback(self.assets.withdraw)
            self._undo.callback(self._remove_tree, len(top.getChildren()))
            self.assets.provide()
            self._tree()
            self._settings()
            self._undo.pop_all()
        root = self._scene.root
        # A root with no transform leaves the node that it is loaded under where the program put it.
        if Transform(root.position, root.rotation, root.scale) != Transform():
            top.setPosition(root.position)
            top.setOrientation(root.rotation)
            top.setScale(root.scale)
            top.setInitialState()
        for live, node in self._trackers:
            self._track(live, node)
        self._losses.report_to(self._report)
        self._remember(was_empty=was_empty)

    def node_names(self) -> Iterator[str]:
        yield from (node.name for _, node in self._nodes if node.name)
        yield from (name for leaves in self._leaves for name, _ in leaves.names() if name)

    def _remove_tree(self, earlier_children: int) -> None:
        for made, _ in self._objects:
            self._remove_object(made)
        # OGRE searches for a child from the front, and moves the last into its place. Any other order is quadratic.
        pending = list(self._top.getChildren()[earlier_children:])
        for child in pending[:1] + pending[:0:-1]:
            self._top.removeChild(child)
        while pending:
            node = pending.pop().castSceneNode()
            pending += node.getChildren()
            for made in node.getAttachedObjects():
                self._remove_object(made)
            self._manager.destroySceneNode(node)

    def _remove_object(self, made: ogre.MovableObject) -> None:
        made.detachFromParent()
        if self._manager.hasMovableObject(made.getName(), made.getMovableType()):
            self._manager.destroyMovableObject(made)

    def _tree(self) -> None:
        self._fill(self._top, self._scene.root)
        pending = [(self._top, node) for node in reversed(self._scene.root.children)]
        while pending:
            parent, node = pending.pop()
            if isinstance(node, PlainLeaves):
                self._plain_leaves(parent, node)
                continue
            place = (node.position, node.rotation if any(node.rotation) else NO_ROTATION)
            live = parent.createChildSceneNode(*((engine_name(node.name), *place) if node.name else place))
            self._nodes.append((live, node))
            live.setScale(node.scale)
            live.setInitialState()
            self._fill(live, node)
            if node.children:
                pending += [(live, child) for child in reversed(node.children)]

    def _plain_leaves(self, parent: ogre.SceneNode, leaves: PlainLeaves) -> None:
        """Nothing about them needs remembering, and a large scene spends all its time here."""
        self._leaves.append(leaves)
        strings, create_node, create_entity = leaves.strings, parent.createChildSceneNode, self._manager.createEntity
        try:
            meshes = {index: self.assets.meshes[name] for index, name in leaves.meshes.items()}
            for name, x, y, z, qw, qx, qy, qz, sx, sy, sz, entity, mesh in leaves.rows():
                turn = (qw, qx, qy, qz) if qw or qx or qy or qz else NO_ROTATION
                live = create_node(strings[name], (x, y, z), turn) if name else create_node((x, y, z), turn)
                live.setScale(sx, sy, sz)
                live.setInitialState()
                live.attachObject(create_entity(strings[entity], meshes[mesh]))
        except (LookupError, TypeError) as error:  # a missing mesh or name, or a name that is not UTF-8
            raise NeedsModelError from error

    def _fill(self, live: ogre.SceneNode, node: Node) -> None:
        for thing in node.objects:
            create: _Creator = _CREATORS.get(type(thing), Builder._other)
            made = create(self, thing, live)
            if made is None:
                place = next(number for number, each in enumerate(node.objects) if each is thing)
                self._absent.append((live, place, thing))
            elif not made.isAttached():
                live.attachObject(made)
        for animation in node.animations:
            self._animation(live, animation)
        if node.track_target:
            self._trackers.append((live, node))

    def _made(self, made: ogre.MovableObject, thing: SceneObject) -> ogre.MovableObject:
        self._objects.append((made, thing))
        return made

    def _entity(self, entity: Entity, _: ogre.SceneNode) -> ogre.Entity | None:
        mesh = self.assets.meshes.get(str(entity.mesh))
        if mesh is None:
            self._losses.add("OGRE has no mesh for {}, so nothing is shown there", "entity", entity.name)
            return None
        made = self._made(self._manager.createEntity(engine_name(entity.name), mesh), entity)
        if entity.material or entity.submesh_materials or not (entity.cast_shadows and entity.visible):
            objects.set_entity(made, entity)
        return made

    def _plane(self, plane: Plane, _: ogre.SceneNode) -> ogre.Entity:
        mesh = objects.create_plane_mesh(plane)
        self._undo.callback(ogre.MeshManager.getSingleton().remove, mesh.getHandle())
        made = self._made(self._manager.createEntity(engine_name(plane.name), mesh), plane)
        objects.set_entity(made, Entity(material=plane.material))
        return made

    def _light(self, light: Light, _: ogre.SceneNode) -> ogre.Light:
        made = self._made(self._manager.createLight(engine_name(light.name)), light)
        objects.set_light(made, light)
        return made

    def _camera(self, camera: Camera, _: ogre.SceneNode) -> ogre.Camera:
        made = self._made(self._manager.createCamera(engine_name(camera.name)), camera)
        objects.set_camera(made, camera)
        return made

    def _billboards(self, billboards: BillboardSet, _: ogre.SceneNode) -> ogre.BillboardSet:
        size = max(len(billboards.billboards), 1)
        made = self._made(self._manager.createBillboardSet(engine_name(billboards.name), size), billboards)
        objects.set_billboards(made, billboards)
        return made

    def _particles(self, system: ParticleSystem, _: ogre.SceneNode) -> ogre.ParticleSystem | None:
        if not has_template(system.template):
            self._losses.add("OGRE has no template for {}, so nothing is shown there", "particle system", system.name)
            return None
        made = self._manager.createParticleSystem(engine_name(system.name), engine_name(system.template))
        return self._made(made, system)

    def _other(self, thing: SceneObject, live: ogre.SceneNode) -> ogre.MovableObject | None:
        if own := objects.OWN_TYPES.get(type(thing)):
            made = own.create(thing, live)
            return made and self._made(made, thing)
        if not isinstance(thing, Unknown) or thing.record:
            self._losses.add("no type is registered for {}, so nothing is created there", "object", thing.name)
        return None

    def _animation(self, live: ogre.SceneNode, animation: Animation) -> None:
        """The tracks of several nodes may share a name."""
        name, manager = engine_name(animation.name), self._manager
        if name not in self._animations:
            made = self._animations[name] = manager.createAnimation(name, animation.length)
            self._undo.callback(manager.destroyAnimation, name)
            made.setInterpolationMode(words_of(Animation, "interpolation").index(animation.interpolation))
            turning = words_of(Animation, "rotation_interpolation").index(animation.rotation_interpolation)
            made.setRotationInterpolationMode(turning)
            state = manager.createAnimationState(name)
            state.setEnabled(animation.enabled)
            state.setLoop(animation.loop)
        whole = self._animations[name]
        if animation.length > whole.getLength():
            whole.setLength(animation.length)
            manager.getAnimationState(name).setLength(animation.length)
        track = whole.createNodeTrack(whole.getNumNodeTracks(), live)
        for keyframe in animation.keyframes:
            key = track.createNodeKeyFrame(keyframe.time)
            key.setTranslate(keyframe.position)
            key.setRotation(keyframe.rotation)
            key.setScale(keyframe.scale)

    def _track(self, live: ogre.SceneNode, node: Node) -> None:
        target = node.track_target
        if not (target and target.node):
            return
        is_root = target.node == self._scene.root.name
        tracked = self._top if is_root else self._manager.getSceneNode(engine_name(target.node), False)
        if tracked and target.node != node.name:
            live.setAutoTracking(True, tracked, target.local_direction, target.position)
        else:
            self._losses.add("the node to track is missing for {}", "node", node.name)

    def _settings(self) -> None:
        """These come last, since a sky that has been replaced cannot be brought back."""
        for sky in (each for each in self._scene.skies if each.active):
            if group := group_of_material(sky.material):
                show_sky(self._manager, sky, group)
            else:
                self._losses.add("OGRE has no material for {}, so it is not shown", ("sky", "skies"), sky.material)
        if self._scene.ambient:
            self._manager.setAmbientLight(self._scene.ambient)
        if fog := self._scene.fog:
            self._manager.setFog(words_of(Fog, "mode").index(fog.mode), fog.colour, fog.density, fog.start, fog.end)

    def _remember(self, *, was_empty: bool) -> None:
        memory = Memory.of(self._manager)
        memory.add_root(self._top, self._scene, was_empty=was_empty)
        memory.add_settings(self._scene, self._manager)
        memory.mesh_names |= {alias: name for name, alias in self.assets.meshes.items() if alias != name}
        if self.assets.group:
            memory.generated[self.assets.group] = self._generated
        memory.add(self._origins())
        for live, place, thing in self._absent:
            memory.origin(live, Node()).absent.append((place, thing))

    def _origins(self) -> Iterator[tuple[Any, Node | SceneObject]]:
        yield from self._nodes
        yield from self._objects
        # Or a plain leaf would pass for an earlier thing of its name that had its address.
        for node, entity in (names for leaves in self._leaves for names in leaves.names()):
            if node and self._manager.hasSceneNode(node):
                yield self._manager.getSceneNode(node), Node(node)
            if self._manager.hasEntity(entity):
                yield self._manager.getEntity(entity), Entity(entity)


_Creator = Callable[[Builder, Any, Any], Any]
_CREATORS: dict[type, _Creator] = {
    Entity: Builder._entity,
    Plane: Builder._plane,
    Light: Builder._light,
    Camera: Builder._camera,
    BillboardSet: Builder._billboards,
    ParticleSystem: Builder._particles,
}


def show_sky(manager: ogre.SceneManager, sky: Sky, group: str) -> None:
    material = engine_name(sky.material)
    if isinstance(sky, SkyBox):
        manager.setSkyBox(True, material, sky.distance, sky.draw_first, sky.rotation, group)
    elif isinstance(sky, SkyDome):
        shape = (sky.curvature, sky.tiling, sky.distance)
        manager.setSkyDome(True, material, *shape, sky.draw_first, sky.rotation, 16, 16, -1, group)
    else:
        plane, segments = ogre.Plane(sky.normal, -sky.distance), _BOW_SEGMENTS if sky.bow > 0 else 1
        manager.setSkyPlane(
            True, plane, material, sky.scale, sky.tiling, sky.draw_first, sky.bow, segments, segments, group
        )
