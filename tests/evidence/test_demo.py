import importlib
import sys
from datetime import timedelta

import pytest

from designer.models import DecisionDraft, Draft
from tests.evidence.reading import states
from workflow_engine import examples
from workflow_engine.runtime import handlers
from workflow_engine.runtime.maintenance import doctor
from workflow_engine.store import models


@pytest.fixture
def demo(database, monkeypatch, settings, tmp_path):
    """The module, imported afresh so that its handlers go to this test's engine alone."""
    settings.INTERLOCK_HOME = tmp_path
    monkeypatch.setattr(handlers, "registry", database.handlers)
    module = importlib.import_module("workflow_engine.examples.demo")
    importlib.import_module("workflow_engine.examples.demo_accounts").create()
    yield module
    module.handlers.service().stop()
    for name in ("demo", "demo_accounts", "demo_instances", "handlers", "made_up_claims", "made_up_history"):
        del sys.modules[f"{examples.__name__}.{name}"]
        delattr(examples, name)


def live(world, kind=""):
    rows = models.Instance.objects.filter(id__startswith=f"demo-{kind}", ended_at=None).order_by("serial")
    return [world.engine.instance(row.id) for row in rows]


def test_the_waiting_instances_are_in_place_without_a_worker_and_a_restart_adds_nothing(database, demo):
    demo.Demo(database.engine).set_up()
    [lost] = live(database, "lost-response")
    assert states(lost, "write", "notify") == ["unknown", "blocked"]
    assert {found.kind for instance in live(database) for found in instance.incidents()} == {
        "task_failed",
        "discrepancy",
    }
    assert [instance.state for instance in live(database, "on-hold")] == ["suspended"]
    assert all(instance.tasks() for instance in live(database, "approval"))
    assert [task.assignee for it in live(database, "purchase") for task in it.tasks()] == ["demo-manager"] * 2

    database.engine.publish(database.engine.deployment("order").source + "version: mine\n")
    count = models.Instance.objects.count()
    demo.Demo(database.engine).set_up()
    assert (models.Instance.objects.count(), database.engine.deployment("order").number) == (count, 2)


def test_each_waiting_instance_has_the_way_out_that_the_runbook_gives(database, demo):
    running = demo.Demo(database.engine)
    running.set_up()
    ways = {
        "lost-response": lambda instance: instance.verify("write"),
        "mismatch": lambda instance: instance.rerun("write"),
        "invalid-status": lambda instance: instance.set_variable("status", "approved"),
        "refused-pick": lambda instance: instance.retry("pick"),
    }
    for kind, repair in ways.items():
        [old] = live(database, kind)
        repair(old)
        database.work()
        running.tick()
        assert (old.state, len(live(database, kind))) == ("completed", 1)


@pytest.mark.parametrize("act", ["settle", "terminate"])
def test_an_unknown_write_is_there_again_whatever_a_visitor_does(database, demo, act):
    running = demo.Demo(database.engine)
    running.set_up()
    [lost] = live(database, "lost-response")
    if act == "settle":
        lost.settle(lost.stages()["write"].attempts[0].id, "succeeded", "Seen")
    else:
        lost.terminate("Enough")
    running.tick()
    database.work()
    assert states(live(database, "lost-response")[-1], "write", "notify") == ["unknown", "blocked"]


def test_instances_keep_ending_and_their_number_stays_bounded(database, demo, monkeypatch):
    monkeypatch.setattr(demo, "MAX_ENDED", 5)
    monkeypatch.setattr(demo, "TICKS_PER_START", 1)
    running = demo.Demo(database.engine)
    running.set_up()
    own = database.engine.start("trip", "mine")
    for _ in range(20):
        database.advance("9s")
        running.tick()
    assert models.Instance.objects.exclude(ended_at=None).count() == 5 + 1
    assert (own.state, len(live(database)) <= 10 + 3) == ("completed", True)
    assert [found for i in live(database) for found in doctor.examine(database.engine.context, i.id)] == []


def test_the_made_up_history_is_stored_whole_and_once_and_troubles_nobody(database, demo, settings):
    settings.INTERLOCK_EMAIL_FROM = "interlock@example.com"
    history, engine, period = demo.made_up_history, database.engine, timedelta(days=12)
    add_draft = importlib.import_module("workflow_engine.site.demo_drafts").add
    with pytest.raises(ZeroDivisionError):
        history.make(engine, lambda _: 1 / 0, timedelta(0))
    assert not (models.Instance.objects.exists() or engine.deployments() or engine.decisions())

    for _ in range(2):
        history.make(engine, add_draft, period)
    rows = models.Instance.objects.all()
    assert {(row.id[:8], row.title[-9:]) for row in rows} == {("made-up-", "(made up)")}
    assert {row.definition_version for row in rows} == {1, 2} and len(engine.deployments()) == 2
    assert max(row.updated_at for row in rows) <= engine.now()
    standings = [
        it.snapshot().standing(engine.now()) for it in map(engine.instance, (row.id for row in rows))
    ]
    assert {"late", "at_risk", "on_track", "on_time"} == set(standings)
    for nothing in (models.UserTask, models.Incident, models.Notification):
        assert not nothing.objects.exists()

    drafts = (Draft, engine.deployment, "amount &gt; 2000"), (DecisionDraft, engine.decision, "&lt;= 100")
    for kind, published, change in drafts:
        draft = kind.objects.get(edited=True)
        same = engine.backtest(published(draft.published_as).definition).to_dict()
        assert same["same"] > 10 and not (same["changed"] or same["skipped"])
        assert change in draft.xml
