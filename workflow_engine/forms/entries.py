"""What a browser posts: texts by the name of their control, before anything is parsed."""

import json
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

from workflow_engine.errors import InvalidInput

Entries = dict[str, list[str]]

PACKED = "entries"
"""The script posts the fields as JSON under this name, since a long table has more than Django takes."""


def entries_of(data: Mapping[str, Any]) -> Entries:
    """Takes a `QueryDict`, or a mapping to texts or lists of texts."""
    entries = _as_lists(dict(data.lists()) if hasattr(data, "lists") else data)
    for packed in entries.pop(PACKED, ()):
        try:
            entries |= _as_lists(json.loads(packed))
        except (ValueError, AttributeError, RecursionError):
            raise InvalidInput("The form arrived damaged. Load the page again.") from None
    return entries


def last(entries: Entries, name: str) -> str:
    return (entries.get(name) or [""])[-1]


def digest(value: object) -> str:
    return blake2b(repr(value).encode(), digest_size=6).hexdigest()


def filled(entries: Entries) -> Entries:
    """Leaves out what a browser adds: empty controls, and its own line ends."""
    tidy = {
        name: [text.replace("\r\n", "\n").strip() for text in texts if text.strip()]
        for name, texts in sorted(entries.items())
    }
    return {name: texts for name, texts in tidy.items() if texts}


def _as_lists(data: Mapping[str, Any]) -> Entries:
    return {
        name: [_text(it) for it in (texts if isinstance(texts, list | tuple) else [texts])]
        for name, texts in data.items()
    }


def _text(value: Any) -> str:
    return "" if value is None else str(value).encode(errors="replace").decode()
