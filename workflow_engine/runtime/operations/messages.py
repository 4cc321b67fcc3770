"""Sends messages from outside, and sends again or discards those that have reached nobody."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from workflow_engine.definition.model import EventType
from workflow_engine.errors import InvalidInput, NotFound, WorkflowError
from workflow_engine.runtime.operations import delivery
from workflow_engine.runtime.snapshots import View, plain_entries
from workflow_engine.runtime.transactions.unit_of_work import DEFAULT_TTL, UnitOfWork
from workflow_engine.store.base import Message, MessageState, Store

MAX_NUMBER = 2**63 - 1


@dataclass
class MissedMessage(View):
    number: int
    name: str
    key: str | None
    variables: dict[str, Any]
    state: MessageState
    sent_at: datetime

    @classmethod
    def of(cls, message: Message) -> Self:
        variables = plain_entries(message.variables)
        return cls(message.id, message.name, message.key, variables, message.state, message.created_at)


def send(work: UnitOfWork, message: Message, reason: str) -> bool:
    work.host.check_files(message.variables, work.actor)
    message.key = message.key or _only_key(work.store, message.name)
    sent = work.publish(message)
    if sent and (work.actor or reason):
        work.audit("message", message.name, reason, {"key": message.key})
    return sent


def resend(
    work: UnitOfWork, number: int, name: str | None, key: str | None, changes: Mapping[str, Any], reason: str
) -> None:
    work.host.check_files(changes, work.actor)
    missed = _retire(work, number, MessageState.RESENT)
    name, variables = name or missed.name, {**missed.variables, **changes}
    key = key or missed.key or _only_key(work.store, name)
    again = Message(name, key, variables, work.now, work.now + DEFAULT_TTL, actor=work.actor)
    # After a restore, what it starts may have run already.
    again.seed, again.fenced = delivery.origin_of(missed).seed, missed.fenced
    work.publish(again)
    details = {"number": number, "key": missed.key, "as_name": name, "as_key": key}
    work.audit("resend_message", missed.name, reason, details)


def discard(work: UnitOfWork, number: int, reason: str) -> None:
    missed = _retire(work, number, MessageState.DISCARDED)
    work.audit("discard_message", missed.name, reason, {"number": number, "key": missed.key})


def _only_key(store: Store, name: str) -> str | None:
    """The key for a message that is sent without one: that of its only subscriber, if it has one."""
    found = store.instances.subscribers(EventType.MESSAGE, name, None, 2)
    if len(found) > 1:
        raise WorkflowError(
            f"The message '{name}' is ambiguous: several subscriptions wait for it. "
            f"Send it with a key, such as '{found[0].key}'."
        )
    return found[0].key if found else None


def _retire(work: UnitOfWork, number: int, state: MessageState) -> Message:
    """One conditional write decides between two operators, and between an operator and a worker."""
    if isinstance(number, bool) or not isinstance(number, int):
        raise InvalidInput(f"A message's number is a whole number, not {number!r:.80}.")
    is_possible = 0 < number <= MAX_NUMBER
    retired = is_possible and work.store.messages.retire(number, state)
    message = work.store.messages.get(number) if is_possible else None
    if message is None:
        raise NotFound(f"No message has the number {number}.")
    if not retired:
        fate = f"delivered to '{message.receiver}'" if message.receiver else message.state
        raise WorkflowError(f"The message '{message.name}' has been {fate} already, so nothing was done.")
    return message
