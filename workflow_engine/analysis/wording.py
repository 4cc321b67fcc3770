"""How findings name things: by label, in an analyst's words."""

from collections.abc import Iterable
from difflib import get_close_matches

from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import EVENTS, Edge, Node

MOST_LISTED = 4


def quoted(node: Node) -> str:
    # Labels drawn on a canvas often hold line breaks.
    return f"'{' '.join(node.title.split()) or node.id}'"


def noun(node: Node) -> str:
    words = node.kind.replace("event_based", "event-based").replace("_", " ")
    return f"{words} event" if node.kind in EVENTS else words


def flow(graph: Graph, edge: Edge) -> str:
    source, target = (
        quoted(graph.nodes[end]) if end in graph.nodes else f"'{end}'" for end in (edge.source, edge.target)
    )
    return f"flow from {source} to {target}"


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    items = list(dict.fromkeys(words))
    if len(items) > MOST_LISTED:
        items[MOST_LISTED - 1 :] = [f"{len(items) - MOST_LISTED + 1} more"]
    return f" {conjunction} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, with a leading space; or nothing."""
    by_lower = {candidate.lower(): candidate for candidate in sorted(known)}
    close = get_close_matches(name.lower(), by_lower, n=1, cutoff=0.75)
    return f" Did you mean '{by_lower[close[0]]}'?" if close else ""
