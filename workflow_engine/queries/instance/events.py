"""One instance's events, from where a reader left off. Long decimals keep every digit."""

from collections.abc import Iterator
from typing import Any

from workflow_engine.core.state import event_numbers
from workflow_engine.queries import instances
from workflow_engine.queries.instance import records, runs
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.inspection.streams import check_event_number, history_of
from workflow_engine.runtime.snapshots import Event, every_digit
from workflow_engine.runtime.transactions.unit_of_work import not_found
from workflow_engine.store.base import HistoryEntry


def following(user: Any, instance_id: str, after: int, only: str | None = None) -> Iterator[Event]:
    """Yields the events after that number, or `only` those of one type. History is read as it is needed."""
    context = WorkflowEngine.durable().context
    check_event_number(context, instances.get(user, instance_id).id, after)
    return (
        event
        for entry in history_of(context, instance_id, after)
        if only is None or any(raw[0] == only for raw in entry.events)
        for event in _events(instance_id, entry, after)
        if only in (None, event.type)
    )


def poll(user: Any, instance_id: str, after: int, transactions: int) -> tuple[list[Event], bool]:
    """Returns the events of the next few transactions, and whether there are more, usually in one query."""
    if records.hidden(user, [instance_id]):
        raise not_found(instance_id)
    context = WorkflowEngine.durable().context
    found = context.store.instances.history(instance_id, after, transactions)
    if not found or found[0].number > after + 1:
        check_event_number(context, instance_id, after)
    return [event for entry in found for event in _events(instance_id, entry, after)], found.more


def number_before(user: Any, instance_id: str, number: int, distance: int) -> int:
    """Returns the number of the event that lies so many events earlier, or 0."""
    return runs.ask(
        user, instance_id, lambda run: event_numbers.moved(run.instance, number, -distance), exact=False
    )


@every_digit()
def _events(instance_id: str, entry: HistoryEntry, after: int) -> list[Event]:
    return list(Event.each_of(instance_id, entry, after))


def count(user: Any, instance_id: str) -> int:
    """Returns how many events the instance has, without reading them."""
    return runs.ask(
        user,
        instance_id,
        lambda run: event_numbers.position_of(run.instance, run.instance.last_event),
        exact=False,
    )
