import pickle

import pytest

from workflow_engine.feel import FeelSyntaxError, parse


@pytest.mark.parametrize(
    ("text", "column", "remedy"),
    [
        ("a == 1", 3, "write = to compare"),
        ("a <> 1", 3, "write !="),
        ("a => 1", 3, "write >="),
        ("a > 1 && b", 7, "write 'and'"),
        ("a || b", 3, "write 'or'"),
        ("a AND b", 3, "lower case"),
        ("!a", 1, "not(...)"),
        ("not a", 1, "not(...)"),
        ("a not in [1]", 3, "not(...)"),
        ("a is null", 6, "x = null"),
        ("${a > 1}", 1, "only what is inside"),
        ("{{ a }}", 1, "only what is inside"),
        ("a = 'x'", 5, "double quotes"),
        ("a = “x”", 5, "double quotes"),
        ("a ＞ 1", 3, "plain >"),
        ("a ? 1 : 2", 3, "if condition then"),
        ("a?.b", 2, "write ."),
        ("a ?? 1", 3, "get or else"),
        ("a % 2", 3, "modulo"),
        ("1 < a < 3", 7, "between"),
        ("=a", 1, "remove it"),
        ("  ", 1, "empty"),
        ('a + "x', 5, "never closed"),
        ("a /* b", 3, "never closed"),
        ('"\\uD83D"', 1, "no character"),
        ("a +", 4, "expected a value after '+'"),
        ("(a + 1", 7, "expected ')' after"),
        ("a + 1)", 6, "closes nothing"),
        ("if a then 1", 12, "expected 'else' after"),
        ("for a in b", 11, "expected 'return' after"),
        ("a between 1", 12, "expected 'and' after"),
        ("1 2", 3, "expected an operator"),
        ("a instance of text", 15, "expected a type"),
        ("f(a: 1, a: 2)", 9, "named twice"),
        ("1e99999", 1, "too large"),
    ],
)
def test_names_the_column_and_the_remedy(text, column, remedy):
    with pytest.raises(FeelSyntaxError) as caught:
        parse(text)
    assert (caught.value.line, caught.value.column) == (1, column)
    assert remedy in caught.value.message


def test_counts_lines_and_survives_pickling():
    with pytest.raises(FeelSyntaxError) as caught:
        parse("a +\r\n  * b")
    assert str(pickle.loads(pickle.dumps(caught.value))).startswith("line 2, column 3: expected a value")


def test_invisible_characters_from_pasted_text_are_spaces():
    assert parse("\ufeffnet\u00a0price\u200b >\t1\r\n").tree == parse("net price > 1").tree
