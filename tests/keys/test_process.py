"""Every key of a process, a flow, a variable, a form's field and the layout has its effect or a finding."""

import pytest
from lxml import etree

from tests.keys.driver import keys_in, read, verdict, with_key
from tests.keys.situations import START, VARIABLES, WAIT, task
from workflow_engine import InvalidInput, ProcessDefinition
from workflow_engine.definition.model import Access, Edge, FormField, Lane, Placement, Process, Variable
from workflow_engine.forms import StartForm, TaskForm
from workflow_engine.testing import Mismatch, Player

MODEL = {
    "id": "p",
    "variables": [*VARIABLES, {"name": "y"}],
    "nodes": [
        START,
        {"id": "it", "kind": "exclusive_gateway"},
        task("left", inputs={"y": "=y"}),
        task("right", inputs={}),
        {"id": "broken", "kind": "script_task", "expression": "x / 0", "into": "z"},
    ],
    "edges": [
        "start -> it",
        {"id": "one", "source": "it", "target": "left", "condition": "x = 1"},
        {"id": "two", "source": "it", "target": "right", "condition": "x = 2"},
        "right -> broken",
    ],
}
TO_THE_RIGHT = with_key(MODEL, "variables.0.default_value", 2)
WITH_A_DATE = with_key(TO_THE_RIGHT, "variables.3.default_value", {"$date": "2030-01-31"})
NO_WAY = with_key(with_key(MODEL, "variables.0.default_value", 3), "edges.2.condition", "x = 9")

RUN = {
    "variables": (MODEL, []),
    "nodes": (MODEL, [*MODEL["nodes"][:2], WAIT | {"id": "left"}, *MODEL["nodes"][3:]]),
    "edges": (MODEL, []),
    "completion": (MODEL, ["right"]),
    "on_incident": (TO_THE_RIGHT, "fail"),
    "incident_if_uncaught": (
        with_key(TO_THE_RIGHT, "nodes.4", {"id": "broken", "kind": "end", "error": "E"}),
        True,
    ),
    "lenient_expressions": (TO_THE_RIGHT, True),
    "json_variables": (with_key(WITH_A_DATE, "nodes.4.expression", "y instance of string"), True),
    "executable": (MODEL, False),
    "business_key": (MODEL, "=x"),
    "target": (MODEL, "2d"),
    "initiator_into": (MODEL, "starter"),
    "form": (MODEL, [{"name": "x", "type": "number", "read_only": True, "default": 2}]),
    "listeners": (MODEL, [{"event": "start", "outputs": {"x": 2}}]),
    "edges.1.listeners": (MODEL, [{"event": "take", "outputs": {"y": 2}}]),
    "edges.1.id": (MODEL, "other"),
    "edges.1.source": (MODEL, "start"),
    "edges.1.target": (MODEL, "right"),
    "edges.1.condition": (MODEL, "x = 3"),
    "edges.2.default": (NO_WAY, True),
    "variables.0.name": (MODEL, "other"),
    "variables.0.default_value": (MODEL, 2),
    "variables.3.required": (MODEL, True),
}
_PROCESS = "//*[local-name()='process']"
_SHAPE = "//*[@bpmnElement='left']"
DRAWN = {
    "id": ("other", f"{_PROCESS}[@id='other']"),
    "name": ("Words", f"{_PROCESS}[@name='Words']"),
    "description": ("Words", f"{_PROCESS}/*[local-name()='documentation'][.='Words']"),
    "version": ("Words", "//*[local-name()='versionTag'][@value='Words']"),
    "pool": ("Words", "//*[local-name()='participant'][@name='Words']"),
    "lanes": (["Words"], "//*[local-name()='lane'][@name='Words']"),
    "layout": ({"left": [123, 20, 100, 80]}, f"{_SHAPE}/*[@x='123']"),
    "edges.1.label": ("Words", "//*[@id='one'][@name='Words']"),
    "lanes.0.id": ("other", "//*[local-name()='lane'][@id='other']"),
    "lanes.0.label": ("Words", "//*[local-name()='lane'][@name='Words']"),
    "lanes.0.lanes": (["Words"], "//*[local-name()='childLaneSet']/*[@name='Words']"),
    "layout.left.bounds": ([123, 20, 100, 80], f"{_SHAPE}/*[@x='123']"),
    "layout.left.label": ([123, 20, 50, 20], f"{_SHAPE}/*/*[@x='123']"),
    "layout.one.waypoints": ([[123, 0], [9, 9]], "//*[@bpmnElement='one']/*[@x='123']"),
    "layout.box.collapsed": (True, "//*[@bpmnElement='box'][@isExpanded='false']"),
    "layout.lane:desk.vertical": (True, "//*[@isHorizontal='false']"),
}
"""Where the canvas and its panel find each, in the BPMN that they are given."""
DRAWING = MODEL | {
    "nodes": [*MODEL["nodes"], {"id": "box", "kind": "subprocess"}],
    "lanes": [{"id": "desk"}],
    "layout": {key: {"bounds": [1, 2, 300, 200]} for key in ("left", "box", "lane:desk")},
}
ASKED = {"type": ("date", 'type="date"'), "description": ("Some words", "Some words")}
"""A variable's keys that guide the form with which people start the process."""

