import pytest

from tests.analysis.drawing import TIMER, brief, found, model, scope, service
from workflow_engine.analysis import check

RUNS = ("deadlock", "unsynchronised", "dead_element", "endless_loop", "search_incomplete")
CHOICE_INTO_JOIN = ("start -> xor -[x > 1]-> a -> and -> end", "xor -[else]-> b -> and")
FORK = ("start -> and1 -> a -> and2 -> end", "and1 -> b -> and2")


def wide(split, join, ways, condition=lambda way: "", branch="t{0}"):
    return [
        f"start -> {split}",
        f"{join} -> end",
        *(f"{split} -{condition(way)}> {branch.format(way)} -> {join}" for way in range(ways)),
    ]


def test_a_choice_into_a_parallel_join_is_an_error_with_its_run():
    labels = {"xor": {"label": "Large?"}, "and": {"label": "Both\ndone"}, "b": {"label": "Skip"}}
    (problem,) = found(model(*CHOICE_INTO_JOIN, **labels), *RUNS)
    assert (problem.severity, problem.code, problem.element) == ("error", "deadlock", "and")
    assert problem.trace == ("start", "start.xor", "xor", "xor.a", "a", "a.and", "and")
    assert "stuck at 'Both done': it waits for 'Skip', but 'Large?' takes only one" in problem.message
    assert problem.line


def test_gateways_without_a_label_are_named_by_their_place():
    split, join = "Gateway_0a1b2c3", "Gateway_1dxbgpo"
    definition = model(
        f"start -> check -> {split} -[x]-> pack -> {join} -> ship",
        f"{split} -[else]-> skip -> {join}",
        **{split: {"kind": "exclusive_gateway"}, join: {"kind": "parallel_gateway"}},
    )
    (problem,) = found(definition, *RUNS)
    assert problem.message.startswith(
        "The process can get stuck at the parallel gateway before 'ship': it waits for 'skip', "
        "but the exclusive gateway after 'check' takes only one of its flows."
    )


DEADLOCKS = {
    "behind another decision": (
        model("start -> xor1 -[y]-> xor -[x]-> a -> and -> end", "xor -[else]-> and", "xor1 -[else]-> end2"),
        "error",
        "takes only one",
    ),
    "a branch that may end early": (
        model("start -> and1 -> a -> and -> end", "and1 -> xor -[x]-> and", "xor -[else]-> end2"),
        "error",
        "takes only one",
    ),
    "a branch that may be interrupted": (
        model(
            "start -> and1 -> a -> and -> end",
            "and1 -> b -> and",
            "late -> end2",
            late={"attached_to": "b", **TIMER},
        ),
        "error",
        "'b' can be interrupted by 'late'",
    ),
    "a race into a join": (
        model(
            "start -> race -> a -> and -> end",
            "race -> b -> and",
            a={"kind": "catch", "message": "m"},
            b={"kind": "catch", **TIMER},
        ),
        "error",
        "takes only one",
    ),
    "a boundary event that need not happen": (
        model(
            "start -> a -> and -> end",
            "late -> and",
            late={"attached_to": "a", "interrupting": False, **TIMER},
        ),
        "error",
        "'a' can finish without 'late'",
    ),
    "a loop that comes back through a join": (
        model("start -> and -> a -> xor -[x]-> and", "xor -[else]-> end"),
        "error",
        "only after",
    ),
    "a loop into one branch only": (
        model("start -> and1 -> a -> and -> xor -[else]-> end", "and1 -> b -> and", "xor -[x]-> a"),
        "error",
        "waits for 'b'",
    ),
    "alternative start events": (
        model("start -> and -> end", "start2 -> and", start2={"message": "m"}),
        "error",
        "nothing starts that branch",
    ),
    "an inclusive split": (
        model("start -> or -[x]-> a -> and -> end", "or -[y]-> b -> and"),
        "error",
        "does not always take all",
    ),
    "through a link": (
        model(
            "start -> xor -[x]-> go",
            "arrive -> and -> end",
            "xor -[else]-> and",
            go={"kind": "throw", "link": "l"},
            arrive={"kind": "catch", "link": "l"},
        ),
        "error",
        "takes only one",
    ),
    "too few tokens": (
        model("start -> and -> end", **{"and": {"kind": "task", "start_quantity": 2}}),
        "error",
        "2 tokens",
    ),
    "too many tokens": (
        model("start -> and1 -> a -> and -> end", "and1 -> and", a={"completion_quantity": 2}),
        "error",
        "extra token",
    ),
    "an activation that is out of reach": (
        model(
            *CHOICE_INTO_JOIN, **{"and": {"kind": "complex_gateway", "activation": "activationCount >= 2"}}
        ),
        "error",
        "activationCount >= 2",
    ),
    "two decisions that have to agree": (
        model(
            "start -> xor1 -[x]-> and1 -> a -> and -> end",
            "and1 -> b -> xor2 -[x]-> and",
            "xor1 -[else]-> b",
            "xor2 -[else]-> end2",
        ),
        "warning",
        "Depending on the data",
    ),
    "two conditions that have to agree": (
        model("start -> or -[x]-> a -> and -> end", "or -[y]-> b -> and", "or -[else]-> end2"),
        "warning",
        "Depending on the data",
    ),
}


