import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import UTC, date, datetime

import pytest

from workflow_engine.feel import NOW, Evaluation, FeelError, parse, parse_unary_tests


class Recorder:
    """Offers nothing but item access."""

    def __init__(self, **values):
        self.values, self.read = values, []

    def __getitem__(self, name):
        self.read.append(name)
        return self.values[name]


def test_reads_only_the_variables_it_needs():
    variables = Recorder(a=False, b=True, d=1)
    assert parse("if a and b then c else d + 1").evaluate(variables) == 2
    assert variables.read == ["a", "d"]


def test_does_not_look_at_parts_it_does_not_need():
    variables = {"order": {"id": 7, "file": object()}, "items": [1, object()]}
    assert parse("order.id + count(items) + items[1]").evaluate(variables) == 10
    with pytest.raises(FeelError, match="type object is not data"):
        parse("order.file").evaluate(variables)


def test_takes_the_stored_form_at_any_depth():
    variables = {"rows": [{"due": {"$date": "2026-01-31"}}, {"due": date(2025, 1, 1)}]}
    assert parse("max(rows.due)").evaluate(variables) == date(2026, 1, 31)


def test_never_changes_or_shares_its_input():
    variables = {"a": [2, 1], "c": {"k": {"x": 1}}}
    original = deepcopy(variables)
    text = '[a, remove(a, 1), insert before(a, 1, 0), list replace(a, 1, 0), context put(c, ["k", "x"], 2)]'
    parse(text).evaluate(variables)[0].clear()
    assert variables == original


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("order.total > limit and count(items) > 0", {"order", "limit", "items"}),
        ("for x in xs, y in x return y + z + count(partial)", {"xs", "z"}),
        ("{a: b, b: a, c: c}", {"b", "c"}),
        ("{f: function(n) f(n - k)}", {"k"}),
        ("x in (? > low)", {"x", "low"}),
        ("now()", set()),
    ],
)
def test_names(text, names):
    assert parse(text).names == parse(text).certain_names == names


def test_a_name_in_a_filter_may_be_a_key_of_the_item():
    expression = parse("rows[price > limit and item != null]")
    assert (expression.names, expression.certain_names) == ({"rows", "price", "limit"}, {"rows"})


def test_operands():
    variables = {"order": {"total": 1.5, "due": date(2026, 1, 31)}, "rows": [{"price": 1}], "limit": 3}
    expression = parse("order.total > gone and order.due < today() or count(rows[price > limit]) > 0")
    assert expression.operands(variables) == {
        "order.total": 1.5,
        "gone": None,
        "order.due": {"$date": "2026-01-31"},
        "rows": [{"price": 1}],
        "limit": 3,
    }


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('"5" > 1', "cannot compare a string with a number; convert the string with number()"),
        ("1 / 0", "cannot divide by zero"),
        ("0 ** -1", "cannot divide by zero"),
        ('"a" + 1', "cannot add a string and a number"),
        ("1 and true", "'and' needs booleans, not a number"),
        ("[1][0]", "start at 1"),
        ('date("31.01.2026")', "write it as 2026-01-31"),
        ("upper case(1)", "upper case(): 'string' must be a string, not a number"),
        ("uppercase(1)", "did you mean upper case()?"),
        ('substring("a")', "substring(string, start position, [length])"),
        ('@"2026-01-31T00:00:00" < @"2026-01-31T00:00:00Z"', "give both a time offset"),
    ],
)
def test_a_null_from_an_error_has_its_reason(text, problem):
    evaluation = parse(text).explain({})
    assert evaluation.value is None
    assert len(evaluation.problems) == 1
    assert problem in evaluation.problems[0]


@pytest.mark.parametrize(
    "text",
    ["a", "a.b.c", "{}.b", "a + 1", "a > 1", "-a", "not(a)", "a[1]", "sum([])", "count(a)", "a in [1..2]"],
)
def test_missing_data_is_no_problem(text):
    assert parse(text).explain({}) == Evaluation(None, ())


def test_an_error_that_cannot_change_the_answer_is_no_problem():
    assert parse('"a" > 1 or true').explain({}) == Evaluation(True, ())


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ("lenght(a)", "there is no function 'lenght'"),
        ("count(a, b)", "write count(list)"),
        ('a > @"2026-02-30"', "no day 30"),
        ('duration("3 days")', "is not a duration"),
        ("a = True", "write true, not True"),
        ("{a: 1, a: 2}", "same key twice"),
    ],
)
def test_mistakes_show_without_variables(text, mistake):
    (found,) = parse(text).mistakes
    assert mistake in found


def test_sound_expressions_have_no_mistakes():
    assert parse('{f: function(x) x, r: f(date(a)) > date("2026-01-31")}').mistakes == ()


def test_the_clock_is_a_variable():
    expression = parse("today()")
    assert expression.evaluate({NOW: datetime(2001, 2, 3, tzinfo=UTC)}) == date(2001, 2, 3)
    assert expression.explain({}) == Evaluation(None, ("today(): there is no clock here",))


@pytest.mark.parametrize(
    ("text", "matching", "other"),
    [
        ("< 10", [9], [10, None, "a"]),
        ("[1..5), 7, > limit", [1, 7, 101], [5, 100]),
        ('"a", "b"', ["b"], ["c", 1, None]),
        ('not("a", "b")', ["c", None], ["a"]),
        ("not(< 10)", [10], [9, None]),
        ("null", [None], [0]),
        ("false", [False], [True]),
        ("allowed", [2], [3]),
        ('starts with(?, "a")', ["ab"], ["b", None]),
        ("? > 1 and odd(?)", [3], [2]),
        ('>= date("2026-01-01")', [date(2026, 1, 1), {"$date": "2027-01-01"}], [date(2025, 1, 1)]),
        (" - ", [1, None], []),
    ],
)
def test_unary_tests(text, matching, other):
    tests, variables = parse_unary_tests(text), {"limit": 100, "allowed": [1, 2]}
    assert [value for value in matching + other if tests.matches(value, variables)] == matching


def test_threads_share_an_expression():
    expression = parse("{f: function(x) x * k, r: sum(for i in 1..500 return f(i)), bad: 1 / modulo(k, 2)}.r")
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(lambda k: expression.explain({"k": k}), range(32)))
    finally:
        sys.setswitchinterval(interval)
    assert results == [Evaluation(125250 * k, () if k % 2 else ("cannot divide by zero",)) for k in range(32)]


def test_importing_loads_no_parser():
    slow = {"workflow_engine.feel.grammar", "django"}
    code = f"import sys, workflow_engine.feel; print(sorted({slow} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
