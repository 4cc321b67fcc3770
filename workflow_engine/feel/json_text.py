"""JSON text in which a number has every digit. `json` cannot write a Decimal as a number."""

import json
import secrets
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from workflow_engine.feel.values import to_exact

_MARK = secrets.token_hex(16)
_MOST_ZEROS = 40


def number_text(number: Decimal) -> str:
    """Writes a number without an exponent, unless it is extremely large or small."""
    return f"{number:f}" if abs(number.adjusted()) <= _MOST_ZEROS else str(number)


def dumps(content: Any, default: Callable[[Any], Any] | None = None, **options: Any) -> str:
    """Works like `json.dumps`. A Decimal goes in as marked text, and then loses its quotes."""

    def encodable(value: Any) -> Any:
        if isinstance(value, Decimal):
            return f"{_MARK}{number_text(value)}{_MARK}"
        return (default or json.JSONEncoder().default)(value)

    options.setdefault("ensure_ascii", False)
    text = json.dumps(content, default=encodable, **options)
    return text.replace(f'"{_MARK}', "").replace(f'{_MARK}"', "")


def value_text(stored: Any, indent: int | None = None) -> str:
    """Writes a value for people to read, as JSON, so that the text "1" differs from the number 1."""
    return dumps(to_exact(stored), indent=indent)
