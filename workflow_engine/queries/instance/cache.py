"""What is remembered of a watched instance between two renderings, so that a large one stays quick."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from workflow_engine.core.state.run import Run
from workflow_engine.queries.instance.sampling import Omitted, sample_of
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.inspection.replay import Replay
from workflow_engine.runtime.inspection.stages import Stage, stages_of
from workflow_engine.runtime.inspection.streams import transitions


class Watch(NamedTuple):
    run: Run
    replay: Replay
    stages: dict[str, Stage]
    omitted: Omitted
    """What `run` and `stages` lack of a crowded instance."""


@dataclass
class _Memory:
    lock: threading.Lock = field(default_factory=threading.Lock)
    replay: Replay = field(default_factory=Replay)
    watch: Watch | None = None


@lru_cache(maxsize=8)
def _memory_of(uid: str) -> _Memory:
    return _Memory()


@contextmanager
def watching(context: EngineContext, run: Run) -> Iterator[Watch]:
    """Only new history is read, and the instance's records only if it has changed."""
    instance = run.instance
    memory = _memory_of(instance.uid)
    with memory.lock:
        watch, memory.watch = memory.watch, None  # one that raises is not kept
        if watch is None or watch.run.instance != instance:
            if memory.replay.last_event < instance.last_event:
                news = transitions(context, instance.id, memory.replay.last_event)
                memory.replay.advance(news, instance.last_event)
            seen, attempts, omitted = sample_of(context, run)
            watch = Watch(seen, memory.replay, stages_of(seen, attempts), omitted)
        watch.run.now = run.now
        yield watch
        memory.watch = watch
