"""How expressions refer to the people who take part in an instance."""

from workflow_engine import feel

INITIATOR = "initiator"
"""The name that needs no variable. A variable of that name wins."""


def completed_tasks(source: str) -> list[str]:
    """Returns the ids that an expression passes to `completed by` as literal text."""
    try:
        return [name for name in feel.parse(source).completed_tasks if name is not None]
    except feel.FeelError:
        return []
