"""Writes large numbers as text, since the browser rounds an integer and PostgreSQL makes one of a float."""

from typing import Any

_EXACT_BELOW = 2**53


def with_exact_numbers(stored: Any, kinds: tuple[type, ...] = (int, float)) -> Any:
    if isinstance(stored, dict):
        return {name: with_exact_numbers(item, kinds) for name, item in stored.items()}
    if isinstance(stored, list):
        return [with_exact_numbers(item, kinds) for item in stored]
    return {"$number": str(stored)} if type(stored) in kinds and abs(stored) >= _EXACT_BELOW else stored
