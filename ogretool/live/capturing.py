"""Reads a live tree back into a scene, with what `load` remembered of it."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import fields, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from ogretool.core.collector import collector_paused
from ogretool.core.errors import JobError
from ogretool.core.losses import Losses
from ogretool.core.names import NameMaker
from ogretool.formats.context import Generated
from ogretool.geometry.transform import BLACK, Transform, normalised
from ogretool.jobs.convert import load
from ogretool.live import bindings as ogre, objects
from ogretool.live.assets import engine_places, find_material, resource_groups
from ogretool.live.bindings import address, colour, engine_name, quaternion, vector
from ogretool.live.memory import Memory, Origin, joined, shown_sky
from ogretool.model.mesh import Mesh
from ogretool.model.scene import (
    Animation,
    BillboardSet,
    Camera,
    Entity,
    Fog,
    Keyframe,
    ManualGeometry,
    Node,
    ParticleSystem,
    Plane,
    Scene,
    SceneObject,
    Sky,
    Target,
    Unknown,
    words_of,
)
from ogretool.resources.bundle import Bundle
from ogretool.resources.library import Resources
from ogretool.resources.references import references_of
from ogretool.resources.scripts import ScriptLibrary

Wanted = TypeVar("Wanted")

_HANDLES = range(1 << 16)


class Capture:
    def __init__(self, top: ogre.SceneNode) -> None:
        self._top, self._manager = top, top.getCreator()
        self._memory = Memory.of(self._manager)
        self._scene = Scene()
        self._losses = Losses()
        self._meshes: dict[int, Mesh] = {}

    def bundle(self, sky: Sky | None, resources: Resources) -> Bundle[Scene]:
        with collector_paused():
            self._tree()
        self._settings(sky)
        places = [*engine_places(), *resources.places]
        bundle = Bundle(self._scene, "scene", Resources(places))
        self._add_assets(bundle)
        self._losses.report_to(bundle.report)
        return bundle

    def _tree(self) -> None:
        roots: list[Node] = []
        pending = [(self._top, roots)]
        while pending:
            live, siblings = pending.pop()
            node = self._node(live)
            siblings.append(node)
            pending += [(child.castSceneNode(), node.children) for child in reversed(live.getChildren())]
        self._scene.root = roots[0]

    def _node(self, live: ogre.SceneNode) -> Node:
        origin = self._memory.recall(live) or Origin("", Node())
        source: Node = origin.source
        tracks = self._tracks.get(address(live), [])
        node = Node(self._name_of(live), user_data=source.user_data, extension=source.extension)
        node.animations = [self._animation(*each, source) for each in tracks]
        node.position, node.rotation, node.scale = _rest_pose(live, node, source)
        node.track_target = self._track_target(live, source)
        # A node that has been turned since it was loaded no longer looks at its target.
        if source.look_target and math.dist(node.rotation, normalised(source.rotation)) < 1e-5:
            node.look_target = source.look_target
        node.objects = [self._object(each) for each in live.getAttachedObjects()]
        for place, thing in origin.absent:
            node.objects.insert(place, thing)
        self._scene.extension = joined(self._scene.extension, origin.scene_extension)
        return node

    def _name_of(self, live: ogre.SceneNode) -> str:
        """The root's name is only what a file gave it."""
        origin, name = self._memory.recall(live), str(live.getName())
        loaded: str = origin.source.name if origin else ""
        return loaded if address(live) == address(self._top) or engine_name(loaded) == name else name

    def _track_target(self, live: ogre.SceneNode, source: Node) -> Target | None:
        loaded = source.track_target
        if tracked := live.getAutoTrackTarget():
            if name := self._name_of(tracked) or tracked.getName():
                offset, direction = vector(live.getAutoTrackOffset()), vector(live.getAutoTrackLocalDirection())
                return replace(loaded or Target(), node=name, position=offset, local_direction=direction)
            self._losses.add("the node to track has no name to be saved by, for {}", "node", live.getName())
        elif loaded and not (loaded.node and self._manager.hasSceneNode(engine_name(loaded.node))):
            return loaded  # there never was a node to track
        return None

    @cached_property
    def _tracks(self) -> dict[int, list[tuple[ogre.Animation, ogre.NodeAnimationTrack]]]:
        """By their node. The bindings list no tracks, so each handle has to be tried."""
        tracks = defaultdict(list)
        for whole in map(self._manager.getAnimation, range(self._manager.getNumAnimations())):
            for handle in islice(filter(whole.hasNodeTrack, _HANDLES), whole.getNumNodeTracks()):
                track = whole.getNodeTrack(handle)
                if owner := track.getAssociatedNode():
                    tracks[address(owner)].append((whole, track))
        return tracks

    def _animation(self, whole: ogre.Animation, track: ogre.NodeAnimationTrack, owner: Node) -> Animation:
        name = whole.getName()
        source = next((each for each in owner.animations if engine_name(each.name) == name), Animation(name))
        if track.getNumKeyFrames() > len(_HANDLES):
            raise JobError(f"the animation '{name}' has more keyframes than OGRE can list")
        extensions = {key.time: key.extension for key in source.keyframes}
        keyframes = [
            Keyframe(key.getTime(), vector(key.getTranslate()), quaternion(key.getRotation()), vector(key.getScale()))
            for key in map(track.getNodeKeyFrame, range(track.getNumKeyFrames()))
        ]
        state = self._manager.getAnimationState(name) if self._manager.hasAnimationState(name) else None
        return replace(
            source,
            length=whole.getLength(),
            keyframes=[replace(key, extension=extensions.get(key.time)) for key in keyframes],
            interpolation=words_of(Animation, "interpolation")[whole.getInterpolationMode()],
            rotation_interpolation=words_of(Animation, "rotation_interpolation")[whole.getRotationInterpolationMode()],
            enabled=bool(state and state.getEnabled()),
            loop=bool(state and state.getLoop()),
        )

    def _object(self, live: ogre.MovableObject) -> SceneObject:
        origin = self._memory.recall(live)
        source: SceneObject = origin.source if origin else SceneObject()
        own = next(filter(None, (each.describe(live) for each in objects.OWN_TYPES.values())), None)
        thing = own or self._described(live, source)
        if thing is None:
            thing = Unknown(type=live.getMovableType())
            sentence = "only the name and place of {} are saved, as Unknown"
            self._losses.add(sentence, f"{thing.type} object", live.getName())
        return replace(
            thing,
            name=thing.name or source.name or live.getName(),
            user_data=source.user_data | thing.user_data,
            extension=thing.extension or source.extension,
        )

    def _described(self, live: ogre.MovableObject, source: SceneObject) -> SceneObject | None:
        name, kind, manager = live.getName(), live.getMovableType(), self._manager
        if entity := live.castEntity():
            return self._entity(entity, source)
        # The bindings cast to nothing else: the rest have to be asked for by name.
        if engine_name(name) != name or not manager.hasMovableObject(name, kind):
            return None
        if kind == "Light":
            return objects.describe_light(manager.getLight(name))
        if kind == "Camera":
            return objects.describe_camera(manager.getCamera(name), _if_a(Camera, source))
        if kind == "BillboardSet":
            return objects.describe_billboards(manager.getBillboardSet(name), _if_a(BillboardSet, source))
        if kind == "ParticleSystem":
            return _if_a(ParticleSystem, source) or self._particles(manager.getParticleSystem(name))
        return self._manual(manager.getManualObject(name)) if kind == "ManualObject" else None

    def _entity(self, live: ogre.Entity, source: SceneObject) -> SceneObject:
        plane = _if_a(Plane, source)
        entity = objects.describe_entity(live, Entity(material=plane.material) if plane else _if_a(Entity, source))
        if plane and entity.cast_shadows and entity.visible:  # a plane cannot say otherwise
            return replace(plane, material=entity.material or "")
        mesh = live.getMesh()
        if mesh.isManuallyLoaded() and mesh.getGroup() != ogre.RGN_INTERNAL:
            if mesh.getHandle() not in self._meshes:
                self._meshes[mesh.getHandle()] = _exported(mesh, mesh.getName().removesuffix(".mesh"))
            entity.mesh = self._meshes[mesh.getHandle()]
        else:
            entity.mesh = self._memory.mesh_names.get(mesh.getName(), mesh.getName())
        return entity

    def _manual(self, live: ogre.ManualObject) -> ManualGeometry:
        geometry = ManualGeometry(mesh=Mesh([]), cast_shadows=live.getCastShadows(), visible=live.getVisible())
        if live.getNumSections():
            mesh = live.convertToMesh(f"ogretool/{address(live)}")
            try:
                geometry.mesh = _exported(mesh, live.getName())
            finally:
                ogre.MeshManager.getSingleton().remove(mesh.getHandle())
        return geometry

    def _particles(self, live: ogre.ParticleSystem) -> ParticleSystem | None:
        """OGRE forgets the template, but one with the very same settings is as good."""
        settings = objects.particle_settings(live)
        return next((ParticleSystem(template=name) for name, each in self._templates if each == settings), None)

    @cached_property
    def _templates(self) -> list[tuple[str, list[dict[str, str]]]]:
        """The bindings list no templates, so their names come from the scripts."""
        places = engine_places()
        names = [name for place in places for name in ScriptLibrary.likely_names(place, "particle-system")]
        found = ((name, ogre.ParticleSystemManager.getSingleton().getTemplate(engine_name(name))) for name in names)
        return [(name, objects.particle_settings(template)) for name, template in found if template]

    def _settings(self, given_sky: Sky | None) -> None:
        scene, manager, loaded = self._scene, self._manager, self._memory.settings
        ambient = colour(manager.getAmbientLight())
        if ambient != BLACK or loaded.ambient or not self._memory.has_loaded:
            scene.ambient = ambient
        mode = words_of(Fog, "mode")[manager.getFogMode()]
        if mode != "none" or loaded.fog:
            tint, density = colour(manager.getFogColour()), manager.getFogDensity()
            scene.fog = Fog(mode, tint, density, manager.getFogStart(), manager.getFogEnd())
        scene.background = loaded.background
        if given_sky:
            scene.skies = [given_sky]
        elif shown_sky(manager) == self._memory.sky_node:
            scene.skies = loaded.skies
        else:
            scene.skies = [replace(each, active=False) for each in loaded.skies]
            if shown_sky(manager):
                self._losses.add("OGRE cannot be asked for {} that was set in code: give it as `sky`", "sky")

    def _add_assets(self, bundle: Bundle[Scene]) -> None:
        """What was generated in loading exists nowhere else, so it is saved with a scene that uses it."""
        references = references_of(bundle)
        used = {each.name for each in references}
        bundle.generated = Generated(NameMaker("asset"))
        for group in resource_groups():
            made = self._memory.generated.get(group)
            if made and used & {*made.meshes, *made.materials, *made.files}:
                _merge(replace(made, meshes={name: made.meshes[name] for name in made.meshes if name in used}), bundle)
        for name in dict.fromkeys(each.name for each in references if each.kind == "material"):
            material = find_material(name)
            if material and not material.getOrigin() and material.getGroup() != ogre.RGN_INTERNAL:
                self._losses.add("no script defines {}, so only the name is saved", "material", name)


