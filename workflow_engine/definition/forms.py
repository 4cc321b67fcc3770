"""Validates the answers to a form's fields. The engine applies this to every completion of a user task."""

from datetime import date
from decimal import Decimal
from typing import Any

from workflow_engine.definition.model import FormField
from workflow_engine.errors import InvalidInput
from workflow_engine.feel.values import from_stored, to_plain, to_stored


def accept(field: FormField, stored: Any) -> Any:
    """Returns the answer to store, or raises `InvalidInput` with a message that follows the field's name."""
    plain = to_plain(stored)
    if plain is None or (field.required and isinstance(plain, str) and not plain.strip()):
        if field.required:
            raise InvalidInput("needs a value")
        return None
    match field.type:
        case "number":
            _within(field, _expected(_number(stored), "a number"))
        case "date":
            day = _expected(_date(plain), "a date, such as 2030-01-31")
            _within(field, day)
            return to_stored(day)
        case "boolean":
            _expected(plain if isinstance(plain, bool) else None, "true or false")
        case "choice":
            if not any(is_choice(choice, plain) for choice in field.choices):
                raise InvalidInput(f"must be one of {', '.join(repr(value_of(it)) for it in field.choices)}")
        case _:
            text = _expected(plain if isinstance(plain, str) else None, "text")
            _within(field, Decimal(len(text)), " characters long")
    return stored


def is_choice(choice: Any, value: Any) -> bool:
    """Whether a value selects a choice. A labelled choice is selected by its value or as a whole."""
    answers = (value_of(choice), choice)
    return any(it == value and isinstance(it, bool) == isinstance(value, bool) for it in answers)


def is_labelled(choice: Any) -> bool:
    return isinstance(choice, dict) and choice.keys() == {"value", "label"}


def value_of(choice: Any) -> Any:
    return choice["value"] if is_labelled(choice) else choice


def caption_of(choice: Any) -> Any:
    return choice["label"] if is_labelled(choice) else choice


def bounds(field: FormField) -> tuple[Any, Any]:
    """Returns the limits of a number, a date or a text's length. A limit that cannot be read is None."""
    if field.type in ("boolean", "choice"):
        return None, None
    read = _date if field.type == "date" else _number
    return read(field.min), read(field.max)


def _within(field: FormField, value: Any, unit: str = "") -> None:
    least, most = bounds(field)
    is_date = field.type == "date"
    if least is not None and value < least:
        raise InvalidInput(f"must be {least} or later" if is_date else f"must be at least {least}{unit}")
    if most is not None and value > most:
        raise InvalidInput(f"must be {most} or earlier" if is_date else f"must be at most {most}{unit}")


def _expected(value: Any, words: str) -> Any:
    if value is None:
        raise InvalidInput(f"must be {words}")
    return value


def _number(stored: Any) -> Decimal | None:
    value = from_stored(stored)
    return value if isinstance(value, Decimal) else None


def _date(plain: Any) -> date | None:
    try:
        return date.fromisoformat(plain)
    except (TypeError, ValueError):
        return None
