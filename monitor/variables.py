"""Looks up the types and checks the names of variables that an operator sets."""

import re
from itertools import chain

from workflow_engine.definition.graph import Graph
from workflow_engine.errors import InvalidInput

_PLAIN_NAME = re.compile(r"[^\W\d]\w*( \w+)*")


def declarations(graph: Graph, node_id: str | None = None) -> dict[str, str | None]:
    """Maps the names declared for a node to their types. Inner scopes override outer ones."""
    scopes = [node_id, *graph.ancestors(node_id)] if node_id else []
    nodes = [graph.nodes[scope] for scope in reversed(scopes) if scope in graph.nodes]
    declared = chain(graph.process.variables, *(node.variables for node in nodes))
    return {variable.name: variable.type for variable in declared}


def check_new_name(name: str) -> None:
    """Refuses an unusual name for a new variable. The engine would store it, but it is probably a typo."""
    if name and not _PLAIN_NAME.fullmatch(name):
        raise InvalidInput(
            f"There is no variable '{name}', and a new one's name is made of letters, digits, _ and single "
            "spaces, with no digit first."
        )
