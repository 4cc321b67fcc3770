from importlib.resources import files

import pytest

from tests.analysis.drawing import TIMER, brief, found, model, scope, script, service
from workflow_engine.analysis import check
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.model import Effect


@pytest.mark.parametrize("name", ["order", "record-update", "trip"])
def test_the_examples_are_clean(name):
    source = (files("workflow_engine") / "examples" / f"{name}.yaml").read_text(encoding="utf-8")
    assert check(ProcessDefinition.from_yaml(source)) == []


def test_handlers_are_checked_only_against_a_given_registry():
    definition = model("start -> a -> end", a=service("mail.snd"))
    assert found(definition, "unknown_handler") == []
    assert found(definition, "unknown_handler", handlers={"mail.snd": Effect.ONCE}) == []
    (problem,) = found(definition, "unknown_handler", handlers={"mail.send": Effect.ONCE})
    assert (problem.severity, problem.element) == ("warning", "a")
    assert "Did you mean 'mail.send'?" in problem.message


def decision(*conditions, gateway="xor", **keys):
    chains = (f"{gateway} -[{condition}]-> end{n}" for n, condition in enumerate(conditions))
    return model(f"start -> a -> {gateway}", *chains, **keys)


@pytest.mark.parametrize(
    ("conditions", "example"),
    [
        (["x > 10", "x < 10"], "x is 10"),
        (["x <= 5", "x >= 6"], "x is 5.5"),
        (["x < -1", "3 < x"], "x is -1"),
        (["x in [0..5]", "x > 5"], "x is -1"),
        (['s = "a"', 's in ("b", "c")'], "s is anything else"),
        (["a and b", "not(a)"], "a is true and b is false"),
        (["order.total between 1 and 9", "order.total < 1"], "order.total is 10"),
        (['d < date("2026-03-01")', 'd > @"2026-03-01"'], "d is 2026-03-01"),
        (["x = null"], "x is anything else"),
    ],
)
def test_gaps(conditions, example):
    (problem,) = found(decision(*conditions), "condition_gap", "overlapping_conditions")
    assert (problem.code, problem.element) == ("condition_gap", "xor")
    assert f"when {example}," in problem.message


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        (["x >= 10", "x <= 10"], "x is 10. The first one wins, and the process goes to 'end0'"),
        (
            ["x > 100", "x > 1000", "else"],
            "x is 1001. The first one wins, so the flow to 'end1' is never taken",
        ),
        (['s != "a"', 's != "b"'], "s is anything else"),
        (["x > 1 and vip", "x < 5", "else"], "x is 2 and vip is true"),
    ],
)
def test_overlaps(conditions, words):
    (problem,) = found(decision(*conditions), "condition_gap", "overlapping_conditions", "dead_element")
    assert problem.code == "overlapping_conditions"
    assert words in problem.message


@pytest.mark.parametrize(
    "conditions",
    [
        ["x > 10", "x <= 10"],
        ["ok", "not(ok)"],
        ["ok = true", "ok = false"],
        ["x = null", "x != null"],
        ['s = "a"', 's != "a"'],
        ["x > 10", "else"],
        ["x > 10", "vip", "else"],
        ["x > limit", "x < limit"],
        ["count(xs) > 1", "count(xs) = 0"],
        ["o = null", "o.total > 1", "o.total <= 1"],
    ],
)
def test_conditions_that_are_fine_or_beyond_judging(conditions):
    assert found(decision(*conditions), "condition_gap", "overlapping_conditions") == []


def test_a_flow_without_a_condition_hides_those_after_it():
    (problem,) = found(model("start -> xor -> a", "xor -> b", "xor -[else]-> c"), "missing_condition")
    assert problem.element == "xor.a"
    assert "never goes to 'b' or 'c'" in problem.message
    assert found(model("start -> xor -[x]-> a", "xor -> b"), "missing_condition", "condition_gap") == []


def test_inclusive_conditions_may_overlap_but_not_leave_a_gap():
    problems = found(decision("x > 1", "x > 2", gateway="or"), "condition_gap", "overlapping_conditions")
    assert brief(problems) == [("warning", "condition_gap", "or")]


def test_a_gap_respects_what_a_variable_can_hold():
    def asked(**field):
        return {"kind": "user_task", "form": [{"name": "x", "required": True, **field}]}

    either = ('x = "a"', 'x = "b"')
    assert not found(decision(*either, a=asked(type="choice", choices=["a", "b"])), "condition_gap")
    (problem,) = found(decision(*either, a=asked(type="choice", choices=["a", "b", "c"])), "condition_gap")
    assert not found(decision("x in [0..5]", "x > 5", a=asked(type="number", min=0)), "condition_gap")
    integer = {"variables": [{"name": "x", "type": "integer"}]}
    assert not found(decision("x <= 5", "x >= 6", top=integer), "condition_gap")
    assert problem.element == "xor"


