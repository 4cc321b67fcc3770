import pytest

from tests.core.models import (
    AND,
    DEFAULT,
    OR,
    PASS,
    RACE,
    XOR,
    boundary,
    catch,
    process,
    subprocess,
    throw,
)

CHOICE = process(
    "start -> g", ("g -> other", DEFAULT), ("g -> big", "n > 100"), ("g -> some", "n > 0"), g=XOR
)


@pytest.mark.parametrize(("n", "taken"), [(500, "big"), (5, "some"), (0, "other"), (None, "other")])
def test_an_exclusive_gateway_takes_the_first_true_flow_or_else_the_default(start, n, taken):
    assert start(CHOICE, n=n).open == [taken]


def test_history_has_each_conditions_value_and_what_it_read(start):
    (event,) = start(CHOICE, n=5).seen("conditions.evaluated")
    found = [(check["condition"], check["value"], check["read"]) for check in event.data["conditions"]]
    assert found == [("n > 100", False, {"n": 5}), ("n > 0", True, {"n": 5})]


@pytest.mark.parametrize(("n", "kind"), [(-1, "no_way_out"), ("many", "expression")])
def test_a_gateway_that_cannot_choose_waits_while_the_rest_goes_on(start, n, kind):
    case = start(process("start -> fork -> g", "fork -> other", ("g -> a", "n > 0"), fork=AND, g=XOR), n=n)
    assert (case.trouble, case.open) == ([(kind, "g")], ["other"])
    case.retry("g")
    assert case.trouble == [(kind, "g")]
    case.set_variable("n", 1)
    case.retry("g")
    assert (case.trouble, case.open) == ([], ["a", "other"])


def test_on_incident_fail_fails_the_instance(start):
    flows = "start -> fork -> other", "fork -> g", ("g -> a", "n > 0")
    case = start(process(*flows, fork=AND, g=XOR, top={"on_incident": "fail"}), n=0)
    assert (case.state, case.open, case.trouble) == ("failed", [], [])
    assert "no way out" in case.snapshot().reason


@pytest.mark.parametrize(("go", "taken"), [(True, ["always", "when"]), (False, ["always", "otherwise"])])
@pytest.mark.parametrize("split", [PASS, OR])
def test_a_flow_without_a_condition_does_not_suppress_the_default(start, split, go, taken):
    model = process("start -> s -> always", ("s -> when", "go"), ("s -> otherwise", DEFAULT), s=split)
    assert start(model, go=go).open == taken


def test_a_parallel_join_takes_a_token_from_each_flow_and_keeps_the_surplus(start):
    flows = "start -> fork -> a1 -> a -> join -> after", "fork -> a2 -> a", "fork -> b1 -> b -> join"
    case = start(process(*flows, "fork -> b2 -> b", fork=AND, join=AND, a=XOR, b=XOR))
    case.do("a1", "a2")
    assert case.open == ["b1", "b2"]
    case.do("b1")
    assert (case.open, case.snapshot().tokens["join"]) == (["after", "b2"], 1)
    case.do("b2")
    assert case.open == ["after", "after"]


def test_a_parallel_join_waits_for_a_branch_that_holds_an_exclusive_split(start):
    flows = "start -> fork -> a -> join -> end", "fork -> g", ("g -> b -> merge -> join", "true")
    case = start(process(*flows, ("g -> c -> merge", DEFAULT), fork=AND, join=AND, g=XOR, merge=XOR))
    case.do("a")
    assert (case.state, case.trouble) == ("running", [])
    case.do("b")
    assert (case.state, case.path.count("join")) == ("completed", 1)


@pytest.mark.parametrize("gateway", [AND, OR])
def test_all_of_a_splits_tokens_exist_before_any_runs(start, gateway):
    flows = "start -> fork -> join -> after", "fork -> slow -> join"
    assert start(process(*flows, fork=gateway, join=gateway)).open == ["slow"]


