"""A scene as parts: its settings, and each node with what hangs on it. The order of siblings means nothing."""

from ogretool.inspection.facts.fields import Part, part_of
from ogretool.model.scene import Animation, Entity, Node, Scene, SceneObject, kind_of
from ogretool.model.scene.extensions import EXPORT_STAMPS

_ROOT = "the root"


def scene_parts(scene: Scene) -> list[Part]:
    settings = part_of("scene", scene, skip=("root", "skies"))
    for stamp in EXPORT_STAMPS:
        settings.facts.pop(f"extension.{stamp}", None)
    settings.inner = [part_of(kind_of(sky), sky) for sky in scene.skies]
    parts = [settings]
    # An unnamed node is known by the nearest named one above it.
    pending = [(scene.root, "", _ROOT)]
    while pending:
        node, parent, landmark = pending.pop()
        label = _ROOT if node is scene.root else node.place if node.name else f"unnamed node under {landmark}"
        parts.append(_node_part(node, label, parent))
        known_as = label if node is scene.root else node.name or label
        pending += [(child, known_as, label if node.name else landmark) for child in reversed(node.children)]
    return parts


def _node_part(node: Node, label: str, parent: str) -> Part:
    part = part_of(label, node, skip=("name", "children", "objects", "animations"))
    if parent:
        part.facts = {"parent": parent} | part.facts
    part.inner = [_inner_part(each) for each in node.named_parts]
    return part


def _inner_part(thing: SceneObject | Animation) -> Part:
    label = f"{kind_of(thing)} '{thing.name}'"
    mesh = getattr(thing, "mesh", "")
    if not isinstance(mesh, str):
        from ogretool.inspection.facts.mesh import mesh_facts

        part = part_of(label, thing, skip=("name", "mesh"))
        part.facts |= mesh_facts(mesh)
        return part
    return part_of(label, thing.as_authored() if isinstance(thing, Entity) else thing, skip=("name",))
