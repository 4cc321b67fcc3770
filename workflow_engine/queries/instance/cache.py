"""Keeps the instances that were read last, so that a large one is quick to read again."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from workflow_engine.core.state.run import Run
from workflow_engine.queries.instance.sampling import Sample, sample_of
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.inspection.replay import Replay
from workflow_engine.runtime.inspection.streams import history_of


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    replay: Replay = field(default_factory=Replay)
    sample: Sample | None = None


@lru_cache(maxsize=8)
def _entry_for(uid: str) -> _Entry:
    return _Entry()


@contextmanager
def load(run: Run) -> Iterator[tuple[Sample, Replay]]:
    """Reads only the new part of the history, and the records only if the instance has changed."""
    context, instance, entry = durable_context(), run.instance, _entry_for(run.instance.uid)
    with entry.lock:
        sample, entry.sample = entry.sample, None  # it is not kept if the caller raises
        if sample is None or sample.run.instance != instance:
            if entry.replay.last_event < instance.last_event:
                news = history_of(context, instance.id, entry.replay.last_event)
                entry.replay.advance(news, instance.last_event)
            sample = sample_of(context, run)
        sample.run.now = run.now
        yield sample, entry.replay
        entry.sample = sample