REQUESTED = {
    "title": ("=x + 41", {"expect": {"title": "42"}}),
    "access.start": (["staff"], {"expect": {"outcome": "Completed"}}),
    "access.withdraw": (True, {"withdraw": {}, "refused": "already ended"}),
}
"""A step that passes only with the key. tests/requests shows whom `access.start` lets in."""

FIELD_SHOWN = {
    "name": ("other", 'name="field-other"'),
    "label": ("Some words", "Some words"),
    "description": ("Some words", "Some words"),
    "default": ("=x + 41", 'value="42"'),
}
FIELD_REFUSES = {
    "type": ("boolean", 5),
    "required": (True, None),
    "min": (6, 5),
    "max": (4, 5),
    "choices": ([1, 2], 5),
    "multiple": (True, 5),
    "currency": ("JPY", 0.5),
    "columns": ([{"name": "other"}], [{"what": "Desk"}]),
    "check": ({"rule": "answer > 5"}, 5),
}
FIELD_TAKES = {
    "choices": {"type": "choice", "choices": [5]},
    "multiple": {"type": "choice", "choices": [5]},
    "currency": {"type": "money", "currency": "EUR"},
    "columns": {"type": "table", "columns": [{"name": "what"}]},
}
FIELD_STATE = {
    "show_if": ({}, "x = 2", lambda state: not state.shown),
    "read_only": ({}, True, lambda state: state.value is None),
    "read_only_if": ({}, "x = 1", lambda state: state.field.read_only),
    "prefill": ({"name": "x", "default": "a"}, True, lambda state: state.field.default == "1"),
    "nested": (
        {"name": "x.part", "read_only": True, "default": "=if x.part = null then 1 else 2"},
        True,
        lambda state: state.field.variable == "x",
    ),
    "warning": ({}, "Words", lambda state: state.field.warning == "Words"),
    "as_text": ({"name": "other"}, True, lambda state: state.value == ""),
    "text": ({"type": "note", "text": "Words"}, "=x + 41", lambda state: state.field.text == "42"),
    "group": ({}, "Words", lambda state: state.field.group == "Words"),
    "groups": ({"type": "user"}, ["finance"], lambda state: state.field.groups == ("finance",)),
}
"""tests/api/test_forms.py shows that `groups` limits who can be picked."""


def _below(prefix, *tables):
    return {key.rpartition(".")[2] for table in tables for key in table if key.startswith(prefix)}


