"""Keys that a definition accepts, and that do nothing where they stand.

A definition with such a key still deploys, so these rules are not among those of reading it.
`tests/keys` runs every key on every kind, and fails for one that has neither an effect nor a finding.
"""

from workflow_engine.analysis.ignored import activities, declarations, events, process, texts
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.rules.findings import Findings


def findings(definition: ProcessDefinition) -> Findings:
    graph = definition.graph
    # What is missing from an element, such as its handler, is reported once, as that.
    faulty = {problem.element for problem in definition.problems if problem.severity == "error"}
    for rules in (events, activities, declarations, texts):
        yield from (found for found in rules.check(graph) if not found.element or found.element not in faulty)
    yield from process.check(definition)
