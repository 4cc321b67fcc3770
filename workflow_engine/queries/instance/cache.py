"""Keeps the instances that were read last, so that a large one is quick to read again."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from workflow_engine.core.state.run import Run
from workflow_engine.queries.instance.sampling import Omitted, sample_of
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.inspection.replay import Replay
from workflow_engine.runtime.inspection.stages import Stage
from workflow_engine.runtime.inspection.streams import history_of


class Loaded(NamedTuple):
    run: Run
    replay: Replay
    stages: dict[str, Stage]
    omitted: Omitted
    """What sampling has left out of `run` and `stages`."""


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    replay: Replay = field(default_factory=Replay)
    loaded: Loaded | None = None


@lru_cache(maxsize=8)
def _entry_for(uid: str) -> _Entry:
    return _Entry()


@contextmanager
def load(run: Run) -> Iterator[Loaded]:
    """Reads only the new part of the history, and the records only if the instance has changed."""
    context, instance, entry = durable_context(), run.instance, _entry_for(run.instance.uid)
    with entry.lock:
        loaded, entry.loaded = entry.loaded, None  # it is not kept if the caller raises
        if loaded is None or loaded.run.instance != instance:
            if entry.replay.last_event < instance.last_event:
                news = history_of(context, instance.id, entry.replay.last_event)
                entry.replay.advance(news, instance.last_event)
            sampled, stages, omitted = sample_of(context, run)
            loaded = Loaded(sampled, entry.replay, stages, omitted)
        loaded.run.now = run.now
        yield loaded
        entry.loaded = loaded
