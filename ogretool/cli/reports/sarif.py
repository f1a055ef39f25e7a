"""SARIF 2.1.0, with what GitHub's code scanning asks for besides."""

import hashlib
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ogretool import __version__
from ogretool.checks.catalogue import all_rules
from ogretool.checks.rule import Rule
from ogretool.checks.runner import Validation
from ogretool.cli.reports import Style, listed, repository_paths, words_of, worst_first
from ogretool.core.findings import Finding
from ogretool.core.names import encode_name, printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MOST_RESULTS = 25_000
"""GitHub refuses a run with more."""
_ESCAPES = str.maketrans({"{": "{{", "}": "}}"})


def render(validation: Validation, style: Style) -> str:
    from_root = repository_paths()
    findings = [replace(each, path=from_root(each.path or "")) for each in worst_first(listed(validation, style))]
    names = {each.rule for each in findings}
    rules = [rule for rule in all_rules() if rule.name in names] if names else []
    indexes = {rule.name: index for index, rule in enumerate(rules)}
    repeats: Counter[str] = Counter()
    notices = [{"level": "error", "message": _text(printable(str(each)))} for each in validation.failures]
    if len(findings) > _MOST_RESULTS:
        notices.append({"level": "warning", "message": _text(f"{len(findings) - _MOST_RESULTS} results are left out")})
    run = {
        "tool": {"driver": {"name": "ogretool", "version": __version__, "rules": [_rule(each) for each in rules]}},
        "invocations": [{"executionSuccessful": not validation.failures, "toolExecutionNotifications": notices}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, indexes[each.rule], repeats) for each in findings[:_MOST_RESULTS]],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _text(text: str) -> dict[str, str]:
    # Braces would be placeholders, and `[a](b)` a link.
    return {"text": text.translate(_ESCAPES).replace("](", "\\](")}


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": _text(rule.summary),
        "fullDescription": _text(f"{rule.summary} {rule.engine}"),
        "help": _text(f"{rule.engine} {rule.fix}"),
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding, index: int, repeats: Counter[str]) -> dict[str, Any]:
    path = Path(finding.path or "")
    uri = path.as_uri() if path.is_absolute() else quote(encode_name(path.as_posix()))
    # GitHub needs a line even in a binary file. One region cannot give both, so the offset is in the message.
    region = {"startLine": finding.line or 1} | ({"startColumn": finding.column} if finding.column else {})
    physical = {"artifactLocation": {"uri": uri}, "region": region}
    location: dict[str, Any] = {"physicalLocation": physical}
    if finding.where:
        location["logicalLocations"] = [{"fullyQualifiedName": printable(finding.where)}]
    digest = hashlib.sha256(ascii((finding.rule, finding.path, finding.where)).encode()).hexdigest()[:16]
    repeats[digest] += 1
    return {
        "ruleId": finding.rule,
        "ruleIndex": index,
        "level": finding.severity,
        "message": _text(words_of(finding)),
        "locations": [location],
        # GitHub's upload action works out `primaryLocationLineHash`, and warns of any other value.
        "partialFingerprints": {"ogretool/v1": f"{digest}:{repeats[digest]}"},
        **({} if finding.offset is None else {"properties": {"byteOffset": finding.offset}}),
    }