def test_a_misspelt_variable_is_reported_once_with_the_nearest_name():
    definition = decision("amout > 1", "amout <= 1", top={"variables": [{"name": "amount"}]})
    (problem,) = found(definition, "unset_variable")
    assert problem.element == "xor.end0"
    assert "Did you mean 'amount'?" in problem.message


@pytest.mark.parametrize(
    ("before", "is_set"),
    [
        (service(), True),
        (service(outputs={"x": "=result.value"}), True),
        (service(outputs={"y": "=x"}), False),
        ({"kind": "user_task"}, True),
        ({"kind": "user_task", "form": [{"name": "x"}]}, True),
        ({"kind": "user_task", "form": [{"name": "y"}]}, False),
        ({"kind": "catch", "message": "m"}, True),
        ({"kind": "catch", **TIMER}, False),
        (script("1", "x"), True),
        (scope("b", b=script("1", "x")), True),
        ({**scope("b", b=script("1", "x")), "variables": [{"name": "x"}]}, False),
    ],
)
def test_what_sets_a_variable(before, is_set):
    assert bool(found(decision("x = 1", "else", a=before), "unset_variable")) is not is_set


def test_a_task_that_may_set_anything_excuses_only_what_follows_it():
    definition = model("start -> a -> b -> end", a=service(inputs={"to": "=early"}), b=script("late", "x"))
    (problem,) = found(definition, "unset_variable")
    assert "'early'" in problem.message


def test_names_that_the_engine_provides_need_no_setting():
    each = {"items": "[1, 2]", "as": "row", "until": "nrOfCompletedInstances > 1"}
    inside = scope("b", b=script("[row, loopCounter, given, [{price: 1}][price > 0]]", "x"))
    definition = model("start -> a -> end", a={**inside, "for_each": each, "inputs": {"given": 1}})
    assert found(definition, "unset_variable") == []


FORK = ("start -> and1 -> a -> and2 -> c -> end", "and1 -> b -> and2")


@pytest.mark.parametrize(
    ("definition", "elements"),
    [
        (model(*FORK, a=script("1", "x"), b=script("2", "x")), ["b"]),
        (model(*FORK, a=script("1", "x"), b=scope("d", d=service(outputs={"x": "=result"}))), ["d"]),
        (model(*FORK, a=script("1", "x"), c=script("2", "x")), []),
        (model(*FORK, a=script("1", "x"), b=script("1", "x")), []),
        (model(*FORK, a=script("x + 1", "x"), b=script("x + 2", "x")), []),
        (
            model(
                *FORK, a=script("1", "x"), b={**scope("d", d=script("2", "x")), "variables": [{"name": "x"}]}
            ),
            [],
        ),
        (model("start -> xor -[y]-> a", "xor -[else]-> b", a=script("1", "x"), b=script("2", "x")), []),
        (model("start -> or -[y > 1]-> a", "or -[y < 1]-> b", a=script("1", "x"), b=script("2", "x")), []),
        (model("start -> or -[y]-> a", "or -[z]-> b", a=script("1", "x"), b=script("2", "x")), ["b"]),
        (model("start -> a", a={**script("loopCounter", "x"), "for_each": {"count": 2}}), ["a"]),
        (
            model(
                "start -> a", a={**script("loopCounter", "x"), "for_each": {"count": 2, "sequential": True}}
            ),
            [],
        ),
    ],
)
def test_parallel_writes(definition, elements):
    assert [problem.element for problem in found(definition, "parallel_write")] == elements


MESSAGE = {"kind": "catch", "message": "paid"}
RECEIVE = {"kind": "receive_task", "message": "paid"}


@pytest.mark.parametrize(
    ("definition", "elements"),
    [
        (model("start -> a -> end", a=MESSAGE), ["a"]),
        (model("start -> a -> end", a=RECEIVE), ["a"]),
        (model("start -> a -> end", a={"kind": "user_task"}), []),
        (model("start -> a -> end", "late -> end", a=RECEIVE, late={"attached_to": "a", **TIMER}), []),
        (
            model(
                "start -> sub", "late -> end", sub=scope("a", a=MESSAGE), late={"attached_to": "sub", **TIMER}
            ),
            [],
        ),
        (model("start -> race -> a", "race -> b", a=MESSAGE, b={"kind": "catch", "signal": "s"}), ["race"]),
        (model("start -> race -> a", "race -> b", a=MESSAGE, b={"kind": "catch", **TIMER}), []),
        (
            model(
                "start -> and -> a",
                "and -> b -> end",
                a=MESSAGE,
                b={"kind": "catch", **TIMER},
                end={"terminate": True},
            ),
            [],
        ),
        (model("start -> a -> end", a=MESSAGE, end={"terminate": True}), ["a"]),
    ],
)
def test_waits_without_a_timeout(definition, elements):
    assert [problem.element for problem in found(definition, "no_timeout")] == elements


