"""The events of all instances as one stream, which is read from a cursor."""

from typing import Any

from workflow_engine.errors import CursorExpired, RestorePending
from workflow_engine.queries import visibility
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.snapshots import Event, every_digit
from workflow_engine.store.database import feed
from workflow_engine.store.parts import Part

START = feed.START
Entry = feed.Entry
head = feed.head


@every_digit()
def events(user: Any, cursor: str, transactions: int) -> tuple[list[Event], str, bool]:
    """Returns the events of the next few transactions, the cursor after them, and whether there are more."""
    # While a restore is pending, a cursor that has not expired yet may still do so.
    pending = durable_context().store.restores.pending()
    entries, cursor = feed.read(head() if cursor == "now" else cursor, transactions)
    if pending:
        raise RestorePending(pending)
    processes = visibility.visible_processes(user)
    shown = [entry for entry in entries if processes is None or entry.definition_id in processes]
    found = [event for entry in shown for event in Event.each_of(entry.instance_id, entry.transition)]
    return found, cursor, entries.more


def transactions_after(user: Any, cursor: str) -> tuple[Part[Entry], str]:
    """Returns the next page for the metrics and its cursor, even while a restore is pending."""
    visibility.require_all_visible(user)
    return feed.read(cursor)


def changed_instances(cursor: str | None) -> tuple[set[str] | None, str]:
    """Returns the ids of the changed instances, or None if any may have changed, and the next cursor.

    It takes no user, because the ids only tell the server which sockets to wake and are never sent.
    """
    try:
        return (set(), head()) if cursor is None else feed.changed(cursor)
    except CursorExpired:
        return None, head()
