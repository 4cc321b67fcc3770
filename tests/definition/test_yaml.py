"""Reading YAML as people write it."""

import pytest

from tests.definition.samples import EXAMPLES, draft, found, processes, yaml_node
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.model import Kind
from workflow_engine.errors import DefinitionError


def only_problem(text):
    with pytest.raises(DefinitionError) as raised:
        ProcessDefinition.from_yaml(text)
    [problem] = raised.value.problems
    return problem


@pytest.mark.parametrize(
    "spelling", ["service_task", "ServiceTask", "serviceTask", "service-task", "SERVICE TASK"]
)
def test_kinds_are_read_in_any_spelling(spelling):
    assert yaml_node(f"kind: {spelling}").kind is Kind.SERVICE_TASK


def test_bpmns_own_names_are_kinds_too():
    spellings = ("StartEvent", "intermediateCatchEvent", "subProcess")
    assert [yaml_node(f"kind: {word}").kind for word in spellings] == ["start", "catch", "subprocess"]


def test_only_jsons_spellings_become_numbers_and_booleans():
    node = yaml_node(
        "kind: end, output: [no, on, 010, 1:30, 2030-01-01, 0x1F, .inf, '5', 5, 1.5, true, null]"
    )
    assert node.output == ["no", "on", "010", "1:30", "2030-01-01", "0x1F", ".inf", "5", 5, 1.5, True, None]


def test_text_keys_keep_what_was_typed():
    definition = draft("id: 007\nversion: 1.10\nnodes: [{id: 1, kind: boundary, label: true, error: 404}]")
    [node] = definition.nodes
    assert (definition.id, definition.version) == ("007", "1.10")
    assert (node.id, node.label, node.events[0].name) == ("1", "true", "404")


def test_a_flag_may_be_yes_or_no():
    assert yaml_node("kind: boundary, interrupting: no").interrupting is False


def test_an_expression_may_be_bare_or_follow_an_equals_sign():
    assert (
        yaml_node("kind: task, accept: = a = 1").accept
        == yaml_node("kind: task, accept: a = 1").accept
        == "a = 1"
    )


@pytest.mark.parametrize(
    ("written", "event"),
    [
        ("message: {name: paid, key: =order}", {"type": "message", "name": "paid", "key": "order"}),
        ("timer: 5m", {"type": "timer", "timer": {"duration": "5m"}}),
        ("timer: {cycle: 0 9 * * *}", {"type": "timer", "timer": {"cron": "0 9 * * *"}}),
        ("error: true", {"type": "error"}),
        ("error: null", {"type": "error"}),
        ("error: 'true'", {"type": "error", "name": "true"}),
        ("condition: true", {"type": "condition", "condition": "true"}),
    ],
)
def test_short_forms_of_events(written, event):
    node = yaml_node(f"kind: boundary, {written}, cancel: false")
    assert [each.model_dump(exclude_none=True) for each in node.events] == [event]


def test_edges_get_ids_that_no_other_element_has():
    definition = draft("""
        id: p
        edges: [a -> b, a->b -> a_to_b]
        nodes: [{id: a, kind: task}, {id: b, kind: task}, {id: a_to_b, kind: task}]
    """)
    assert [edge.id for edge in definition.edges] == ["a_to_b_2", "a_to_b_3", "b_to_a_to_b"]


def test_anchors_and_merge_keys_share_settings():
    definition = draft("""
        id: p
        nodes:
          - &call {id: a, kind: service_task, handler: x, retry: {max_retries: 9}}
          - {<<: *call, id: b}
    """)
    assert [(node.id, node.retry.max_retries) for node in definition.nodes] == [("a", 9), ("b", 9)]


def test_lanes_need_no_declaration():
    definition = draft("id: p\nnodes: [{id: a, kind: task, lane: Sales}]")
    assert ([lane.label for lane in definition.process.lanes], definition.problems) == (["Sales"], ())


