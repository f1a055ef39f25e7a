"""`--prefix`: leads every name in a scene, so that OGRE can load it beside another."""

from dataclasses import replace

from ogretool.model.scene import Scene
from ogretool.model.terrain.compass import LINK_KEYS
from ogretool.resources.bundle import Bundle


def on_scene(bundle: Bundle[Scene], *, prefix: str) -> Bundle[Scene]:
    def prefixed(name: str) -> str:
        return name and prefix + name

    scene = bundle.root.copy()
    for node in scene.nodes():
        node.name = prefixed(node.name)
        for named in node.named_parts:
            named.name = prefixed(named.name)
        node.look_target = node.look_target and replace(node.look_target, node=prefixed(node.look_target.node))
        node.track_target = node.track_target and replace(node.track_target, node=prefixed(node.track_target.node))
        for key in node.user_data.keys() & LINK_KEYS:
            if (neighbour := str(node.user_data[key]).strip()) != "-":  # which stands for a wall
                node.user_data[key] = prefixed(neighbour)
    return bundle.with_root(scene, "scene")
