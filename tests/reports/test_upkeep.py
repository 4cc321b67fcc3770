"""Each instance counts once, whatever happens while the reports are kept up."""

import json
from collections import Counter
from datetime import UTC, datetime

import pytest
from django.apps import apps
from django.db import connection

from tests.api.test_feed import uncommitted
from tests.reports.ledger import listed, report, use_clock
from tests.stored.finish import finish
from tests.stored.test_formats import read
from workflow_engine.reports import counting, reporting, upkeep
from workflow_engine.runtime import restores

ASK = "{id: ask, nodes: [{id: ask, kind: user_task, groups: [=team]}]}"
BRIEF = "{id: brief, nodes: [{id: a, kind: task}]}"
ALWAYS = {"from": "2020-01-01", "to": "2039-12-31"}
on_postgres = pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")


@pytest.fixture
def ask(database, monkeypatch):
    """Runs an instance whose values, group and person are all named after it."""
    use_clock(database, monkeypatch)
    database.deploy(ASK)

    def run(name):
        instance = database.engine.start("ask", name, {"team": f"{name}-team", "amount": 1234567})
        database.clock.advance("1h")
        instance.complete_task("ask", {"answer": f"{name}-answer"}, f"{name}-person")
        return instance

    return run


def counts(process="ask"):
    """Started, ended and purged."""
    found = report(process, **ALWAYS)
    return found.figures.started.number, found.figures.ended.number, found.purged


def rows(by):
    return {it.value: it.figures.ended.number for it in report("ask", by=by, **ALWAYS).rows}


def purge(world):
    world.clock.advance("1h")
    return world.engine.purge("1m")


@pytest.mark.parametrize("other", ["step", "purge"])
def test_a_step_that_is_overtaken_drops_its_work(database, ask, monkeypatch, other):
    ask("a")
    worked_out = counting.of_instances

    def overtaken(serials):
        monkeypatch.setattr(counting, "of_instances", worked_out)
        change = worked_out(serials)
        ask("b")
        upkeep.step() if other == "step" else purge(database)
        return change

    monkeypatch.setattr(counting, "of_instances", overtaken)
    upkeep.step()
    assert counts() == (2, 2, 2 * (other == "purge"))
    assert rows("person") == ({"a-person": 1, "b-person": 1} if other == "step" else {"(purged)": 2})


def test_a_purge_leaves_no_value_or_name_and_an_import_counts_once(database, ask):
    def stored():
        tables = [it for it in apps.get_models() if it._meta.db_table.startswith("interlock_report")]
        return repr([list(table.objects.values()) for table in tables])

    export = ask("secret").export()
    assert counts() == (1, 1, 0)
    traces = ["secret-team", "secret-answer", "secret-person", "1234567"]
    assert [it for it in traces if it in stored()] == traces
    ask("secret-uncounted")
    assert purge(database) == 2
    assert [it for it in ("secret", "1234567") if it in stored()] == []
    assert counts() == (2, 2, 2)

    database.engine.restore(export)
    assert counts() == (2, 2, 1)
    assert rows("variable:answer") == {"secret-answer": 1, "(purged)": 1}
    assert listed(report("ask", **ALWAYS).selection, "ended") == ["secret"]


def test_counting_goes_on_after_a_restore_of_the_database(committed):
    committed.start(BRIEF)
    running = committed.start(ASK, team="clerks")
    assert (counts("brief"), counts()) == ((1, 1, 0), (1, 0, 0))
    committed.start(BRIEF)
    restores.restored(committed.engine, None, "")
    committed.start(BRIEF)
    running.terminate()
    assert (counts("brief"), counts()) == ((3, 3, 0), (1, 1, 0))


@on_postgres
@pytest.mark.parametrize("restored", [False, True])
def test_a_late_commit_counts(committed, restored):
    committed.deploy(BRIEF)
    with uncommitted(lambda: committed.engine.start("brief")):
        committed.engine.start("brief")
        assert counts("brief") == (1, 1, 0)
    if restored:
        restores.restored(committed.engine, None, "")
    assert counts("brief") == (2, 2, 0)


def test_instances_of_the_first_format_count(database):
    for line in read(1, "exports.jsonl").splitlines():
        database.engine.restore(json.loads(line))
    assert counts("multi-instance") == (1, 0, 0)
    finish(database.engine, database.clock, database.handlers, 1)
    for process in ("multi-instance", "call", "compensation"):
        found, instance = report(process, **ALWAYS), database.engine.instance(process)
        done = Counter(
            it.node_id for it in instance.activities() if it.kind == "user_task" and it.role != "body"
        )
        assert {it.node: it.done.number for it in found.steps if it.kind == "user_task"} == done
        assert (found.figures.completed.number, found.unread, found.path_count) == (1, 0, 1)


def test_another_time_zone_moves_instances_to_its_days(database, ask, settings, monkeypatch):
    monkeypatch.setattr(reporting, "MOST_EXACT", 0)  # so that the totals answer

    def on(day):
        found = report("ask", **{"from": day, "to": day})
        return found.figures.started.number, found.figures.ended.number, len(listed(found.selection, "ended"))

    database.clock.now = datetime(2030, 1, 31, 20, tzinfo=UTC)
    ask("a")
    purge(database)
    ask("b")
    assert (on("2030-01-31"), on("2030-02-01")) == ((2, 2, 1), (0, 0, 0))
    settings.TIME_ZONE = "Asia/Tokyo"
    assert (on("2030-01-31"), on("2030-02-01")) == ((0, 0, 0), (2, 2, 1))
    for first, ended in (("2030-01-01", 2), ("2030-02-01", 2), ("2030-03-01", 0)):
        assert report("ask", **{"from": first, "to": "2030-12-31"}).figures.ended.number == ended
