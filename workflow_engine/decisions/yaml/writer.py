"""Writes decisions as a person would: short forms where they say the same, defaults left out."""

from collections.abc import Callable, Iterable
from typing import Any

from workflow_engine.decisions.model import Decision
from workflow_engine.decisions.yaml.cells import write_test, write_value
from workflow_engine.definition.model import Frozen
from workflow_engine.definition.yaml.writer import dump

_SHORT_FORMS = {"variables": "name", "inputs": "expression", "outputs": "name"}
_WRITERS: dict[str, Callable[[Any], Any]] = {
    "when": lambda cells: list(map(write_test, cells)),
    "then": lambda cells: list(map(write_value, cells)),
    "values": write_test,
    "default": write_value,
    "requires": list,
    "layout": lambda bounds: [int(number) if number.is_integer() else number for number in bounds],
}


def write_yaml(decisions: Iterable[Decision], *, layout: bool = True) -> str:
    documents = [_fields(decision, layout) for decision in decisions]
    for document in documents:
        if "expression" not in document:
            document.setdefault("outputs", [])  # which tells a decision from a process
    return dump(documents)


def _fields(model: Frozen, layout: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, field in type(model).model_fields.items():
        value = getattr(model, name)
        if value == field.default or (name == "layout" and not layout):
            continue
        if name in _WRITERS:
            value = _WRITERS[name](value)
        elif isinstance(value, tuple):
            entries, short = [_fields(entry, layout) for entry in value], _SHORT_FORMS.get(name, "")
            value = [entry[short] if list(entry) == [short] else entry for entry in entries]
        fields[field.alias or name] = str(value) if isinstance(value, str) else value
    return fields
