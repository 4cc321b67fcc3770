"""Works out the times that a definition gives as a duration, a date or working time."""

from datetime import datetime

from workflow_engine.core.state.expressions import Context, cannot_evaluate
from workflow_engine.definition.model import WorkingTime
from workflow_engine.definition.schedule import parse_moment
from workflow_engine.definition.working_time import WorkingSpan, settings_of
from workflow_engine.errors import InvalidInput


def moment(context: Context, template: str, what: str, start: datetime) -> datetime:
    """A date, or a duration from `start`. It raises `Stuck` for anything else."""
    try:
        return parse_moment(context.text(template, what), start)
    except InvalidInput as error:
        raise cannot_evaluate(template, str(error)) from error


def working_span(context: Context, time: WorkingTime, due: object = None) -> WorkingSpan:
    settings = settings_of(time, due).items()
    return WorkingSpan.of({key: context.text(it, f"'{key}'") for key, it in settings})
