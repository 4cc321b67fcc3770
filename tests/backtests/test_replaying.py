"""What a replay gives a draft, and where it stops rather than invent something."""

import json
from itertools import pairwise

import pytest

from tests.backtests.reproducing import assert_reproduced, recordings
from workflow_engine import BpmnError, DecisionDefinition, ProcessDefinition, TaskRefused
from workflow_engine.runtime.backtests.recording import families
from workflow_engine.runtime.backtests.replay.replaying import Replayer

ASK = {"kind": "user_task"}
END = {"kind": "end"}


def process(*paths, id="p", keys=None, **nodes):
    """Each path is the ids of nodes that follow each other. One that is not described is a user task."""
    paths = [path.split() for path in paths]
    listed = dict.fromkeys([*(name for path in paths for name in path), *nodes])
    edges = [{"source": one, "target": other} for path in paths for one, other in pairwise(path)]
    described = [{"id": name, **nodes.get(name, ASK)} for name in listed]
    return json.dumps({"id": id, **(keys or {}), "nodes": described, "edges": edges})


def script(expression, into="x"):
    return {"kind": "script_task", "expression": expression, "into": into}


def service(handler="work", **keys):
    return {"kind": "service_task", "handler": handler, **keys}


def timer(duration, on=None):
    return (
        {"kind": "boundary", "attached_to": on, "timer": duration}
        if on
        else {"kind": "catch", "timer": duration}
    )


def replay(world, *drafts):
    """The newest family, under these drafts. No handler is called, and nothing is written."""
    *_, found = recordings(world.engine)
    calls, drafts = (
        len(world.calls),
        [ProcessDefinition.from_yaml(it) if isinstance(it, str) else it for it in drafts],
    )
    replayed = Replayer(world.engine.context, drafts).replay(found)
    assert replayed.skipped is None
    assert len(world.calls) == calls
    assert recordings(world.engine)[-1].instances[found.id].events == found.instances[found.id].events
    return replayed


def root(replayed):
    return next(iter(replayed.instances.values()))


def completed(replayed):
    return [node for kind, node, *_ in root(replayed).events if kind == "activity.completed"]


def stops(replayed):
    return [(stop.kind, stop.node_id) for stop in replayed.stops]


def is_same(world, draft):
    result = world.engine.backtest(ProcessDefinition.from_yaml(draft))
    return result.same > 0 and not (result.changed or result.skipped)


def test_a_new_task_stops_its_branch_and_nothing_cuts_it_short(world):
    fork, late = {"kind": "parallel_gateway"}, timer("1h", on="new")
    instance = world.start(process("fork a last", "fork b", fork=fork))
    instance.complete_task("a")
    instance.complete_task("b")
    world.advance("1d")
    instance.terminate("Enough")
    replayed = replay(
        world, process("fork new a last", "fork b", "late gone", fork=fork, late=late, gone=END)
    )
    assert stops(replayed) == [("answer", "new")]
    assert completed(replayed) == ["fork", "b"]
    assert root(replayed).instance.state == "running"


def test_answers_are_kept_for_a_draft_that_asks_in_another_order(memory):
    memory.handle("work", lambda task: {"done": True}, inline=True)
    instance = memory.start(process("a work b", work=service(inputs={})))
    for node in "ab":
        memory.advance("1h")
        instance.complete_task(node, {node: 1})
    replayed = replay(memory, process("b work a", work=service(inputs={})))
    assert (stops(replayed), completed(replayed)) == ([], ["b", "work", "a"])
    assert root(replayed).variables == {"a": 1, "b": 1, "done": True}


def test_one_more_round_has_no_answer(memory):
    instance = memory.start(process(a={**ASK, "loop": {"max": 2}}))
    for round_ in (1, 2):
        instance.complete_task("a", {"n": round_})
    assert stops(replay(memory, process(a={**ASK, "loop": {"max": 3}}))) == [("answer", "a")]
    assert root(replay(memory, process(a={**ASK, "loop": {"max": 1}}))).variables == {"n": 1}


