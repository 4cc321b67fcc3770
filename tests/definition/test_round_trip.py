"""Conversions lose nothing."""

import pytest

from tests.definition.every_key import every_key
from tests.definition.samples import EXAMPLES, draft, processes, select
from tests.support.random_models import random_model
from workflow_engine.definition import ProcessDefinition, merge_into_bpmn
from workflow_engine.definition.model import EventType, Kind, Node, Process

SEEDS = range(120)


def random_definition(seed):
    return ProcessDefinition.from_yaml(every_key(seed), strict=False)


def test_the_random_definitions_use_every_key_kind_and_event():
    definitions = [random_definition(seed) for seed in SEEDS]
    nodes = [node for definition in definitions for node in definition.graph.nodes.values()]
    assert {key for node in nodes for key in node.model_dump(exclude_defaults=True)} == set(Node.model_fields)
    assert {key for d in definitions for key in d.process.model_fields_set} == set(Process.model_fields)
    assert {node.kind for node in nodes} == set(Kind)
    assert {event.type for node in nodes for event in node.events} == set(EventType)
    assert not [p for d in definitions for p in d.problems if p.code in ("unknown_key", "misplaced_key")]


@pytest.mark.parametrize("seed", SEEDS)
def test_yaml_to_bpmn_to_yaml_is_the_identity(seed):
    original = random_definition(seed)
    assert processes(ProcessDefinition.from_yaml(original.to_yaml(), strict=False)) == processes(original)
    converted = ProcessDefinition.from_bpmn(original.to_bpmn())
    assert processes(converted) == processes(original)
    assert converted.to_yaml() == original.to_yaml()


@pytest.mark.parametrize("seed", range(30))
def test_a_sound_model_comes_back_from_bpmn_unchanged_and_valid(seed, assert_valid):
    original = ProcessDefinition.from_yaml(random_model(seed))
    assert_valid(exported := original.to_bpmn())
    converted = ProcessDefinition.from_bpmn(exported)
    assert (converted.to_yaml(), converted.problems) == (original.to_yaml(), ())


def test_exports_follow_the_schema(assert_valid):
    for seed in SEEDS:
        assert_valid(random_definition(seed).to_bpmn())


@pytest.mark.parametrize("seed", range(60))
def test_merging_into_any_drawing_gives_the_definition(seed):
    wanted = random_definition(seed)
    merged = ProcessDefinition.from_bpmn(
        merge_into_bpmn(wanted, random_definition(seed + 1).to_bpmn()), wanted.id
    )
    assert merged.to_yaml(layout=False) == wanted.to_yaml(layout=False)


def test_merged_drawings_follow_the_schema(assert_valid):
    for seed in range(60):
        assert_valid(merge_into_bpmn(random_definition(seed), random_definition(seed + 1).to_bpmn()))


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_have_no_problem_in_either_format(name):
    definition = ProcessDefinition.from_yaml(EXAMPLES[name])
    converted = ProcessDefinition.from_bpmn(definition.to_bpmn())
    assert definition.problems == converted.problems == ()
    assert converted.process == definition.process


def test_yaml_is_written_as_a_person_would():
    text = """\
id: leave
version: '1.10'
nodes:
  - {id: asked, kind: start, message: leave-requested}
  - {id: long, kind: exclusive_gateway}
  - {id: review, kind: user_task, groups: [managers]}
  - {id: done, kind: end}
edges:
  - asked -> long -> review -> done
  - {source: long, target: done, condition: days < 3}
"""
    assert draft(text).to_yaml() == text


def test_an_export_uses_camunda_8s_vocabulary_and_lists_each_nodes_flows():
    xml = ProcessDefinition.from_yaml(EXAMPLES["order"]).to_bpmn()
    [pick] = select(xml, "//bpmn:serviceTask[@id='pick']")
    assert select(xml, "//zeebe:taskDefinition/@*") == ["warehouse.pick", "4"]
    assert select(xml, "//zeebe:loopCharacteristics/@inputCollection") == ["=items"]
    assert pick.get("{urn:interlock:bpmn:1}effect") == "idempotent"
    assert select(xml, "//*[@id='large']/@default") == ["large_to_await"]
    assert select(xml, "//*[@id='large']/bpmn:incoming/text()") == ["placed_to_large"]
    assert select(xml, "//*[@id='large']/bpmn:outgoing/text()") == ["large_to_approve", "large_to_await"]


def test_compensation_is_exported_as_the_standard_draws_it():
    xml = ProcessDefinition.from_yaml(EXAMPLES["trip"]).to_bpmn()
    [boundary] = select(
        xml, "//bpmn:boundaryEvent[@attachedToRef='flight'][bpmn:compensateEventDefinition]/@id"
    )
    assert select(xml, f"//bpmn:association[@sourceRef='{boundary}']/@targetRef") == ["cancel_flight"]
    assert select(xml, "//*[@isForCompensation='true']/@id") == ["cancel_flight", "cancel_hotel"]


def test_a_collapsed_subprocess_gets_a_drawing_of_its_own():
    definition = draft("""
        id: p
        nodes: [{id: outer, kind: subprocess, nodes: [{id: inner, kind: task}]}]
        layout: {outer: {bounds: [0, 0, 100, 80], collapsed: true}, inner: [5, 5, 100, 80]}
    """)
    xml = definition.to_bpmn()
    assert select(xml, "//bpmndi:BPMNPlane[@bpmnElement='outer']/*/@bpmnElement") == ["inner"]
    assert "layout" not in definition.to_yaml(layout=False)
