"""A model as parts with facts: the one description that `diff` compares and `inspect --dump` prints.

Facts are taken from the fields of the model's classes, so a new field is a new fact unless it says `compare=False`.
"""

from typing import Any

from ogretool.core.kinds import KINDS, function_named
from ogretool.inspection.facts.fields import Part, part_of
from ogretool.model.material import MaterialScript
from ogretool.resources.bundle import Bundle


def parts_of(bundle: Bundle[Any]) -> list[Part]:
    name = KINDS[bundle.kind].parts
    parts: list[Part] = (
        function_named(name)(bundle.root) if name else [part_of(bundle.kind.replace("-", " "), bundle.root)]
    )
    return parts + [Part(f"unread {each.label}", {"digest": each.digest}) for each in bundle.report.unread]


def script_parts(script: MaterialScript) -> list[Part]:
    return [part_of(f"material '{each.name}'", each, skip=("name",)) for each in script.materials]
