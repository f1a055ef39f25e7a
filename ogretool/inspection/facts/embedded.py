"""The meshes, materials and images that a file such as a `.glb` holds within it.

Reading names them after the file, and git gives the file another name each time, so that part is left out.
"""

from typing import Any

from ogretool.inspection.facts.fields import Part, part_of
from ogretool.resources.bundle import Bundle


def _plain_names(bundle: Bundle[Any]) -> dict[str, str]:
    made = bundle.generated
    return {
        name: name.removeprefix(made.names.stem).lstrip("_/") for name in (*made.meshes, *made.materials, *made.files)
    }


def with_plain_names(parts: list[Part], bundle: Bundle[Any]) -> list[Part]:
    if plain := _plain_names(bundle):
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


def embedded_looks(bundle: Bundle[Any]) -> list[Part]:
    made, plain = bundle.generated, _plain_names(bundle)
    parts = [part_of(f"embedded material '{plain[name]}'", each, ("name",)) for name, each in made.materials.items()]
    parts += [Part(f"embedded file '{plain[name]}'", {"data": data}) for name, data in made.files.items()]
    return with_plain_names(parts, bundle)