def booking(first, **more):
    inside = scope(
        "start2 -> a -> b -> end2",
        "declined -> end3",
        a=first,
        b=service("charge"),
        declined={"attached_to": "b", "error": "DECLINED"},
        end3={"cancel": True},
        **more,
    )
    cancelled = {"attached_to": "deal", "cancel": True}
    return model(
        "start -> deal -> end",
        "cancelled -> end",
        deal={"kind": "transaction", **inside},
        cancelled=cancelled,
    )


def test_an_effect_before_a_cancellation_needs_compensation():
    def exposed(definition, **handlers):
        return [problem.element for problem in found(definition, "no_compensation", handlers=handlers)]

    assert exposed(booking(service())) == ["a"]
    assert exposed(booking(scope("inner", inner=service()))) == ["inner"]
    assert exposed(booking(service(compensated_by="undo"), undo=service())) == []
    assert exposed(booking(service(effect="none"))) == []
    assert exposed(booking(service()), work=Effect.NONE) == []
    assert exposed(booking(service(effect="none")), work=Effect.ONCE) == ["a"]


def stage(*requires):
    return service(inputs={}, outputs={}, accept="result.ok", requires=list(requires))


CHOICE = ("start -> xor -[x]-> a -> c -> end", "xor -[else]-> b -> c")


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (model("start -> a -> b -> end", a=stage(), b=stage("a")), []),
        (model(*FORK, a=stage(), b=stage("a")), []),
        (model("start -> sub -> b", sub=scope("a", a=stage()), b=stage("a")), []),
        (model("start -> a -> b -> end", a=stage("b"), b=stage()), [("error", "a")]),
        (
            model("start -> a -> b -> xor -[x]-> a", "xor -[else]-> end", a=stage("b"), b=stage()),
            [("error", "a")],
        ),
        (model(*FORK, a=stage("c"), c=stage()), [("error", "a")]),
        (model(*CHOICE, a=stage(), b=stage("a")), [("error", "b")]),
        (model(*CHOICE, a=stage(), c=stage("a")), [("warning", "c")]),
    ],
)
def test_requirements(definition, expected):
    assert [(p.severity, p.element) for p in found(definition, "unmet_requirement")] == expected


def test_stages_that_require_each_other_are_one_error():
    problems = check(model(*FORK, a=stage("b"), b=stage("a")))
    assert [problem.severity for problem in problems] == ["error"]


def test_completion():
    def findings(name, *chains):
        return found(model(*chains, top={"completion": [name]}, **{name: stage()}), "unmet_completion")

    assert findings("c", *CHOICE) == []
    (skipped,) = findings("a", *CHOICE)
    assert (skipped.severity, skipped.trace[-5:]) == ("warning", ("b", "b.c", "c", "c.end", "end"))
    (never,) = findings("a", "start -> xor -[false]-> a -> end", "xor -[else]-> end")
    assert never.severity == "error"


def test_a_decision_that_is_not_deployed_is_named_where_the_deployed_ones_are_known():
    definition = model("start -> a -> end", a={"kind": "business_rule_task", "decision": "discont"})
    assert check(definition) == check(definition, decisions={"discont"}) == []
    (problem,) = check(definition, decisions={"discount"})
    assert (problem.severity, problem.code, problem.element) == ("warning", "unknown_decision", "a")
    assert "Did you mean 'discount'?" in problem.message


def test_a_path_that_stops_short_of_an_end_event():
    forgotten = model(
        "start -> a -> xor", "xor -[x]-> end", "xor -[else]-> b", late={"attached_to": "a", **TIMER}
    )
    assert sorted(brief(found(forgotten, "loose_end"))) == [
        ("warning", "loose_end", "b"),
        ("warning", "loose_end", "late"),
    ]


@pytest.mark.parametrize(
    "definition",
    [
        model("start -> a -> b"),
        model("start -> a -> end", a=scope("start1 -> inner")),
        model("start -> a -> end", a={"compensated_by": "undo"}, undo={}),
        model(
            "start -> go", "to -> end", go={"kind": "throw", "link": "L"}, to={"kind": "catch", "link": "L"}
        ),
        model(
            "start -> a",
            "oops -> end",
            a=scope("start1 -> end1", end1={"error": "E"}),
            oops={"attached_to": "a", "error": "E"},
        ),
    ],
    ids=["no end events", "none on that level", "compensation", "link", "never ends normally"],
)
def test_steps_that_need_no_outgoing_flow(definition):
    assert found(definition, "loose_end") == []