def test_an_answer_stays_with_its_item(memory):
    def each(items):
        return process(work=service(inputs={"n": "=item"}, for_each={"items": items, "into": "all"}))

    memory.handle("work", lambda task: task.inputs["n"] * 10)
    memory.start(each("[1, 2, 3]"))
    assert root(replay(memory, each("[3, 1]"))).variables == {"all": [30, 10]}
    assert stops(replay(memory, each("[1, 4]"))) == [("answer", "work")]


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("changed", [service(inputs={"n": 2}), service("other", inputs={"n": 1})])
def test_another_call_gets_no_answer(memory, inline, changed):
    memory.handle("work", lambda task: {"ok": True}, inline=inline)
    memory.start(process(work=service(inputs={"n": 1})))
    replayed = replay(memory, process(work=changed))
    assert (stops(replayed), root(replayed).variables) == ([("inputs", "work")], {})


def test_retries_and_business_errors(memory):
    def retrying(times):
        catch = {"kind": "boundary", "attached_to": "work", "error": "LOCKED"}
        work = service(retry={"max_retries": times, "backoff": "1m"})
        return process("caught end", work=work, caught=catch, end=END)

    errors = [TaskRefused("Busy"), BpmnError("LOCKED", variables={"by": "ann"})]

    def work(task):
        raise errors.pop(0)

    memory.handle("work", work)
    memory.start(retrying(1))
    memory.advance("1h")
    memory.handlers.clear()
    assert is_same(memory, retrying(5))
    assert root(replay(memory, retrying(5))).variables == {"by": "ann"}
    assert stops(replay(memory, retrying(0))) == [("incident", "work")]


@pytest.mark.parametrize(("retry", "stopped"), [(True, [("answer", "work")]), (False, [])])
def test_a_draft_retries_only_a_refusal_that_was_not_final(memory, retry, stopped):
    memory.start(process(work=service()))
    [task] = memory.engine.jobs.fetch(["work"], "w1")
    memory.engine.jobs.refuse(task.attempt_id, "No", retry=retry)
    assert stops(replay(memory, process(work=service(retry={"max_retries": 1})))) == stopped


def test_timeouts(memory):
    memory.start(process(work=service(timeout="10s", effect="none")))
    [task] = memory.engine.jobs.fetch(["work"], "w1", lease="1h")
    memory.advance("20s")
    memory.engine.jobs.complete(task.attempt_id, {"ok": True})
    assert_reproduced(memory.engine)
    assert completed(replay(memory, process(work=service(timeout="30s", effect="none")))) == ["work"]
    assert completed(replay(memory, process(work=service(timeout="5s", effect="none")))) == []


def deadline(duration):
    return process("a done", "late gone", late=timer(duration, on="a"), done=END, gone=END)


def test_a_shorter_timer_beats_an_answer_that_came_later(memory):
    instance = memory.start(deadline("3d"))
    memory.advance("2d")
    assert completed(replay(memory, deadline("1d"))) == ["late", "gone"]  # while it is still running
    instance.complete_task("a")
    assert completed(replay(memory, deadline("1d"))) == ["late", "gone"]
    assert is_same(memory, deadline("5d"))


def test_nobody_knows_whether_a_longer_timer_would_have_fired(memory):
    memory.start(deadline("1d"))
    memory.advance("5d")
    assert stops(replay(memory, deadline("2d"))) == [("answer", "a")]
    assert is_same(memory, deadline("24h"))


def test_a_timer_that_no_worker_fired_in_time_does_not_fire(database):
    instance = database.start(deadline("1d"))
    database.clock.advance("2d")
    assert is_same(database, deadline("1d"))
    instance.complete_task("a")
    assert is_same(database, deadline("1d"))


def test_a_timer_follows_a_value_that_the_draft_changes(memory):
    def waiting(duration):
        return process("set a", "late gone", set=script(f'"{duration}"'), late=timer("=x", on="a"), gone=END)

    memory.start(waiting("P3D"))
    memory.advance("2d")
    assert completed(replay(memory, waiting("P1D"))) == ["set", "late", "gone"]


def test_ids_randomness_and_time_come_out_as_they_did(world):
    values = script("[uuid(), random number(), now(), instance id()]")
    call = {"kind": "call_activity", "process": "q"}
    world.deploy(process(id="q", make=values))
    instance = world.start(process("a call", call=call))
    world.advance("1h")
    instance.complete_task("a")
    world.advance("1h")
    replayed = replay(world, process("first a call", call=call, first={"kind": "task"}))
    assert root(replayed).variables == recordings(world.engine)[0].instances[instance.id].variables != {}


