import json
from collections import OrderedDict
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import IntEnum, StrEnum
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workflow_engine.errors import InvalidInput
from workflow_engine.feel import YearMonthDuration, evaluate
from workflow_engine.feel.values import from_stored, to_plain, to_stored

PARIS = ZoneInfo("Europe/Paris")
LONG = "0.1234567890123456789012345"


@pytest.mark.parametrize(
    ("value", "stored", "plain"),
    [
        (Decimal("150.00"), 150, 150),
        (Decimal("0.10"), 0.1, 0.1),
        (150.0, 150.0, 150.0),
        (Decimal(10**40 + 1), 10**40 + 1, 10**40 + 1),
        (Decimal(LONG), {"$number": LONG}, float(LONG)),
        (1e300, {"$number": "1E+300"}, 1e300),
        (date(2026, 1, 31), {"$date": "2026-01-31"}, "2026-01-31"),
        (time(9, 30, tzinfo=UTC), {"$time": "09:30:00Z"}, "09:30:00Z"),
        (timedelta(hours=-25), {"$duration": "-P1DT1H"}, "-P1DT1H"),
        (YearMonthDuration(14), {"$duration": "P1Y2M"}, "P1Y2M"),
        (
            datetime(2026, 10, 25, 2, 30, tzinfo=PARIS),
            {"$datetime": "2026-10-25T02:30:00@Europe/Paris"},
            "2026-10-25T02:30:00+02:00",
        ),
        (
            datetime(2026, 10, 25, 2, 30, tzinfo=PARIS, fold=1),
            {"$datetime": "2026-10-25T02:30:00+01:00@Europe/Paris"},
            "2026-10-25T02:30:00+01:00",
        ),
        ({"$date": "soon"}, {"$date": "soon"}, {"$date": "soon"}),
        (OrderedDict(a=(1, {3, 2})), {"a": [1, [2, 3]]}, {"a": [1, [2, 3]]}),
        (UUID(int=0), str(UUID(int=0)), str(UUID(int=0))),
        ([StrEnum("S", "a").a, IntEnum("I", "a").a], ["a", 1], ["a", 1]),
    ],
)
def test_forms(value, stored, plain):
    assert repr(to_stored(value)) == repr(to_stored(stored)) == repr(stored)
    assert repr(to_plain(stored)) == repr(plain)
    assert to_stored(from_stored(stored)) == stored


@pytest.mark.parametrize(
    "text", ["09:30:00.123456789", "PT0.000000001S", "-2017-01-01", "99999-01-01T00:00:00Z"]
)
def test_what_python_cannot_hold_survives_too(text):
    assert to_plain(to_stored(evaluate(f'@"{text}"'))) == text


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("a\0", "NUL"),
        ({"a\0": 1}, "NUL"),
        ("\ud800", "surrogate"),
        (float("nan"), "NaN"),
        (float("-inf"), "Infinity"),
        (Decimal("sNaN"), "NaN"),
        (10**100, "100 digits"),
        (Decimal("9e308"), "range"),
        (Decimal("1e-999999"), "range"),
        ({"$number": "1e999"}, "range"),
        (b"x", "type bytes"),
        ({1: 2}, "keys must be text"),
        (evaluate("[1..2]"), "range exists only inside"),
        (evaluate("function() 1"), "function exists only inside"),
    ],
    ids=ascii,
)
def test_refusals_name_the_path(value, reason):
    with pytest.raises(InvalidInput, match=rf"'order\.lines\[1\]': .*{reason}"):
        to_stored({"order": {"lines": [0, value]}})


def test_depth():
    value = date(2026, 1, 31)
    for _ in range(64):
        value = [value]
    assert from_stored(to_stored(to_stored(value))) == value
    with pytest.raises(InvalidInput, match="64 deep"):
        to_stored([value])


@pytest.mark.parametrize("convert", [to_stored, to_plain, from_stored])
def test_copies_are_deep(convert):
    original = {"a": [{"b": "c"}]}
    convert(original)["a"][0].clear()
    assert original == {"a": [{"b": "c"}]}


SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.decimals(-(10**20), 10**20, places=12),
    st.text(st.characters(codec="utf-8", min_codepoint=1)),
    st.dates(),
    st.times(),
    st.datetimes(timezones=st.sampled_from([None, UTC])),
    st.timedeltas(timedelta(days=-(10**8)), timedelta(days=10**8)),
)


@settings(max_examples=60)
@given(
    st.recursive(
        SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text("ab$"), inner), max_leaves=8
    )
)
def test_values_survive_json(value):
    stored = json.loads(json.dumps(to_stored(value), allow_nan=False))
    assert from_stored(stored) == evaluate("x", {"x": stored}) == value
