"""The declarations of event types agree with the docs, with their own sentences, and with the checks."""

import re
from pathlib import Path
from string import Formatter

import pytest

from tests.support.events import mismatch
from workflow_engine.core.state.event_types import DECLARED


def test_the_docs_list_exactly_the_declared_types():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    section = page.partition("\n## Events\n")[2].partition("\n## ")[0]
    listed = set(re.findall(r"`(\w+\.\w+)`", section))
    for beginnings, endings in re.findall(r"^\| (`\w+\.`.*?) \| (.*) \|$", section, re.MULTILINE):
        listed |= {a + b for a in re.findall(r"\w+\.", beginnings) for b in re.findall(r"`(\w+)`", endings)}
    assert listed == set(DECLARED)


def test_a_sentence_uses_only_keys_that_are_always_there():
    for kind, declared in DECLARED.items():
        used = {name for _, name, _, _ in Formatter().parse(declared.sentence) if name}
        assert used <= {"node", *declared.required}, kind


def test_callers_get_a_type_as_a_plain_string(memory):
    instance = memory.start("{id: one, nodes: [{id: only, kind: task}]}")
    assert {type(event.type) for event in instance.events()} == {str}


@pytest.mark.parametrize(
    ("kind", "data", "complaint"),
    [
        ("flow.lost", {}, "is not declared"),
        ("flow.taken", {}, "lacks the keys ['edge']"),
        ("flow.taken", {"edge": "a", "speed": 1}, "has the undeclared keys ['speed']"),
    ],
)
def test_the_suite_notices_an_event_that_differs_from_its_declaration(kind, data, complaint):
    assert complaint in mismatch(kind, data)
