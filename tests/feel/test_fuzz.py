"""Whatever the text and the data, only the package's own errors come out."""

import json
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

import pytest

from workflow_engine.errors import InvalidInput
from workflow_engine.feel import FeelError, evaluate, parse, parse_unary_tests
from workflow_engine.feel.library import BUILT_INS
from workflow_engine.feel.run import Run
from workflow_engine.feel.values import to_plain, to_stored

VARIABLES = {
    "a": [1, 2.5, None, {"k": {"$date": "2026-01-31"}}, (1,), {1: 2}],
    "nan": float("nan"),
    "long": Decimal("1." + "3" * 60),
    "first": datetime.min.replace(tzinfo=ZoneInfo("Asia/Tokyo")),
    "last": date.max,
    "age": timedelta.max,
}
ATOMS = {
    "number": ["0", "1", "-1", "2", "0.5", "-2.5", "1e34", "9e6144", "1e-6176", "999999999", "long"],
    "string": [
        '""',
        '"a"',
        '"(a"',
        '"$1"',
        '"i"',
        '","',
        '"P1D"',
        '"2026-02-30"',
        '"[1..2]"',
        '"UTC"',
        '"Europe"',
    ],
    "boolean": ["true", "false"],
    "list": ["[]", "[1]", "[1, 2]", '["k", "b"]', "[[]]", "[null]", "[{}]", "[9e6144, 9e6144]", "a"],
    "context": ["{}", "{k: 1}", '{key: "k", value: 1}', '{"$date": "2026-01-31"}'],
    "date": ['@"2026-01-31"', '@"-999999999-01-01"', '@"999999999-12-31"', "last"],
    "time": ['@"23:59:59.999999999"', '@"00:00:00+18:00"', '@"12:00:00@Europe/Paris"'],
    "date and time": ['@"2026-01-31T00:00:00"', '@"9999-12-31T23:59:59@America/Adak"', "now()", "first"],
    "days and time duration": ['@"PT0S"', '@"-P1D"', '@"PT0.000000001S"', "age"],
    "years and months duration": ['@"P0M"', '@"-P1M"', '@"P999999999Y"'],
    "range": ["[1..2]", "(2..1)", "[null..1]", "(< 1)", "(!= null)", "(= [1])", '["a".."b"]'],
    "function": ["(function(x, y) x < y)", "(function(x: list<number>) x)", "(function() 1)"],
    "null": ["null", "nan", "item", "partial", "?", "x"],
}
EVERY_ATOM = [atom for atoms in ATOMS.values() for atom in atoms]
FORMS = [
    *(f"(# {operator} #)" for operator in ("+", "-", "*", "/", "**", "=", "!=", "and", "or", "in")),
    *("([#][1] < #)", "([#][1] >= #)"),
    *("-#", "#[#]", "#(#)", "#(x: #)", "(#).k", "(#).year", "(#).seconds", "(#).time offset", "(#).start"),
    *("[#, #]", "[# .. #]", "(< #)", "{k: #, x: #}", "(# between # and #)", "(# in (#, #))"),
    *("(if # then # else #)", "(for x in # return #)", "(for x in # .. # return #)", "(function(x) #)"),
    *("(some x in # satisfies #)", "(# instance of list<context<k: range<date>>>)"),
]
SOUP = [
    *"()[]{},.:+-*/<>=!?@\"`'\\$\n\0\ud800é🐎",
    *("..", "**", "//", "/*", "if", "then", "else", "for", "in", "return", "some", "satisfies", "and", "not"),
    *("function", "instance of", "list<", "context<", "->", "between", "date and time", "a", "1", '"a"', " "),
]
PATTERN_SOUP = [
    *"()[]{}|?*+^$.-,&a1\\ #",
    "(?",
    "(?:",
    "(?<",
    "(?i)",
    "-[",
    r"\p{",
    "IsGreek",
    r"\1",
    r"\K",
    "{2}",
]


@pytest.fixture(autouse=True)
def small_allowance(monkeypatch):
    monkeypatch.setattr(Run, "steps", 5000)


def random_expression(random, depth):
    if depth == 0:
        return random.choice(EVERY_ATOM)
    if random.random() < 0.5:
        first, *rest = random.choice(FORMS).split("#")
        return first + "".join(random_expression(random, random.randrange(depth)) + part for part in rest)
    function = random.choice(list(BUILT_INS.values()))
    parameters = [p for p in random.choice(function.signatures).parameters if random.random() < 0.95]
    named = random.random() < 0.2
    arguments = [
        f"{parameter.name}: " * named
        + (
            random.choice(ATOMS.get(random.choice(parameter.kinds), EVERY_ATOM))
            if random.random() < 0.7
            else random_expression(random, depth - 1)
        )
        for parameter in parameters
    ]
    return f"{function.name}({', '.join(arguments)})"


def exercise(text):
    """The value, after everything else that the engine would do with the expression."""
    try:
        with suppress(FeelError, InvalidInput):
            value = evaluate(text, VARIABLES)
            expression = parse(text)
            json.dumps([expression.operands(VARIABLES), expression.mistakes, sorted(expression.names)])
            json.dumps(to_plain(to_stored(value)), allow_nan=False)
            return value
    except Exception as error:
        error.add_note(ascii(text))
        raise
    return None


@pytest.mark.parametrize("seed", range(3))
def test_well_formed_expressions(seed):
    random = Random(seed)
    values = []
    for _ in range(700):
        text = random_expression(random, 3)
        parse(text)
        values.append(exercise(text))
    assert sum(value is not None for value in values) > 150


@pytest.mark.parametrize("seed", range(2))
def test_damaged_text(seed):
    random = Random(seed)
    refused = 0
    for _ in range(700):
        text = random_expression(random, 2) * random.randrange(2)
        cut = random.randint(0, len(text))
        text = text[:cut] + "".join(random.choices(SOUP, k=random.randint(1, 4))) + text[cut + 1 :]
        exercise(text)
        try:
            parse_unary_tests(text).matches(1, VARIABLES)
        except FeelError:
            refused += 1
    assert 300 < refused < 700


@pytest.mark.parametrize("seed", range(1))
def test_damaged_patterns(seed):
    random = Random(seed)
    results = set()
    for _ in range(1500):
        variables = {
            "p": "".join(random.choices(PATTERN_SOUP, k=random.randint(1, 6))),
            "f": random.choice("ixmq"),
        }
        with suppress(FeelError):
            results.add(type(evaluate('replace("aa1 a", p, "$1", f)', variables)))
    assert results == {str, type(None)}
