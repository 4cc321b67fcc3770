"""Reports expressions that parse, but give null whatever the variables are."""

from workflow_engine import feel
from workflow_engine.analysis.wording import flow, quoted
from workflow_engine.definition.expressions import all_expressions
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.rules.findings import Findings, error, gives_null


def findings(graph: Graph) -> Findings:
    for element, key, source in all_expressions(graph):
        try:
            mistakes = feel.parse(source).mistakes
        except feel.FeelError:
            continue  # reported when the definition is read
        for mistake in mistakes:
            node = graph.nodes.get(element)
            owner = quoted(node) if node else f"the {flow(graph, graph.edges[element])}"
            yield error("expression", element, key, f"In '{key}' of {owner}, {gives_null(source, mistake)}")
