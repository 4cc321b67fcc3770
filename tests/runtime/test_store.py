"""The database store, among other people's drivers and routers."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import get_args

import pytest
from django.db import OperationalError

from workflow_engine.access.models import Token
from workflow_engine.core.state import records
from workflow_engine.store import models
from workflow_engine.store.database.tables import LAYOUTS, Layout


@pytest.mark.django_db
def test_a_new_field_of_a_record_is_kept(database):
    @dataclass
    class Job(records.Job):
        priority: int = 0

    instance = records.Instance("i", "u", "p", 1, "", datetime.now(UTC), datetime.now(UTC))
    layout, job = Layout(Job, models.Job), Job(1, records.JobKind.CALL, datetime.now(UTC), priority=7)
    assert layout.record(layout.row(1, job, instance)[1:]) == job
    assert set(LAYOUTS) == set(get_args(records.Record))
    with pytest.raises(TypeError, match="needs a `data` column"):
        Layout(Job, models.Notice)


@pytest.mark.parametrize("attribute", ["sqlstate", "pgcode"])
@pytest.mark.parametrize(("code", "passes"), [("54000", False), ("57P01", True), (None, True)])
def test_either_drivers_error_codes_are_read(database, attribute, code, passes):
    error = OperationalError()
    error.__cause__ = type("DriverError", (Exception,), {attribute: code})()
    assert database.engine.context.store.is_transient(error) is passes


class Replica:
    """Any read that follows it fails, because there is no such database."""

    def db_for_read(self, model, **hints):
        return "replica"


def test_reads_do_not_follow_a_router_to_a_replica(database, user_with, settings):
    user = user_with("admin")
    settings.DATABASE_ROUTERS = [Replica()]
    task = "{id: b, kind: user_task, groups: [admin], exclude: [someone]}"
    database.deploy(f"{{id: p, nodes: [{{id: a, kind: start, signal: go}}, {task}], edges: [a -> b]}}")
    assert database.engine.send_signal("go") == 1
    database.work()
    assert models.UserTask.objects.get().instance.state == "running"
    user._state.db = "replica"
    assert Token(user=user, name="a")._state.db == "default"
