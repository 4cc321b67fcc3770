from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal, localcontext
from zoneinfo import ZoneInfo

import pytest

from workflow_engine.feel import YearMonthDuration, evaluate

PARIS = ZoneInfo("Europe/Paris")

TRUTHS = r"""
0.1 + 0.2 = 0.3
1 / 3 = 0.3333333333333333333333333333333333
-2 ** 2 = 4 and 2 ** 3 ** 2 = 64 and 0 ** 0 = 1
(1 + if false then 1 else 2 + 3) = 6
true and some x in [1, 2] satisfies x = 2
(every x in [] satisfies false) and not(some x in [] satisfies true)
(every x in [1, null] satisfies x > 0) = null
(null or true) and not(null and false) and (null and true) = null
(if null then 1 else 2) = 2
2 in ]1..3[ and not(3 in [1..3[) and 3 in (1..3] and 1 in (< 0, [1..2], 7)
5 in (? > 4 and ? < 6)
[10, 20, 30][-1] = 30 and [10][2] = null and [][1] = null and [][item > 1] = []
{n: 2, r: [10, 20, 30][n]}.r = 20
[{a: 1}, {b: 2}].a = [1, null]
[{a: [1, 5]}, {a: [2]}][count(a[item > 4]) > 0].a = [[1, 5]]
(for a in [1, 2], b in a..2 return a * 10 + b) = [11, 12, 22]
(for i in [1..4) return i) = [1, 2, 3]
(for x in null return x) = null
(for i in 1..4 return if i < 3 then 1 else partial[-1] + partial[-2]) = [1, 1, 2, 3]
{f: function(n) if n < 2 then 1 else n * f(n - 1), r: f(5)}.r = 120
{add: function(a) function(b) a + b, r: add(1)(2)}.r = 3
(for f in (for i in 1..2 return function() i) return f()) = [1, 2]
(function(a, b) a - b)(b: 1, a: 3) = 2 and (function(a) -a)(1) = -1 and (function(a) [a])(1) = [1]
(function(a: number) a)("1") = null and (function(a: number) a)([1]) = 1
{apply: function(f, x) f(x), r: apply(abs, -1)}.r = 1
{count: count([1, 2]), again: count([1])}.again = 1
{net-price: 2, gross: net-price * 2}.gross = 4
{a: 1, a: 2} = null
[1] instance of list<number> and not(["a"] instance of list<number>) and [1..2] instance of range<number>
string length("\U01F40E\uD83D\uDE00\n") = 3
1 /* one */ + 1 = 2 // two
@"2026-01-31" + @"P1M" = @"2026-02-28"
@"2026-01-02" - @"PT1H" = @"2026-01-01"
@"2026-01-31" < @"2026-01-31T00:00:01Z"
string(@"2026-03-28T12:00:00@Europe/Paris" + @"P1D") = "2026-03-29T13:00:00@Europe/Paris"
string(@"2026-03-29T02:30:00@Europe/Paris") = "2026-03-29T03:30:00@Europe/Paris"
@"2026-10-25T04:00:00@Europe/Paris" - @"2026-10-25T01:00:00@Europe/Paris" = @"PT4H"
string(date and time(@"2026-07-01T10:00:00Z", "Asia/Tokyo")) = "2026-07-01T19:00:00@Asia/Tokyo"
date and time("999999999-12-31T23:59:59.999999999@Europe/Paris").year = 999999999
date and time("2026-01-31T09:30") = @"2026-01-31T09:30:00"
time("10:00:00@localtime") = null and date and time(@"2026-07-01T10:00:00Z", "../UTC") = null
day of week(@"12026-01-01") = day of week(@"2026-01-01") and @"-0001-12-31" + @"P1D" = @"0000-01-01"
last day of month(@"2024-02-03") = @"2024-02-29"
@"-P1DT2H".hours = -2 and @"P14M".years = 1 and @"P1Y" / @"P3M" = 4
[1..5).end included = false and (< 5).start = null
sum(1, 2) = 3 and sum([]) = null and sum([1, null]) = null and median(1, 9, 2, 4) = 3
mode(1, 2, 2, 1) = [1, 2]
decimal(2.5, 0) = 2 and round half up(2.5, 0) = 3 and floor(1234, -2) = 1200 and modulo(-1, 3) = 2
min("b", "a") = "a" and max(@"2026-01-01", @"2025-01-01") = @"2026-01-01" and min([1, "a"]) = null
distinct values([1, 1.0, true, "1", [1], [1]]) = [1, true, "1", [1]] and union([1], [2, 1]) = [1, 2]
sort([2, 3, 1]) = [1, 2, 3] and sort([[3..4], [1..2]], before) = [[1..2], [3..4]]
reverse(flatten([1, [2, [3]]])) = [3, 2, 1] and sublist([1, 2, 3], -2) = [2, 3]
index of([1, 2, 1], 1) = [1, 3]
list contains([1, null], null) and is empty([]) and not(is defined(missing)) and get or else(missing, 1) = 1
string([1.50, "a", {b: null}, [1..2)]) = "[1.5, \"a\", {b: null}, [1..2)]" and string(1e3) = "1000"
number("1 234,5", " ", ",") = 1234.5 and number("1.5", null, ",") = null and number("NaN") = null
trim(" a ") = "a" and is blank(" ") and starts with("ab", "a") and upper case(["a"]) = "A"
get value({a: {b: 1}}, ["a", "b"]) = 1 and context put({}, ["a", "b"], 1) = {a: {b: 1}}
extract("a1b22", "\d+") = ["1", "22"] and split("a b", "\s") = ["a", "b"] and split("ab", "") = ["a", "b"]
replace("ab", "(a)|(c)", "[$0$2\$$10]") = "[a$a0]b" and replace("a.b", ".", "$1", "q") = "a$1b"
not(matches("a\n", "^a$")) and matches("a\nb", "^b$", "m") and not(matches("a\n", "^$", "m"))
not(matches("a\rb", "a.b")) and matches("a\rb", "a.b", "s") and matches("a b", "a\ s b", "x")
matches("A", "(?i)a") and not(matches("ss", "ß", "i")) and matches("\u212A", "[A-Z]", "i")
matches("a{e}", "a{e}") and matches("&", "[a&&b]") and matches("a", "(?R)") = null
matches("a", "[") = null
before(1, (1..5]) and not(before(1, [1..5])) and before([1..5), [5..9]) and after([6..9], 5)
before((< 1), 1)
meets([1..5], [5..9]) and not(meets([1..5), [5..9])) and met by([5..9], [1..5])
overlaps([1..5], [5..8]) and not(overlaps([1..5], (5..8])) and not(overlaps([6..8], [1..5]))
overlaps before([1..5], (1..5]) and not(overlaps before([1..5], [1..5])) and overlaps after([1..5], [1..5))
finishes(9, [1..9]) and not(finishes(9, [1..9))) and finished by([1..9), [5..9))
includes([1..9], (1..9)) and not(includes((1..9], 1)) and during(point: 5, range: [1..9])
starts((1..5], (1..9]) and not(starts(1, (1..9])) and started by([1..9], 1)
coincides([1..5], [1..5]) and not(coincides((1..5], [1..5])) and coincides(1, 1)
"""


