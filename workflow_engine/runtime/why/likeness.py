"""Whether a message's name or key was meant to be another."""

import re
from difflib import SequenceMatcher

ALIKE = 0.8


def gist(text: str | None) -> str:
    """Without case, punctuation and leading zeros."""
    return "".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", (text or "").casefold()))


def likeness(left: str | None, right: str | None) -> float:
    """From 0 to 1."""
    return SequenceMatcher(None, gist(left), gist(right)).ratio()
