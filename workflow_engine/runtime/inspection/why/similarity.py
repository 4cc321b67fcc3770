"""Whether a message's name or key was meant to be another."""

import re
from difflib import SequenceMatcher

ALIKE = 0.8
SLIP = 0.85
"""From here on a key looks mistyped, rather than like the next serial number."""
LONGEST = 64
"""Characters in a key whose slips are listed."""


def gist(text: str | None) -> str:
    """Without case, punctuation and leading zeros."""
    return "".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", (text or "").casefold()))


def similarity(left: str | None, right: str | None) -> float:
    """From 0 to 1."""
    return SequenceMatcher(None, gist(left), gist(right)).ratio()


def key_similarity(left: str | None, right: str | None) -> float:
    """From 0 to 1. Serial numbers are all alike, so the slips that people make count for more."""
    one, other = gist(left), gist(right)
    if not (one and other):
        return 0
    if one == other:
        return 1
    shorter, longer = sorted((one, other), key=len)
    same_number = _numbers(left) == _numbers(right)
    if same_number and _numbers(left) and shorter in longer:
        return 0.95  # a prefix or a suffix is missing
    if other in _swaps(one) or _bare(right) in _swaps(_bare(left)):
        return 0.9
    if len(shorter) > 2 and shorter in _omissions(longer):
        return SLIP
    ratio = similarity(left, right)
    return min(ratio, SLIP if same_number else ALIKE)


def slips(key: str) -> set[str]:
    """What the key may have been typed as, or been meant to be."""
    plain = {key, key.strip(), key.lower(), key.upper(), key.lstrip("#0"), gist(key), number_in(key)}
    return (plain | _swaps(key) | _omissions(key)) - {""}


def number_in(key: str) -> str:
    """Its longest run of digits."""
    return max(re.findall(r"\d+", key), key=len, default="")


def _numbers(key: str | None) -> list[str]:
    return [digits.lstrip("0") for digits in re.findall(r"\d+", key or "")]


def _bare(key: str | None) -> str:
    """Unlike the gist it keeps leading zeros, which a swap may move."""
    return "".join(filter(str.isalnum, (key or "").casefold()))


def _swaps(text: str) -> set[str]:
    places = range(len(text) - 1 if len(text) <= LONGEST else 0)
    return {text[:at] + text[at + 1] + text[at] + text[at + 2 :] for at in places}


def _omissions(text: str) -> set[str]:
    return {text[:at] + text[at + 1 :] for at in range(len(text) if len(text) <= LONGEST else 0)}
