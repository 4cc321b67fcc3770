"""Money is `{amount, currency}`: an exact number, and an ISO 4217 code."""

import re
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from babel.numbers import get_currency_precision, is_currency

from workflow_engine.errors import InvalidInput
from workflow_engine.feel.values import from_stored, to_stored

MAX_DIGITS = 15
"""In an amount, with its decimals. That many survive every JSON reader and a Python float unchanged."""
_AMOUNT = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?")


def decimals(code: str) -> int:
    return get_currency_precision(code)


def currencies(given: Any) -> list[str]:
    """The codes in a field's `currency`, or in what its expression gave."""
    codes = [] if given is None else given if isinstance(given, list) else [given]
    for code in codes:
        if not isinstance(code, str) or not is_currency(code):
            raise InvalidInput("a currency must be a code such as EUR")
    return codes


def accept(codes: list[str], stored: Any, *, rounds: bool = False) -> dict[str, Any]:
    """Reads money, or a bare amount if there is only one currency. Only what was computed is rounded."""
    value = from_stored(stored)
    parts = value if isinstance(value, dict) else {"amount": value}
    amount, code = parts.get("amount"), parts.get("currency") or (codes[0] if len(codes) == 1 else None)
    if isinstance(amount, str) and _AMOUNT.fullmatch(amount):
        amount = Decimal(amount)
    if not isinstance(amount, Decimal) or parts.keys() - {"amount", "currency"}:
        raise InvalidInput("must be money, such as {amount: 12.50, currency: EUR}")
    if code not in codes:
        raise InvalidInput(f"must be in {' or '.join(codes)}" if codes else "has no currency yet")
    places = decimals(code)
    if abs(amount) >= 10 ** (MAX_DIGITS - places):
        raise InvalidInput(f"must have at most {MAX_DIGITS - places} digits before the decimals")
    exact = amount.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    if exact != amount and not rounds:
        raise InvalidInput(f"must have {f'at most {places}' if places else 'no'} decimals in {code}")
    return {"amount": to_stored(exact), "currency": code}
