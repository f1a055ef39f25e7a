"""`validate --fix` for scripts and scenes: the faults that have one answer, mended in the file's own text."""

from collections.abc import Iterable

from ogretool.checks.assets.references import reference_findings
from ogretool.checks.checker import judged
from ogretool.checks.config import Config
from ogretool.formats.common.text import EditableText
from ogretool.formats.dotscene.editing import respell_references
from ogretool.formats.material_script.repairs import Span, cut_span, name_spans, variable_spans
from ogretool.model.material import Reference
from ogretool.resources.bundle import Source
from ogretool.resources.library import Resources, is_definition
from ogretool.resources.lookup import Located, locate
from ogretool.resources.places import Entry
from ogretool.resources.references import references_of, script_references


def mended_script(entry: Entry, source: Source, config: Config) -> bytes:
    """Only lines of this file. Those that it inherits are mended when their own file is checked."""
    script, text = source.resources.scripts.compiled(entry).content, EditableText(source.data)
    edits: dict[Span, str] = {}
    for fault, cut in script.cuts.items():
        is_here = fault.path == entry.path and script.holds_in(config.settings.release.version, fault)
        if is_here and any(judged([fault], config)) and (span := cut_span(text, fault.line or 1, cut)):
            edits[span] = ""
    for fault, spelling in script.respellings.items():
        if fault.path == entry.path and any(judged([fault], config)):
            edits |= dict.fromkeys(name_spans(text, fault.line or 1, fault.where or "")[-1:], spelling)
    for reference, spelling in _respellings(script_references(script, entry.path), source, config).items():
        spans = name_spans(text, reference.line or 1, reference.name) if reference.path == entry.path else []
        edits |= dict.fromkeys(spans or variable_spans(text, reference.name), spelling)
    done = 0
    for (start, end), new in sorted(edits.items()):
        if start >= done:
            text.replace(start, end, new)
            done = end
    return text.encode()


def mended_scene(source: Source, config: Config) -> bytes:
    references = references_of(source.load(config.settings.reading))
    distinct = {(each.kind, each.name): each for each in references if each.role != "terrain"}
    found = _respellings(distinct.values(), source, config)
    spellings: dict[tuple[str, str], str] = {(each.kind, each.name): spelling for each, spelling in found.items()}
    return respell_references(source.data, spellings) if spellings else source.data


def _respellings(references: Iterable[Reference], source: Source, config: Config) -> dict[Reference, str]:
    """For each reference that is reported, and that one other letter case would mend."""
    found = {}
    for reference in references:
        located = locate(reference, source.resources)
        spellings = _spellings(reference, located, source.resources)
        faults = reference_findings(reference._replace(path=source.path), 1, located, source.resources)
        if len(spellings) == 1 and any(judged(list(faults), config)):
            found[reference] = spellings.pop()
    return found


def _spellings(reference: Reference, located: Located, resources: Resources) -> set[str]:
    kind, name = reference.kind, reference.name
    if located.status == "other-case":
        return _alike(name, (entry.name[-len(name) :] for entry in resources.fitting(name)))
    if located.status == "missing" and is_definition(kind):
        names = (each for place in resources.places for each in resources.scripts.likely_names(place, kind))
        return {each for each in _alike(name, names) if resources.scripts.find(kind, each)}
    return set()


def _alike(name: str, others: Iterable[str]) -> set[str]:
    return {each for each in others if each.lower() == name.lower()}
