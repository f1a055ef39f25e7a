"""What a scene rightly holds, but OGRE's DotScene loader does not make of it."""

import math
from collections.abc import Iterator

from ogretool.checks.scene import rules
from ogretool.checks.scene.values import placed
from ogretool.core.findings import Finding, examples
from ogretool.core.names import nearest_name
from ogretool.core.releases import Release
from ogretool.geometry.transform import Transform
from ogretool.model import scene as model
from ogretool.model.scene import Node, Scene, SceneObject, kind_of
from ogretool.model.scene.element import Element
from ogretool.model.scene.targets import late_targets
from ogretool.operations.submesh_materials import mesh_at_hand, shows_its_materials
from ogretool.resources.bundle import Bundle

_IN_A_NODE = (
    *("node", "position", "rotation", "scale", "lookTarget", "trackTarget", "userData", "animations"),
    *("entity", "light", "camera", "particleSystem", "billboardSet", "plane", "manualObject"),
)
_HAS_ITS_OWN_RULE = ("environment", "externals", "resourceLocations", "terrain", "terrainGroup", "nodes")
_OGRE_FOV = model.Camera().fov_y
_PLAIN_LIGHT = model.Light()


def check_for_loader(bundle: Bundle[Scene], release: Release) -> Iterator[Finding]:
    scene = bundle.root
    yield from _sections(scene)
    yield from _late_targets(scene)
    yield from _foreign_elements(scene)
    yield from _submesh_materials(bundle)
    for node in scene.nodes():
        yield from (placed(finding, node) for finding in _node(node, release))
        for thing in node.objects:
            yield from (placed(finding, node, thing.line) for finding in _object(thing, release))


def _sections(scene: Scene) -> Iterator[Finding]:
    root = scene.root
    if (root.position, root.rotation, root.scale) != Transform():
        yield rules.ROOT_TRANSFORM.found("the transform in <nodes> moves the whole scene", line=root.line)
    for each in scene.extension.children if scene.extension else ():
        if each.tag == "terrainGroup":
            yield rules.TERRAIN_GROUP.found("the game must set terrain up before it loads this", line=each.line)
        elif each.tag in ("terrain", *_IN_A_NODE) and each.tag != "userData":
            yield rules.IGNORED_ELEMENT.found(f"OGRE ignores <{each.tag}> in <scene>", line=each.line)
        elif each.tag in ("externals", "resourceLocations") and each.children:
            yield rules.NO_EFFECT.found(f"OGRE ignores <{each.tag}>: the game must find these files", line=each.line)


def _late_targets(scene: Scene) -> Iterator[Finding]:
    late = list(late_targets(scene))
    by_name = {node.name: node for node in scene.nodes()} if late else {}
    for node, verb, target in late:
        if found := by_name.get(target.node):
            message = f"the {verb} target '{target.node}' comes later, on line {found.line}, so OGRE does not find it"
            yield placed(rules.LATE_TARGET.found(message), node)


def _foreign_elements(scene: Scene) -> Iterator[Finding]:
    """One finding for each tag, where it first occurs."""
    first: dict[str, Element] = {}
    for extension in filter(None, (scene.extension, *(node.extension for node in scene.nodes()))):
        for child in extension.children:
            if child.tag not in _IN_A_NODE and child.tag not in _HAS_ITS_OWN_RULE:
                first.setdefault(child.tag, child)
    for tag, element in first.items():
        # A game's own <animation> is common, and no slip.
        near = None if tag == "animation" else nearest_name(tag, _IN_A_NODE)
        if near and near.lower() == tag.lower():
            yield rules.IGNORED_ELEMENT.found(f"OGRE ignores <{tag}>; did you mean <{near}>?", line=element.line)
        else:
            hint = f"; did you mean <{near}>?" if near else ""
            yield rules.EXTENSION_DATA.found(f"OGRE skips <{tag}>{hint}", line=element.line)