def test_a_gateway_that_changes_nothing_leaves_the_delays_of_workers_as_they_were(database):
    call = {"kind": "call_activity", "process": "q"}
    database.deploy(process("wait make", id="q", wait=timer("1h"), make=script("now()")))
    database.deploy(process("start call make", start={"kind": "start"}, call=call, make=script("now()", "y")))
    instance = database.engine.start("p")
    for _ in range(2):
        database.clock.advance("2h")
        database.work()
    assert instance.state == "completed"
    choice = {"kind": "exclusive_gateway"}
    assert is_same(
        database,
        process(
            "start choice call make",
            start={"kind": "start"},
            choice=choice,
            call=call,
            make=script("now()", "y"),
        ),
    )


def test_a_changed_calendar_does_not_change_the_past(world):
    source = process(due=script('working days(date("2030-01-01"), 1, "office")'))
    world.engine.calendars.define("office", zone="UTC")
    world.start(source)
    world.advance("1d")
    world.engine.calendars.define("office", zone="UTC", days_off=["2030-01-02"])
    world.advance("1d")
    world.start(source)
    assert len({str(it.instances[it.id].variables) for it in recordings(world.engine)}) == 2
    assert_reproduced(world.engine)


def test_a_default_applies_unless_the_value_was_given(memory):
    def with_default(value):
        return process("a", keys={"variables": [{"name": "limit", "default_value": value}]})

    memory.start(with_default(1))
    assert root(replay(memory, with_default(2))).variables == {"limit": 2}
    memory.start(with_default(1), limit=1)
    assert root(replay(memory, with_default(2))).variables == {"limit": 1}


def test_a_payload_is_there_for_another_mapping(memory):
    def mapping(name):
        start = {"kind": "start", "message": "order", "outputs": {"first": f"={name}"}}
        return process(
            "start paid",
            start=start,
            paid={"kind": "catch", "message": "paid", "outputs": {"then": f"={name}"}},
        )

    memory.deploy(mapping("a"))
    memory.engine.send_message("order", variables={"a": 1, "b": 2})
    memory.engine.send_message("paid", variables={"a": 3, "b": 4})
    assert root(replay(memory, mapping("b"))).variables == {"first": 2, "then": 4}
    assert stops(replay(memory, mapping("b").replace('"order"', '"offer"'))) == [("start", "start")]


def test_format_1_has_only_the_part_of_a_payload_that_was_mapped(memory):
    def mapping(source):
        return process(paid={"kind": "catch", "message": "paid", "outputs": {"sum": source}})

    for source in ("=a", "=a + b"):
        earlier = type(memory)(durable=False)
        instance = earlier.start(mapping(source))
        earlier.engine.send_message("paid", variables={"a": 3, "b": 4})
        export = instance.export()
        for *_, events in export["instances"][0]["history"]:
            for *_, data in events:
                data.pop("variables", None)
        memory.engine.restore(export)
        if source == "=a":
            assert is_same(memory, mapping(source))
            assert is_same(memory, mapping("=a * 1"))
            assert memory.engine.backtest(mapping("=a * 2")).changed[0]["now"] == "sum would be 6."
            assert "earlier release" in memory.engine.backtest(mapping("=b")).skipped[0]["reason"]
    [skipped] = memory.engine.backtest(ProcessDefinition.from_yaml(mapping("=a"))).skipped
    assert "did not keep all that came with the event at paid" in skipped["reason"]


def test_a_message_within_the_family_is_the_one_that_the_draft_sends(memory):
    def called(value):
        send = {"kind": "throw", "message": {"name": "m", "key": '"k"'}, "inputs": {"n": value}}
        return process("ask send", id="q", send=send if value else {"kind": "task"})

    catch, call = (
        {"kind": "catch", "message": {"name": "m", "key": '"k"'}},
        {"kind": "call_activity", "process": "q"},
    )
    memory.deploy(called(1))
    instance = memory.start(process(call=call, catch=catch))
    instance.children()[0].complete_task("ask")
    assert root(replay(memory, called(2))).variables == {"n": 2}
    assert stops(replay(memory, called(None))) == [("answer", "catch")]


AMOUNT = {"name": "amount", "type": "number"}


