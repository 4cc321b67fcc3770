"""Keeps an instance's title up to date with the variables that it reads."""

from decimal import Decimal

from workflow_engine.core.state import event_types
from workflow_engine.core.state.expressions import Context
from workflow_engine.core.state.run import Run, Stuck
from workflow_engine.feel.json_text import number_text
from workflow_engine.feel.values import to_exact
from workflow_engine.text import shortened

MAX_LENGTH = 200
_CAUSES = {
    event_types.INSTANCE_CREATED,
    event_types.INSTANCE_STARTED,
    event_types.INSTANCE_MIGRATED,
    event_types.VARIABLE_SET,
    event_types.TASK_COMPLETED,
}


def refresh(run: Run) -> None:
    """A called instance whose process has no title keeps the one that its caller had at the call."""
    is_inherited = run.instance.parent_id and not run.graph.process.title
    if not is_inherited and any(event[0] in _CAUSES for event in run.events):
        run.instance.title = text_of(Context(run, None), run.graph.process.title)


def text_of(context: Context, title: str | None) -> str | None:
    """A title is not worth an incident, so whatever gives no text is None."""
    try:
        value = to_exact(context.fill(title))
    except Stuck:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        return None
    text = value if isinstance(value, str) else number_text(Decimal(str(value)))
    return shortened(" ".join(text.split(maxsplit=MAX_LENGTH)), MAX_LENGTH) or None
