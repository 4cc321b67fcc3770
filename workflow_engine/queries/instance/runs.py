"""Opens an instance for the queries of this package, if the user may see it."""

from collections.abc import Callable
from typing import Any, TypeVar

from workflow_engine.core.state.run import Run
from workflow_engine.queries import visibility
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.transactions import reading
from workflow_engine.runtime.transactions.unit_of_work import not_found

T = TypeVar("T")


def ask(user: Any, instance_id: str, question: Callable[[Run], T], *, exact: bool = True) -> T:
    """Unless `exact`, the question is not asked again if the instance changes meanwhile."""

    def if_visible(run: Run) -> T:
        if not visibility.is_visible(user, run.instance.definition_id):
            raise not_found(instance_id)
        return question(run)

    return (reading.read if exact else reading.read_unchecked)(durable_context(), instance_id, if_visible)
