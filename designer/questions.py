"""Values that the editor asks a person for, and the reading of what was typed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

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

    @classmethod
    def of(cls, wanted: Variable | FormField) -> "Question":
        details = wanted.model_dump(
            include={"name", "type", "label", "description", "required", "min", "max"}
        )
        if isinstance(wanted, Variable):
            return cls(**details, value=write(wanted.default_value, wanted.type))
        choices = tuple(write(choice, None) for choice in wanted.choices)
        return cls(**details, value=write(wanted.default, wanted.type), choices=choices)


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
