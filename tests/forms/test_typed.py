import pytest
from hypothesis import given
from hypothesis import strategies as st

from workflow_engine.errors import InvalidInput
from workflow_engine.forms import typed


@pytest.mark.parametrize(
    ("type_", "text", "value"),
    [
        ("number", " 1250.50 ", 1250.5),
        ("number", "1,250.50", 1250.5),
        ("number", "1.250,50", 1250.5),
        ("number", "1\u202f250,5", 1250.5),
        ("number", "1'250.5", 1250.5),
        ("number", "1,250,000", 1250000),
        ("number", "1.250.000", 1250000),
        ("number", "1.250", 1.25),
        ("number", "0,125", 0.125),
        ("number", "12,5", 12.5),
        ("number", "−.5", -0.5),
        ("number", "１２", 12),
        ("number", "007", 7),
        ("number", "0.1234567890123456789012", {"$number": "0.1234567890123456789012"}),
        ("integer", "3.0", 3),
        ("boolean", "No", False),
        ("date", "2030-01-31", {"$date": "2030-01-31"}),
        ("date", "31.1.2030", {"$date": "2030-01-31"}),
        ("date", "1/31/2030", {"$date": "2030-01-31"}),
        ("date", "31 January 2030", {"$date": "2030-01-31"}),
        ("string", " 007 ", "007"),
        ("long_text", "one\r\ntwo\r\n", "one\ntwo"),
        ("list", "desk, oak\r\n\r\n2\r\n", ["desk, oak", 2]),
        ("list", "Smith, John", ["Smith, John"]),
        ("list", "[“desk”, 2]", ["desk", 2]),
        ("object", '{"note": "a “b”"}', {"note": "a “b”"}),
        (None, "12", 12),
        (None, "007", "007"),
        (None, '"12"', "12"),
        (None, "NaN", "NaN"),
        ("number", "  ", None),
    ],
)
def test_reads_what_people_type(type_, text, value):
    assert typed.read(text, type_) == value


@pytest.mark.parametrize(
    ("type_", "text", "message"),
    [
        ("number", "1,250", "could mean 1250 or 1.250"),
        ("number", "12 €", "without a unit"),
        ("number", "1,2,3", "must be a number"),
        ("number", "NaN", "must be a number"),
        ("number", "-", "must be a number"),
        ("number", "9" * 5000, "cannot be stored"),
        ("integer", "2.5", "whole number"),
        ("date", "01/02/2030", "could mean 2030-01-02 or 2030-02-01"),
        ("date", "2030-02-30", "must be a date"),
        ("list", '["desk"', "must be a list"),
        ("list", "[" * 100_000, "must be a list"),
        ("object", "[1]", "must be a record"),
        (None, "{name: Ada}", "looks like a list or a record"),
        ("text", "a\0b", "NUL"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_says_what_is_wrong_or_ambiguous(type_, text, message):
    with pytest.raises(InvalidInput, match=message):
        typed.read(text, type_)


words = st.text('ab1 ,.[{"', min_size=1).filter(lambda text: text == text.strip())
scalars = st.booleans() | st.integers(-(10**12), 10**12) | st.floats(-1e6, 1e6) | words


@given(scalars | st.lists(scalars, max_size=3) | st.dictionaries(words, scalars, max_size=3))
def test_a_default_that_is_left_alone_comes_back_the_same(value):
    type_ = {bool: "boolean", int: "number", float: "number", str: "string", list: "list", dict: "object"}
    for declared in (None, type_[type(value)]):
        assert typed.read(typed.write(value, declared), declared) == value
