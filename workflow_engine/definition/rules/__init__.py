"""What a process must satisfy before it can run. An error means that the engine cannot run it."""

from workflow_engine.definition import limits
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.reading import Reading
from workflow_engine.definition.rules import activities, events, evidence, structure, values
from workflow_engine.errors import Problem


def check_rules(reading: Reading, graph: Graph) -> list[Problem]:
    problems, errors = [], 0
    for rules in (structure, events, activities, evidence, values):
        for found in rules.check(graph):
            place = reading.place_of(found.element, found.key)
            problems.append(Problem(found.severity, found.code, found.message, found.element, *place))
            errors += found.severity == "error"
            if errors == limits.MAX_ERRORS:
                return problems
    return problems
