"""JUnit XML: a suite for each file, and in it a case for each rule that fired. A clean file is one passing case."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ogretool.checks.runner import Validation
from ogretool.cli.reports import Style, listed, place_of, words_of
from ogretool.core.findings import Finding
from ogretool.core.names import printable

_MOST_LINES = 50


def render(validation: Validation, style: Style) -> str:
    files: dict[str, dict[str, list[Finding]]] = {path: {} for path in validation.files}
    for finding in (*listed(validation, style), *validation.failures):
        files.setdefault(finding.path or "", {}).setdefault(finding.rule, []).append(finding)
    unchecked = {each.rule for each in validation.failures}
    root = Element("testsuites", name="ogretool")
    for path, by_rule in sorted(files.items()):
        name = printable(path)
        suite = SubElement(root, "testsuite", name=name)
        for rule, findings in sorted(by_rule.items()) or [("valid", [])]:
            case = SubElement(suite, "testcase", name=rule, classname=name, file=name)
            if rule in unchecked or any(map(validation.fails_on, findings)):
                tag, first = "error" if rule in unchecked else "failure", findings[0]
                SubElement(case, tag, message=words_of(first), type=first.severity).text = _details(findings, style)
            elif findings:
                SubElement(case, "system-out").text = _details(findings, style)
    for group in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            group.set(total, str(sum(1 for _ in group.iter(tag))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}\n'


def _details(findings: list[Finding], style: Style) -> str:
    shown = findings if style.repeats else findings[:_MOST_LINES]
    lines = [f"{place_of(each)}: {each.severity}: {words_of(each)}" for each in shown]
    return "\n".join(lines + [f"and {len(findings) - len(shown):,} more"] * (len(shown) < len(findings)))
