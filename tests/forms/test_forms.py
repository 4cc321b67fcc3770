import pytest

from workflow_engine import DefinitionError, ProcessDefinition
from workflow_engine.errors import InvalidInput
from workflow_engine.forms import StartForm, TaskForm

CLAIM = """
id: claim
variables:
  - {name: asked, type: number, required: true}
  - {name: tags, type: list, default_value: []}
  - {name: cost centre, type: string, default_value: "007"}
  - {name: note}
nodes:
  - {id: start, kind: start}
  - id: review
    kind: user_task
    label: Review claim
    form:
      - {name: approved, type: boolean, required: true}
      - {name: amount, type: number, min: 0, max: 1000, default: =asked / 2}
      - {name: pay_on, type: date, min: 2030-01-01, default: '=date("2030-01-31") + duration("P1D")'}
      - {name: level, type: choice, choices: [1, 2, high]}
      - {name: note, type: long_text, max: 10}
      - {name: errors, default: =missing.value + 1}
  - {id: end, kind: end, output: =pay_on.month}
edges: [start -> review -> end]
"""
GOOD = {"approved": False, "amount": 1000, "pay_on": "2030-03-01", "level": 2, "note": "fine"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"approved": None}, "'approved' needs a value"),
        ({"approved": "false"}, "'approved' must be true or false"),
        ({"amount": "12"}, r"'amount' must be a number \(it is '12'\)"),
        ({"amount": True}, "'amount' must be a number"),
        ({"amount": 1000.01}, "'amount' must be at most 1000"),
        ({"amount": -1}, "'amount' must be at least 0"),
        ({"pay_on": "soon"}, "'pay_on' must be a date"),
        ({"pay_on": "2029-12-31"}, "'pay_on' must be 2030-01-01 or later"),
        ({"level": True}, "'level' must be one of 1, 2, 'high'"),
        ({"note": "far too long"}, "'note' must be at most 10 characters"),
        ({"note": 5, "level": 3}, "'level' must be one of .*; 'note' must be text"),
    ],
)
def test_the_engine_refuses_what_breaks_the_form(memory, change, message):
    claim = memory.start(CLAIM, asked=10)
    with pytest.raises(InvalidInput, match=f"Cannot complete Review claim: {message}"):
        claim.complete_task("review", GOOD | change)
    assert len(claim.tasks()) == 1


def test_a_date_given_as_text_is_a_date_in_expressions(world):
    claim = world.start(CLAIM, asked=10)
    claim.complete_task("review", GOOD | {"extra": 1})
    assert list(claim.outputs()) == [3]
    assert claim.get_variable("extra") == 1


def test_a_form_starts_with_its_defaults_or_the_inputs_of_the_same_name(world):
    [task] = world.start(CLAIM, asked=25, note="hello").tasks()
    form = TaskForm(world.engine.task_form(task.id))
    assert [field.value() for field in form] == ["", "12.5", "2030-02-01", "", "hello", ""]


def test_what_is_typed_completes_the_task(memory):
    claim = memory.start(CLAIM, asked=25, note="hello")
    fields = memory.engine.task_form(claim.tasks()[0].id)
    typed = {
        "field-approved": "false",
        "field-amount": "12,50",
        "field-pay_on": "1.4.2030",
        "field-level": "1",
    }
    form = TaskForm(fields, typed)
    assert form.is_valid()
    claim.complete_task("review", form.variables())
    answers = [claim.get_variable(field.name) for field in fields]
    assert answers == [False, 12.5, "2030-04-01", 2, None, None]


def test_each_fault_stands_at_its_field(memory):
    fields = memory.engine.task_form(memory.start(CLAIM, asked=1).tasks()[0].id)
    assert TaskForm(fields, {"field-amount": "1 001", "field-level": "7"}).errors == {
        "field-approved": ["This needs a value."],
        "field-amount": ["This must be at most 1000."],
        "field-level": ["This must be one of 1, 2, 'high'."],
    }


def test_the_start_form_asks_for_the_declared_variables():
    definition = ProcessDefinition.from_yaml(CLAIM)
    blank = StartForm(definition)
    assert [(field.label, field.value()) for field in blank] == [
        ("Asked", ""),
        ("Tags", ""),
        ("Cost centre", "007"),
        ("Note", ""),
    ]
    assert list(StartForm(definition, {}).errors) == ["field-asked"]
    form = StartForm(definition, {"field-asked": "1,200.5", "field-tags": "a\r\nb", "field-2": "010"})
    assert form.is_valid()
    assert form.variables() == {"asked": 1200.5, "tags": ["a", "b"], "cost centre": "010"}


@pytest.mark.parametrize(
    ("field", "severity", "message"),
    [
        ("type: number, min: few", "warning", "'min' that is ignored"),
        ("type: number, min: 5, max: 2", "error", "allows no answer"),
        ("type: choice, choices: [a], default: b", "warning", "its default must be one of 'a'"),
    ],
)
def test_a_field_that_contradicts_itself_is_found_in_the_definition(field, severity, message):
    source = CLAIM.replace("type: boolean, required: true", field)
    try:
        problems = ProcessDefinition.from_yaml(source).problems
    except DefinitionError as refusal:
        problems = refusal.problems
    [problem] = [problem for problem in problems if problem.code == "form"]
    assert (problem.severity, problem.element) == (severity, "review")
    assert message in problem.message
