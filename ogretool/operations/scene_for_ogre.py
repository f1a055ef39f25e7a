"""The last changes before a scene is saved for OGRE: all that its loaders would otherwise throw at or get wrong."""

from collections.abc import Iterator
from dataclasses import replace

from ogretool.core.findings import Report, examples
from ogretool.geometry.transform import float32
from ogretool.model.scene import Camera, Entity, Node, Plane, Scene, SceneObject
from ogretool.model.scene.element import Element
from ogretool.model.scene.names import CLIP_ATTRIBUTE, SceneNames, name_clashes
from ogretool.model.scene.targets import late_targets, targets_of
from ogretool.operations.submesh_materials import carry_submesh_materials
from ogretool.resources.bundle import Bundle
from ogretool.resources.places import copied_name

_NEAR = float32(0.001)


def prepare_for_ogre(bundle: Bundle[Scene], prefix: str, *, is_xml: bool, is_bundled: bool) -> Bundle[Scene]:
    """A `.bscene` needs less, since its loader applies submesh materials itself and finds targets last."""
    scene, report = bundle.root, bundle.report
    paths = _bundled_paths(bundle) if is_bundled else {}
    if paths or name_clashes(scene, allow_clips=not is_xml) or _needs_changes(scene, is_xml=is_xml):
        scene = scene.copy()
        _make_names_unique(scene, prefix, report)
        for _, entity in scene.objects(Entity):
            entity.mesh = paths.get(entity.mesh, entity.mesh) if isinstance(entity.mesh, str) else entity.mesh
        for node, thing in scene.objects(SceneObject):
            for rule, message in _mend(thing):
                report.add("warning", rule, message, line=thing.line, where=node.place)
        if is_xml:
            _split_clips(scene, report, is_news=bundle.format != "dotscene")
            _clear_root(scene)
            put_targets_first(scene, report)
            carry_submesh_materials(scene, bundle)
    return bundle.with_root(scene, "scene")


def _bundled_paths(bundle: Bundle[Scene]) -> dict[str, str]:
    """For each mesh that is named by a Windows or absolute path, the name of its copy, which OGRE finds anywhere."""
    names = dict.fromkeys(each.mesh for _, each in bundle.root.objects(Entity) if isinstance(each.mesh, str))
    paths = {name: copied_name(name) for name in names if copied_name(name) != name and bundle.resources.match(name)}
    for name, path in paths.items():
        bundle.report.add("note", "convert/mesh-path", f"the mesh '{name}' is named '{path}' in the bundle")
    return paths


def _needs_changes(scene: Scene, *, is_xml: bool) -> bool:
    """Asked first because copying a large scene takes longer than saving it."""
    if any(_is_degenerate(thing) for node in scene.nodes() for thing in node.objects):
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


def _split_clips(scene: Scene, report: Report, *, is_news: bool) -> None:
    """OGRE's DotScene loader makes an animation for each node, and throws if two have one name."""
    clashes = name_clashes(scene, allow_clips=False)
    names = SceneNames(scene if clashes else Scene())
    tracks: dict[str, list[str]] = {}
    for _, animation, _ in clashes:
        clip, extension = animation.name, animation.extension or Element("animation")
        animation.name = names.unique(clip)
        animation.extension = replace(extension, attributes=extension.attributes | {CLIP_ATTRIBUTE: clip})
        tracks.setdefault(clip, [clip]).append(animation.name)
    for clip, parts in tracks.items():
        message = (
            f"the clip '{clip}' moves {len(parts):,} nodes, and OGRE's DotScene plugin needs an animation for each: "
            f"enable {examples(parts)} together, or write a .bscene"
        )
        report.add("warning" if is_news else "note", "convert/split-clip", message)


def _is_degenerate(thing: SceneObject) -> bool:
    if isinstance(thing, Plane):
        return not (thing.has_axes and thing.x_segments and thing.y_segments)
    return isinstance(thing, Camera) and thing.near <= 0


def _mend(thing: SceneObject) -> Iterator[tuple[str, str]]:
    """Change the values that OGRE would throw at, and yield a rule and a message for each."""
    if isinstance(thing, Camera) and thing.near <= 0:
        yield "scene/camera-clipping", f"the near distance of '{thing.name}' is not above zero, and is made {_NEAR:.1g}"
        thing.near = _NEAR
    if isinstance(thing, Plane) and not (thing.x_segments and thing.y_segments):
        yield "scene/plane-segments", f"the plane '{thing.name}' has no segments, and is given one"
        thing.x_segments, thing.y_segments = thing.x_segments or 1, thing.y_segments or 1
    if isinstance(thing, Plane) and not thing.has_axes:
        yield "scene/plane-axes", f"the axes of the plane '{thing.name}' are zero or parallel, and are replaced"
        thing.normal = thing.normal if any(thing.normal) else Plane().normal
        thing.up = Plane.up_for(thing.normal)


def _is_crowded(root: Node) -> bool:
    """`<nodes>` holds only a transform and nodes, so a root with more has to move one level down."""
    return bool(root.objects or root.animations or root.look_target or root.track_target or root.extension)


def _clear_root(scene: Scene) -> None:
    root = scene.root
    if _is_crowded(root):
        scene.root = Node(children=[replace(root, user_data={})], user_data=root.user_data)


def put_targets_first(scene: Scene, report: Report) -> None:
    if not any(late_targets(scene)):
        return
    by_name = {node.name: node for node in scene.nodes()}
    parents = {id(child): node for node in scene.nodes() for child in node.children}
    needs: dict[int, list[Node]] = {}
    for node in scene.nodes():
        for _, target in targets_of(node):
            if fork := _fork(node, by_name.get(target.node, node), parents):
                needs.setdefault(id(fork[0]), []).append(fork[1])
    for node in scene.nodes():
        node.children = _sorted(node.children, needs)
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


def _sorted(siblings: list[Node], needs: dict[int, list[Node]]) -> list[Node]:
    """In their own order, but each after those that it needs, as far as no cycle forbids it."""
    ordered, seen = [], set()
    pending = [(node, False) for node in reversed(siblings)]
    while pending:
        node, is_ready = pending.pop()
        if is_ready:
            ordered.append(node)
        elif id(node) not in seen:
            seen.add(id(node))
            pending += [(node, True), *((needed, False) for needed in needs.get(id(node), ()))]
    return ordered
