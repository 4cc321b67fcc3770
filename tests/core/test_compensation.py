import pytest

from tests.core.models import (
    AND,
    DEFAULT,
    PASS,
    XOR,
    boundary,
    on_event,
    process,
    script,
    service,
    subprocess,
    throw,
    transaction,
)
from workflow_engine import TaskRefused

UNDO = throw(compensate=True)


def undoable(*names, node=PASS, undo=None):
    """Each name is an activity, and `undo_NAME` its handler: by default a user task."""
    return {n: {**node, "compensated_by": f"undo_{n}"} for n in names} | {
        f"undo_{n}": undo or {} for n in names
    }


def undone(case):
    return [node for node in case.path if node.startswith("undo_")]


def test_handlers_run_one_at_a_time_in_reverse_order_of_completion(start):
    flows = "start -> fork -> a -> join -> back -> after", "fork -> b -> join"
    case = start(process(*flows, fork=AND, join=AND, back=UNDO, **undoable("a", "b", node={})))
    case.do("b", "a")
    assert (case.open, case.states("a"), case.states("b")) == (["undo_a"], ["compensating"], ["completed"])
    case.do("undo_a")
    assert (case.open, case.states("a")) == (["undo_b"], ["compensated"])
    case.do("undo_b")
    assert case.open == ["after"]


def test_each_completion_is_undone_once_on_the_variables_as_they_stood(start, world):
    world.handle("undo")
    flows = "start -> up -> g", ("g -> up", "n < 3"), ("g -> reset -> back -> again -> end", DEFAULT)
    nodes = undoable("up", node=script("n", "n + 1"), undo=service("undo"))
    case = start(process(*flows, g=XOR, reset=script("n", "0"), back=UNDO, again=UNDO, **nodes), n=0)
    assert [task.inputs["n"] for task in world.calls] == [3, 2, 1]
    assert len({task.idempotency_key for task in world.calls}) == 3
    assert (case.state, case.values) == ("completed", {"n": 0})


def test_a_failed_handler_holds_the_earlier_ones_back_and_keeps_its_key(start, world):
    def refuse(task):
        raise TaskRefused("closed")

    world.handle("undo", refuse)
    case = start(
        process("start -> a -> b -> back", back=UNDO, **undoable("a"), **undoable("b", undo=service("undo")))
    )
    assert (case.trouble, case.open) == ([("task_failed", "undo_b")], [])
    world.handle("undo")
    case.retry("undo_b")
    assert case.open == ["undo_a"]
    assert world.calls[0].idempotency_key == world.calls[1].idempotency_key


def test_a_throw_can_name_one_activity(start):
    nodes = undoable("a", "b", "c", undo=PASS)
    case = start(
        process(
            "start -> a -> b -> c -> one -> end", one=throw(compensate="b"), end={"compensate": True}, **nodes
        )
    )
    assert undone(case) == ["undo_b", "undo_c", "undo_a"]


def test_a_subprocess_without_a_handler_undoes_what_it_holds_in_its_place_in_the_order(start):
    inner = subprocess("start_1 -> b -> c", **undoable("b", "c", undo=PASS))
    case = start(
        process("start -> a -> sub -> d -> back", sub=inner, back=UNDO, **undoable("a", "d", undo=PASS))
    )
    assert undone(case) == ["undo_d", "undo_c", "undo_b", "undo_a"]


def test_a_subprocess_with_a_handler_decides_itself_and_sees_its_locals(start):
    handler = on_event(
        "start_2 -> undo_own -> only_b",
        start_2={"compensate": True},
        only_b=throw(compensate="b"),
        undo_own=script("seen", "local"),
    )
    inner = subprocess(
        "start_1 -> b -> c", handler=handler, keys={"inputs": {"local": 7}}, **undoable("b", "c", undo=PASS)
    )
    case = start(process("start -> sub -> back", sub=inner, back=UNDO))
    assert (undone(case), case.values) == (["undo_own", "undo_b"], {"seen": 7})


def test_a_throw_reaches_neither_outwards_nor_into_what_still_runs(start):
    running = subprocess("start_1 -> b -> rest", **undoable("b", undo=PASS))
    throwing = subprocess("start_2 -> inner_back", inner_back=UNDO)
    flows = "start -> a -> fork -> running", "fork -> throwing -> pause -> back"
    case = start(
        process(*flows, fork=AND, running=running, throwing=throwing, back=UNDO, **undoable("a", undo=PASS))
    )
    assert undone(case) == []
    case.do("pause")
    assert undone(case) == ["undo_a"]


