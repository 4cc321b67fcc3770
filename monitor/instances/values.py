"""Variables' values, as people read them."""

import json
from typing import Any

from workflow_engine.feel.values import to_plain


def shown(stored: Any, room: int = 120, indent: int | None = None) -> str:
    """As JSON, so that the text "1" and the number 1 can be told apart."""
    text = json.dumps(to_plain(stored), ensure_ascii=False, indent=indent)
    return text if len(text) <= room else f"{text[: room - 1]}…"
