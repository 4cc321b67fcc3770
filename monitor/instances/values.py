"""Formats a variable's value for a page."""

from typing import Any

from workflow_engine.feel.json_text import value_text


def shown(stored: Any, room: int = 120, indent: int | None = None) -> str:
    """Shortens a long value, but never a number, which would then read as a different number."""
    text = value_text(stored, indent)
    return text if len(text) <= room or text[0] in "-0123456789" else f"{text[: room - 1]}…"
