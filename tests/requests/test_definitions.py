"""`title` and `access` in files, checks, differences and scenarios."""

import pytest

from tests.requests.conftest import PURCHASE
from workflow_engine import DefinitionError, ProcessDefinition, analysis
from workflow_engine.definition.model import Access
from workflow_engine.testing import Mismatch, Player

SMALL = """
id: small
variables: [{name: amount}, {name: approved, type: boolean}]
nodes: [{id: decide, kind: user_task, label: Decide, form: [{name: approved, type: boolean}]}]
"""
CAMUNDA = """<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="x"
  xmlns:camunda="http://camunda.org/schema/1.0/bpmn" xmlns:interlock="urn:interlock:bpmn:1">
  <process id="p" isExecutable="true" %s><userTask id="a"/></process></definitions>"""


def found(source):
    try:
        problems = analysis.check(ProcessDefinition.from_source(source))
    except DefinitionError as error:
        problems = error.problems
    return [f"{it.severity} {it.code}: {it.message}" for it in problems]


@pytest.mark.parametrize(
    "access",
    [
        "{start: ['R, D', '7'], withdraw: true}",
        "{start: 'a, b'}",
        "{withdraw: =not(approved)}",
        "{start: []}",
    ],
)
def test_they_survive_bpmn_and_yaml(access):
    first = ProcessDefinition.from_yaml(f'{SMALL}title: ="No. " + string(amount)\naccess: {access}')
    again = ProcessDefinition.from_yaml(ProcessDefinition.from_bpmn(first.to_bpmn()).to_yaml())
    assert (again.process.access, again.process.title) == (first.process.access, '="No. " + string(amount)')


def test_camundas_starter_groups_are_read():
    process = ProcessDefinition.from_bpmn(CAMUNDA % 'camunda:candidateStarterGroups="staff, hr"').process
    assert process.access == Access(start=("staff", "hr"))
    for setting in ('camunda:candidateStarterGroups="${who}"', 'camunda:candidateStarterUsers="ann"'):
        assert ProcessDefinition.from_bpmn(CAMUNDA % setting).process.access == Access()
        assert "is ignored" in " ".join(found(CAMUNDA % setting))
    assert "'interlock:starter'. Did you mean 'starters'?" in found(CAMUNDA % 'interlock:starter="a"')[0]


@pytest.mark.parametrize(
    ("keys", "finding"),
    [
        (
            "access: {view: [staff]}",
            "error unknown_key: Unknown key 'view'. The keys here are start, withdraw.",
        ),
        ("access: {withdraw: often}", "error bad_value: 'withdraw' must be true, false, or an expression"),
        (
            "access: {start: =group}\nform: [{name: note}]",
            "error bad_value: 'start' under 'access' takes no expression",
        ),
        ("access: {withdraw: =1 +}", "error expression: In 'access'"),
        ("title: =1 +", "error expression: In 'title'"),
        (
            "title: =amuont",
            "warning unset_variable: 'title' reads 'amuont', but nothing sets it. Did you mean",
        ),
        ('title: =completed by("gone")', "error unknown_reference: 'title' names 'gone'"),
        (
            "access: {start: [staff]}",
            "warning requester_sets: A requester can fill in 'approved', which 'Decide'",
        ),
        ("access: {start: [a]}\nform: [{name: initiator}]", "error bad_value: A requester could pose as"),
        (
            "access: {start: [a]}\nform: [{name: amount, type: number}]\ntitle: =approved",
            "warning requester_sees",
        ),
    ],
)
def test_the_checks_name_what_is_wrong(keys, finding):
    assert [it[: len(finding)] for it in found(SMALL + keys) if it not in found(SMALL)] == [finding]


def test_a_sound_request_has_no_finding_of_these():
    assert [it for it in found(PURCHASE) if "request" in it or "title" in it or "access" in it] == []


def test_a_difference_says_who_may_now_start_it():
    old, new = (ProcessDefinition.from_yaml(SMALL + keys) for keys in ("", "access: {start: [staff]}"))
    assert list(map(str, analysis.diff(old, new))) == [
        'Changed the process: access start from [] to ["staff"].'
    ]


def test_a_scenario_withdraws_and_expects_a_title_and_an_outcome():
    player = Player(ProcessDefinition.from_yaml(PURCHASE))
    player.apply({"start": {"variables": {"supplier": "Acme"}, "actor": "ann"}})
    player.apply({"withdraw": {"actor": "fay"}, "refused": "Only ann"})
    player.apply({"withdraw": "Too dear"})
    player.expect(title="Order for Acme", outcome="Withdrawn", state="terminated")
    with pytest.raises(Mismatch):
        player.expect(outcome="Paid")
