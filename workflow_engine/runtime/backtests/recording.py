"""Reads the past of families of instances, in bulk."""

from collections.abc import Iterator, Sequence

from workflow_engine.runtime.backtests.records import Recording
from workflow_engine.runtime.context import EngineContext


def read_families(context: EngineContext, root_ids: Sequence[str]) -> Iterator[Recording]:
    """Yield the families of these outermost instances, in that order. One that is gone is left out."""
    raise NotImplementedError