@pytest.mark.parametrize(("definition", "severity", "words"), DEADLOCKS.values(), ids=DEADLOCKS)
def test_deadlocks(definition, severity, words):
    problems = found(definition, *RUNS)
    assert brief(problems) == [(severity, "deadlock", "and")]
    assert words in problems[0].message


def test_only_the_join_that_causes_a_deadlock_is_named():
    definition = model(
        "start -> and1 -> xor -[x]-> and2 -> and3 -> end", "xor -[else]-> a -> and2", "and1 -> and3"
    )
    assert brief(found(definition, *RUNS)) == [("error", "deadlock", "and2")]


def test_the_run_to_a_deadlock_in_a_subprocess_begins_at_the_top():
    (problem,) = found(model("start0 -> sub -> end0", sub=scope(*CHOICE_INTO_JOIN)), *RUNS)
    assert problem.trace[:4] == ("start0", "start0.sub", "sub", "start")
    assert problem.trace[-1] == "and"


def test_a_deadlock_in_an_event_subprocess_is_found():
    handler = {"kind": "event_subprocess", **scope(*CHOICE_INTO_JOIN, start={"message": "m"})}
    assert brief(found(model("start0 -> end0", handler=handler), *RUNS)) == [("error", "deadlock", "and")]


UNSYNCHRONISED = {
    "an exclusive merge": (("start -> and -> a -> xor -> c -> end", "and -> b -> b2 -> xor"), "xor"),
    "two flows into a task": (("start -> and -> a -> c -> end", "and -> b -> c"), "c"),
    "two flows out of a task": (("start -> a -> b -> c -> end", "a -> c"), "c"),
    "overlapping conditional flows": (("start -> a -[x > 1]-> b -> c -> end", "a -[x > 2]-> c"), "c"),
    "both branches loop back": (
        (
            "start -> c -> and -> xor1 -[x]-> c",
            "and -> xor2 -[y]-> c",
            "xor1 -[else]-> end",
            "xor2 -[else]-> end",
        ),
        "c",
    ),
    "later merges are only effects": (
        ("start -> and -> a -> c -> xor1 -[x]-> d -> xor2 -> end", "and -> c", "xor1 -[else]-> xor2"),
        "c",
    ),
}


@pytest.mark.parametrize(("chains", "merge"), UNSYNCHRONISED.values(), ids=UNSYNCHRONISED)
def test_steps_that_run_twice(chains, merge):
    problems = found(model(*chains), *RUNS)
    assert brief(problems) == [("warning", "unsynchronised", merge)]
    assert "'c' and whatever follows can run twice" in problems[0].message


