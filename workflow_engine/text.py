"""Helps to word messages: counts with their nouns, shortened texts, and suggestions for misspelt names."""

from collections.abc import Iterable
from decimal import Decimal
from difflib import get_close_matches

LEAST_SIMILARITY = 0.75


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def byte_size(size: int) -> str:
    """Writes `512 bytes`, `48 kB` or `1.2 MB`."""
    amount = Decimal(size)
    for unit in ("kB", "MB", "GB") if size >= 1000 else ():
        if (amount := amount / 1000) < Decimal("999.5") or unit == "GB":
            return f"{amount:.{int(amount < 10)}f}".removesuffix(".0") + f" {unit}"
    return counted(size, "byte")


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def printable(text: str) -> str:
    """One line without control characters, for a terminal or a comment in code."""
    return "".join(char if char.isprintable() else " " for char in text)


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that a misspelt one stands for. A wrong guess misleads, so it has to be close."""
    by_spelling = {option.casefold(): option for option in sorted(known)}
    name = name.casefold()
    close = get_close_matches(name, by_spelling, n=1, cutoff=LEAST_SIMILARITY)
    # In a short word, two swapped letters weigh too much for that measure.
    close = close or [option for option in by_spelling if sorted(option) == sorted(name)]
    return by_spelling[close[0]] if close else None
