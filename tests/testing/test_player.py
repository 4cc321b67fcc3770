from datetime import UTC, datetime, timedelta

import pytest

from tests.core.models import boundary, call, catch, process, service
from tests.support.engines import EXAMPLES
from workflow_engine import Handler, InvalidInput, NotFound, ProcessDefinition, TaskRefused, WorkflowError
from workflow_engine.testing import Mismatch, Player

RECORD = {"record_id": "r", "status": "done", "recipient": "ann"}


def player_of(*sources, **options):
    return Player(*map(ProcessDefinition.from_yaml, sources), **{"handlers": {}, **options})


def working(**keys):
    return process(
        "start -> work -> after",
        "no -> refused",
        work=service("job", **keys),
        no=boundary("work", error="NO"),
    )


def never(task):
    raise AssertionError("A real handler was called")


@pytest.mark.parametrize("durable", [False, pytest.param(True, marks=pytest.mark.django_db)])
@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({}, {"waiting": ["after"]}),
        ({"result": {"m": "=n + 1", "text": "plain"}}, {"variables": {"m": 2, "text": "plain"}}),
        ({"refuse": "busy"}, {"calls": ["work"], "attempts": {"work": 2}}),
        ({"refuse": "never", "retry": False}, {"incidents": ["work"], "stages": {"work": "failed"}}),
        ({"error": "NO", "variables": {"why": "=n"}}, {"waiting": ["refused"], "variables": {"why": 1}}),
        ({"crash": "KeyError"}, {"stages": {"work": "unknown"}, "calls": []}),
        ({"lose": True}, {"stages": {"work": "unknown"}, "active": ["work"]}),
    ],
)
def test_a_call_waits_for_its_answer(answer, expected, durable):
    player = player_of(working(retry={"max_retries": 1}), durable=durable)
    player.start({"n": 1})
    player.expect(calls=["work"], inputs={"work": {"n": 1}})
    player.apply({"answer": {"element": "work", **answer}})
    player.expect(**expected)


@pytest.mark.parametrize(
    ("act", "answers"),
    [
        ("retry", [{"refuse": "no", "retry": False}]),
        ("rerun", [{}]),
        ("verify", [{}, {"refuse": "no", "retry": False}]),
    ],
)
def test_an_operators_reason_reaches_the_history(act, answers):
    check = service("look", verifies="work", accept="result.found")
    work = service("job", inputs={"n": "=n"})
    player = player_of(process("start -> work -> check -> after", work=work, check=check))
    player.start({"n": 1})
    for element, answer in zip(["work", "check"], answers, strict=False):
        player.answer(element, **answer)
    if act == "rerun":
        player.set({"n": 2})
    getattr(player, act)("work", reason="It was mended")
    assert any(event.data.get("reason") == "It was mended" for event in player.instance.events())


def test_a_running_call_is_settled_as_failed_only_by_force():
    player = player_of(working(timeout="1m"))
    player.start()
    player.advance("2m")
    with pytest.raises(WorkflowError, match="force"):
        player.settle("work", "failed")
    player.settle("work", "failed", force=True)
    player.expect(stages={"work": "failed"})


@pytest.mark.parametrize(
    ("traits", "stage"), [({}, "unknown"), ({"effect": "none"}, "failed"), ({"inline": True}, "failed")]
)
def test_a_registered_handler_is_not_called_but_its_effect_counts(traits, stage):
    player = player_of(working(), handlers={"job": Handler("job", never, **traits)})
    player.start()
    player.engine.run_until_idle()
    player.answer("work", crash="boom")
    player.expect(stages={"work": stage})


def test_a_live_handler_is_called_unless_it_is_mocked():
    handlers = {"job": Handler("job", lambda task: {"by": "handler"})}
    live, mocked = (player_of(working(), handlers=handlers, live=["job"]) for _ in range(2))
    mocked.mock("job", {"result": {"by": "mock"}})
    for player in (live, mocked):
        player.start()
    assert [player.instance.get_variable("by") for player in (live, mocked)] == ["handler", "mock"]


def test_mocks_answer_in_order_and_retries_wait_for_the_clock():
    def busy(task):
        raise TaskRefused("busy")

    player = player_of(working(retry={"backoff": "1m"}))
    player.start()
    player.mock("work", [busy, {"refuse": "still"}, {}])
    assert player.next_due() == player.clock.now + timedelta(minutes=1)
    player.advance("2m")
    player.expect(attempts={"work": 2}, waiting=[])
    player.advance("1m")
    player.expect(attempts={"work": 3}, waiting=["after"])