def test_every_key_has_a_case():
    assert {key.partition(".")[0] for key in (*RUN, *DRAWN, *REQUESTED, "shares_messages")} == keys_in(
        Process
    )
    assert _below("access.", REQUESTED) == keys_in(Access)
    assert _below("edges.", RUN, DRAWN) == keys_in(Edge)
    assert _below("variables.", RUN) | set(ASKED) == keys_in(Variable)
    assert _below("lanes.", DRAWN) == keys_in(Lane)
    assert _below("layout.", DRAWN) == keys_in(Placement)
    assert {*FIELD_SHOWN, *FIELD_REFUSES, *FIELD_STATE} == keys_in(FormField)


@pytest.mark.parametrize("key", RUN)
def test_a_key_changes_the_run_or_is_named(key):
    model, value = RUN[key]
    found = verdict(model, with_key(model, key, value), [key.rpartition(".")[2]])
    assert found.is_said_to_be_ignored if key == "executable" else found.changes_the_run


@pytest.mark.parametrize(("shares", "state"), [(True, "completed"), (False, "running")])
def test_shares_messages_lets_a_second_process_have_a_message(shares, state):
    nodes = [{"id": "hear", "kind": "catch", "message": {"name": "note", "key": '"k"'}}]
    player = Player(*(read({"id": id_, "shares_messages": shares, "nodes": nodes}) for id_ in "pq"))
    first, second = (player.engine.start(id_) for id_ in "pq")
    player.message("note", "k")
    assert (first.state, second.state) == ("completed", state)


@pytest.mark.parametrize("key", DRAWN)
def test_a_descriptive_key_is_drawn(key):
    value, path = DRAWN[key]
    before, after = (
        etree.fromstring(read(model).to_bpmn().encode()) for model in (DRAWING, with_key(DRAWING, key, value))
    )
    assert after.xpath(path)
    assert not before.xpath(path)


@pytest.mark.parametrize("key", REQUESTED)
def test_a_key_makes_a_request(key):
    value, step = REQUESTED[key]
    model = MODEL | {"access": {}}
    before, after = (Player(read(it)) for it in (model, with_key(model, key, value)))
    for player in (before, after):
        player.start(actor="ann")
    after.apply(step)
    with pytest.raises(Mismatch):
        before.apply(step)


@pytest.mark.parametrize("key", ASKED)
def test_a_variable_guides_the_start_form(key):
    value, shown = ASKED[key]
    before, after = (str(StartForm(read(it))) for it in (MODEL, with_key(MODEL, f"variables.3.{key}", value)))
    assert shown in after
    assert shown not in before


def asking(world, field, then=None):
    nodes = [WAIT | {"form": [{"name": "answer", **field}]}, task("after", outputs={"seen": then})]
    definition = read({"id": "p", "variables": VARIABLES, "nodes": nodes, "edges": ["wait -> after"]})
    instance = world.engine.start(world.engine.deploy(definition).definition_id)
    return instance, world.engine.task_form(instance.tasks()[0].id)


@pytest.mark.parametrize("key", FIELD_SHOWN)
def test_a_field_shows_its_key(memory, key):
    value, shown = FIELD_SHOWN[key]
    before, after = (str(TaskForm(asking(memory, {"type": "number", **it})[1])) for it in ({}, {key: value}))
    assert shown in after
    assert shown not in before


@pytest.mark.parametrize("key", FIELD_REFUSES)
def test_a_field_holds_answers_to_its_key(memory, key):
    value, answer = FIELD_REFUSES[key]
    field = FIELD_TAKES.get(key, {"type": "number"})
    asking(memory, field)[0].complete_task("wait", {"answer": answer})
    with pytest.raises(InvalidInput, match="'answer'"):
        asking(memory, field | {key: value})[0].complete_task("wait", {"answer": answer})


@pytest.mark.parametrize("key", FIELD_STATE)
def test_a_field_has_its_key_in_its_state(memory, key):
    field, value, holds = FIELD_STATE[key]
    states = (
        asking(memory, it)[1].state({"answer": "ada"}).fields[0] for it in (field, field | {key: value})
    )
    assert list(map(holds, states)) == [False, True]


DEPARTMENTS = {"type": "choice", "choices": [{"value": 1, "label": "IT"}, {"value": 2, "label": "Sales"}]}


