"""A restriction that is written empty restricts nothing, and the checks say so."""

import pytest

from workflow_engine import ProcessDefinition


def warnings(keys):
    definition = ProcessDefinition.from_yaml(f"id: p\nnodes: [{{id: sign, kind: user_task, {keys}}}]")
    return [(it.severity, it.element) for it in definition.problems if "everyone" in it.message]


@pytest.mark.parametrize(
    "keys", ["groups: []", "groups: ''", "groups: ['']", "assignee: ' '", "assignee: null"]
)
def test_an_empty_restriction_is_a_finding(keys):
    assert warnings(keys) == [("warning", "sign")]


@pytest.mark.parametrize("keys", ["label: Sign", "groups: [], assignee: kim", "groups: =dept"])
def test_a_task_that_names_someone_or_has_neither_key_has_none(keys):
    assert warnings(keys) == []
