"""A confirmation form carries the instances that it counted, so that the act reaches no others."""

from collections.abc import Iterable, Mapping
from itertools import accumulate, pairwise
from typing import Any

from django.core import signing
from django.http import QueryDict

from workflow_engine.errors import InvalidInput

Groups = dict[str, set[int]]
"""Serials of instances, by what the confirmation said of them."""
_SALT = "monitor.fleet.confirmed"
"""Pages that are open during an upgrade were signed with this, so it must not change."""


def pack(groups: Mapping[str, Iterable[int]]) -> str:
    """Signs the gaps between the serials, which compress to a byte or less for each instance."""
    gaps = {name: [b - a for a, b in pairwise([0, *sorted(serials)])] for name, serials in groups.items()}
    return signing.dumps(gaps, salt=_SALT, compress=True)


def unpack(posted: QueryDict) -> Groups | None:
    """Returns None if the post carries no confirmation, as when a program sends it."""
    if "counted" not in posted:
        return None
    try:
        gaps: dict[str, Any] = signing.loads(posted.get("counted", ""), salt=_SALT)
    except signing.BadSignature:
        raise InvalidInput("This confirmation is no longer valid. Reload the page, and look again.") from None
    return {name: set(accumulate(steps)) for name, steps in gaps.items()}
