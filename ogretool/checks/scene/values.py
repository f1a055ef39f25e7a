"""What is wrong with a scene's values, in XML and in binary alike."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ogretool.checks.scene import rules
from ogretool.core.findings import Finding, counted, examples
from ogretool.core.names import did_you_mean
from ogretool.core.releases import Release
from ogretool.geometry.transform import Vector, rotate
from ogretool.model.scene import Animation, Camera, Entity, Light, Node, Plane, Scene, SceneObject, Unknown, kind_of
from ogretool.model.scene.names import name_clashes
from ogretool.model.scene.targets import targets_of
from ogretool.resources.bundle import Bundle

# Looking for a near name takes time in step with the whole scene.
_SUGGESTIONS = 5
# All but the first are read by OGRE's Assimp plugin.
_MESH_SUFFIXES = (".mesh", ".obj", ".fbx", ".dae", ".gltf", ".glb", ".3ds", ".ply", ".stl", ".blend", ".x")
_AXES: tuple[Vector, ...] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


def placed(finding: Finding, node: Node, line: int | None = None) -> Finding:
    return replace(finding, line=finding.line or line or node.line, where=node.place)


def check_values(scene: Scene, release: Release) -> Iterator[Finding]:
    yield from _environment(scene, release)
    yield from _missing_targets(scene)
    for node in scene.nodes():
        yield from (placed(finding, node) for finding in _transform(node))
        for thing in node.objects:
            yield from (placed(finding, node, thing.line) for finding in _object(thing))
        for animation in node.animations:
            yield from (placed(finding, node, animation.line) for finding in _keyframes(animation))


def check_mesh_names(bundle: Bundle[Scene], release: Release) -> Iterator[Finding]:
    """Only for files that exist: one that does not is reported as missing."""
    for node, entity in bundle.root.objects(Entity):
        name = entity.mesh if isinstance(entity.mesh, str) else ""
        is_known, is_xml = name.lower().endswith(_MESH_SUFFIXES), name.lower().endswith("xml")
        is_unread = not is_known if release.picks_mesh_reader_by_suffix else is_xml
        if is_unread and bundle.resources.match(name):
            yield placed(rules.MESH_SUFFIX.found(f"{release} does not read '{name}' as a mesh"), node, entity.line)


def check_names(scene: Scene) -> Iterator[Finding]:
    """For a `.bscene`. The DotScene reader has settled and reported the names of its own scenes."""
    for clash in name_clashes(scene):
        rule = rules.DUPLICATE_ANIMATION if isinstance(clash.thing, Animation) else rules.DUPLICATE_NAME
        is_harmless = clash.first is None or isinstance(clash.thing, Unknown) or isinstance(clash.first, Unknown)
        yield placed((rules.RENAMED if is_harmless else rule).found(str(clash)), clash.node)


def _environment(scene: Scene, release: Release) -> Iterator[Finding]:
    skies = [sky for sky in scene.skies if sky.active]
    if len(skies) > 1:
        shown = "them all" if release.shows_every_sky else f"only the {kind_of(skies[-1])}"
        message = f"of {counted(len(skies), 'sky', 'skies')}, {release} shows {shown}"
        yield rules.SEVERAL_SKIES.found(message, line=skies[-1].line)
    fog = scene.fog
    if fog and fog.mode == "linear" and fog.end <= fog.start:
        yield rules.EMPTY_RANGE.found(f"the fog starts at {fog.start:g} and ends at {fog.end:g}", line=fog.line)


def _missing_targets(scene: Scene) -> Iterator[Finding]:
    aiming = [node for node in scene.nodes() if node.look_target or node.track_target]
    names = {node.name for node in scene.nodes()} if aiming else set()
    missing = [(node, verb, to.node) for node in aiming for verb, to in targets_of(node) if to.node not in names]
    for number, (node, verb, name) in enumerate(missing):
        hint = did_you_mean(name, names) if number < _SUGGESTIONS else ""
        yield placed(rules.MISSING_TARGET.found(f"the {verb} target '{name}' is no node{hint}"), node)
    for node in aiming:
        if node.track_target and not node.track_target.node:
            yield placed(rules.MISSING_TARGET.found("the track target has no nodeName"), node)


def _transform(node: Node) -> Iterator[Finding]:
    if not all(node.scale):
        yield rules.ZERO_SCALE.found("the scale is {:g} {:g} {:g}".format(*node.scale))
    if not any(node.rotation):
        yield rules.ZERO_QUATERNION.found("the quaternion is all zero")
    stretched = [] if math.isclose(min(node.scale), max(node.scale), rel_tol=1e-3) else node.children
    if turned := [child.name or "an unnamed node" for child in stretched if _would_shear(node.scale, child)]:
        yield rules.NO_SHEAR.found(f"its uneven scale stretches {examples(turned)} along other axes than its own")


def _would_shear(scale: Vector, child: Node) -> bool:
    """Whether the parent's scale, applied as a matrix, would stretch the child otherwise than OGRE does."""
    for own, axis in zip(scale, _AXES, strict=True):
        turned = rotate(child.rotation, axis)
        if any(abs((along - own) * part) > 1e-3 * abs(own) for along, part in zip(scale, turned, strict=True)):
            return True
    return False


