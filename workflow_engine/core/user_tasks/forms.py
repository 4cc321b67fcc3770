"""A user task's form: its initial values, and the validation of its answers."""

from collections.abc import Mapping
from typing import Any

from workflow_engine import feel
from workflow_engine.core.state.expressions import Context, describe
from workflow_engine.core.state.records import UserTask
from workflow_engine.core.state.run import Run, Stuck
from workflow_engine.definition.expressions import all_expressions
from workflow_engine.definition.forms import accept, is_choice, is_labelled
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import FormField, Node
from workflow_engine.errors import InvalidInput
from workflow_engine.feel import tree
from workflow_engine.feel.values import to_plain, to_stored


def answers(run: Run, node: Node, values: Mapping[str, Any]) -> dict[str, Any]:
    """Validate and convert the answers. Names that the form lacks pass through."""
    kept, faults = dict(values), []
    for field in node.form:
        given = values.get(field.name)
        try:
            answer = accept(field, given)
        except InvalidInput as fault:
            shown = "" if given is None else f" (it is {describe(given)})"
            faults.append(f"'{field.name}' {fault}{shown}")
        else:
            if field.name in values:
                kept[field.name] = _whole(run, field, answer)
    if faults:
        raise InvalidInput(f"Cannot complete {node.title}: {'; '.join(faults)}.")
    return kept


def _whole(run: Run, field: FormField, answer: Any) -> Any:
    """Return the whole choice, not its bare value, if the process reads `name.value` or `name.label`.

    A version published in format 1 always gets it, because its handlers and callers were written for that.
    """
    chosen = next((it for it in field.choices if is_labelled(it) and is_choice(it, to_plain(answer))), None)
    if chosen is None or field.type != "choice":
        return answer
    is_whole = _reads_parts(run.graph, field.name) or run.host.format_of(run.instance) == 1
    return to_stored(chosen) if is_whole else answer


def _reads_parts(graph: Graph, name: str) -> bool:
    return any(
        isinstance(part, tree.Path)
        and part.name in ("value", "label")
        and isinstance(part.base, tree.Name | tree.Path)
        and part.base.name == name
        for _, _, source in all_expressions(graph)
        for part in feel.parse(source).tree.walk()
    )


def prefilled(run: Run, task: UserTask) -> list[FormField]:
    """Return the fields with their defaults evaluated. Without one, the input of the same name serves."""
    token, inputs = run.activities[task.activity], run.attempts[task.id].inputs or {}
    node = run.node(token)
    context = Context(run, token, inputs if node.inputs else None)

    def first_value(field: FormField) -> Any:
        try:
            value = inputs.get(field.name) if field.default is None else context.fill(field.default)
            return accept(field, value)
        except (Stuck, InvalidInput):
            return None  # a suggestion that fails must not keep anyone from answering

    return [field.model_copy(update={"default": first_value(field)}) for field in node.form]
