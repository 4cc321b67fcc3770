"""Brings messages to their subscribers, and fires the events that start instances."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from workflow_engine.core import keys, triggers
from workflow_engine.core.outbox import Origin
from workflow_engine.core.run import Run
from workflow_engine.definition.model import EventType, Timer
from workflow_engine.definition.schedule import Schedule
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.kernel import Kernel
from workflow_engine.runtime.work import Work
from workflow_engine.store.base import Message, MessageState, StartSubscription, Store

logger = logging.getLogger("interlock.worker")


def only_key(store: Store, name: str) -> str | None:
    """The key for a message that is sent without one."""
    found = store.instances.subscribers(EventType.MESSAGE, name, None, 2)
    if len(found) > 1:
        raise WorkflowError(
            f"The message '{name}' is ambiguous: several subscriptions wait for it. "
            f"Send it with a key, such as '{found[0].key}'."
        )
    return found[0].key if found else None


def route(kernel: Kernel, limit: int, *, may_start: bool) -> tuple[list[tuple[str, Message]], bool]:
    """The instance that each message goes to, and whether others were dealt with here.

    An instance that is about to start may be the one that the next message is for. So a message starts
    none while notices are under way, and one name and key start only one at a time.
    """
    store = kernel.store
    routed: list[tuple[str, Message]] = []
    taken: set[tuple[str, str | None]] = set()
    progress = False
    for message in store.mail.matches(limit):
        found = store.instances.subscribers(EventType.MESSAGE, message.name, message.key, 2)
        found = [subscriber for subscriber in found if subscriber.created_at <= message.expires_at]
        if message.key is None and len(found) > 1:
            with Work(kernel):
                progress |= store.mail.close(message, MessageState.AMBIGUOUS)
        elif found:
            routed.append((found[0].instance_id, message))
        elif may_start and (message.name, message.key) not in taken:
            taken.add((message.name, message.key))
            with _contained(kernel, f"The message '{message.name}'"):
                progress |= _start(kernel, message)
    store.mail.expire(kernel.now())
    return routed, progress


def origin_of(message: Message) -> Origin:
    return Origin(message.seed or keys.derive(message.id, str(message.created_at)), bool(message.fenced))


def _start(kernel: Kernel, message: Message) -> bool:
    with Work(kernel, message.actor) as work:
        starts = work.store.definitions.starts_on(EventType.MESSAGE, message.name)
        origin = origin_of(message)
        started = [work.start_by_event(start, message.variables, message.hops, origin) for start in starts]
        if started and work.store.mail.close(message, MessageState.DELIVERED, started[0]):
            return True
        work.runs.clear()
        return False


def hand_over(work: Work, run: Run, message: Message) -> bool:
    """Under the instance's lock. If the subscription has gone meanwhile, the message waits on."""
    field, value = ("name", message.name) if message.key is None else ("key", message.key)
    for subscription in run.subscriptions.find(field, value):
        if subscription.type is EventType.MESSAGE and subscription.name == message.name:
            if not work.store.mail.close(message, MessageState.DELIVERED, run.instance.id):
                return False
            letter = {
                "name": message.name,
                "key": subscription.key,
                "variables": message.variables,
                "hops": message.hops,
                "id": message.message_id,
                "by": message.actor,
                "expires_at": message.expires_at.isoformat(),
            }
            run.receive(triggers.deliver_message, run.root, letter)
            return True
    return False


def fire_timer_starts(kernel: Kernel, now: datetime) -> bool:
    fired = False
    for start in kernel.store.definitions.timer_starts(now):
        with _contained(kernel, f"The timer of '{start.definition_id}'"):
            with Work(kernel) as work:
                following = Schedule(Timer(**(start.timer or {}))).following(start.created_at, now)
                if work.store.definitions.move_start(start, following):
                    work.start_by_event(start, {}, 0, _origin_of_firing(kernel, start))
            fired = True
    return fired


def _origin_of_firing(kernel: Kernel, start: StartSubscription) -> Origin:
    """A timer that was due before a restore may have fired already, after the backup."""
    restored_at = kernel.store.restores.last()
    fenced = bool(restored_at and start.due and start.due <= restored_at)
    return Origin(keys.derive(str(start.created_at), str(start.due)), fenced)


@contextmanager
def _contained(kernel: Kernel, what: str) -> Iterator[None]:
    """A process that cannot be started holds up no other."""
    try:
        yield
    except Exception as error:
        if kernel.store.is_passing(error):
            raise
        logger.error("%s cannot start an instance: %s", what, error)
