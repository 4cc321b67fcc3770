"""How findings name elements: by label, in words that an analyst knows."""

import re
from collections.abc import Iterable

from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Edge, Node
from workflow_engine.definition.reading import Severity
from workflow_engine.definition.rules.findings import Finding

MOST_LISTED = 4
NEIGHBOUR_DISTANCE = 3

_MENTION = re.compile(r"(?P<noun>the (?:[a-z-]+ ){1,3})?'(?P<id>[\w.-]+)'")


def quoted(node: Node) -> str:
    # Labels drawn on a canvas often hold line breaks.
    return f"'{' '.join((node.label or '').split()) or node.id}'"


def flow(graph: Graph, edge: Edge) -> str:
    ends = (edge.source, edge.target)
    source, target = (quoted(graph.nodes[end]) if end in graph.nodes else f"'{end}'" for end in ends)
    return f"flow from {source} to {target}"


def ignored(node: Node | None, key: str, why: str, remedy: str, severity: Severity = "warning") -> Finding:
    """Reports a key that has no effect. A nested `key` is written like `retry.backoff`."""
    message = f"{quoted(node) if node else 'The process'} ignores '{key}', because {why}. {remedy}."
    return Finding(severity, "ignored", node.id if node else None, key.partition(".")[0], message)


def without_made_up_ids(graph: Graph, text: str) -> str:
    """Replaces the generated id of an unlabelled node with its kind and its position in the process."""

    def described(mention: re.Match[str]) -> str:
        node = graph.nodes.get(mention["id"])
        if node is None or not node.is_nameless:
            return mention[0]
        name = f"the {node.noun} "
        lead = (mention["noun"] or "").removesuffix(name)
        return f"{lead}{name}{_location(graph, node)}".rstrip()

    text = _MENTION.sub(described, text)
    return text[:1].upper() + text[1:]


def _location(graph: Graph, node: Node) -> str:
    if (host := graph.nodes.get(node.attached_to or "")) and not host.is_nameless:
        return f"on {quoted(host)}"
    behind, ahead = [node.id], [node.id]
    for _ in range(NEIGHBOUR_DISTANCE):
        behind = [edge.source for near in behind[:MOST_LISTED] for edge in graph.incoming[near]]
        ahead = [edge.target for near in ahead[:MOST_LISTED] for edge in graph.outgoing[near]]
        # A join is best placed by the one step that follows it, a split by the one before it.
        for side, ids in sorted((("after", behind), ("before", ahead)), key=lambda pair: len(pair[1])):
            for other in (graph.nodes.get(node_id) for node_id in ids):
                if other and not other.is_nameless:
                    return f"{side} {quoted(other)}"
    return ""


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    items = list(dict.fromkeys(words))
    if len(items) > MOST_LISTED:
        items[MOST_LISTED - 1 :] = [f"{len(items) - MOST_LISTED + 1} more"]
    return f" {conjunction} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
