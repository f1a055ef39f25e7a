"""Builds a scene in the engine: the whole of it, or else nothing."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from itertools import chain
from typing import Any

from ogretool.core.collector import collector_paused
from ogretool.core.findings import Report
from ogretool.core.losses import Losses
from ogretool.geometry.transform import Transform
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

_BOW_SEGMENTS = 16  # a single quad cannot bow


class Builder:
    def __init__(self, scene: Scene, top: ogre.SceneNode, assets: Assets, report: Report) -> None:
        # In step with each other. A list of pairs would slow a large scene down.
        self.nodes: list[Node] = []
        self.live_nodes: list[ogre.SceneNode] = []
        self._objects: list[SceneObject] = []
        self._live_objects: list[ogre.MovableObject] = []
        self._absent: list[tuple[ogre.SceneNode, int, SceneObject]] = []
        self._trackers: list[tuple[ogre.SceneNode, Node]] = []
        self._animations: dict[str, ogre.Animation] = {}
        self._scene, self._top, self._assets, self._report = scene, top, assets, report
        self._manager = top.getCreator()
        self._losses = Losses()
        self._undo = ExitStack()

    def build(self) -> None:
        top, was_empty = self._top, not (self._top.numChildren() or self._top.numAttachedObjects())
        with self._undo, collector_paused():
            self._undo.callback(self._assets.withdraw)
            self._undo.callback(self._remove_tree, len(top.getChildren()))
            self._assets.provide()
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

    def _remove_tree(self, earlier_children: int) -> None:
        for made in self._live_objects:
            made.detachFromParent()
            if self._manager.hasMovableObject(made.getName(), made.getMovableType()):
                self._manager.destroyMovableObject(made)
        # OGRE searches for a child from the front, so any other order takes quadratic time.
        for _ in range(len(self._top.getChildren()) - earlier_children):
            self._top.removeChild(self._top.getChild(earlier_children))
        for made in self.live_nodes:
            self._manager.destroySceneNode(made)

    def _tree(self) -> None:
        self._fill(self._top, self._scene.root)
        pending = [(self._top, iter(self._scene.root.children))]
        while pending:
            parent, children = pending[-1]
            for node in children:
                if node.name:
                    live = parent.createChildSceneNode(engine_name(node.name), node.position, node.rotation)
                else:
                    live = parent.createChildSceneNode(node.position, node.rotation)
                self.nodes.append(node)
                self.live_nodes.append(live)
                live.setScale(node.scale)
                live.setInitialState()
                self._fill(live, node)
                if node.children:
                    pending.append((live, iter(node.children)))
                    break
            else:
                pending.pop()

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
        self._live_objects.append(made)
        self._objects.append(thing)
        return made

    def _entity(self, entity: Entity, _: ogre.SceneNode) -> ogre.Entity | None:
        mesh = self._assets.meshes.get(str(entity.mesh))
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
        memory.mesh_names |= {alias: name for name, alias in self._assets.meshes.items() if alias != name}
        nodes, things = (
            zip(self.live_nodes, self.nodes, strict=True),
            zip(self._live_objects, self._objects, strict=True),
        )
        memory.add(chain(nodes, things))
        for live, place, thing in self._absent:
            memory.origin(live, Node()).absent.append((place, thing))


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
