"""Plays a recording on the core, in memory."""

from collections.abc import Iterable

from workflow_engine.decisions import DecisionDefinition
from workflow_engine.definition import ProcessDefinition
from workflow_engine.runtime.backtests.records import Recording, Replayed
from workflow_engine.runtime.context import EngineContext


class Replayer:
    """Serves a whole backtest. Without replacements, each instance runs on the versions that it had."""

    def __init__(
        self, context: EngineContext, replacements: Iterable[ProcessDefinition | DecisionDefinition] = ()
    ) -> None:
        self._context, self._replacements = context, list(replacements)

    def replay(self, recording: Recording) -> Replayed:
        raise NotImplementedError
