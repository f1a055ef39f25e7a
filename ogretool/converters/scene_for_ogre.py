"""The last changes before a scene is saved for OGRE: all that its loaders would otherwise throw at or get wrong."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ogretool.converters.submesh_materials import carry_submesh_materials
from ogretool.core.findings import Report
from ogretool.core.options import Options
from ogretool.formats.registry import Format
from ogretool.model.scene import Camera, Entity, Node, Scene
from ogretool.model.scene_names import SceneNames, name_clashes
from ogretool.model.scene_targets import late_targets, targets_of
from ogretool.resources.bundle import Bundle

_NEAREST_PLANE = 0.0009765625


def prepare_for_ogre(bundle: Bundle[Scene], target: Format, options: Options) -> Bundle[Scene]:
    """A `.bscene` needs less, since its loader applies submesh materials itself and finds targets last."""
    scene, report = bundle.root, bundle.report
    is_xml = target.name == "dotscene"
    if name_clashes(scene) or _needs_changes(scene, is_xml=is_xml):
        scene = scene.copy()
        _make_names_unique(scene, options.prefix, report)
        _mend_cameras(scene, report)
        if is_xml:
            _clear_root(scene)
            _put_targets_first(scene, report)
            carry_submesh_materials(scene, bundle)
    return bundle.with_root(scene, "scene")


def _needs_changes(scene: Scene, *, is_xml: bool) -> bool:
    """Asked first because copying a large scene takes longer than saving it."""
    if any(camera.near <= 0 for _, camera in scene.objects(Camera)):
        return True
    return is_xml and (
        _is_crowded(scene.root)
        or any(late_targets(scene))
        or any(entity.submesh_materials for _, entity in scene.objects(Entity))
    )


def _make_names_unique(scene: Scene, prefix: str, report: Report) -> None:
    if clashes := name_clashes(scene):
        names = SceneNames(scene)
        for clash in clashes:
            report.add("note", "scene/renamed", names.settle(clash, prefix), where=clash.node.place)


def _mend_cameras(scene: Scene, report: Report) -> None:
    for node, camera in scene.objects(Camera):
        if camera.near <= 0:
            message = f"OGRE throws at a near distance of {camera.near:g}, so '{camera.name}' gets {_NEAREST_PLANE:.1g}"
            report.add("warning", "scene/camera-clipping", message, line=camera.line, where=node.place)
            camera.near = _NEAREST_PLANE


def _is_crowded(root: Node) -> bool:
    """`<nodes>` holds only a transform and nodes, so a root with more has to move one level down."""
    return bool(root.objects or root.animations or root.look_target or root.track_target or root.extension)


def _clear_root(scene: Scene) -> None:
    root = scene.root
    if _is_crowded(root):
        scene.root = Node(children=[replace(root, user_data={})], user_data=root.user_data)


def _put_targets_first(scene: Scene, report: Report) -> None:
    """OGRE's loader finds a target only among the nodes that it has made so far."""
    if not any(late_targets(scene)):
        return
    by_name = {node.name: node for node in scene.nodes()}
    parents = {id(child): node for node in scene.nodes() for child in node.children}
    needs: dict[int, dict[int, list[int]]] = {}
    for node in scene.nodes():
        for _, target in targets_of(node):
            if fork := _fork(node, by_name.get(target.node, node), parents):
                needs.setdefault(id(parents[id(fork[0])]), {}).setdefault(id(fork[0]), []).append(id(fork[1]))
    for node in scene.nodes():
        if id(node) in needs:
            node.children = _sorted(node.children, needs[id(node)])
    for node, verb, target in list(late_targets(scene)):
        if verb == "look" and target.node in by_name:
            node.look_target = None
            report.loss(f"the look target of {node.place} cannot load before it; the node keeps the turn alone")
        else:
            cause = "cannot be loaded before its node" if target.node in by_name else "does not exist"
            rule = "scene/late-target" if target.node in by_name else "scene/missing-target"
            report.add("warning", rule, f"the {verb} target '{target.node}' {cause}", line=node.line, where=node.place)


def _fork(first: Node, second: Node, parents: dict[int, Node]) -> tuple[Node, Node] | None:
    """The two siblings that the nodes descend from; None if one descends from the other."""

    def from_root(node: Node) -> list[Node]:
        line = [node]
        while id(line[-1]) in parents:
            line.append(parents[id(line[-1])])
        return line[::-1]

    return next(((a, b) for a, b in zip(from_root(first), from_root(second), strict=False) if a is not b), None)


def _sorted(siblings: list[Node], needs: dict[int, list[int]]) -> list[Node]:
    by_id = {id(node): node for node in siblings}
    try:
        return [by_id[key] for key in TopologicalSorter({key: [] for key in by_id} | needs).static_order()]
    except CycleError:
        return siblings
