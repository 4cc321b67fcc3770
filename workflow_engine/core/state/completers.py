"""Who has completed a user task. Its attempts are the record, so this holds for old instances too."""

from collections.abc import Mapping

from workflow_engine.core.state.places import multi_instance_around
from workflow_engine.core.state.records import Attempt
from workflow_engine.core.state.run import Run
from workflow_engine.definition.model import Kind

Path = Mapping[str, str]
"""For each multi-instance node around a token, the key of its item."""


def attempts(run: Run, node_id: str, path: Path) -> list[Attempt]:
    """Return the attempts that a person completed for the items in `path`, oldest first.

    Raises `KeyError` if the node is no user task.
    """
    if run.graph.nodes[node_id].kind is not Kind.USER_TASK:
        raise KeyError(node_id)
    return [
        attempt
        for attempt in run.attempts.find("node_id", node_id)
        if attempt.worker and all(path.get(name, key) == key for name, key in (attempt.path or {}).items())
    ]


def are_many(run: Run, node_id: str, path: Path) -> bool:
    """Whether the task is repeated for items, and is seen from outside them."""
    return any(name not in path for name in multi_instance_around(run.graph, node_id))


def of(run: Run, node_id: str, path: Path) -> str | list[str | None] | None:
    """Return the value of `completed by`: the latest name, or all names if the task ran for many items."""
    names = [attempt.worker for attempt in attempts(run, node_id, path)]
    if not names:
        return None
    return list(dict.fromkeys(names)) if are_many(run, node_id, path) else names[-1]
