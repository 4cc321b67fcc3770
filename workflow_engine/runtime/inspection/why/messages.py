"""What became of the messages that an instance got, threw, or narrowly missed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from workflow_engine.core.state.records import Subscription
from workflow_engine.core.state.run import Run
from workflow_engine.definition.model import EventType, Kind
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.inspection.why.similarity import (
    ALIKE,
    SLIP,
    gist,
    key_similarity,
    number_in,
    similarity,
    slips,
)
from workflow_engine.runtime.snapshots import View
from workflow_engine.store.base import MISSED, Message, MessageState

LOOKED_AT = 200
NEAR_MISSES = 5
SEARCHED = 5
"""Subscriptions whose near misses are looked for among all missed messages, not only the newest."""


@dataclass
class Miss(View):
    """The subscription, or the node without one, that came nearest to a message."""

    node_id: str
    name: str
    key: str | None
    differs: str | None
    """`name`, `key` or `time`; None while the message is on its way to it."""
    sentence: str


@dataclass
class MessageFate(View):
    name: str
    key: str | None
    state: MessageState
    sent_at: datetime
    expires_at: datetime
    sender: str | None
    """The instance that threw it."""
    actor: str | None
    receiver: str | None
    sentence: str
    nearest: Miss | None
    number: int = 0
    """For `resend_message` and `discard_message`."""


def fates_of(context: EngineContext, run: Run, past_keys: Iterable[str]) -> list[MessageFate]:
    """Its own, newest first, and then the near misses, likeliest first."""
    own_id = run.instance.id
    open_ = run.subscriptions.find("type", EventType.MESSAGE)[:LOOKED_AT]
    keys = {own_id, *(found.key for found in open_)}
    names = {found.name for found in open_}
    fates, strays = [], []
    messages = context.store.messages.about({*keys, *past_keys}, names, LOOKED_AT)
    if len(messages) >= LOOKED_AT:
        messages += [message for found in open_[:SEARCHED] for message in _resembling(context, found)]
    for message in {message.id: message for message in messages}.values():
        if message.state not in (*MISSED, MessageState.DELIVERED):
            continue
        delivered = message.state is MessageState.DELIVERED
        nearest = None if delivered else _nearest(run, open_, message)
        is_due = nearest is not None and nearest.differs is None
        if message.state is MessageState.WAITING and message.expires_at <= run.now and not is_due:
            message = replace(message, state=MessageState.EXPIRED)  # no worker has closed it yet
        is_addressed = message.key in keys or (message.key is None and nearest)
        if is_addressed or own_id in (message.sender, message.receiver):
            fates.append(_fate(message, nearest, own_id))
        elif nearest:
            strays.append((key_similarity(nearest.key, message.key), _fate(message, nearest, own_id)))
    strays.sort(key=lambda stray: -stray[0])
    best = (fate for alike, fate in strays[: 4 * NEAR_MISSES] if not _is_anothers(context, fate, alike))
    return [*sorted(fates, key=lambda fate: fate.sent_at, reverse=True), *islice(best, NEAR_MISSES)]


def _resembling(context: EngineContext, awaited: Subscription) -> list[Message]:
    part = number_in(awaited.key) or gist(awaited.key)
    return context.store.messages.missed(awaited.name, LOOKED_AT, slips(awaited.key), [part] if part else [])


def _is_anothers(context: EngineContext, fate: MessageFate, alike: float) -> bool:
    """Another instance's id is no slip of the pen, unless that one has ended and it looks like one."""
    other = context.store.instances.read(fate.key or "")
    return other is not None and not (other.instance.state.ended and alike >= SLIP)


def _fate(message: Message, nearest: Miss | None, own_id: str) -> MessageFate:
    receiver = "this instance" if message.receiver == own_id else f"'{message.receiver}'"
    fate = {
        MessageState.DELIVERED: f"was delivered to {receiver}",
        MessageState.WAITING: "waits for a subscriber",
        MessageState.EXPIRED: "expired before anything took it",
        MessageState.AMBIGUOUS: "was dropped, because several subscriptions waited for that name",
    }[message.state]
    key = "without a key" if message.key is None else f"with the key '{message.key}'"
    return MessageFate(
        message.name,
        message.key,
        message.state,
        message.created_at,
        message.expires_at,
        message.sender,
        message.actor,
        message.receiver,
        f"The message '{message.name}' {key} {fate}",
        nearest,
        message.id,
    )


def _nearest(run: Run, open_: list[Subscription], message: Message) -> Miss | None:
    def miss(found: Subscription, differs: str | None, words: str) -> Miss:
        return Miss(found.node_id, found.name, found.key, differs, f"{run.title(found.node_id)} {words}")

    named = [found for found in open_ if found.name == message.name]
    for found in named:
        if message.state is MessageState.AMBIGUOUS:
            return miss(found, "key", f"would have taken it with the key '{found.key}'")
        if message.key in (None, found.key):
            if found.created_at > message.expires_at:
                return miss(found, "time", "began to wait only after it had expired")
            return miss(found, None, "takes it as soon as a worker hands it over")
    is_ours = message.key == run.instance.id or any(found.key == message.key for found in open_)
    if named:
        found = max(named, key=lambda found: key_similarity(found.key, message.key))
        if is_ours or key_similarity(found.key, message.key) >= ALIKE:
            return miss(found, "key", f"waits for the key '{found.key}', not '{message.key}'")
    if not is_ours:
        return None
    if idle := _idle_catcher(run, message):
        return idle
    if not open_:
        return None
    found = max(open_, key=lambda found: similarity(found.name, message.name))
    return miss(found, "name", f"waits for '{found.name}', not '{message.name}'")


def _idle_catcher(run: Run, message: Message) -> Miss | None:
    for node in run.graph.nodes.values():
        catches = node.kind not in (Kind.THROW, Kind.END, Kind.SEND_TASK)
        if catches and any(e.type is EventType.MESSAGE and e.name == message.name for e in node.events):
            state = run.instance.state
            cause = f"the instance is {state}" if state.ended else "no token waits there"
            return Miss(node.id, message.name, None, "time", f"{node.title} takes such messages, but {cause}")
    return None
