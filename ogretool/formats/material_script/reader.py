"""One script as a file of its own, with what it imports."""

from functools import cache

from ogretool.core.findings import Report, Unread, digest_of
from ogretool.formats.common.text import decode_text, unmarked
from ogretool.formats.context import ReadContext, WriteContext
from ogretool.formats.material_script.definitions import read_definitions
from ogretool.formats.material_script.inheritance import Linker
from ogretool.formats.material_script.syntax import Script, parse_script, split_value
from ogretool.model.material.script import MaterialScript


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
    report = Report(context.path)
    content = read_definitions(linked, report)
    version = context.options.release.version
    context.report.findings += [each for each in report.findings if content.holds_in(version, each)]
    content.text = unmarked(data)
    if any(each.rule == "script/syntax" for each in script.findings):
        content.unread.append(Unread("text", "around a syntax error", digest_of(split_value(decode_text(data)))))
    return content


def write(script: MaterialScript, _context: WriteContext) -> bytes:
    """A copy, so that `--bundle` can gather what a script needs."""
    return script.text
