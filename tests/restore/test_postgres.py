import pytest
from django.db import connection

from monitor import statistics
from tests.api.processes import REVIEW
from tests.api.test_feed import uncommitted
from workflow_engine.runtime import restores

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")


def test_the_statistics_count_what_committed_late_before_the_backup_once(committed):
    committed.deploy(REVIEW)
    committed.deploy("id: brief\nnodes: [{id: a, kind: task}]")
    with uncommitted(lambda: committed.engine.start("brief")):
        committed.engine.start("review")
        assert statistics.current(None).states()["completed"] == 0
    restores.restored(committed.engine, None, "")
    committed.engine.start("review")
    states = statistics.current(None).states()
    assert (states["completed"], states["running"]) == (1, 2)
