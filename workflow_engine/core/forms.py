"""A user task's form: what it starts with, and what completes it."""

from collections.abc import Mapping
from typing import Any

from workflow_engine.core.expressions import Context, describe
from workflow_engine.core.records import UserTask
from workflow_engine.core.run import Run, Stuck
from workflow_engine.definition.forms import accept
from workflow_engine.definition.model import FormField, Node
from workflow_engine.errors import InvalidInput


def answers(node: Node, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values as they are kept. Names that the form lacks pass through."""
    kept, faults = dict(values), []
    for field in node.form:
        given = values.get(field.name)
        try:
            answer = accept(field, given)
        except InvalidInput as fault:
            faults.append(
                f"'{field.name}' {fault}" + ("" if given is None else f" (it is {describe(given)})")
            )
        else:
            if field.name in values:
                kept[field.name] = answer
    if faults:
        raise InvalidInput(f"Cannot complete {node.title}: {'; '.join(faults)}.")
    return kept


def prefilled(run: Run, task: UserTask) -> list[FormField]:
    """Each field with its default evaluated; without one, with the task's input of the same name."""
    token, inputs = run.activities[task.activity], run.attempts[task.id].inputs or {}
    node = run.node(token)
    context = Context(run, token, inputs if node.inputs else None)

    def first_value(field: FormField) -> Any:
        try:
            return accept(
                field, inputs.get(field.name) if field.default is None else context.fill(field.default)
            )
        except (Stuck, InvalidInput):
            return None  # a suggestion that fails must not keep anyone from answering

    return [field.model_copy(update={"default": first_value(field)}) for field in node.form]
