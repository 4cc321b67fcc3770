"""The savepoint around an inline handler edits Django's private list of commit hooks.

These tests fail if Django changes what that list holds, or stops reading it.
"""

import pytest
from django.db import connection, transaction

from workflow_engine.store.database.savepoint import Savepoint

pytestmark = pytest.mark.django_db(transaction=True)


def test_django_keeps_a_hook_with_its_savepoints_and_whether_it_is_robust():
    with transaction.atomic(), transaction.atomic():
        transaction.on_commit(hook := lambda: None, robust=True)
        assert connection.run_on_commit == [(set(connection.savepoint_ids), hook, True)]


def test_a_rollback_drops_only_the_hooks_from_inside_the_savepoint():
    called = []
    with transaction.atomic():
        transaction.on_commit(lambda: called.append("before"))
        with pytest.raises(ZeroDivisionError), Savepoint():
            transaction.on_commit(lambda: called.append("inside"))
            raise ZeroDivisionError
        transaction.on_commit(lambda: called.append("after"))
    assert called == ["before", "after"]


def test_a_failing_hook_from_inside_the_savepoint_stops_no_other():
    called = []
    with transaction.atomic(), Savepoint():
        transaction.on_commit(lambda: called.append("failing") or 1 / 0)
        transaction.on_commit(lambda: called.append("next"))
    assert called == ["failing", "next"]


def test_an_outer_rollback_drops_the_hooks_of_a_released_savepoint():
    called = []
    with transaction.atomic():
        with pytest.raises(ZeroDivisionError), transaction.atomic():
            with Savepoint():
                transaction.on_commit(lambda: called.append("undone"))
            raise ZeroDivisionError
        transaction.on_commit(lambda: called.append("kept"))
    assert called == ["kept"]
