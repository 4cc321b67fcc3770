"""Reads the past of families of instances, in bulk."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache, partial

from workflow_engine.core.state import event_numbers
from workflow_engine.definition.graph import Graph
from workflow_engine.errors import NotFound
from workflow_engine.runtime.backtests.recording import format_1
from workflow_engine.runtime.backtests.recording.past import Past
from workflow_engine.runtime.backtests.recording.reading import Reader
from workflow_engine.runtime.backtests.records import Recording
from workflow_engine.runtime.context import EngineContext
from workflow_engine.store.base import StoredPast

MAX_BYTES = 16_000_000
"""The most history of one family that is replayed, since all of it is then in memory."""
_INCOMPLETE = "A part of its history is missing."


def read_families(context: EngineContext, root_ids: Sequence[str]) -> Iterator[Recording]:
    """Yield the families of these outermost instances, in that order. One that is gone is left out."""

    @cache
    def graph_of(process: str, number: int) -> Graph | None:
        try:
            return context.catalog.deployment(process, number).definition.graph
        except NotFound:
            return None

    now = context.now()
    for family in context.store.instances.families(root_ids, MAX_BYTES):
        pasts = [_past(context, stored) for stored in family]
        gaps: list[str] = []
        if not (fault := _fault(family)):
            try:
                for past, stored in zip(pasts, family, strict=True):
                    reader = Reader(past, partial(graph_of, past.instance.definition_id), gaps)
                    reader.read([commit for commit, _ in stored.history])
                format_1.find_senders(pasts)
            except (LookupError, TypeError):  # an import takes any history that has the right shape
                fault = _INCOMPLETE
        yield Recording(
            pasts[0].instance.id, {it.instance.id: it for it in pasts}, _latest(now, pasts), fault, gaps
        )


def _past(context: EngineContext, stored: StoredPast) -> Past:
    graph = context.catalog.definition_of(stored.instance).graph
    return Past(
        stored.instance, [entry for _, entry in stored.history], {it.id: it for it in stored.attempts}, graph
    )


def _latest(now: datetime, pasts: Sequence[Past]) -> datetime:
    return max(now, *(past.instance.updated_at for past in pasts))


def _fault(family: Sequence[StoredPast]) -> str | None:
    if not any(stored.history for stored in family):
        return f"Its history has over {MAX_BYTES // 1_000_000} MB, counting its called instances."
    for instance, history, _ in family:
        count = sum(len(entry.events) for _, entry in history)
        if not count or count != event_numbers.position_of(instance, instance.last_event):
            return _INCOMPLETE
    return None
