"""Reports keys of form fields and of a subprocess's variables that have no effect."""

from collections.abc import Sequence

from workflow_engine.analysis.data_flow import names_in
from workflow_engine.analysis.wording import ignored, quoted
from workflow_engine.definition.expressions import all_expressions
from workflow_engine.definition.forms import is_labelled, listed_choices
from workflow_engine.definition.forms.expressions import all_fields
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import CONTAINERS, FormField, Kind, Node, all_nodes
from workflow_engine.definition.rules.findings import Findings, warning
from workflow_engine.definition.templates import expressions_in


def check(graph: Graph, nodes: Sequence[Node]) -> Findings:
    for field in all_fields(graph.process.form):
        yield from _choices(None, field)
    for node in nodes:
        for field in all_fields(node.form):
            yield from _choices(node, field)
            if field.type == "outcome":
                yield from _outcome(graph, node, field)
        if node.variables:
            yield from _locals(node)


def _choices(node: Node | None, field: FormField) -> Findings:
    if listed_choices(field) and field.type not in ("choice", "outcome"):
        why = f"the field '{field.name}' has the type {field.type}, and takes any answer"
        yield ignored(node, "form.choices", why, "Give it 'type: choice'")
        return
    for choice in listed_choices(field):
        if isinstance(choice, dict) and not is_labelled(choice):
            why = f"a choice of the field '{field.name}' is a mapping, which people would see as JSON"
            key = next((key for key in choice if key not in ("value", "label")), "label")
            yield ignored(node, f"form.choices.{key}", why, "Write it like {value: 1, label: IT}")
            return


def _outcome(graph: Graph, node: Node, field: FormField) -> Findings:
    """An outcome that nothing reads would let "Reject" approve."""
    if (
        len(listed_choices(field)) < 2
        or node.into
        or not any(graph.nodes[it.target].kind is not Kind.END for it in graph.outgoing[node.id])
    ):
        return
    reads = (source for element, key, source in all_expressions(graph) if (element, key) != (node.id, "form"))
    if not any(field.name in source for source in reads) and not any(
        it.decision for it in graph.nodes.values()
    ):
        message = (
            f"No condition reads the outcome '{field.name}' of {quoted(node)}, so every button leads the "
            "same way. Follow the task with a gateway that tests it."
        )
        yield warning("form", node.id, "form", message)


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
