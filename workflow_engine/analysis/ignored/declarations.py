"""Reports keys of form fields and of a subprocess's variables that have no effect."""

from collections.abc import Sequence

from workflow_engine.analysis.data_flow import names_in
from workflow_engine.analysis.wording import ignored
from workflow_engine.definition.forms import is_labelled
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import CONTAINERS, FormField, Node, all_nodes
from workflow_engine.definition.rules.findings import Findings
from workflow_engine.definition.templates import expressions_in


def check(graph: Graph, nodes: Sequence[Node]) -> Findings:
    for node in nodes:
        for field in node.form:
            yield from _choices(node, field)
        if node.variables:
            yield from _locals(node)


def _choices(node: Node, field: FormField) -> Findings:
    if field.choices and field.type != "choice":
        why = f"the field '{field.name}' has the type {field.type}, and takes any answer"
        yield ignored(node, "form.choices", why, "Give it 'type: choice'")
        return
    for choice in field.choices:
        if isinstance(choice, dict) and not is_labelled(choice):
            why = f"a choice of the field '{field.name}' is a mapping, which people would see as JSON"
            key = next((key for key in choice if key not in ("value", "label")), "label")
            yield ignored(node, f"form.choices.{key}", why, "Write it like {value: 1, label: IT}")
            return


def _locals(node: Node) -> Findings:
    takers = (inner for inner in all_nodes(node) if inner.kind not in CONTAINERS)
    taken = {name for inner in takers for text in expressions_in(inner.inputs) for name in names_in(text)}
    for variable in node.variables:
        if variable.default_value is not None and variable.name in (node.inputs or ()):
            why = f"the input '{variable.name}' always replaces it"
            yield ignored(node, "variables.default_value", why, "Keep one of them")
        if variable.required and variable.name not in taken:
            why = f"no task inside takes '{variable.name}' as an input, so none waits for it"
            remedy = "List it in the 'inputs' of the task that needs it"
            yield ignored(node, "variables.required", why, remedy)
