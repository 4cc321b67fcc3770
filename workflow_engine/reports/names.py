"""What a report calls a process's nodes and outcomes, over all its versions."""

from collections.abc import Iterator
from contextlib import suppress

from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Node
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.context import durable_context


class Names:
    def __init__(self, process: str) -> None:
        catalog = durable_context().catalog
        # A version that came with an imported instance may be an old one, whatever its number.
        self._versions = sorted(catalog.deployments(process), key=lambda it: (it.restored, -it.number))
        self.process = self._versions[0].name or process

    def node(self, node_id: str) -> Node | None:
        """As it is in the newest version that has it."""
        return next((graph.nodes[node_id] for graph in self._graphs() if node_id in graph.nodes), None)

    def label(self, node_id: str) -> str:
        return " ".join(node.title.split()) if (node := self.node(node_id)) else node_id

    def place(self, node_id: str) -> tuple[int, int]:
        """Orders nodes as the newest version lists them. Those that it has dropped come last."""
        for age, graph in enumerate(self._graphs()):
            if node_id in graph.nodes:
                return age, list(graph.nodes).index(node_id)
        return len(self._versions), 0

    def outcome(self, outcome: str) -> str:
        state, _, end = outcome.partition(":")
        node = self.node(end) if end else None
        if not end or (node and node.is_nameless):
            return state.capitalize()
        return self.label(end) if state == "completed" else f"{state.capitalize()}: {self.label(end)}"

    def _graphs(self) -> Iterator[Graph]:
        for version in self._versions:
            with suppress(WorkflowError):  # its instances are counted as unread
                yield version.definition.graph
