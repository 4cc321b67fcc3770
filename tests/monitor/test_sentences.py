"""States and sentences say what happened."""

import json

import pytest

from tests.monitor.pages import ORDER, Page, lose, page_of, refuse
from workflow_engine.core.state import event_types
from workflow_engine.store.models import History

TIMER = "{id: nap, nodes: [{id: nap, kind: catch, label: Nap, timer: 1h}]}"
THIRD = """
id: third
nodes:
  - {id: a, kind: script_task, expression: "{}"}
  - {id: b, kind: script_task, expression: "{}"}
  - {id: write, kind: service_task, label: Write, handler: write}
edges: [a -> b -> write]
"""
EACH = THIRD.replace("handler: write", "handler: write, for_each: {count: 3}")


def history(client, instance):
    lines = page_of(client, instance, tab="history", all="yes").part("panel-history").xpath(".//li//p[1]")
    return [" ".join(line.text_content().split()) for line in lines]


def doubts(instance):
    return [waiting.sentence.partition("the outcome of ")[2] for waiting in instance.why().waits]


def of_format_1(instance):
    export = instance.export()
    for each in export["instances"]:
        del each["instance"]["attempt_counts"]
        for attempt in each["records"]["Attempt"]:
            del attempt["ordinal"]
    return export


def test_attempts_are_counted_within_their_stage(world):
    world.handle("write", lose)
    instance = world.start(THIRD)
    assert doubts(instance) == ["attempt 1 of Write is unknown"]
    instance.settle(instance.stages()["write"].attempts[0].id, "failed", "Not there")
    instance.retry("write")
    world.work()
    assert doubts(instance) == ["attempt 2 of Write is unknown"]

    world.deploy(THIRD.replace("write,", "store,", 1).replace("-> write", "-> store"))
    instance.migrate(2)
    instance.settle(instance.stages()["store"].attempts[-1].id, "failed", "Not there")
    instance.retry("store")
    world.work()
    assert doubts(instance) == ["attempt 3 of Write is unknown"]


def test_each_item_counts_its_own(world):
    world.handle("write", lambda task: refuse(task) if len(world.calls) == 2 else lose(task))
    instance = world.start(EACH)
    instance.retry(instance.incidents()[0].activity_id)
    world.work()
    assert doubts(instance) == [
        f"attempt {attempt} of Write (item {item}) is unknown" for attempt, item in [(1, 1), (2, 2), (1, 3)]
    ]


def test_attempts_of_format_1_are_counted_too(memory, database, operator):
    memory.handle("write", refuse)
    database.handle("write", lose)
    old = memory.start(THIRD)
    old.retry("write")
    memory.work()
    instance = database.engine.restore(of_format_1(old))
    instance.retry("write")
    database.work()
    assert [line for line in history(operator, instance) if line.endswith("Write started")] == [
        f"Attempt {number} of Write started" for number in (3, 2, 1)
    ]


def test_a_settlement_names_the_attempt_and_its_author_once(database, operator):
    database.handle("write", lose)
    instance = database.start(THIRD)
    page = page_of(operator, instance)
    assert page.rows("stages")[-1][2].startswith("1 ·")
    assert "Settle attempt 1 of Write" in page.dialog("Settle", "problems").text
    instance.settle(instance.stages()["write"].attempts[0].id, "succeeded", "It is there", actor="ann")
    settled = "Attempt 1 of Write was settled as succeeded by ann"
    assert settled in history(operator, instance)
    assert settled in Page(operator, "/monitor/audit/").text("audit")


def test_a_timer_fired_by_hand_withdraws_its_task(database, operator):
    instance = database.start(ORDER, amount=5000)
    instance.fire_timer(instance.subscriptions()[0].id)
    lines = history(operator, instance)
    assert "The timer of Late was fired by hand. It was due at 2030-01-03 00:00:00 UTC" in lines
    assert [row[:2] for row in page_of(operator, instance).rows("stages")] == [
        ["Approve", "Withdrawn"],
        ["Ship", "Not reached"],
    ]


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_timer_that_fires_in_a_suspension_no_longer_waits(database, operator, by_hand):
    instance = database.start(TIMER)
    instance.suspend()
    assert "Nap waits for the timer" in page_of(operator, instance).text("waits")
    instance.fire_timer(instance.subscriptions()[0].id) if by_hand else database.advance("2h")
    page = page_of(operator, instance)
    assert "Nap goes on when the instance is resumed: the timer 1h has fired" in page.text("waits")
    assert "takes effect when the instance is resumed" in page.text("subscriptions")


def test_nodes_that_a_migration_removed_keep_their_labels(database, operator):
    database.handle("ship")
    instance = database.start(ORDER, amount=5000)
    instance.complete_task("approve", {"note": "Fine"}, actor="ann")
    database.work()
    # The new version gives an old id to another step.
    database.deploy(
        "{id: order, nodes: [{id: paid, kind: catch, message: paid},"
        " {id: ship, kind: user_task, label: Pack}], edges: [paid -> ship]}"
    )
    assert not instance.migrate(2, {"ship": None}).obstacles
    lines = history(operator, instance)
    assert {"Approve completed ann", "Ship completed"} <= set(lines)
    assert "Large chose Approve" in page_of(operator, instance, tab="why").text("choices")
    assert "· Approve · ann" in page_of(operator, instance, tab="variables").text("variables")
    activities = page_of(operator, instance, tab="activities").text("panel-activities")
    assert "Approve not in this version" in activities and "Pack" not in activities
    assert "Approve was completed" in Page(operator, "/monitor/audit/").text("audit")
    assert "ship" not in page_of(operator, instance).marks()


def test_one_of_a_thing_is_singular(database, operator):
    database.handle("write")
    instance = database.start(EACH.replace("count: 3", "count: 1"))
    assert "Write runs for 1 item" in history(operator, instance)
    assert Page(operator, "/monitor/instances/", definition="third").text("total") == "1 instance matches"


def test_a_new_type_of_event_needs_only_its_declaration(database, operator, monkeypatch):
    declared = event_types.Declaration("{node} slept for {hours} hours", {"hours"}, set(), False, False)
    monkeypatch.setitem(event_types.DECLARED, "activity.slept", declared)
    instance = database.start(TIMER)
    later = [["activity.slept", "nap", 1, {"hours": 3}], ["from_a.later_version", "nap", 1, {}]]
    row = History.objects.latest("pk")
    row.events = json.dumps([*json.loads(row.events)[:-2], *later])
    row.save()
    assert history(operator, instance)[:2] == ["From a later version at Nap", "Nap slept for 3 hours"]
