"""Compares stored values as a process sees them, and shows them in a sentence."""

from collections.abc import Hashable, Iterator, Mapping
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from babel.numbers import list_currencies

from workflow_engine.feel.values import from_stored, to_plain
from workflow_engine.runtime.backtests.outcomes import Number
from workflow_engine.text import shortened

LONGEST = 60
"""The most characters that a sentence shows of one value."""

NOT_SET = "not set"
MISSING: Any = type("Missing", (), {})()
"""Stands for an entry or an item that a value does not have."""

_CURRENCIES = frozenset(list_currencies())


def canonical(stored: Any) -> Hashable:
    """Equal for values that no process can tell apart: 1 and 1.0 are equal, but true and 1 are not."""
    if (number := _decimal(stored)) is not None:
        return number
    if isinstance(stored, dict):
        return frozenset((key, canonical(entry)) for key, entry in stored.items())
    if isinstance(stored, list | tuple):
        return tuple(map(canonical, stored))
    return (bool, stored) if isinstance(stored, bool) else stored


def same(one: Any, other: Any) -> bool:
    return one is other or repr(one) == repr(other) or canonical(one) == canonical(other)


def _decimal(stored: Any) -> Decimal | None:
    kind = type(stored)
    if kind is int or kind is float:
        return Decimal(repr(stored))
    if kind is dict and len(stored) == 1 and "$number" in stored:
        return number if isinstance(number := from_stored(stored), Decimal) else None
    return None


def numbers_in(variables: Mapping[str, Any]) -> dict[str, Number]:
    """The variables that are numbers or money, and such entries of a variable, as `order.total`."""
    found = {}
    for name, value in variables.items():
        if number := _number(value):
            found[name] = number
        elif type(value) is dict:
            entries = ((key, _number(entry)) for key, entry in value.items())
            found |= {f"{name}.{key}": number for key, number in entries if number}
    return found


def _number(stored: Any) -> Number | None:
    if type(stored) is dict and stored.keys() == {"amount", "currency"}:
        amount, currency = _decimal(stored["amount"]), stored["currency"]
        is_money = isinstance(currency, str) and currency in _CURRENCIES
        return Number(amount, currency) if is_money and amount is not None else None
    return None if (number := _decimal(stored)) is None else Number(number)


class Contrast(NamedTuple):
    """Where two values first differ, and what each has there."""

    path: str
    was: str
    now: str


def contrast(path: str, was: Any, now: Any) -> Contrast:
    """Goes into long values, since what differs must not be in the part that is cut off."""
    while max(len(_text(was)), len(_text(now))) > LONGEST and (part := next(_unequal(was, now), None)):
        path, was, now = path + part[0], *part[1:]
    before, after = _text(was), _text(now)
    if isinstance(was, str) and isinstance(now, str) and before[: LONGEST - 1] == after[: LONGEST - 1]:
        shared = next((at for at, (a, b) in enumerate(zip(was, now, strict=False)) if a != b), None)
        start = max((min(len(was), len(now)) if shared is None else shared) - LONGEST // 3, 0)
        before, after = (_text("…" * bool(start) + text[start:]) for text in (was, now))
    if before == after:  # a date and its text, say
        before, after = (f"{_text(it)}{' (as text)' * isinstance(it, str)}" for it in (was, now))
    return Contrast(
        shortened(path.removeprefix("."), LONGEST), *(shortened(it, LONGEST) for it in (before, after))
    )


def _unequal(was: Any, now: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(was, list) and isinstance(now, list):
        for at in range(max(len(was), len(now))):
            items = [side[at] if at < len(side) else MISSING for side in (was, now)]
            if not same(*items):
                yield f"[{at + 1}]", items[0], items[1]
    elif _is_context(was) and _is_context(now):
        for key in was | now:
            if not same(was.get(key, MISSING), now.get(key, MISSING)):
                yield f".{key}", was.get(key, MISSING), now.get(key, MISSING)


def _is_context(stored: Any) -> bool:
    return isinstance(stored, dict) and (len(stored) != 1 or isinstance(to_plain(stored), dict))


def shown(stored: Any) -> str:
    return shortened(_text(stored), LONGEST)


def _text(stored: Any) -> str:
    """A value in FEEL's notation. Of a large one it writes only more than can be shown."""
    if stored is MISSING:
        return NOT_SET
    if stored is None or isinstance(stored, bool):
        return {None: "null", True: "true", False: "false"}[stored]
    if number := _number(stored):
        return f"{number.value:f} {number.currency}".rstrip()
    if isinstance(stored, str):
        return '"' + "".join(c if c.isprintable() else repr(c)[1:-1] for c in stored[: LONGEST * 2]) + '"'
    if isinstance(stored, list | tuple):
        return f"[{_joined(map(_text, stored))}]"
    if _is_context(stored):
        return "{" + _joined(f"{_text(key)[1:-1]}: {_text(entry)}" for key, entry in stored.items()) + "}"
    return str(to_plain(stored))


def _joined(texts: Iterator[str]) -> str:
    return ", ".join(islice(texts, LONGEST))[: LONGEST * 2]
