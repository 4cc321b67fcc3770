"""Reads and writes JSON without losing any digit of a number."""

import json
from dataclasses import is_dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NoReturn

from workflow_engine.errors import InvalidInput
from workflow_engine.feel import json_text


def loads(data: bytes) -> Any:
    try:
        return json.loads(data, parse_float=_number, parse_constant=_no_number)
    except RecursionError:
        raise InvalidInput("The body is nested too deeply.") from None
    except json.JSONDecodeError as error:
        near = error.doc[max(error.pos - 15, 0) : error.pos + 15]
        raise InvalidInput(f"The body is not JSON. {error}, near {' '.join(near.split())!r}.") from None
    except UnicodeDecodeError:
        raise InvalidInput("The body is not JSON in UTF-8.") from None
    except (ValueError, ArithmeticError):
        raise InvalidInput("The body holds a number that is too large. Send it as text.") from None


def _number(text: str) -> float | Decimal:
    near, exact = float(text), Decimal(text)
    return near if Decimal(repr(near)) == exact else exact


def _no_number(text: str) -> NoReturn:
    raise InvalidInput(f"JSON has no {text}. Send null.")


def dumps(content: Any) -> str:
    text = json_text.dumps(content, default=_encodable)
    return text.encode(errors="backslashreplace").decode()  # an error may quote a lone surrogate


def _encodable(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if is_dataclass(value):
        return vars(value)
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")
