"""Replaying any instance against its own version gives same. `own_versions.py` has the long run.

`tests/stored/finish.py` holds the same for the stored databases, on SQLite and on PostgreSQL.
"""

import json

import pytest

from tests.backtests import own_versions
from tests.backtests.reproducing import assert_reproduced
from tests.evidence.family_walk import FamilyWalk
from tests.evidence.walk import Walk
from tests.stored.finish import finish
from tests.stored.test_formats import each_format, read
from workflow_engine.runtime import restores


@pytest.mark.parametrize("seed", [*range(6), 274, 1136])
def test_random_models_with_called_processes(seed):
    own_versions.random_model(seed)


@pytest.mark.parametrize(
    ("kind", "seed"),
    [*((Walk, it) for it in (0, 139, 271, 327)), *((FamilyWalk, it) for it in (1, 83, 362, 2364))],
)
def test_the_evidence_walk(memory, kind, seed):
    """The long run found a fault with each of the high seeds."""
    own_versions.walk(kind, memory, seed)


def test_the_evidence_walk_on_the_database(database):
    own_versions.walk(FamilyWalk, database, 102, steps=30)


@each_format
def test_stored_exports_as_they_are_and_once_finished(memory, number):
    for line in read(number, "exports.jsonl").splitlines():
        memory.engine.restore(json.loads(line))
    assert_reproduced(memory.engine)
    finish(memory.engine, memory.clock, memory.handlers, number)
    assert_reproduced(memory.engine)


def test_a_family_that_a_restore_has_fenced(database):
    database.handle("pay", lambda task: {"paid": task.idempotency_key})
    database.deploy("{id: payout, nodes: [{id: pay, kind: service_task, handler: pay}]}")
    instance = database.start(
        """{id: p, edges: [{source: ask, target: call}, {source: call, target: again}], nodes: [
          {id: ask, kind: user_task}, {id: call, kind: call_activity, process: payout},
          {id: again, kind: service_task, handler: pay}]}"""
    )
    restores.restored(database.engine, "ops", "")
    instance.complete_task("ask")
    database.work()
    assert not database.called()
    assert_reproduced(database.engine)
    instance.release("Nothing was paid")
    database.work()
    assert instance.state == "completed"
    assert_reproduced(database.engine)
