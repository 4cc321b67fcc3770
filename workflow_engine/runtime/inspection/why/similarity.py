"""Estimates whether a message's name or key is a mistyped form of another."""

import re
from difflib import SequenceMatcher

SIMILAR = 0.8
TYPO = 0.85
"""A key that is at least this similar looks mistyped, rather than like the next serial number."""
MAX_KEY_LENGTH = 64
"""Swapped and omitted characters are only tried for keys up to this length."""


def normalised(text: str | None) -> str:
    """Returns the text in lower case, without punctuation and leading zeros."""
    return "".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", (text or "").casefold()))


def similarity(left: str | None, right: str | None) -> float:
    """Returns a score from 0 for nothing in common to 1 for the same text."""
    return SequenceMatcher(None, normalised(left), normalised(right)).ratio()


def key_similarity(left: str | None, right: str | None) -> float:
    """Returns a score from 0 to 1. Serial numbers all look alike, so common typing mistakes score higher."""
    one, other = normalised(left), normalised(right)
    if not (one and other):
        return 0
    if one == other:
        return 1
    shorter, longer = sorted((one, other), key=len)
    same_number = _numbers(left) == _numbers(right)
    if same_number and _numbers(left) and shorter in longer:
        return 0.95  # a prefix or a suffix is missing
    if other in _swaps(one) or _alphanumeric(right) in _swaps(_alphanumeric(left)):
        return 0.9
    if len(shorter) > 2 and shorter in _omissions(longer):
        return TYPO
    ratio = similarity(left, right)
    return min(ratio, TYPO if same_number else SIMILAR)


def typos(key: str) -> set[str]:
    """Returns the keys that differ from this one by a common typing mistake."""
    plain = {key, key.strip(), key.lower(), key.upper(), key.lstrip("#0"), normalised(key), number_in(key)}
    return (plain | _swaps(key) | _omissions(key)) - {""}


def number_in(key: str) -> str:
    """Returns the key's longest run of digits."""
    return max(re.findall(r"\d+", key), key=len, default="")


def _numbers(key: str | None) -> list[str]:
    return [digits.lstrip("0") for digits in re.findall(r"\d+", key or "")]


def _alphanumeric(key: str | None) -> str:
    """Keeps leading zeros, because two swapped characters may include one."""
    return "".join(filter(str.isalnum, (key or "").casefold()))


def _swaps(text: str) -> set[str]:
    places = range(len(text) - 1 if len(text) <= MAX_KEY_LENGTH else 0)
    return {text[:at] + text[at + 1] + text[at] + text[at + 2 :] for at in places}


def _omissions(text: str) -> set[str]:
    return {text[:at] + text[at + 1 :] for at in range(len(text) if len(text) <= MAX_KEY_LENGTH else 0)}
