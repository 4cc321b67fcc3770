"""Names the rows of a grouping. A key is what an address has as its `value`.

Most values are their own keys. Text is quoted where it would pass for a number, a truth value, a band or a
special row, so 1, "1" and true are three rows.
"""

import json
import re
from decimal import Decimal
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from workflow_engine.feel.json_text import number_text
from workflow_engine.feel.values import to_exact
from workflow_engine.reports.selection import GROUP, PERSON, VARIABLE, VERSION

NONE, COMPLEX, OTHERS, PURGED = SPECIAL = "(none)", "(complex)", "(others)", "(purged)"
EVERYTHING, BANDS = "", "bands:"
"""Dimensions, beside those that `by` can name and `PURGED`. Each variable has one for its numbers' bands."""
PEOPLE = (GROUP, PERSON)
LONGEST = 100

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(E[+-][0-9]+)?")
_LABELS = {NONE: "No value", COMPLEX: "Lists, records and long texts", OTHERS: "Others", PURGED: "Purged"}
_NOBODY = {GROUP: "No group", PERSON: "Nobody"}


def digest(*parts: Any) -> int:
    """A number that fits a column, and that two different things will not share."""
    return int.from_bytes(blake2b(json.dumps(parts).encode(), digest_size=8).digest()) >> 1


@lru_cache(4096)
def dimension_id(process: str, dimension: str) -> int:
    return digest(process, dimension)


def bands_of(variable: str) -> str:
    return BANDS + variable.removeprefix(VARIABLE)


def of_name(name: str | None) -> str:
    if name is None:
        return NONE
    is_plain = name and name[0] not in '("[' and name == name.strip() and name.isprintable()
    return _short(name if is_plain else _quoted(name))


def of_value(stored: Any) -> tuple[str | None, str | None]:
    """Returns the key of a variable's value, which is None for null, and for a number that of its band."""
    value = to_exact(stored) if isinstance(stored, dict) and len(stored) == 1 else stored
    if value is None:
        return None, None
    if isinstance(value, bool):
        return json.dumps(value), None
    if isinstance(value, str):
        is_ambiguous = value in ("true", "false") or _NUMBER.fullmatch(value)
        return _short(_quoted(value)) if is_ambiguous else of_name(value), None
    if isinstance(value, int | float | Decimal):
        number = Decimal(str(value))
        return _short(_plain(number)), _band(number)
    return COMPLEX, None


def is_band(key: str) -> bool:
    return key.startswith("[")


def label(by: str, key: str) -> str:
    if key in SPECIAL:
        return _NOBODY.get(by, _LABELS[key]) if key == NONE else _LABELS[key]
    if by == VERSION:
        return f"Version {key}"
    if bounds := _bounds(key):
        low, high = (f"{Decimal(it):,}" for it in bounds)
        return "0" if low == high else f"{low} to under {high}"
    return key


def amount(key: str) -> Decimal | None:
    """The number by which a key sorts, if it is a number or a band."""
    text = bounds[0] if (bounds := _bounds(key)) else key
    return Decimal(text) if _NUMBER.fullmatch(text) and len(text.partition("E")[2]) < 9 else None


def _bounds(key: str) -> list[str]:
    bounds = key[1:-1].split("..") if is_band(key) else []
    is_sound = len(bounds) == 2 and all(
        _NUMBER.fullmatch(it) and len(it.partition("E")[2]) < 9 for it in bounds
    )
    return bounds if is_sound else []


def _band(number: Decimal) -> str:
    """Bands begin at 1, 2, 5, 10, 20 and so on, so they suit any unit and need not be chosen."""
    if not number:
        return "[0..0]"
    sign, exponent = "-" * (number < 0), number.adjusted()
    limits = sorted(Decimal(f"{sign}{digits}E{exponent}") for digits in ("0.5", "1", "2", "5", "10"))
    above = next(place for place, limit in enumerate(limits) if number < limit)
    return f"[{_plain(limits[above - 1])}..{_plain(limits[above])})"


def _plain(number: Decimal) -> str:
    """Writes equal numbers alike. `normalize` would round those with many digits."""
    sign, digits, exponent = number.as_tuple()
    kept = "".join(map(str, digits)).rstrip("0")
    return (
        number_text(Decimal(f"{'-' * sign}{kept}E{int(exponent) + len(digits) - len(kept)}")) if kept else "0"
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _short(key: str) -> str:
    return key if len(key) <= LONGEST else f"{key[:LONGEST]}… {digest(key):016x}"
