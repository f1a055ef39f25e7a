"""OGRE's scripts: materials in full; particle systems, programs and samplers as far as what they name."""

from functools import cache

from ogretool.formats.context import ReadContext
from ogretool.formats.material_script.definitions import read_definitions
from ogretool.formats.material_script.inheritance import Linker
from ogretool.formats.material_script.syntax import Script, parse_script
from ogretool.model.material import MaterialScript

SCRIPT_SUFFIXES = (".material", ".program", ".particle", ".compositor", ".os")


def read(data: bytes, context: ReadContext) -> MaterialScript:
    @cache
    def imported(name: str) -> Script | None:
        found = context.open(name)
        return None if found is None else parse_script(found, name)

    script = parse_script(data, context.path)
    for request in script.imports:
        if imported(request.source) is None:
            message = f"the imported script '{request.source}' is missing"
            context.report.add("error", "reference/missing-import", message, line=request.line)
    linked = Linker(imported).link(script)
    others = dict.fromkeys(other for _, other in linked.all_imports())
    context.report.findings += [each for other in others for each in other.findings if each.severity == "error"]
    return read_definitions(linked, context.report)
