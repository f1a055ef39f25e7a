"""A script's materials, as plain data."""

from collections import Counter
from typing import Any

from ogretool.model.material import Material
from ogretool.model.material.script import MaterialScript
from ogretool.resources.bundle import Bundle


def describe_script(bundle: Bundle[MaterialScript], limit: int | None = None) -> dict[str, Any]:
    script = bundle.root
    kinds = Counter(each.kind for each in script.definitions)
    materials = [_describe_material(each) for each in script.materials]
    return {
        "counts": {
            "materials": kinds["material"],
            "textures": len({name for each in materials for name in each["textures"]}),
            "programs": kinds["program"],
            "particle_systems": kinds["particle-system"],
            **{f"{kind}s": kinds[kind] for kind in ("compositor", "overlay", "font") if kinds[kind]},
        },
        "imports": [each.name for each in script.imports],
        "materials": materials[:limit],
        "definitions": [
            {"kind": each.kind, "name": each.name, "line": each.line}
            for each in script.definitions
            if not each.material
        ],
        "findings": [each.to_json() for each in bundle.report.findings],
    }


def _describe_material(material: Material) -> dict[str, Any]:
    def named(*kinds: str) -> list[str]:
        return list(dict.fromkeys(each.name for each in material.references if each.kind in kinds))

    return {
        "name": material.name,
        "line": material.line,
        "passes": len(material.passes),
        "textures": named("texture", "cube-map"),
        "programs": named("program"),
    }
