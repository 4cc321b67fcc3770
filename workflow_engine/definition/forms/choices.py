"""A choice is a value, or a mapping of a `value` and a `label`."""

from typing import Any

from workflow_engine.definition.model import FormField
from workflow_engine.errors import InvalidInput
from workflow_engine.feel.values import to_plain, to_stored

_LISTED_IN_A_MESSAGE = 20


def is_labelled(choice: Any) -> bool:
    return isinstance(choice, dict) and choice.keys() == {"value", "label"}


def value_of(choice: Any) -> Any:
    return choice["value"] if is_labelled(choice) else choice


def caption_of(choice: Any) -> Any:
    return choice["label"] if is_labelled(choice) else choice


def is_choice(choice: Any, value: Any) -> bool:
    """Whether a value selects a choice. A labelled choice is selected by its value or as a whole."""
    choice, value = to_plain(choice), to_plain(value)
    answers = (value_of(choice), choice)
    return any(it == value and isinstance(it, bool) == isinstance(value, bool) for it in answers)


def listed_choices(field: FormField) -> tuple[Any, ...]:
    """The choices that the definition spells out. An expression has none until it is evaluated."""
    return () if isinstance(field.choices, str) else field.choices


def chosen(field: FormField, answer: Any) -> Any:
    """Returns the whole choice that an answer selects."""
    choices = listed_choices(field)
    for choice in choices:
        if is_choice(choice, answer):
            return to_stored(choice)
    if not choices:
        raise InvalidInput("has nothing to choose from")
    listed = ", ".join(repr(to_plain(value_of(it))) for it in choices[:_LISTED_IN_A_MESSAGE])
    raise InvalidInput(f"must be one of {listed}{', …' * (len(choices) > _LISTED_IN_A_MESSAGE)}")


def from_result(result: Any) -> tuple[Any, ...]:
    """The choices that an expression gave. Whatever else a record holds is not shown to anyone."""
    if not isinstance(result, list | None):
        raise InvalidInput("it must give a list")
    choices = []
    for entry in result or ():
        if isinstance(to_plain(entry), dict):
            if entry.get("value") is None:
                raise InvalidInput("each entry must be a value, or have a 'value' and a 'label'")
            choices.append({"value": entry["value"], "label": entry.get("label") or entry["value"]})
        elif entry is not None:
            choices.append(entry)
    return tuple(choices)
