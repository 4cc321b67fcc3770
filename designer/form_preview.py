"""Shows a form of a draft as the inbox would, before anything is published."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils import timezone

from designer.diagrams import Data, canvas_ids
from designer.questions import Question, Typed, answers
from designer.simulation import labels
from workflow_engine import NotFound, ProcessDefinition, feel
from workflow_engine.definition.forms import Form, is_given
from workflow_engine.definition.forms.expressions import variables_read
from workflow_engine.definition.model import FormField, Node, Process
from workflow_engine.definition.people import INITIATOR
from workflow_engine.definition.rules import forms as rules
from workflow_engine.feel.values import to_stored
from workflow_engine.forms import TaskForm
from workflow_engine.forms.entries import Entries


def preview(
    user: Any, xml: str, owner_id: str, examples: Typed, entries: Entries | None, *, sent: bool
) -> Data:
    process, owner = _find(xml, owner_id)
    fields, reads = _sound(owner.form), _reads(process, owner.form)
    context = {INITIATOR: user.get_username(), feel.NOW: timezone.now()}
    context |= {variable.name: to_stored(variable.default_value) for variable in process.variables}
    form = Form(fields, context | answers(examples, reads))
    page = TaskForm(
        form, entries, following=not sent, submit="Start" if owner is process else "Complete task"
    )
    page.has_changed_since = False  # the analyst has changed it, and need not be told
    faults = [(it.severity, it.message) for it in rules.check(None, owner.form)]
    faults += [("error", f"{it.problem} The cause: {it.cause}.") for _, it in page.state.walk() if it.problem]
    return {
        "html": page.render(),
        "faults": [
            {"tone": "danger" if severity == "error" else "warning", "message": message}
            for severity, message in dict.fromkeys(faults)
        ],
        "reads": list(map(vars, reads)),
        "accepted": _described(page.state.values) if sent and page.is_valid() else None,
    }


def _find(xml: str, owner_id: str) -> tuple[Process, Process | Node]:
    """Finds a task or a process by the id that the canvas has for it."""
    main, ids = ProcessDefinition.from_bpmn(xml), canvas_ids(xml)
    for definition in (main, *main.companions):
        owners: list[Process | Node] = [definition.process, *definition.graph.nodes.values()]
        for owner in owners:
            if ids.get(owner.id, owner.id) == owner_id:
                return definition.process, owner
    raise NotFound("The diagram no longer has this form.")


def _sound(form: Sequence[FormField]) -> list[FormField]:
    """Leaves out the fields that have errors, so that the rest can still be tried."""
    kept: dict[object, FormField] = {}
    for at, field in enumerate(form[: rules.MAX_FIELDS]):
        if not any(finding.severity == "error" for finding in rules.check(None, [field])):
            kept.setdefault((field.type,) if field.type == "outcome" else field.name or at, field)
    return list(kept.values())


def _reads(process: Process, form: Sequence[FormField]) -> list[Question]:
    """Questions for the variables that the form takes from the process."""
    declared = {variable.name: Question.of(variable) for variable in process.variables}
    names = dict.fromkeys([*variables_read(form), *(field.name for field in form if is_given(field))])
    found = (declared.get(name, Question(name)) for name in names if name and name != INITIATOR)
    return [Question(it.name, it.type, value=it.value) for it in found]


def _described(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(name, labels.value(value)) for name, value in values.items()]
