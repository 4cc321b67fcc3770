"""How the names of people and groups compare, and how they are read from an expression's value."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from workflow_engine.core.state.expressions import as_key, cannot_evaluate, check_lengths, describe
from workflow_engine.feel.values import to_plain


def fold(name: str) -> str:
    """Return a form that is equal for names that differ only in case, Unicode form or white space."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(folded.split())


def names_in(template: object, what: str, values: Iterable[Any]) -> list[str]:
    names = []
    for value in values:
        plain = to_plain(value)
        if isinstance(plain, bool | list | dict):
            source = str(template).removeprefix("=")
            raise cannot_evaluate(source, f"{what} must be text, not {describe(value)}")
        if plain is not None and (name := as_key(plain).strip()):
            names.append(name)
    check_lengths(template, what, names)
    return names
