"""Describes the values that the editor asks a person for, and parses the answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from workflow_engine.decisions import DecisionDefinition
from workflow_engine.definition.forms import caption_of, value_of
from workflow_engine.definition.model import FormField, Variable
from workflow_engine.errors import InvalidInput
from workflow_engine.forms import undeclared
from workflow_engine.forms.typed import read, write

Typed = list[tuple[str, str]]
"""Pairs of a name and the text that was typed for it, as a form sends them."""


@dataclass(frozen=True)
class Question:
    name: str
    type: str | None = None
    label: str | None = None
    description: str | None = None
    required: bool = False
    value: str = ""
    """The field's initial text."""
    min: Any = None
    max: Any = None
    choices: tuple[str, ...] = ()
    captions: tuple[str, ...] = ()
    """The label of each choice."""

    @classmethod
    def about(cls, it: undeclared.Variable) -> "Question":
        return cls(it.name, it.type, description=it.description)

    @classmethod
    def of(cls, asked: Variable | FormField) -> "Question":
        details = asked.model_dump(include={"name", "type", "label", "description", "required", "min", "max"})
        if isinstance(asked, Variable):
            return cls(**details, value=write(asked.default_value, asked.type))
        choices = tuple(write(value_of(choice), None) for choice in asked.choices)
        captions = tuple(write(caption_of(choice), "text") for choice in asked.choices)
        return cls(**details, value=write(asked.default, asked.type), choices=choices, captions=captions)


def read_by(decision: DecisionDefinition) -> list[Question]:
    return list(map(Question.about, undeclared.read_by(decision)))


def answers(typed: Typed, questions: Iterable[Question] = ()) -> dict[str, Any]:
    """Parses what was typed into stored values. Empty fields are left out."""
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
