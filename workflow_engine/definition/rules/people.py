"""The rules of `users`, `exclude`, `reassign` and `completed by`."""

import re

from workflow_engine.definition.attributes import Template
from workflow_engine.definition.expressions import all_expressions
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.keys import with_article
from workflow_engine.definition.model import Kind, Node
from workflow_engine.definition.people import completed_tasks
from workflow_engine.definition.rules.findings import Findings, dangling, error, unevaluated, warning
from workflow_engine.definition.templates import is_expression

_MEANT_AS_EXPRESSION = re.compile(r"(^|,)\s*(initiator\s*(,|$)|completed[ _]?by\s*\()|[$#]\{", re.IGNORECASE)


def check(graph: Graph) -> Findings:
    tasks = [node.id for node in graph.nodes.values() if node.kind is Kind.USER_TASK]
    for element, key, source in all_expressions(graph):
        for name in completed_tasks(source):
            if name not in graph.nodes:
                yield dangling(element, key, name, tasks, "user task")
            elif (node := graph.nodes[name]).kind is not Kind.USER_TASK:
                message = f"'{node.title}' is {with_article(node.kind)}, and no person completes it."
                yield error("unknown_reference", element, key, f"{message} Give `completed by` a user task.")
    for name in tasks:
        yield from _task(graph.nodes[name])


def _task(node: Node) -> Findings:
    yield from _names(node, "users", node.users)
    yield from _names(node, "exclude", node.exclude)
    if node.users == [] and not (node.assignee or node.groups):
        message = "'users' names nobody, so nobody can do this task. Name someone, or remove the key."
        yield warning("assignment", node.id, "users", message)
    if node.reassign == "candidates" and node.assignee and not (node.users or node.groups):
        message = "'reassign' allows only candidates, and there are none. Give it 'users' or 'groups'."
        yield warning("assignment", node.id, "reassign", message)


def _names(node: Node, key: str, value: Template) -> Findings:
    """A forgotten `=` would leave the initiator free to do the task, so it is an error."""
    if isinstance(value, list):
        for entry in value:
            yield from _names(node, key, entry)
    elif isinstance(value, dict | bool):
        yield error("bad_value", node.id, key, f"'{key}' takes names and = expressions, or a list of them.")
    elif isinstance(value, str) and not is_expression(value) and _MEANT_AS_EXPRESSION.search(value):
        remedy = 'Start an expression with =, as in =initiator. For a user of that name, write ="initiator".'
        yield error("bad_value", node.id, key, f"{unevaluated(value, key)} {remedy}")