def _merge(made: Generated, bundle: Bundle[Scene]) -> None:
    for each in fields(made):
        if isinstance(assets := getattr(made, each.name), dict):
            getattr(bundle.generated, each.name).update(assets)


def _if_a(kind: type[Wanted], source: object) -> Wanted | None:
    return source if isinstance(source, kind) else None


def _rest_pose(live: ogre.SceneNode, node: Node, source: Node) -> Transform:
    """Where the node is, leaving aside what animations and tracking have done to it."""
    pose = Transform(vector(live.getPosition()), quaternion(live.getOrientation()), vector(live.getScale()))
    if node.animations:
        turn = quaternion(live.getInitialOrientation())
        initial = Transform(vector(live.getInitialPosition()), turn, vector(live.getInitialScale()))
        if initial != Transform() or any(each.enabled for each in node.animations):
            return initial
    if source.track_target and live.getAutoTrackTarget():
        return pose._replace(rotation=quaternion(live.getInitialOrientation()))
    return pose


def _exported(live: ogre.MeshPtr, name: str) -> Mesh:
    with TemporaryDirectory() as folder:
        path = Path(folder, "made.mesh")
        ogre.MeshSerializer().exportMesh(live, str(path))
        mesh: Mesh = load(path).root
    return replace(mesh, name=name)
