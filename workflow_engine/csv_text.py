"""Writes CSV in which users' text stays text, also in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from workflow_engine.feel import json_text

MEDIA_TYPE = "text/csv; charset=utf-8"
BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel does not read UTF-8."""

Rows = Iterable[Iterable[Any]]


def chunks(columns: Iterable[str], parts: Iterable[Rows]) -> Iterator[str]:
    """Yields the line of headings, and then the lines of each part."""
    yield BYTE_ORDER_MARK + _lines([columns])
    yield from map(_lines, parts)


def _lines(rows: Rows) -> str:
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons finds no cell inside a value.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    if value is None:
        return ""
    return value.isoformat() if isinstance(value, date) else json_text.dumps(value)
