"""Values that the editor asks a person for, and the reading of what was typed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from workflow_engine.decisions import DecisionDefinition, types
from workflow_engine.definition.forms import caption_of, value_of
from workflow_engine.definition.model import FormField, Variable
from workflow_engine.errors import InvalidInput
from workflow_engine.forms.typed import read, write

Typed = list[tuple[str, str]]
"""Names and texts, as a form sends them."""


@dataclass(frozen=True)
class Question:
    name: str
    type: str | None = None
    label: str | None = None
    description: str | None = None
    required: bool = False
    value: str = ""
    """What the field starts with."""
    min: Any = None
    max: Any = None
    choices: tuple[str, ...] = ()
    captions: tuple[str, ...] = ()
    """What people see of each choice."""

    @classmethod
    def of(cls, wanted: Variable | FormField) -> "Question":
        details = wanted.model_dump(
            include={"name", "type", "label", "description", "required", "min", "max"}
        )
        if isinstance(wanted, Variable):
            return cls(**details, value=write(wanted.default_value, wanted.type))
        choices = tuple(write(value_of(choice), None) for choice in wanted.choices)
        captions = tuple(write(caption_of(choice), "text") for choice in wanted.choices)
        return cls(**details, value=write(wanted.default, wanted.type), choices=choices, captions=captions)


def read_by(decision: DecisionDefinition) -> list[Question]:
    return [Question(name, _field_type(type_)) for name, type_ in decision.variables.items()]


def _field_type(type_: str | None) -> str | None:
    if types.is_whole(type_):
        return "integer"
    if types.is_temporal(type_):
        return "date" if type_ == "date" else "string"
    return next(iter(types.kinds_of(type_)), None)


def answers(typed: Typed, questions: Iterable[Question] = ()) -> dict[str, Any]:
    """The values in their stored form. What is left empty is left out."""
    types = {question.name: question.type for question in questions}
    values = {}
    for name, text in ((name.strip(), text.strip()) for name, text in typed if text.strip()):
        if not name:
            raise InvalidInput(f"Give a name to the variable whose value is {text}.")
        try:
            values[name] = read(text, types.get(name))
        except InvalidInput as fault:
            raise InvalidInput(f"'{name}' {fault}.") from None
    return values
