"""Reorders a scene's nodes, because OGRE's loader finds a target only among the nodes that it has made so far."""

from ogretool.core.findings import Report
from ogretool.model.scene import Node, Scene
from ogretool.model.scene.targets import late_targets, targets_of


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
