import pytest

from tests.core.models import AND, process, script, service, subprocess
from workflow_engine import WorkflowError


def test_a_required_variable_holds_back_the_task_that_takes_it_and_nothing_else(start):
    top = {"variables": [{"name": "amount", "required": True}, {"name": "unit", "default_value": "EUR"}]}
    case = start(
        process("start -> fork -> pay", "fork -> other", fork=AND, pay={"inputs": {"a": "=amount"}}, top=top)
    )
    assert (case.values, case.snapshot().unfilled) == ({"amount": None, "unit": "EUR"}, ["amount"])
    assert (case.open, case.stages()["pay"].state) == (["other"], "blocked")
    assert "amount is still to be filled in" in case.stages()["pay"].reasons[0]
    case.set_variable("amount", 5)
    assert case.open == ["other", "pay"]


def test_a_write_goes_to_the_nearest_scope_that_has_the_name(start):
    keys = {
        "variables": [{"name": "own"}],
        "inputs": {"given": "=shared + 1"},
        "outputs": {"out": "=own + given"},
    }
    case = start(
        process("start -> sub -> rest", sub=subprocess("start_1 -> work", keys=keys)), shared=1, own=0
    )
    case.do("work", own=10, given=20, shared=30, new=40)
    assert case.values == {"own": 0, "shared": 30, "new": 40, "out": 30}


def test_a_tasks_results_skip_its_own_inputs(start, world):
    world.handle("double", lambda task: {"n": task.inputs["n"] * 2})
    case = start(process("start -> double", double=service("double", inputs={"n": "=n + 1", "only": 1})), n=1)
    assert case.values == {"n": 4}


def test_without_mappings_a_task_gets_all_and_its_result_is_merged(start, world):
    world.handle("work", lambda task: {"b": 2, "c": 3})
    nodes = {"whole": service("work"), "part": service("work", inputs={}, outputs={"d": "=result.c + b"})}
    case = start(process("start -> whole -> part", **nodes), a=1)
    assert [task.inputs for task in world.calls] == [{"a": 1}, {}]
    assert case.values == {"a": 1, "b": 2, "c": 3, "d": 5}


def test_a_looping_subprocess_hands_its_outputs_past_its_own_locals(start):
    keys = {"inputs": {"n": "=n"}, "outputs": {"n": "=n"}, "loop": {"while": "n < 3", "max": 10}}
    case = start(
        process("start -> sub", sub=subprocess("start_1 -> up", up=script("n", "n + 1"), keys=keys)), n=0
    )
    assert (case.values, case.path.count("up")) == ({"n": 3}, 3)


def test_parallel_branches_keep_each_others_writes(start):
    case = start(process("start -> fork -> a", "fork -> b", fork=AND), x=0, y=0)
    case.do("a", x=1)
    case.do("b", y=2)
    assert case.values == {"x": 1, "y": 2}


def test_each_change_is_a_version_with_its_author_and_an_equal_value_is_none(start):
    case = start(process("start -> work"), n=1)
    for value, actor in [(1.0, "same"), (True, "ann"), (2, "bob")]:
        case.set_variable("n", value, actor=actor)
    assert [(e.data["version"], e.actor) for e in case.seen("variable.set")] == [
        (1, None),
        (2, "ann"),
        (3, "bob"),
    ]
    with pytest.raises(WorkflowError, match="version 3, not 2"):
        case.set_variable("n", 9, expected_version=2)
    assert case.values == {"n": 2}