def test_an_error_event_subprocess_undoes_the_work_of_its_scope(start):
    handler = on_event("start_1 -> back", start_1={"error": "E"}, back=UNDO)
    case = start(process("start -> a -> end", end={"error": "E"}, handler=handler, **undoable("a")))
    assert case.open == ["undo_a"]


@pytest.mark.parametrize("finished", [2, 3])
def test_the_finished_iterations_are_undone_together_as_one_step(start, finished):
    nodes = undoable("a") | undoable("each", node={"for_each": {"count": 3}})
    case = start(
        process(
            "start -> a -> each -> back",
            "stop -> back",
            stop=boundary("each", message="stop"),
            back=UNDO,
            **nodes,
        )
    )
    case.do(*["each"] * finished)
    case.send("stop")
    assert case.open == ["undo_each"] * finished
    case.do(*case.open)
    assert case.open == ["undo_a"]


@pytest.mark.parametrize(("outcome", "left"), [("succeeded", "undo_book"), ("failed", "undo_a")])
def test_an_unknown_outcome_holds_compensation_back_until_it_is_settled(start, world, outcome, left):
    nodes = undoable("a") | undoable("book", node=service("book"))
    case = start(
        process("start -> a -> book", "late -> back", late=boundary("book", timer="1h"), back=UNDO, **nodes)
    )
    (call,) = world.engine.jobs.fetch(["book"], "worker")
    world.advance("1h")
    assert case.open == []
    case.settle(call.attempt_id, outcome, "Asked the hotel")
    assert case.open == [left]


def test_a_compensation_that_is_cancelled_does_not_show_as_running(start):
    case = start(process("start -> a -> back", back=UNDO, **undoable("a")))
    case.terminate()
    assert case.states("a") == ["completed"]


def cancellable(inner):
    return process("start -> deal -> done", "off -> cancelled", deal=inner, off=boundary("deal", cancel=True))


@pytest.mark.parametrize("nodes", [{"a": PASS}, undoable("a", undo=PASS), undoable("a")])
def test_a_cancel_end_cancels_then_compensates_then_leaves_by_the_boundary(start, nodes):
    flows = "start_1 -> a -> fork -> other", "fork -> decide -> end_1"
    case = start(cancellable(transaction(*flows, fork=AND, end_1={"cancel": True}, **nodes)))
    case.do("decide")
    if nodes.get("undo_a") == {}:
        assert case.open == ["undo_a"]
        case.do("undo_a")
    assert (case.open, undone(case)) == (["cancelled"], list(nodes)[1:])
    assert case.states("deal") == case.states("other") == ["cancelled"]


def test_cancelling_undoes_the_work_of_subprocesses_that_still_run(start):
    beside = subprocess("start_2 -> a -> rest", **undoable("a", undo=PASS))
    around = subprocess("start_3 -> pause -> b -> end_3", end_3={"cancel": True}, **undoable("b", undo=PASS))
    case = start(
        cancellable(
            transaction("start_1 -> fork -> beside", "fork -> around", fork=AND, beside=beside, around=around)
        )
    )
    case.do("pause")
    assert (sorted(undone(case)), case.open) == (["undo_a", "undo_b"], ["cancelled"])


def test_cancelling_one_iteration_of_a_transaction_undoes_them_all(start):
    flows = "start_1 -> a -> decide -> g", ("g -> end_ok", "ok"), ("g -> end_off", DEFAULT)
    keys = {"for_each": {"count": 3}}
    case = start(
        cancellable(
            transaction(*flows, g=XOR, end_off={"cancel": True}, keys=keys, **undoable("a", undo=PASS))
        )
    )
    case.do("decide", ok=True)
    case.do("decide", ok=False)
    assert (undone(case), case.open) == (["undo_a"] * 3, ["cancelled"])


@pytest.mark.parametrize(("begun", "calls"), [(False, 1), (True, 0)])
def test_a_handler_that_was_cancelled_runs_again_unless_it_may_have_acted(start, world, begun, calls):
    flows = "start_1 -> a -> fork -> back", "fork -> decide -> end_1"
    nodes = undoable("a", undo=service("undo"))
    case = start(cancellable(transaction(*flows, fork=AND, back=UNDO, end_1={"cancel": True}, **nodes)))
    if begun:
        world.engine.jobs.fetch(["undo"], "worker")
    case.do("decide")
    world.handle("undo")
    world.work()
    assert (len(world.calls), case.open) == (calls, ["cancelled"])


def test_an_error_leaves_a_transaction_without_compensation(start):
    inner = transaction("start_1 -> a -> end_1", end_1={"error": "E"}, **undoable("a"))
    case = start(
        process(
            "start -> deal",
            "hazard -> back -> after",
            deal=inner,
            hazard=boundary("deal", error="E"),
            back=UNDO,
        )
    )
    assert case.open == ["after"]
