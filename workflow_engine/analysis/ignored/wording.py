"""The sentence that reports an ignored key."""

from workflow_engine.analysis.wording import quoted
from workflow_engine.definition.model import Node
from workflow_engine.definition.reading import Severity
from workflow_engine.definition.rules.findings import Finding


def ignored(node: Node, key: str, why: str, remedy: str, severity: Severity = "warning") -> Finding:
    """A nested `key` is written like `retry.backoff`."""
    message = f"{quoted(node)} ignores '{key}', because {why}. {remedy}."
    return Finding(severity, "ignored", node.id, key.partition(".")[0], message)
