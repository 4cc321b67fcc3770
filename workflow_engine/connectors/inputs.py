"""Checks the names of a built-in handler's inputs, and turns their values into text."""

from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from typing import Any

from workflow_engine.definition.reading import suggestion
from workflow_engine.errors import InvalidInput


def wrong_names(inputs: Mapping[str, Any], known: Collection[str], needed: Collection[str]) -> Iterator[str]:
    for name in inputs:
        if name not in known:
            remedy = suggestion(name, known) or f" Use only {', '.join(known)}."
            yield f"This handler has no input '{name}'.{remedy}"
    for name in needed:
        if inputs.get(name) in (None, "", []):
            yield f"The input '{name}' has no value. Give it one."


def as_text(value: object, what: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float | Decimal):
        return f"{Decimal(str(value)):f}".removesuffix(".0")
    kind = "null" if value is None else "a list" if isinstance(value, list) else "a context"
    raise InvalidInput(f"{what} must be text, a number or a boolean, and is {kind}.")
