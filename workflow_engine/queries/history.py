"""Reads an instance's history: its events, or the instance as it stood after one of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, takewhile
from typing import Any, NamedTuple

from django.db.models import F

from workflow_engine.core.evidence.numbering import item, ordinal
from workflow_engine.core.state import event_numbers, event_types
from workflow_engine.core.state.records import Attempt
from workflow_engine.core.state.run import Run
from workflow_engine.queries import visibility
from workflow_engine.queries.instances import read_run
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.inspection.replay import Migration, Replay, Titles
from workflow_engine.runtime.inspection.streams import check_event_number, history_of
from workflow_engine.runtime.snapshots import Event, every_digit
from workflow_engine.runtime.transactions import reading
from workflow_engine.runtime.transactions.unit_of_work import not_found
from workflow_engine.store import models
from workflow_engine.store.base import HistoryEntry

PAGE = 200
AROUND = 6
"""How many events on each side of a past moment are listed with it."""


@dataclass
class LabelledEvent(Event):
    """An event, with the names by which people know its node and its attempt."""

    title: str
    ordinal: int | None
    """The attempt's number within its stage and item."""
    item: str
    """What follows the title for an attempt at one item of many, as in ` (item 3)`."""
    moved_from: str
    """The title of the node from which a token was moved."""


class HistoryPage(NamedTuple):
    events: list[LabelledEvent]
    first: int
    last: int
    older: int
    """The last event of the page before this one, or 0."""
    has_newer: bool
    newer: int | None
    """The last event of the next page, or None if that is the newest page."""


class Past(NamedTuple):
    replay: Replay
    titles: Titles
    events: list[LabelledEvent]
    position: int


def page(user: Any, instance_id: str, titles: Titles, until: int | None) -> HistoryPage:
    """Returns the events up to and including `until`, or the newest."""

    def read(run: Run) -> HistoryPage:
        newest, moved = run.instance.last_event, partial(event_numbers.moved, run.instance)
        last = moved(min(until or newest, newest), 0)
        older, newer = moved(last, -PAGE), moved(last, PAGE)
        first = moved(older, 1)
        events = _between(run, titles, first, last)
        return HistoryPage(events, first, last, older, last < newest, newer if newer < newest else None)

    return read_run(user, instance_id, read, exact=False)


def past(user: Any, instance_id: str, number: int) -> Past | None:
    """Returns the instance as it stood after that event, or None if it has no such event."""

    def read(run: Run) -> Past | None:
        context, instance, moved = durable_context(), run.instance, partial(event_numbers.moved, run.instance)
        if number > instance.last_event or event_numbers.is_skipped(instance, number):
            return None
        titles = Titles(context, instance, _migrations([instance_id])[instance_id])
        first = min(moved(number, -AROUND), moved(instance.last_event, -2 * AROUND)) or moved(0, 1)
        events = _between(run, titles, first, moved(first, 2 * AROUND))
        replay = Replay().advance(history_of(context, instance_id), number)
        return Past(replay, titles, events, event_numbers.position_of(instance, number))

    return read_run(user, instance_id, read, exact=False)


def following(user: Any, instance_id: str, after: int, only: str | None = None) -> Iterator[Event]:
    """Yields the events after that number, or `only` those of one type. History is read as it is needed."""
    context = durable_context()
    check_event_number(context, read_run(user, instance_id, lambda run: run.instance.id), after)
    return (
        event
        for entry in history_of(context, instance_id, after)
        if only is None or any(raw[0] == only for raw in entry.events)
        for event in _exact_events(instance_id, entry, after)
        if only in (None, event.type)
    )


def poll(user: Any, instance_id: str, after: int, transactions: int) -> tuple[list[Event], bool]:
    """Returns the events of the next few transactions, and whether there are more, usually in one query."""
    if visibility.hidden(user, [instance_id]):
        raise not_found(instance_id)
    context = durable_context()
    found = context.store.instances.history(instance_id, after, transactions)
    if not found or found[0].number > after + 1:
        check_event_number(context, instance_id, after)
    return [event for entry in found for event in _exact_events(instance_id, entry, after)], found.more


def number_before(user: Any, instance_id: str, number: int, distance: int) -> int:
    """Returns the number of the event that lies so many events earlier, or 0."""
    instance = read_run(user, instance_id, lambda run: run.instance, exact=False)
    return event_numbers.moved(instance, number, -distance)


def event_labeller(rows: Sequence[models.History]) -> Callable[[Event], LabelledEvent]:
    """Lets another query label the events of rows that it has selected with their instances.

    The number of queries does not depend on the number of rows.
    """
    context, instances = durable_context(), {row.instance.id: row.instance for row in rows}
    named = {data["attempt"] for row in rows for *_, data in row.transition.events if "attempt" in data}
    found = models.Attempt.objects.filter(instance__in=instances.values(), id__in=named)
    attempts, migrations = {row.pk: row for row in found}, _migrations(instances)
    titles = {id_: Titles(context, row.record, migrations[id_]) for id_, row in instances.items()}

    def label(event: Event) -> LabelledEvent:
        owner = event.instance_id
        if not (row := attempts.get((instances[owner].serial, event.data.get("attempt")))):
            return _label(event, titles[owner], None, None)
        attempt = row.record
        # Format 1 did not store the ordinal.
        count = attempt.ordinal or reading.read_unchecked(context, owner, lambda run: ordinal(run, attempt))
        return _label(event, titles[owner], attempt, count)

    return label


@every_digit()
def _exact_events(instance_id: str, entry: HistoryEntry, after: int) -> list[Event]:
    return list(Event.each_of(instance_id, entry, after))


def _between(run: Run, titles: Titles, first: int, last: int) -> list[LabelledEvent]:
    owner, after = run.instance.id, max(first - 1, 0)
    entries = takewhile(lambda entry: entry.number <= last, history_of(durable_context(), owner, after))
    later = chain.from_iterable(Event.each_of(owner, entry, after) for entry in entries)
    events = list(takewhile(lambda event: event.number <= last, later))
    run.attempts.prefetch({event.data["attempt"] for event in events if event.data.get("attempt")})
    attempts = (run.attempts.get(event.data.get("attempt")) for event in events)
    return [
        _label(event, titles, attempt, ordinal(run, attempt) if attempt else None)
        for event, attempt in zip(events, attempts, strict=True)
    ]


def _label(event: Event, titles: Titles, attempt: Attempt | None, count: int | None) -> LabelledEvent:
    is_move = event.type == event_types.TOKEN_MOVED
    return LabelledEvent(
        **vars(event),
        title=titles.of(event.node_id, event.number),
        ordinal=count or event.data.get("attempt"),
        item=item(attempt) if attempt else "",
        moved_from=titles.of(event.data["before"], event.number) if is_move else "",
    )


def _migrations(instance_ids: Iterable[str]) -> defaultdict[str, list[Migration]]:
    """Returns each instance's migrations, oldest first."""
    found: defaultdict[str, list[Migration]] = defaultdict(list)
    rows = models.History.objects.filter(
        instance__id__in=instance_ids, events__contains=f'"{event_types.INSTANCE_MIGRATED}"'
    )
    for row in rows.annotate(owner=F("instance__id")).order_by("pk"):
        first, _, _, events = row.transition
        found[row.owner] += [
            Migration(number, data["before"])
            for number, (kind, _, _, data) in enumerate(events, first)
            if kind == event_types.INSTANCE_MIGRATED
        ]
    return found