def test_a_check_that_fails_inside_a_mock_fails_the_test():
    player = player_of(working())
    player.mock("work", never)
    with pytest.raises(AssertionError, match="was called"):
        player.start()


def test_a_call_times_out_and_can_still_be_answered_late():
    player = player_of(working(timeout="10s"))
    player.start()
    player.advance("10s")
    player.expect(stages={"work": "unknown"}, calls=[])
    player.answer("work", result={"n": 1})
    player.expect(waiting=["after"], variables={"n": 1})


def test_a_call_without_a_timeout_waits_for_as_long_as_it_takes():
    player = player_of(working())
    player.start()
    assert player.next_due() is None
    player.advance("3650d")
    player.expect(calls=["work"])


def test_timers_fire_only_when_the_clock_is_advanced():
    player = player_of(process("start -> wait -> after", wait=catch(timer={"date": "2020-01-01T00:00:00Z"})))
    player.start()
    player.expect(waiting=[])
    player.advance("0s")
    player.expect(waiting=["after"])


def test_evidence_operations_go_by_element():
    player = Player(EXAMPLES / "record-update.yaml", handlers={})
    player.mock("validate", {"result": {"matches": 1, "allowed": True}})
    steps = [
        {"start": {"variables": RECORD}},
        {"answer": {"element": "write", "lose": True}},
        {"answer": {"element": "verify", "result": {"id": "other"}}},
        {"expect": {"incidents": ["verify"], "stages": {"write": "unknown", "notify": "blocked"}}},
        {"verify": "write"},
        {"settle": {"element": "write", "outcome": "failed"}},
        {"retry": "write"},
        {"answer": {"element": "write", "result": {"confirmed": True}}},
        {"waive": {"element": "verify", "reason": "Seen by eye"}},
        {"set": {"variables": {"status": "open"}}},
        {"expect": {"stages": {"write": "stale"}, "attempts": {"write": 2}}},
        {"complete": {"element": "authorise", "variables": {"authorised": True}}},
        {"rerun": "write"},
        {"expect": {"inputs": {"write": {"status": "open"}}}},
        {"revoke": "authorise"},
    ]
    for step in steps:
        player.apply(step)
    assert player.instance.stages()["authorise"].attempts[0].revoked


def test_lifecycle_steps_and_refusals():
    player = player_of(process("start -> work"))
    for step in ["create", {"expect": {"state": "created"}}, "start", "suspend"]:
        player.apply(step)
    player.apply({"complete": "work", "refused": "it is suspended"})
    with pytest.raises(Mismatch, match="it is suspended"):
        player.apply({"complete": "work", "refused": "another cause"})
    with pytest.raises(Mismatch, match="refused"):
        player.apply({"resume": None, "refused": True})
    player.apply({"terminate": "enough"})
    assert player.instance.snapshot().reason == "enough"


def test_steps_and_expectations_reach_called_and_started_instances():
    child = process("start -> paid -> work", id="child", paid=catch(message={"name": "paid", "key": "order"}))
    player = player_of(process("start -> sub -> end", start={"message": "new"}, sub=call("child")), child)
    for order in (1, 2):
        player.message("new", variables={"order": order})
    player.message("paid", key=1)
    player.expect(waiting=["work"], instances={"p": 2, "child": 2})
    player.complete("work")
    player.expect(state="completed", completed={"start": 4, "work": 1})


def test_another_process_can_be_chosen():
    player = player_of(working(), "{id: other, nodes: [{id: ask, kind: user_task}]}")
    player.process = "other"
    player.start()
    assert (player.process, player.instance.id) == ("other", "other-1")
    player.expect(waiting=["ask"])


def test_it_goes_on_from_an_export_with_its_call_in_flight(memory):
    instance = memory.start(working())
    memory.engine.jobs.fetch(["job"], "worker")
    player = Player(now=datetime(2030, 6, 1, tzinfo=UTC), handlers={})
    player.restore(instance.export())
    player.advance("1h")
    player.expect(calls=["work"])
    player.answer("work")
    assert (player.instance.id, player.instance.tasks()[0].created_at.month, instance.tasks()) == (
        instance.id,
        6,
        [],
    )


