"""What the pages that set a variable by hand know about it."""

import re
from collections.abc import Iterable

from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Node, Process
from workflow_engine.errors import InvalidInput

_PLAIN_NAME = re.compile(r"[^\W\d]\w*( \w+)*")


def declarations(graph: Graph, node_id: str | None = None) -> dict[str, str | None]:
    """The types by name, as a node sees them: its own come before those of the scopes around it."""
    scopes: Iterable[str] = [node_id, *graph.ancestors(node_id)] if node_id else []
    owners: list[Node | Process] = [
        *(graph.nodes[scope] for scope in scopes if scope in graph.nodes),
        graph.process,
    ]
    return {variable.name: variable.type for owner in reversed(owners) for variable in owner.variables}


def check_new_name(name: str) -> None:
    """The engine stores any name, but an odd one that nothing declares or holds is a slip."""
    if name and not _PLAIN_NAME.fullmatch(name):
        raise InvalidInput(
            f"There is no variable '{name}', and a new one's name is made of letters, digits, _ and single "
            "spaces, with no digit first."
        )
