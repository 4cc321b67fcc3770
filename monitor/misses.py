"""The subscription that a message came nearest to, and why they did not meet."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from django.db.models import OuterRef, Q, Subquery

from workflow_engine.definition.model import EventType
from workflow_engine.store.models import Instance, Message, Subscription

LEAST_LIKENESS = 0.6
CANDIDATES = 300


class Closeness(NamedTuple):
    score: float
    difference: str


class Miss(NamedTuple):
    instance_id: str
    sentence: str
    name: str | None = None
    key: str | None = None
    """With the name, what would have reached it."""


def closeness(name: str, key: str | None, awaited_name: str, awaited_key: str) -> Closeness | None:
    """None if the message was hardly meant for that subscription."""
    if name == awaited_name and key in (None, awaited_key):
        return Closeness(2, "")
    if name == awaited_name:
        if _gist(key) == _gist(awaited_key):
            return Closeness(1.5, "The keys differ only in case, punctuation or leading zeros.")
        likeness = _likeness(key or "", awaited_key)
        return Closeness(likeness, "The key differs.") if likeness >= LEAST_LIKENESS else None
    if key is None or _gist(key) != _gist(awaited_key):
        return None
    difference = "The name differs." if key == awaited_key else "The name and the key differ."
    likeness = _likeness(name, awaited_name)
    # Keys are often numbers that run on, so the same key says more than a similar one.
    return Closeness(likeness + 0.4, difference)


def nearest(messages: Sequence[Message]) -> dict[int, Miss]:
    """By message, in a fixed number of queries."""
    if not messages:
        return {}
    candidates = _candidates(messages)
    named = Instance.objects.filter(id__in={message.key for message in messages})
    states = dict(named.values_list("id", "state"))
    found = {message.pk: _miss(message, candidates, states.get(message.key or "")) for message in messages}
    return {number: miss for number, miss in found.items() if miss}


def _miss(message: Message, candidates: list[dict[str, Any]], state: str | None) -> Miss | None:
    """`state` is that of the instance whose id is the message's key."""
    scored = [(closeness(message.name, message.key, it["name"], it["key"]), it) for it in candidates]
    best = max(((close, it) for close, it in scored if close), key=lambda pair: pair[0].score, default=None)
    if state and not (best and best[1]["key"] == message.key):
        return Miss(
            message.key or "", f"has this key as its id. It is {state}, and waits for no such message."
        )
    if best is None:
        return None
    close, awaited = best
    if close.difference:
        sentence = f"waits for “{awaited['name']}” with the key “{awaited['key']}”. {close.difference}"
    elif awaited["created_at"] > message.expires_at:
        sentence = "waits for it, but began to only after it had expired."
    elif message.key is None:
        sentence = f"is one of several that wait for it. Its key is “{awaited['key']}”."
    else:
        return None  # it is being delivered
    return Miss(awaited["instance__id"], sentence, awaited["name"], awaited["key"])


def _candidates(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """Those with a key that is spelt alike or sorts next to it, and some more with the same name."""
    waiting = Subscription.objects.filter(type=EventType.MESSAGE)
    same_name = waiting.filter(name=OuterRef("name")).values("key")
    neighbours = Message.objects.filter(pk__in=[message.pk for message in messages]).values_list(
        Subquery(same_name.filter(key__gte=OuterRef("key")).order_by("key")[:1]),
        Subquery(same_name.filter(key__lt=OuterRef("key")).order_by("-key")[:1]),
    )
    keys = {key for pair in neighbours for key in pair if key}
    for key in filter(None, (message.key for message in messages)):
        keys |= {key, key.strip(), key.lower(), key.upper(), key.lstrip("#0"), _gist(key)}
    rows = waiting.values("name", "key", "created_at", "instance__id")
    alike = Q(key__in=keys), Q(name__in={message.name for message in messages})
    return [dict(row) for condition in alike for row in rows.filter(condition)[:CANDIDATES]]


def _gist(text: str | None) -> str:
    return "".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", (text or "").casefold()))


def _likeness(one: str, other: str) -> float:
    matcher = SequenceMatcher(None, one.casefold(), other.casefold())
    return matcher.ratio() if matcher.quick_ratio() >= LEAST_LIKENESS else 0
