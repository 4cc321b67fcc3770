"""Values that the editor asks a person for, and the reading of what was typed."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from workflow_engine.definition.bpmn.xml import write_value
from workflow_engine.definition.model import FormField, Variable
from workflow_engine.definition.templates import is_expression
from workflow_engine.errors import InvalidInput
from workflow_engine.feel.values import to_stored

Typed = list[tuple[str, str]]
"""Names and texts, as a form sends them."""

_EXPECTED: dict[str | None, tuple[type | tuple[type, ...], str]] = {
    "number": ((int, Decimal), "a number"),
    "integer": (int, "a whole number"),
    "boolean": (bool, "true or false"),
    "date": (date, "a date, such as 2030-01-31"),
    "list": (list, 'a list, such as ["a", "b"]'),
    "object": (dict, 'a record, such as {"name": "Ada"}'),
}
_HOW_TO_NEST = 'Write it like ["a", 1] or {"name": "Ada"}; to keep it as text, put it in double quotes.'


@dataclass(frozen=True)
class Question:
    name: str
    type: str | None = None
    label: str | None = None
    description: str | None = None
    required: bool = False
    value: str | None = None
    """What the field starts with."""
    min: Any = None
    max: Any = None
    choices: tuple[str | None, ...] = ()

    @classmethod
    def of(cls, wanted: Variable | FormField) -> "Question":
        if isinstance(wanted, Variable):
            details: dict[str, Any] = {"value": _text(wanted.default_value, wanted.type)}
        else:
            details = wanted.model_dump(include={"label", "min", "max"})
            details["choices"] = tuple(map(write_value, wanted.choices))
            details["value"] = None if is_expression(wanted.default) else _text(wanted.default, wanted.type)
        return cls(
            wanted.name, wanted.type, description=wanted.description, required=wanted.required, **details
        )


def _is_text(type_: str | None) -> bool:
    return type_ in ("string", "text", "long_text")


def _text(value: Any, type_: str | None) -> str | None:
    return value if isinstance(value, str) and _is_text(type_) else write_value(value)


def answers(typed: Typed, questions: Iterable[Question] = ()) -> dict[str, Any]:
    """The values in their stored form. What is left empty is left out."""
    types = {question.name: question.type for question in questions}
    values = {}
    for name, text in ((name.strip(), text.strip()) for name, text in typed):
        if text and not name:
            raise InvalidInput(f"Give a name to the variable whose value is {text}.")
        if text:
            values[name] = _value(name, text, types.get(name))
    stored: dict[str, Any] = to_stored(values)
    return stored


def _value(name: str, text: str, type_: str | None) -> Any:
    if _is_text(type_):
        return text
    try:
        value = (
            date.fromisoformat(text)
            if type_ == "date"
            else json.loads(text, parse_float=Decimal, parse_constant=str)
        )
    except (ValueError, RecursionError):
        if type_ is None and text[0] in "[{":
            raise InvalidInput(f"'{name}' cannot be read as a list or a record. {_HOW_TO_NEST}") from None
        value = text
    kinds, words = _EXPECTED.get(type_, (object, ""))
    if not isinstance(value, kinds) or (isinstance(value, bool) and type_ in ("number", "integer")):
        raise InvalidInput(f"'{name}' must be {words}.")
    return value
