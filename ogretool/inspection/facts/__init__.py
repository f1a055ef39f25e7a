"""A model as parts with facts: the one description that `diff` compares and `inspect --dump` prints.

Facts are taken from the fields of the model's classes, so a new field is a new fact unless it says `compare=False`.
"""

from typing import Any

from ogretool.inspection.facts.fields import Part, part_of
from ogretool.resources.bundle import Bundle


def parts_of(bundle: Bundle[Any]) -> list[Part]:
    if bundle.kind == "scene":
        from ogretool.inspection.facts.scene import scene_parts

        return scene_parts(bundle.root)
    if bundle.kind == "mesh":
        from ogretool.inspection.facts.mesh import mesh_parts

        return mesh_parts(bundle.root)
    if bundle.kind == "level":
        from ogretool.inspection.facts.level import level_parts

        return level_parts(bundle.root)
    if bundle.kind == "terrain":
        from ogretool.inspection.facts.terrain import terrain_parts

        return terrain_parts(bundle.root)
    if bundle.kind == "material":
        return [part_of(f"material '{each.name}'", each, skip=("name",)) for each in bundle.root.materials]
    return [part_of(bundle.kind.replace("-", " "), bundle.root)]
