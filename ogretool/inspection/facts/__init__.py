"""A model as parts with facts: the one description that `diff` compares and `inspect --dump` prints.

Facts are taken from the fields of the model's classes, so a new field is a new fact unless it says `compare=False`.
"""

import re
from typing import Any

from ogretool.core.findings import Unread
from ogretool.core.kinds import KINDS, function_named
from ogretool.inspection.facts.fields import Part, part_of
from ogretool.model.material.script import MaterialScript
from ogretool.resources.bundle import Bundle


def parts_of(bundle: Bundle[Any]) -> list[Part]:
    name = KINDS[bundle.kind].parts
    parts: list[Part] = (
        function_named(name)(bundle.root) if name else [part_of(bundle.kind.replace("-", " "), bundle.root)]
    )
    return parts + _unread_parts(bundle.report.unread)


def _unread_parts(unread: list[Unread]) -> list[Part]:
    return [Part(f"unread {each.label}", {"digest": each.digest}) for each in unread]


def script_parts(script: MaterialScript) -> list[Part]:
    materials = [part_of(f"material '{each.name}'", each, skip=("name",)) for each in script.materials]
    return materials + _unread_parts([*(each for owner in script.definitions for each in owner.unread), *script.unread])


def _plain_names(bundle: Bundle[Any], other: Bundle[Any] | None = None) -> dict[str, str]:
    """What a `.glb` embeds is named after the file, which git names anew each time, so that part is left out.

    So is the name of an `other` file, from which this one may have been converted.
    """
    made = bundle.generated
    names = (*made.meshes, *made.skeletons, *made.materials, *made.files)
    plain = {name: name.removeprefix(made.names.stem).lstrip("_/") for name in names}
    if other is None:
        return plain
    stems = re.compile(rf"\A(?:(?:{re.escape(made.names.stem)}|{re.escape(other.generated.names.stem)})[_/])+")
    return {name: stems.sub("", rest) for name, rest in plain.items()}


def with_plain_names(parts: list[Part], bundle: Bundle[Any], other: Bundle[Any] | None = None) -> list[Part]:
    if plain := _plain_names(bundle, other):
        for part in (each for owner in parts for each in (owner, *owner.inner)):
            part.facts |= {key: plain.get(value, value) for key, value in part.facts.items() if isinstance(value, str)}
    return parts


def embedded_meshes(bundle: Bundle[Any]) -> list[Part]:
    if not bundle.generated.meshes:
        return []
    from ogretool.inspection.facts.mesh import mesh_facts

    plain = _plain_names(bundle)
    parts = [Part(f"embedded mesh '{plain[name]}'", mesh_facts(mesh)) for name, mesh in bundle.generated.meshes.items()]
    return with_plain_names(parts, bundle)


def embedded_looks(bundle: Bundle[Any], other: Bundle[Any] | None = None) -> list[Part]:
    made, plain = bundle.generated, _plain_names(bundle, other)
    parts = [part_of(f"embedded material '{plain[name]}'", each, ("name",)) for name, each in made.materials.items()]
    if made.skeletons:
        from ogretool.inspection.facts.mesh import skeleton_facts

        parts += [
            Part(f"embedded skeleton '{plain[name]}'", skeleton_facts(each)) for name, each in made.skeletons.items()
        ]
    parts += [Part(f"embedded file '{plain[name]}'", {"data": data}) for name, data in made.files.items()]
    return with_plain_names(parts, bundle, other)
