"""A scene at one moment of an animation: its nodes, bones, morphs and poses of that name, all together."""

from functools import partial

from ogretool.core.errors import JobError
from ogretool.core.names import did_you_mean
from ogretool.formats.context import skeleton_or_warning
from ogretool.model.mesh import Mesh
from ogretool.model.mesh.posing import posed
from ogretool.model.scene import Entity, Scene
from ogretool.model.scene.motion import pose_at
from ogretool.operations.flatten import mesh_of
from ogretool.resources.bundle import Bundle


def posed_scene(bundle: Bundle[Scene], name: str, time: float) -> Bundle[Scene]:
    scene = bundle.root.copy()
    lengths: dict[str, float] = {}
    stills: dict[Mesh, Mesh] = {}
    for node in scene.nodes():
        for animation in node.animations:
            lengths[animation.name] = max(animation.length, lengths.get(animation.name, 0))
            if animation.name == name and animation.keyframes:
                node.position, node.rotation, node.scale = pose_at(node, animation, min(time, animation.length))
    for _, entity in scene.objects(Entity):
        if (mesh := mesh_of(bundle, entity)) and (mesh.skeleton or mesh.animations):
            if mesh not in stills:
                stills[mesh] = _posed_mesh(bundle, mesh, name, time, lengths)
            entity.mesh = stills[mesh]
    if name not in lengths:
        hint = did_you_mean(name, lengths) or f"; there are {', '.join(lengths) or 'none'}"
        raise JobError(f"no animation is named '{name}'{hint}")
    if time > lengths[name] * 1.0001:
        message = f"'{name}' lasts {lengths[name]:g} seconds, so its end is drawn"
        bundle.report.add("warning", "convert/past-the-end", message)
    return bundle.with_root(scene, "scene")


def _posed_mesh(bundle: Bundle[Scene], mesh: Mesh, name: str, time: float, lengths: dict[str, float]) -> Mesh:
    """Its animations join `lengths`."""

    find = partial(skeleton_or_warning, bundle, bundle.report)
    skeleton = find(mesh.skeleton) if mesh.skeleton else None
    clips = skeleton.clips(find) if skeleton else {}
    own = {each.name: each.length for each in mesh.animations} | {each.name: each.length for each in clips.values()}
    lengths |= {each: max(length, lengths.get(each, 0)) for each, length in own.items()}
    return posed(mesh, skeleton, clips.get(name), name, min(time, own.get(name, 0)))