REMINDER = {"attached_to": "a", "interrupting": False, **TIMER}
SOUND = {
    "a fork and its join": model(*FORK),
    "branches that share an end": model("start -> and -> a -> end", "and -> b -> end"),
    "conditional flows that exclude each other": model(
        "start -> a -[x > 1]-> b -> c -> end", "a -[x <= 1]-> c"
    ),
    "opposite conditions on two unknowns": model("start -> a -[x > y]-> b -> c -> end", "a -[y >= x]-> c"),
    "a condition and its negation": model("start -> a -[odd(x)]-> b -> c -> end", "a -[not(odd(x))]-> c"),
    "equal conditions into a parallel join": model(
        "start -> or -[x > 1]-> a -> and -> end", "or -[1 < x]-> and"
    ),
    "an inclusive join whose token may die": model(
        "start -> and -> a -> or -> end", "and -> b -> or", "late -> end2", late={"attached_to": "b", **TIMER}
    ),
    "a way out that terminates": model(
        *FORK, "late -> end2", late={"attached_to": "b", **TIMER}, end2={"terminate": True}
    ),
    "a way out that throws": model(
        *FORK, "late -> end2", late={"attached_to": "b", **TIMER}, end2={"error": "E"}
    ),
    "a terminate end that may come first": model(
        "start -> and -> a -> b -> c -> end", "and -> end2", end2={"terminate": True}
    ),
    "a fork and join that a terminate end may overtake": model(
        "start -> and -> end",
        "and -> and1 -> a -> and2 -> c -> end2",
        "and1 -> b -> and2",
        end={"terminate": True},
    ),
    "an endless loop beside a terminate end": model(
        "start -> and -> a -> a2 -> a", "and -> b -> b2 -> b3 -> end", end={"terminate": True}
    ),
    "a side branch in each round": model(
        "start -> a -> and -> xor -[x]-> a",
        "xor -[else]-> end",
        "and -> xor2 -[y]-> b -> c -> end2",
        "xor2 -[else]-> c",
    ),
    "reminders that share a step": model(
        "start -> a -> end", "soon -> remind -> end2", "late -> remind", soon=REMINDER, late=REMINDER
    ),
    "quantities that match": model(
        "start -> a -> b -> end", a={"completion_quantity": 3}, b={"start_quantity": 3}
    ),
    "a start quantity as a join": model(
        "start -> and -> a -> xor -> c -> end", "and -> xor", c={"start_quantity": 2}
    ),
    "an escalation that always comes": model(
        "start -> sub -> and -> end",
        "told -> and",
        sub=scope("start2 -> tell -> end2", tell={"kind": "throw", "escalation": "E"}),
        told={"attached_to": "sub", "interrupting": False, "escalation": "E"},
    ),
    "a subprocess that always throws, over a list that may be empty": model(
        "start -> sub -> a -> end",
        "failed -> end",
        sub={**scope("start2 -> end2", end2={"error": "E"}), "for_each": {"items": "faults"}},
        failed={"attached_to": "sub", "error": "E"},
    ),
    "an error that a handler may raise": model(
        "start -> sub -> end",
        "failed -> end",
        sub=scope("start2 -> a -> end2", a=service()),
        failed={"attached_to": "sub", "error": "E"},
    ),
    "twenty reminders on one task": model(
        "start -> a -> end",
        *(f"late{n} -> remind{n} -> end" for n in range(20)),
        **{f"late{n}": REMINDER for n in range(20)},
    ),
    "thirty parallel loops": model(
        *wide("and1", "and2", 30, branch="t{0} -> xor{0} -[else]-> u{0}"),
        *(f"xor{n} -[x]-> t{n}" for n in range(30)),
    ),
    "thirty inclusive branches": model(*wide("or1", "or2", 30, lambda way: f"[x{way}]-")),
    "thirty branches that may terminate": model(
        *wide("and1", "and2", 30),
        *(f"late{n} -> clean_up" for n in range(30)),
        "clean_up -> end2",
        **{f"late{n}": {"attached_to": f"t{n}", **TIMER} for n in range(30)},
        end2={"terminate": True},
    ),
}