def _submesh_materials(bundle: Bundle[Scene]) -> Iterator[Finding]:
    for node, entity in bundle.root.objects(model.Entity):
        if entity.submesh_materials and not shows_its_materials(entity, mesh_at_hand(bundle, entity)):
            names = examples(dict.fromkeys(entity.submesh_materials.values()))
            message = f"OGRE ignores the submesh materials of '{entity.name}' ({names})"
            yield placed(rules.SUBMESH_MATERIALS.found(message), node, entity.line)


def _node(node: Node, release: Release) -> Iterator[Finding]:
    given = node.extension.attributes if node.extension else {}
    if given.get("visible", "").lower() in ("false", "0", "no") or "hidden" in given.get("visibility", "").lower():
        yield rules.IGNORED_VALUE.found("OGRE cannot hide a node from the file; hide each entity and light on it")
    if node.animations and not release.reads_animations:
        message = f"{release} skips the animation {examples(repr(each.name) for each in node.animations)}"
        yield rules.IGNORED_ANIMATION.found(message, line=node.animations[0].line)
    yield from _wide_integers(node.user_data)


def _wide_integers(user_data: model.UserData) -> Iterator[Finding]:
    for key, value in user_data.items():
        if isinstance(value, int) and not -(2**31) <= value < 2**31:
            yield rules.USER_DATA_VALUE.found(f"'{key}' is {value}, which OGRE's 32-bit int cannot hold")


def _object(thing: SceneObject, release: Release) -> Iterator[Finding]:
    yield from _wide_integers(thing.user_data)
    if isinstance(thing, model.Entity):
        yield from _entity(thing, release)
    elif isinstance(thing, model.Light):
        yield from _light(thing, release)
    elif isinstance(thing, model.Camera):
        yield from _camera(thing)
    elif isinstance(thing, model.BillboardSet):
        yield rules.IGNORED_ELEMENT.found(f"OGRE ignores the billboard set '{thing.name}'; a .bscene carries it")
    elif isinstance(thing, model.ManualGeometry):
        yield rules.MANUAL_OBJECT.found(f"OGRE ignores the manual object '{thing.name}'; converting makes it a mesh")
    elif isinstance(thing, model.Plane | model.ParticleSystem) and thing.user_data:
        yield rules.IGNORED_VALUE.found(f"OGRE ignores the user data of the {kind_of(thing)} '{thing.name}'")


def _entity(entity: model.Entity, release: Release) -> Iterator[Finding]:
    if not entity.visible and not release.hides_entities:
        yield rules.IGNORED_VALUE.found(f"{release} draws '{entity.name}' despite visible=\"false\"")
    if entity.extension is None:
        return
    for name in ("static", "instanced"):
        if group := entity.extension.attributes.get(name):
            fate = "drops it unless the game has made that group" if release.has_static_groups else "ignores that"
            yield rules.STATIC_GROUP.found(f"'{entity.name}' has {name}=\"{group}\"; {release} {fate}")
    if (bones := entity.extension.find("boneAttachments")) and bones.children:
        yield rules.IGNORED_ELEMENT.found(f"OGRE ignores the bone attachments of '{entity.name}'", line=bones.line)


def _light(light: model.Light, release: Release) -> Iterator[Finding]:
    if light.type == "rect" and not release.has_rect_lights:
        yield rules.IGNORED_VALUE.found(f"{release} has no rect light, and makes '{light.name}' a point light")
    if light.type == "directional" and (light.linear or light.quadratic or light.range != _PLAIN_LIGHT.range):
        yield rules.NO_EFFECT.found(f"OGRE ignores the attenuation of the directional light '{light.name}'")


def _camera(camera: model.Camera) -> Iterator[Finding]:
    if camera.projection == "orthographic" and camera.ortho_height:
        yield rules.IGNORED_VALUE.found(f"OGRE ignores the orthographic size of '{camera.name}'")
    elif camera.projection == "perspective" and not math.isclose(camera.fov_y, _OGRE_FOV, rel_tol=1e-3):
        degrees = math.degrees(camera.fov_y)
        yield rules.IGNORED_VALUE.found(
            f"OGRE ignores the fov of '{camera.name}': it takes 45 degrees, not {degrees:.3g}"
        )
