"""The FEEL cases of the DMN Technology Compatibility Kit. Run with -s for the figures."""

import json
from decimal import Decimal

from workflow_engine.feel import FeelError, evaluate
from workflow_engine.feel.values import from_stored, to_stored

TAGS = {"date": "$date", "time": "$time", "dateTime": "$datetime", "duration": "$duration"}
TOLERANCE = Decimal("1e-8")


def decode(typed):
    kind, value = typed["type"], typed.get("value")
    if kind == "list":
        return [decode(item) for item in value]
    if kind == "context":
        return {key: decode(item) for key, item in value.items()}
    if kind in TAGS:
        return from_stored({TAGS[kind]: value})
    return Decimal(value) if kind == "number" else value


def agrees(actual, typed):
    kind, value = typed["type"], typed.get("value")
    if kind == "number":
        return isinstance(actual, Decimal) and abs(actual - Decimal(value)) < TOLERANCE
    if kind == "list":
        return isinstance(actual, list) and len(actual) == len(value) and all(map(agrees, actual, value))
    if kind == "context":
        same_keys = isinstance(actual, dict) and actual.keys() == value.keys()
        return same_keys and all(agrees(actual[key], value[key]) for key in value)
    if kind in TAGS:
        # Against the kit's own text, so that a misreading cannot cancel out. It spells zero in two ways.
        return to_stored(actual) == {TAGS[kind]: {"P0D": "PT0S", "P0Y": "P0M"}.get(value, value)}
    return type(actual) is type(value) and actual == value


def passes(case):
    variables = {name: decode(value) for name, value in (case["variables"] or {}).items()}
    try:
        return agrees(evaluate(case["expression"], variables), case["expected"])
    except FeelError:
        return False


def test_every_case_passes(corpus):
    folders = json.loads((corpus / "feel" / "cases.json").read_text(encoding="utf-8"))
    cases = [{**case, "folder": folder} for folder, members in folders.items() for case in members]
    failed = []
    for label, wants_null in (("non-null", False), ("null", True)):
        group = [case for case in cases if (case["expected"]["type"] == "null") is wants_null]
        wrong = [f"{case['folder']}: {case['expression']}" for case in group if not passes(case)]
        print(f"{label}: {len(group) - len(wrong)} of {len(group)}")
        assert group
        failed += wrong
    assert not failed, "\n".join(failed)