@pytest.mark.parametrize(
    ("node", "place", "words"),
    [
        ("{id: a, kind: task, lable: x}", (3, 25), "Unknown key 'lable'. Did you mean 'label'?"),
        ("{id: a, kind: task, id: b}", (3, 25), "'id' is already given on line 3"),
        ("{id: a, kind: servce_task, handler: x}", (3, 19), "Did you mean 'service_task'?"),
        ("{id: a, kind: task, label: Over 1,000}", (3, 39), "quotes around text that holds a comma"),
        ("{id: a, kind: task, label: [x]}", (3, 32), "'label' must be text"),
        ("{id: a, kind: task, loop: {max: -1, while: a}}", (3, 37), "'max' must be a whole number from 0"),
        ("{id: a, kind: user_task, form: [{label: x}]}", (3, 37), "An entry of 'form' needs 'name'"),
        ("{id: a}", (3, 5), "A node needs 'kind'"),
        ("{id: a, kind: task, accept: a >}", (3, 25), "`a >` is not FEEL"),
        ("{id: a, kind: !!python/object:os.system task}", (3, 19), "is not supported"),
        ("id: a\n\tkind: task", (4, 1), "spaces, not tabs"),
        ("id:\xa0a\n    kind: task", (4, 9), "no-break spaces on line 3"),
        ("{id: a, kind: task}\n```", (4, 1), "Remove the ``` lines"),
        ("id: a\n    label: Next: pay", (4, 16), "put quotes around text"),
        ('{id: a, kind: task, label: "\\0"}', (3, 32), "U+0000"),
    ],
)
def test_a_mistake_is_named_with_its_place_and_remedy(node, place, words):
    problem = only_problem(f"id: p\nnodes:\n  - {node}\n")
    assert (problem.line, problem.column) == place
    assert words in problem.message


@pytest.mark.parametrize(("text", "code"), [("", "empty"), ("# later", "empty"), ("- a", "not_a_definition")])
def test_a_file_without_a_definition(text, code):
    assert only_problem(text).code == code


def test_a_draft_is_read_as_far_as_it_goes():
    definition = draft("""\
        id: p
        nodes:
          - {id: a, kind: start, colour: red}
          - {id: a, kind: task}
          - {id: b, kind: service_task}
        edges:
          - a -> b -> c
    """)
    assert list(definition.graph.nodes) == ["a", "a_2", "b"]
    assert found(definition) == [
        ("unknown_key", "a"),
        ("duplicate_id", "a"),
        ("missing_key", "b"),
        ("unknown_reference", "b_to_c"),
    ]
    assert [definition.line_of(id_) for id_ in ("b", "b_to_c", "absent")] == [5, 7, None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_files_as_editors_save_them(tmp_path, encoding):
    text = EXAMPLES["order"].replace("Approve order", "审批 Заказ")
    path = tmp_path / "order.YML"
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert ProcessDefinition.load(path).process == ProcessDefinition.from_yaml(text).process


def test_an_unknown_encoding_is_named_rather_than_guessed():
    problem = only_problem("id: p\nname: Café\n".encode("cp1252"))
    assert (problem.line, problem.message) == (2, "The file is not utf-8 text. Save it as UTF-8.")


def test_a_missing_file_is_our_error(tmp_path):
    with pytest.raises(DefinitionError, match="No such file"):
        ProcessDefinition.load(tmp_path / "absent.yaml")


SEVERAL = """
id: sketch
executable: false
nodes: [{id: a, kind: service_task}]
---
id: main
nodes: [{id: a, kind: call_activity, process: called}]
---
id: called
executable: false
nodes: [{id: a, kind: task}]
---
id: blank
"""


def test_only_companions_that_run_can_block_the_main_process():
    main = ProcessDefinition.from_yaml(SEVERAL)
    assert main.id == "main"
    assert [other.id for other in main.companions] == ["sketch", "called", "blank"]
    assert [other.id for other in main.runnable_companions] == ["called"]
    assert only_problem(SEVERAL.replace("kind: task", "kind: script_task")).line == 11


def test_the_source_gives_each_process_again():
    main = ProcessDefinition.from_yaml(SEVERAL)
    for other in main.companions:
        again = ProcessDefinition.from_source(other.source, process=other.id)
        assert (again.id, processes(again)) == (other.id, processes(main))
    with pytest.raises(DefinitionError, match="Did you mean 'main'"):
        ProcessDefinition.from_source(SEVERAL, process="mian")
