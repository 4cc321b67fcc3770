"""Converts cells between YAML and FEEL. YAML drops quotes, so a bare word has to mean text."""

import re
from decimal import Decimal
from typing import Any

from workflow_engine.decisions.model import ANYTHING
from workflow_engine.definition.templates import bare, quoted
from workflow_engine.definition.yaml.tree import NUMBER, Item
from workflow_engine.definition.yaml.values import BadValue

_TEST = re.compile(r"""[<>\[\]("]|!=|not\s*\(|\?\s""")
_RANGE = re.compile(r"-?[0-9.]*[0-9]\s*\.\.\s*-?[0-9][0-9.]*")
"""What is left of `[1..5]` once YAML has taken it for a list."""
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_SIMPLE_TEXT = re.compile(r'"[^"\\\x00-\x1f]*"')
_WORDS = {"true": True, "false": False, "null": None}


def read_test(item: Item) -> str:
    if isinstance(item.value, dict):
        raise BadValue("must be a value, a list of values, or a test such as '>= 100'.")
    if isinstance(item.value, list):
        if not item.value:
            raise BadValue("is an empty list, which nothing matches. Write '-' for any value.")
        return ", ".join(map(read_test, item.value))
    text = item.value.strip()
    if text in ("", ANYTHING):
        return ANYTHING
    if _RANGE.fullmatch(text):
        return f"[{text}]"
    return text if _TEST.match(text) else read_value(item) or ANYTHING


def read_value(item: Item) -> str:
    if isinstance(item.value, dict):
        entries = (f"{quoted(key)}: {read_value(entry) or 'null'}" for key, entry in item.value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(item.value, list):
        return "[" + ", ".join(read_value(entry) or "null" for entry in item.value) + "]"
    text = item.value.strip()
    if not text or text[0] in '="':
        return bare(text)
    if item.plain and NUMBER.match(text):
        return text.removeprefix("+")  # as typed: a float would round it
    data = item.data()
    return quoted(data) if isinstance(data, str) else "null" if data is None else str(data).lower()


def write_test(cell: str) -> Any:
    parts = cell.split(", ")
    are_literals = all(_SIMPLE_TEXT.fullmatch(part) or _PLAIN_NUMBER.fullmatch(part) for part in parts)
    if len(parts) > 1 and are_literals:
        return [write_test(part) for part in parts]
    if _SIMPLE_TEXT.fullmatch(cell):
        text = cell[1:-1]
        return cell if text == ANYTHING or _TEST.match(text) or _RANGE.fullmatch(text) else write_value(cell)
    return cell if cell == ANYTHING or _TEST.match(cell) else write_value(cell)


def write_value(cell: str) -> Any:
    if _PLAIN_NUMBER.fullmatch(cell):
        return Decimal(cell)
    if cell in _WORDS:
        return _WORDS[cell]
    text = cell[1:-1]
    if _SIMPLE_TEXT.fullmatch(cell) and text and text == text.strip() and text[0] != "=":
        return text
    return cell if cell[:1] in ("", '"') else f"={cell}"
