"""The complete record, as docs/validate.schema.json describes it. Nothing is folded, and notes are included."""

import json

from ogretool.checks.runner import Validation
from ogretool.cli.reports import Style
from ogretool.core.findings import SEVERITIES


def render(validation: Validation, style: Style) -> str:
    document = {
        "schema": 1,
        "findings": [each.to_json() for each in validation.findings],
        "failures": [{"path": each.path, "message": each.message} for each in validation.failures],
        "stale": [{"rule": each.rule, "path": each.path, "where": each.where} for each in validation.stale],
        "summary": {
            "files": len(validation.files),
            **{f"{severity}s": validation.count(severity) for severity in SEVERITIES},
            "baselined": validation.baselined,
            "passed_over": validation.suffixes_passed_over,
            "passed": validation.passed,
        },
    }
    return json.dumps(document, indent=2) + "\n"