def test_an_inclusive_join_waits_for_the_live_branches_and_sends_one_token(start):
    flows = [(f"split -> {name} -> join", f"{name}_wanted") for name in "abc"]
    model = process("start -> split", *flows, "join -> after", split=OR, join=OR)
    case = start(model, a_wanted=True, b_wanted=False, c_wanted=True)
    case.do("a")
    assert case.open == ["c"]
    case.do("c")
    assert case.open == ["after"]


@pytest.mark.parametrize("way", [{"error": "GONE"}, {"terminate": True}])
def test_an_inclusive_join_fires_once_the_other_token_has_gone_elsewhere(start, way):
    flows = "start -> split -> a -> join -> after", "split -> b -> g", ("g -> join", "false")
    inner = subprocess("start_b -> work -> end_b", end_b=way)
    nodes = {"split": OR, "join": OR, "g": XOR, "b": inner, "lost": boundary("b", error=True)}
    case = start(process(*flows, ("g -> end", DEFAULT), "lost -> end", **nodes))
    case.do("a")
    assert case.open == ["work"]
    case.do("work")
    assert case.open == ["after"]


def test_an_inclusive_join_waits_for_what_may_come_by_a_boundary_or_a_link(start, world):
    flows = "start -> split -> a -> join -> after", "split -> b -> end", "late -> jump", "land -> join"
    nodes = {"late": boundary("b", timer="1h"), "jump": throw(link="L"), "land": catch(link="L")}
    case = start(process(*flows, split=OR, join=OR, **nodes))
    case.do("a")
    assert case.open == ["b"]
    world.advance("1h")
    assert case.open == ["after"]


def test_an_inclusive_join_does_not_wait_for_a_token_that_can_reach_a_filled_flow(start):
    flows = "start -> fork -> a -> merge -> join -> after", "fork -> b -> g", ("g -> merge", "true")
    case = start(process(*flows, ("g -> join", DEFAULT), fork=AND, merge=XOR, g=XOR, join=OR))
    case.do("a")
    assert case.open == ["after", "b"]


def test_a_complex_gateway_fires_once_a_round_and_swallows_the_late_tokens(start):
    flows = [f"fork -> {name} -> two" for name in "abc"]
    two = {"kind": "complex_gateway", "activation": "activationCount >= 2"}
    case = start(process("start -> fork", *flows, "two -> after -> end", fork=AND, two=two))
    case.do("c")
    assert case.open == ["a", "b"]
    case.do("a", "after")
    assert case.open == ["b"]
    case.do("b")
    assert (case.state, case.path.count("two")) == ("completed", 1)


def test_start_and_completion_quantities(start):
    nodes = {"twice": {**PASS, "completion_quantity": 2}, "pair": {"start_quantity": 2}}
    case = start(process("start -> twice -> each -> pair", **nodes))
    case.do("each")
    assert case.open == ["each"]
    case.do("each")
    assert case.open == ["pair"]


def test_a_token_that_can_never_move_opens_an_incident(start):
    flows = "start -> g", ("g -> a -> join -> end", "true"), ("g -> b -> join", DEFAULT)
    case = start(process(*flows, g=XOR, join=AND))
    assert case.trouble == []
    case.do("a")
    assert case.trouble == [("stuck", "join")]
    assert "a token from b" in case.incidents()[0].message


RACING = process(
    "start -> race -> paid -> a",
    "race -> late -> b",
    "race -> stop -> c",
    "race -> ready -> d",
    race=RACE,
    paid={"kind": "receive_task", "message": "paid"},
    late=catch(timer="1h"),
    stop=catch(signal="stop"),
    ready=catch(condition="ready"),
)


@pytest.mark.parametrize("winner", "abcd")
def test_the_winner_at_an_event_gateway_cancels_the_others(start, world, winner):
    case = start(RACING)
    events = {
        "a": lambda: case.send("paid"),
        "b": lambda: world.advance("1h"),
        "c": lambda: case.signal("stop"),
        "d": lambda: case.set_variable("ready", True),
    }
    events.pop(winner)()
    assert case.subscriptions() == []
    for event in events.values():
        event()
    assert case.open == [winner]
