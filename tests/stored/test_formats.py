"""What an earlier version has stored can be opened and finished; what a later one has stored is refused."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest
from django.db import connection

from tests.stored.finish import finish
from tests.support.server import ROOT
from workflow_engine import NotFound, WorkflowEngine, WorkflowError
from workflow_engine.core.flow.subscriptions import AWAITED
from workflow_engine.core.state.records import TABLE_NAMES, JobKind, Record, Wait
from workflow_engine.store import models
from workflow_engine.store.codec import FORMAT

each_format = pytest.mark.parametrize("number", range(1, FORMAT + 1))
NEWER = f"is in format {FORMAT + 1}, and this version of Interlock reads up to format {FORMAT}"
JOB = "{id: job, nodes: [{id: work, kind: service_task, handler: work}]}"


def read(number, name):
    return (Path(__file__).parent / f"format-{number}" / name).read_text(encoding="utf-8")


def run_module(site, *arguments):
    environment = {**site.environment, "DJANGO_SETTINGS_MODULE": "workflow_engine.site.settings"}
    subprocess.run([sys.executable, "-m", *map(str, arguments)], env=environment, cwd=ROOT, check=True)


def write_database(path, number):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(read(number, "database.sql"))


@each_format
def test_a_database_is_migrated_and_its_instances_finish(number, empty_site):
    empty_site.home.mkdir()
    write_database(empty_site.home / "interlock.sqlite3", number)
    if number > 1:  # it knows that it was another file
        assert empty_site.run("restored", "--nothing-lost").returncode == 0
    run_module(empty_site, "tests.stored.finish", number)
    assert empty_site.run("doctor").returncode == 0


@pytest.mark.skipif(connection.vendor != "postgresql", reason="It is run with the tests on PostgreSQL")
@pytest.mark.parametrize("number", range(1, FORMAT))
def test_so_is_one_on_postgresql(number, empty_site, postgres_url, tmp_path):
    empty_site.environment["DATABASE_URL"] = postgres_url
    write_database(tmp_path / "stored.sqlite3", number)
    run_module(empty_site, "tests.stored.transplant", tmp_path / "stored.sqlite3")
    run_module(empty_site, "tests.stored.finish", number)
    assert empty_site.run("doctor").returncode == 0


@each_format
def test_exports_are_restored_and_finish(number, world):
    for line in read(number, "exports.jsonl").splitlines():
        world.engine.restore(json.loads(line))
    finish(world.engine, world.clock, world.handlers, number)


def test_a_version_of_format_1_keeps_a_labelled_choice_whole(world):
    choice = {"value": 1, "label": "IT"}
    form = [{"name": "team", "type": "choice", "choices": [choice]}]
    earlier = WorkflowEngine.in_memory(handlers={})
    earlier.publish(json.dumps({"id": "p", "nodes": [{"id": "ask", "kind": "user_task", "form": form}]}))
    export = earlier.start("p").export() | {"format": 1}
    del export["definitions"][0]["format"]
    upgraded = world.engine.restore(export)
    for instance in (WorkflowEngine.in_memory(handlers={}).restore(upgraded.export()), upgraded):
        instance.complete_task("ask", {"team": 1})
        assert instance.get_variable("team") == choice


def test_a_caller_of_format_1_learns_of_the_doubt_below_it(world):
    world.deploy(JOB)
    caller = world.start("{id: p, nodes: [{id: call, kind: call_activity, process: job}]}")
    [task] = world.engine.jobs.fetch(["work"], "w1")
    world.engine.jobs.error(task.attempt_id, "No answer")
    world.work()
    export = caller.export() | {"format": 1}
    del export["instances"][0]["records"]["Doubt"]
    restored = WorkflowEngine.in_memory(handlers={}).restore(export)
    assert [action.attempt_id for action in restored.blocked()[0].actions] == [task.attempt_id]


def test_the_current_fixtures_hold_every_kind_of_record_wait_and_job():
    exports = [json.loads(line) for line in read(FORMAT, "exports.jsonl").splitlines()]
    instances = [instance for export in exports for instance in export["instances"]]

    def values(table, field):
        return {row.get(field) for each in instances for row in each["records"].get(table, ())} - {None}

    tables = {table for each in instances for table in each["records"]}
    assert tables == {TABLE_NAMES[kind] for kind in get_args(Record)}
    assert values("Activity", "wait") == set(Wait)
    assert values("Job", "kind") == set(JobKind)
    assert values("Subscription", "type") == AWAITED
    assert all(any(each["instance"].get(queue) for each in instances) for queue in ("agenda", "inbox"))
    assert all(any(export[part] for export in exports) for part in ("notices", "messages", "decisions"))


def test_a_newer_export_is_refused(world):
    export = json.loads(read(FORMAT, "exports.jsonl").splitlines()[0])
    with pytest.raises(WorkflowError, match=f"The export {NEWER}"):
        world.engine.restore({**export, "format": FORMAT + 1})
    with pytest.raises(NotFound):
        world.engine.instance("created")


def test_a_newer_row_is_refused_and_left_alone_while_the_others_go_on(database):
    newer, other = database.start(JOB, "newer"), database.start(JOB, "other")
    rows = models.Instance.objects.filter(id="newer")
    rows.update(format=FORMAT + 1)
    before = rows.values().get()
    for operation in (newer.snapshot, newer.terminate, newer.export, lambda: rows.get().record):
        with pytest.raises(WorkflowError, match=f"Instance 'newer' {NEWER}"):
            operation()
    database.handle("work")
    database.work()
    assert (other.state, [task.instance_id for task in database.calls]) == ("completed", ["other"])
    assert rows.values().get() == before