@pytest.mark.parametrize("text", TRUTHS.strip().splitlines())
def test_holds(text):
    assert evaluate(text) is True


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1e2", Decimal(100)),
        ("0 * -1", Decimal(0)),
        ('[{a: "x"}, null, true]', [{"a": "x"}, None, True]),
        ('@"2026-01-31"', date(2026, 1, 31)),
        ('@"09:30:00"', time(9, 30)),
        ('@"2026-01-31T09:30:00Z"', datetime(2026, 1, 31, 9, 30, tzinfo=UTC)),
        ('@"2026-01-31T09:30:00@Europe/Paris"', datetime(2026, 1, 31, 9, 30, tzinfo=PARIS)),
        ('@"PT36H"', timedelta(hours=36)),
        ('@"P1Y2M"', YearMonthDuration(14)),
    ],
)
def test_results_are_python_values(text, expected):
    assert repr(evaluate(text)) == repr(expected)


@pytest.mark.parametrize(
    "name",
    [
        *("Monthly  Salary", "date of birth", "reason for leave", "tax return", "address line 1", "in stock"),
        *(
            "process instance",
            "count",
            "date",
            "сумма заказа",
            "订单金额",
            "राशि",
            "المبلغ",
            "größe",
            "is adult?",
        ),
        *("order-id", "terms and conditions", "some value", "profit/loss", "not paid", "driver's age"),
    ],
)
def test_names(name):
    variables = {" ".join(name.split()): 2}
    assert evaluate(f"if {name} > 1 and true then {name} + 1 else 0", variables) == 3


def test_backticks_quote_any_name():
    assert evaluate("`a.b`.`content-type`", {"a.b": {"content-type": "json"}}) == "json"


def test_keywords_are_keys_after_a_dot():
    assert evaluate("x.in + x.if + x.null", {"x": {"in": 1, "if": 2, "null": 3}}) == 6


def test_an_unset_variable_named_like_a_function_is_null():
    assert evaluate("{count: count, date: date}") == {"count": None, "date": None}


def test_floats_count_as_the_digits_they_print_as():
    assert evaluate("a + b = 0.3", {"a": 0.1, "b": 0.2}) is True


def test_the_hosts_decimal_context_has_no_effect():
    with localcontext(prec=2):
        assert evaluate("-x + abs(-1234.5) + sum(1000, 0.25)", {"x": 1111}) == Decimal("1123.75")


def test_a_path_never_reaches_python_attributes():
    assert evaluate("[a.__class__, d.__class__, a.upper]", {"a": "x", "d": {}}) == [None, None, None]


def test_evaluate_has_the_real_time():
    before = datetime.now(UTC)
    assert before <= evaluate("now()") <= datetime.now(UTC)
