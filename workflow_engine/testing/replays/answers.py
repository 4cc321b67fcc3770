"""Writes a handler's report as the keys of an `answer` step."""

import json
from typing import Any

from workflow_engine.core.evidence.outcomes import Report, ReportKind
from workflow_engine.definition.templates import expressions_in, is_expression, quoted


def answer_keys(report: Report, key: str) -> dict[str, Any]:
    """`key` is the idempotency key that the answer's expressions know as that of `attempt`."""
    match report.kind:
        case ReportKind.REFUSED:
            finality = {} if report.retry else {"retry": False}
            return {"refuse": report.message.strip() or "Refused", **finality}
        case ReportKind.BUSINESS_ERROR:
            message = {"message": report.message} if report.message.strip() else {}
            return {"error": report.code, **message, **_data("variables", report.result or None, key)}
        case ReportKind.CRASHED:
            return {"crash": report.message.strip() or "Crashed"}
        case ReportKind.LOST:
            return {"lose": True}
    return _data("result", report.result, key)


def _data(name: str, value: Any, key: str) -> dict[str, Any]:
    if value is None:
        return {}
    # A verifier finds the key in the other system, and each run has its own.
    if key and key in json.dumps(value):
        return {name: _template(value, key)}
    return {name: value} | ({"literal": True} if any(True for _ in expressions_in(value)) else {})


def _template(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        return {name: _template(entry, key) for name, entry in value.items()}
    if isinstance(value, list):
        return [_template(item, key) for item in value]
    if value == key:
        return "=attempt.idempotency_key"
    if isinstance(value, str) and (key in value or is_expression(value)):
        return "=" + " + attempt.idempotency_key + ".join(map(quoted, value.split(key)))
    return value
