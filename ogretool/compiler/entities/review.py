"""What the game would pass over without a word: a class that it lacks, a target that names nothing, a wrong value."""

from ogretool.compiler.light.lamps import is_light_class
from ogretool.compiler.light.quake import unusable_light_keys
from ogretool.compiler.roles import unusable_flags
from ogretool.core.findings import Report, examples
from ogretool.model.level import LevelEntity
from ogretool.model.level.classes import CLASSES, NEEDING_TARGET, class_meant, dangling_targets
from ogretool.model.scene import Node, Scene, UserData


def review_entities(entities: list[LevelEntity], nodes: dict[int, Node], report: Report) -> None:
    """Only those that have one of `nodes` are judged. An earlier level's entities are not the user's work."""

    def warn(entity: LevelEntity, rule: str, message: str) -> None:
        if node := nodes.get(id(entity)):
            report.add("warning", rule, message, line=node.line, where=node.place)

    new = [entity for entity in entities if id(entity) in nodes]
    for name, entity in {entity.classname: entity for entity in reversed(new)}.items():
        if name not in CLASSES and not is_light_class(name):
            hint = (
                f"did you mean '{meant}'?" if (meant := class_meant(name)) else "only a mod that has it will spawn it"
            )
            warn(entity, "convert/unknown-class", f"the game has no class '{name}'; {hint}")
    for entity in new:
        if entity.classname in NEEDING_TARGET and not entity.get("target"):
            warn(entity, "convert/dangling-target", f"{entity.classname} has no target, so it does nothing")
        if is_light_class(entity.classname) and (keys := unusable_light_keys(entity)):
            warn(
                entity,
                "convert/unusable-value",
                f"a light cannot use {examples(keys)}; it takes light = 300 and _color = 1 0.8 0.6",
            )
    for number, message in dangling_targets(entities):
        warn(entities[number], "convert/dangling-target", message)


def review_flags(scene: Scene, report: Report) -> None:
    """Each fault once, at the first node that has it."""
    faults: dict[str, Node] = {}
    for node in scene.nodes():
        all_data: list[UserData] = [node.user_data, *(each.user_data for each in node.objects)]
        for message in (message for data in all_data for message in unusable_flags(data)):
            faults.setdefault(message, node)
    for message, node in faults.items():
        report.add("warning", "convert/unusable-value", message, line=node.line, where=node.place)
