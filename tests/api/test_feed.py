import threading
from contextlib import contextmanager

import pytest
from django.db import connection, transaction

from tests.api.processes import REVIEW
from workflow_engine.errors import InvalidInput
from workflow_engine.store.database import feed


def ids(entries):
    return [entry.instance_id for entry in entries]


def test_pages_give_each_transition_once_and_in_order(database):
    first = database.start(REVIEW, "a")
    database.start(REVIEW, "b")
    first.suspend(actor="ops")
    seen, cursor = [], feed.START
    for size in (2, 1, 0):
        entries, cursor = feed.read(cursor, 2)
        assert len(entries) == size
        seen += entries
    assert ids(seen) == ["a", "b", "a"]
    assert (seen[2].definition_id, seen[2].transition.actor) == ("review", "ops")
    assert seen[2].transition.number == len(seen[0].transition.events) + 1


def test_the_head_is_after_all_that_has_happened(database):
    database.start(REVIEW, "old")
    cursor = feed.head()
    database.start(REVIEW, "new")
    assert feed.changed(cursor)[0] == {"new"}


@pytest.mark.parametrize("cursor", ["", "x", "1..2", "-1", "٣", "9" * 30])
def test_a_wrong_cursor_is_refused(db, cursor):
    with pytest.raises(InvalidInput):
        feed.read(cursor)


@contextmanager
def uncommitted(action):
    done, leave = threading.Event(), threading.Event()

    def hold():
        with transaction.atomic():
            action()
            done.set()
            leave.wait(30)
        connection.close()

    thread = threading.Thread(target=hold)
    thread.start()
    assert done.wait(30)
    try:
        yield
    finally:
        leave.set()
        thread.join()


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")
@pytest.mark.parametrize("from_head", [False, True])
def test_a_late_commit_is_neither_missed_nor_waited_for(committed, from_head):
    committed.deploy(REVIEW)
    with uncommitted(lambda: committed.engine.start("review", "late")):
        committed.engine.start("review", "early")
        entries, cursor = feed.read()
        assert ids(entries) == ["early"]
        entries, cursor = feed.read(feed.head() if from_head else cursor)
        assert entries == []
    committed.engine.instance("late").suspend()
    entries, cursor = feed.read(cursor)
    assert ids(entries) == ["late", "late"]
    assert entries[0].transition.number == 1
    assert feed.read(cursor)[0] == []