@pytest.mark.parametrize(
    ("keys", "stop"),
    [
        ({"groups": ["clerks", "managers"]}, None),
        ({"assignee": "ann"}, None),
        ({"groups": ["managers"]}, "people"),
        ({"groups": ["clerks"], "exclude": "=initiator"}, "people"),
        ({"form": [{**AMOUNT, "max": 10}]}, None),
        ({"form": [{**AMOUNT, "max": 4}]}, "form"),
        ({"form": [AMOUNT, {"name": "why", "required": True}]}, "form"),
        ({"django_form": "review"}, "form"),
    ],
)
def test_an_answer_counts_only_if_the_draft_would_take_it(memory, keys, stop):
    task = {**ASK, "groups": ["clerks"], "form": [AMOUNT]}
    instance = memory.engine.start(memory.deploy(process(a=task)), actor="ann")
    memory.engine.claim_task(instance.tasks()[0].id, "ann")
    instance.complete_task("a", {"amount": 5}, "ann")
    draft = {**task, **keys, **({"form": []} if "django_form" in keys else {})}
    assert stops(replay(memory, process(a=draft))) == ([(stop, "a")] if stop else [])


def test_a_start_form_that_refuses_stops_at_the_start(memory):
    def asking(most):
        return process("start a", start={"kind": "start"}, keys={"form": [{**AMOUNT, "max": most}]})

    memory.start(asking(10), amount=5)
    assert is_same(memory, asking(5))
    assert stops(replay(memory, asking(4))) == [("form", "start")]


def test_a_migrated_instance_meets_the_draft_where_it_migrated(world):
    instance = world.start(process("a b"))
    instance.complete_task("a")
    world.deploy(process("c set", set=script("1")))
    instance.migrate(2, {"b": "c"})
    instance.complete_task("c")
    assert_reproduced(world.engine)
    replayed = replay(world, process("c set", set=script("2")))
    assert (completed(replayed), root(replayed).variables) == (["a", "c", "set"], {"x": 2})
    assert stops(replay(world, process("d"))) == [("migration", "b")]


def test_it_meets_the_draft_from_the_start_if_its_new_version_would_have_begun_alike(memory):
    instance = memory.start(process("a b"))
    instance.complete_task("a")
    memory.deploy(process("a b c"))
    instance.migrate(2)
    instance.complete_task("b")
    assert is_same(memory, process("a b c"))
    assert stops(replay(memory, process("new a b c"))) == [("answer", "new")]


def test_each_evaluation_has_the_version_that_it_had(memory):
    def decision(value):
        return DecisionDefinition.from_source(json.dumps({"id": "rate", "expression": value}))

    decide = {"kind": "business_rule_task", "decision": "rate"}
    memory.engine.deploy(decision("1"))
    instance = memory.start(process("one a two", one={**decide, "into": "x"}, two={**decide, "into": "y"}))
    memory.engine.deploy(decision("2"))
    instance.complete_task("a")
    memory.engine.deploy(decision("3"))
    assert root(replay(memory)).variables == {"x": 1, "y": 2}
    assert root(replay(memory, decision("4"))).variables == {"x": 4, "y": 4}


@pytest.mark.parametrize(
    "draft",
    [
        process("start a b a", start={"kind": "start"}, a=script("1"), b={"kind": "task"}),
        process("start a b a", start={"kind": "start"}, a=timer("1s"), b={"kind": "task"}),
        process(a={"kind": "task", "for_each": {"count": 100_000}}),
        process(a={"kind": "call_activity", "process": "p", "for_each": {"count": 10}}),
    ],
)
def test_a_draft_that_runs_away_soon_stops(memory, draft):
    memory.start(process(a=script("1")))
    memory.advance("365d")
    replayed = replay(memory, draft)
    assert [stop.kind for stop in replayed.stops] == ["limit"]
    assert sum(len(course.events) for course in replayed.instances.values()) < 20_000


def test_a_family_with_too_much_history_is_skipped(world, monkeypatch):
    monkeypatch.setattr(families, "MAX_BYTES", 2_000)
    small, large = (world.start(process("a"), text="x" * size) for size in (1, 2_000))
    result = world.engine.backtest(small.definition)
    assert (result.same, [it["instance"] for it in result.skipped]) == (1, [large.id])
    assert result.skipped[0]["reason"].startswith("Its history has over")