def test_a_choice_shows_its_label_and_keeps_its_value(world):
    instance, fields = asking(world, DEPARTMENTS | {"default": 2})
    form = TaskForm(fields)
    assert [caption for _, caption in form.fields["field-answer"].widget.choices] == [
        "IT",
        "Sales",
        "No answer",
    ]
    assert form["field-answer"].value() == "1"
    with pytest.raises(InvalidInput, match="must be one of 1, 2"):
        instance.complete_task("wait", {"answer": "IT"})
    form = TaskForm(fields, {"field-answer": "0"})
    assert form.is_valid()
    instance.complete_task("wait", form.variables())
    assert instance.get_variable("answer") == 1


def test_whoever_uses_a_choice_as_a_whole_still_gets_it(memory):
    instance, _ = asking(memory, DEPARTMENTS, then="=answer.label")
    instance.complete_task("wait", {"answer": 2})
    assert instance.get_variable("seen") == "Sales"
    instance, _ = asking(memory, DEPARTMENTS)
    instance.complete_task("wait", {"answer": {"value": 1, "label": "IT"}})
    assert instance.get_variable("answer") == {"value": 1, "label": "IT"}


FORM = with_key(MODEL, "nodes.2", WAIT | {"id": "left", "form": [{"name": "answer"}]})
CHOICE = with_key(FORM, "nodes.2.form.0", {"name": "answer", "type": "choice", "choices": [5]})


@pytest.mark.parametrize(
    ("model", "key", "value"),
    [
        *((MODEL, key, "=x + 1") for key in ("name", "description", "version", "pool", "edges.1.label")),
        (MODEL, "variables.3.default_value", "=today()"),
        (MODEL, "variables.3.description", "=x"),
        (MODEL, "layout.rihgt", [1, 2, 3, 4]),
        (with_key(MODEL, "edges.3", {"source": "right", "target": "broken"}), "edges.3.default", True),
        (with_key(MODEL, "nodes.1.kind", "parallel_gateway"), "edges.1.condition", "x = 3"),
        *((FORM, f"nodes.2.form.0.{key}", "=x") for key in ("label", "description", "min", "max")),
        (FORM, "nodes.2.form.0.choices", ["a", "b"]),
        (CHOICE, "nodes.2.form.0.choices", ["=x"]),
        (CHOICE, "nodes.2.form.0.choices", [{"value": 1, "lable": "IT"}]),
        (CHOICE, "nodes.2.form.0.min", 1),
    ],
)
def test_a_key_without_effect_is_named(memory, model, key, value):
    word = key.rpartition(".")[2]
    messages = [problem.message for problem in memory.engine.check(read(with_key(model, key, value)))]
    assert any(word in message for message in messages), messages


@pytest.mark.parametrize("label", ["= 100", '="gold"', "=> next", "== Important ==", "="])
def test_a_caption_that_only_starts_with_an_equals_sign_is_left_alone(label):
    assert verdict(MODEL, with_key(MODEL, "edges.1.label", label), ["label"]).findings == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            '<interlock:field name="answer"',
            '<interlock:field requird="true" name="answer"',
            "mean 'required'",
        ),
        (
            '<interlock:variable name="y"',
            '<interlock:variable default="1" name="y"',
            "'default' on the variable",
        ),
        ('id="one"', 'id="one" interlock:timeout="1h"', "'interlock:timeout' is ignored on a sequenceFlow"),
        (
            'id="right"',
            'id="right" interlock:onIncident="fail"',
            "'interlock:onIncident' is ignored on a task",
        ),
    ],
)
def test_an_attribute_that_bpmn_does_not_read_is_named(memory, old, new, words):
    source = read(FORM).to_bpmn()
    definition = ProcessDefinition.from_bpmn(source.replace(f" {old}", f" {new}").replace(f"\n{old}", new))
    assert any(words in problem.message for problem in memory.engine.check(definition))
    memory.engine.deploy(definition)