WRONG = {
    "state": ("completed", "running"),
    "waiting": ([], ["approve"]),
    "active": (["approve", "approve"], ["approve"]),
    "calls": (["pick"], []),
    "incidents": (["large"], []),
    "outputs": ([None], []),
    "completed": ({"large": 0}, 1),
    "attempts": ({"approve": 2}, 1),
    "variables": ({"flag": 1}, True),
    "inputs": ({"approve": {"amount": 1}}, {"amount": 2000}),
    "stages": ({"pick": "succeeded"}, "pending"),
    "intents": ({"remind": "acknowledged"}, ["recorded"]),
    "instances": ({"order": 2}, 1),
}


@pytest.mark.parametrize("key", WRONG)
def test_every_expectation_can_fail(key):
    player = Player(EXAMPLES / "order.yaml", handlers={})
    player.start({"amount": 2000, "flag": True})
    player.advance("2d")
    with pytest.raises(Mismatch, match="after 2d") as failure:
        player.expect(**{key: WRONG[key][0]})
    assert [actual for _, _, actual in failure.value.differences] == [WRONG[key][1]]


@pytest.mark.parametrize(
    ("step", "error", "message"),
    [
        ({"expect": {"completed": {"wrok": 0}}}, NotFound, "no element 'wrok'. Did you mean 'work'"),
        ({"expect": {"stages": {"no": "ready"}}}, NotFound, "only the tasks"),
        ({"mock": {"element": "after", "answers": {}}}, NotFound, "no handler to mock"),
        ({"retry": "wrok", "refused": True}, NotFound, "Did you mean 'work'"),
        ({"answer": "after"}, WorkflowError, "Waiting calls: work"),
        ({"answer": {"element": "work", "result": "=1 / 0"}}, InvalidInput, "divide by zero"),
        ({"revoke": "after"}, WorkflowError, "has not run yet"),
        ({"clock": None}, InvalidInput, "Unknown step 'clock'"),
        ({"expect": {}}, InvalidInput, "expects nothing"),
        (["start"], InvalidInput, "must be a mapping"),
    ],
)
def test_a_wrong_step_is_named_and_changes_nothing(step, error, message):
    player = player_of(working())
    player.start()
    before = player.instance.export()
    with pytest.raises(error, match=message):
        player.apply(step)
    assert player.instance.export() == before


def test_an_endless_advance_is_refused(monkeypatch):
    monkeypatch.setattr("workflow_engine.testing.player.MAX_STOPS", 40)
    player = player_of(process("start -> wait -> wait", wait=catch(timer="1s")))
    player.start()
    with pytest.raises(WorkflowError, match="Advance the clock by less"):
        player.advance("365d")
    assert "earlier lines" in player.trace()


def test_a_step_says_which_item_it_is_for():
    child = process("start -> ask -> work", id="child", work=service("job", into="got"))
    each = {"for_each": {"items": "letters", "collect": "got", "into": "all"}, "outputs": {"got": "=got"}}
    player = player_of(process("start -> each -> after", each=call("child", **each)), child)
    player.start({"letters": ["a", "b", "c"]})
    with pytest.raises(WorkflowError, match="no open task at 'ask' for item 4"):
        player.complete("ask", item=4)
    with pytest.raises(WorkflowError, match="for item 1 with 'nth' 2"):
        player.complete("ask", item=1, nth=2)
    for step in (
        {"complete": {"element": "ask", "item": 3}},
        {"complete": {"element": "ask", "nth": 2}},
        {"complete": "ask"},
        {"answer": {"element": "work", "item": [2], "result": "=1 +", "literal": True}},
        {"answer": {"element": "work", "item": 3, "lose": True}},
        {"answer": {"element": "work", "lose": True}},
        {"settle": {"element": "work", "item": 3, "outcome": "succeeded", "result": "last"}},
        {"settle": {"element": "work", "outcome": "succeeded", "result": "first"}},
    ):
        player.apply(step)
    player.expect(variables={"all": ["first", "=1 +", "last"]})


def test_time_can_pass_without_timers():
    player = player_of(process("start -> ask", "late -> after", late=boundary("ask", timer="1h")))
    player.start()
    player.apply({"advance": {"duration": "2h", "timers": False}})
    player.expect(waiting=["ask"])
    player.advance("0s")
    player.expect(waiting=["after"])