@pytest.mark.parametrize("definition", SOUND.values(), ids=SOUND)
def test_sound_models_raise_no_alarm(definition):
    assert found(definition, *RUNS) == []


def test_an_escalation_end_saves_a_join_only_if_it_interrupts():
    def findings(interrupting):
        inside = scope(*FORK, "late -> end2", late={"attached_to": "b", **TIMER}, end2={"escalation": "E"})
        told = {"attached_to": "sub", "escalation": "E", "interrupting": interrupting}
        return brief(found(model("start0 -> sub -> end0", "told -> end3", sub=inside, told=told), *RUNS))

    assert findings(True) == []
    assert findings(False) == [("error", "deadlock", "and2")]


DEAD = {
    "a false condition": (
        model("start -> xor -[false]-> a -> b -> end", "xor -[else]-> end"),
        "a",
        "conditions",
    ),
    "a contradiction": (
        model("start -> xor -[x > 5 and x < 3]-> end", "xor -[else]-> a -> end"),
        "xor.end",
        "never taken",
    ),
    "a subprocess that always throws": (
        model(
            "start -> sub -> a -> end",
            "failed -> end",
            sub=scope("start2 -> end2", end2={"error": "E"}),
            failed={"attached_to": "sub", "error": "E"},
        ),
        "a",
        "never ends normally",
    ),
    "an error that nothing throws": (
        model(
            "start -> sub -> end",
            "failed -> a -> end",
            sub=scope("start2 -> end2"),
            failed={"attached_to": "sub", "error": "E"},
        ),
        "failed",
        "nothing throws",
    ),
    "a join that a terminate end hides": (
        model(
            "start -> and0 -> xor -[x]-> a -> and -> end",
            "xor -[else]-> and",
            "and0 -> b -> b2 -> b3 -> b4 -> b5 -> end2",
            end2={"terminate": True},
        ),
        "and",
        "never all arrive",
    ),
}


@pytest.mark.parametrize(("definition", "element", "words"), DEAD.values(), ids=DEAD)
def test_dead_elements(definition, element, words):
    problems = found(definition, *RUNS)
    assert brief(problems) == [("warning", "dead_element", element)]
    assert words in problems[0].message


def test_an_island_is_reported_once():
    problems = check(model("start -> end", "a -> b -> c -> end"))
    assert {problem.element for problem in problems} >= {"a"}
    assert len({problem.element for problem in problems}) == len(problems)


def test_a_loop_without_a_way_out():
    definition = model("start -> xor -[x]-> a -> b -> a", "xor -[else]-> end")
    assert brief(found(definition, *RUNS)) == [("warning", "endless_loop", "a")]


def test_the_search_says_when_it_gave_up_and_keeps_what_it_found():
    definition = model(
        *wide("and1", "and2", 25),
        *(f"late{n} -> end2" for n in range(25)),
        **{f"late{n}": {"attached_to": f"t{n}", **TIMER} for n in range(25)},
    )
    assert brief(found(definition, *RUNS)) == [
        ("error", "deadlock", "and2"),
        ("warning", "search_incomplete", None),
    ]


def test_a_huge_process_is_not_searched():
    definition = model(" -> ".join(["start", *(f"t{n}" for n in range(2000)), "end"]))
    assert brief(found(definition, *RUNS)) == [("warning", "search_incomplete", None)]


def test_a_flood_of_tokens_is_not_followed():
    definition = model("start -> a -> b -> end", a={"completion_quantity": 5_000_000})
    assert brief(found(definition, *RUNS)) == [("warning", "search_incomplete", None)]