def _object(thing: SceneObject) -> Iterator[Finding]:
    if isinstance(thing, Light):
        yield from _light(thing)
    elif isinstance(thing, Camera):
        yield from _camera(thing)
    elif isinstance(thing, Plane):
        yield from _plane(thing)
    elif isinstance(thing, Unknown) and thing.record is None:
        yield rules.UNKNOWN_OBJECT.found(f"'{thing.name}' stands for an object of type {thing.type or 'unknown'}")


def _light(light: Light) -> Iterator[Finding]:
    if light.type == "spot" and (light.outer_angle <= 0 or light.inner_angle > light.outer_angle):
        inner, outer = math.degrees(light.inner_angle), math.degrees(light.outer_angle)
        yield rules.EMPTY_RANGE.found(
            f"the cone of '{light.name}' is {inner:.4g} degrees inside and {outer:.4g} outside"
        )
    if light.type == "spot" and light.outer_angle > math.tau:
        yield rules.ANGLE_UNIT.found(f"the cone of '{light.name}' is {light.outer_angle:g} radians; are they degrees?")
    if light.type != "directional" and light.range <= 0:
        yield rules.EMPTY_RANGE.found(f"the light '{light.name}' has a range of {light.range:g}")


def _camera(camera: Camera) -> Iterator[Finding]:
    if camera.near <= 0:
        yield rules.CAMERA_CLIPPING.found(f"the near distance of '{camera.name}' is {camera.near:g}, so OGRE throws")
    elif camera.far and camera.far <= camera.near:
        yield rules.EMPTY_RANGE.found(f"the camera '{camera.name}' sees from {camera.near:g} to {camera.far:g}")


def _plane(plane: Plane) -> Iterator[Finding]:
    if not (plane.x_segments and plane.y_segments):
        yield rules.PLANE_SEGMENTS.found(
            f"the plane '{plane.name}' has {plane.x_segments} x {plane.y_segments} segments"
        )
    if not plane.has_axes:
        yield rules.PLANE_AXES.found(f"the normal and up vector of '{plane.name}' are zero or parallel, so OGRE throws")


def _keyframes(animation: Animation) -> Iterator[Finding]:
    times = [keyframe.time for keyframe in animation.keyframes]
    if unordered := [f"{later:g}" for earlier, later in pairwise(times) if later <= earlier]:
        message = f"in '{animation.name}', the keyframe at {examples(unordered)} is no later than the one before it"
        yield rules.KEYFRAME_ORDER.found(message)
    # Exporters round the length and the last time separately.
    if outside := [f"{time:g}" for time in times if not 0 <= time <= animation.length * 1.0001]:
        message = f"'{animation.name}' runs from 0 to {animation.length:g}, but has a keyframe at {examples(outside)}"
        yield rules.KEYFRAME_RANGE.found(message)
