"""Follows the history feed while anyone watches, and tells the watchers that something has changed.

A watcher gets no messages. It compares a count of changes with the last count that it saw, so a burst wakes
it once and a slow watcher has no queue.
"""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from django.db import connection

from workflow_engine.api.live.threads import in_thread
from workflow_engine.queries import feed

T = TypeVar("T")

POLL = 0.04
RETRY_SECONDS = 1.0
SHARED_SECONDS = 1.0
"""How long a shared result is reused. It may show the time, or state that history does not record."""

logger = logging.getLogger(__name__)


class Interest(NamedTuple):
    instance_id: str | None
    """The instance to watch, or None for all."""
    interval: float = 0.0
    """The least number of seconds between two notifications."""
    every: float = math.inf
    """Watchers are notified after this many seconds even if nothing has changed."""


class Topic:
    """The state that watchers with the same interest share. They wake together, so one result serves all."""

    def __init__(self, interest: Interest) -> None:
        self.interest = interest
        self.watchers = 0
        self.changes = 0
        self._dirty = True
        self._notified_at = -math.inf
        self._notified = asyncio.Event()
        self._results: dict[Hashable, tuple[float, asyncio.Future[Any]]] = {}

    async def after(self, seen: int) -> int:
        """Waits until the count of changes exceeds `seen`. It becomes 1 once the feed is followed."""
        while self.changes <= seen:
            await self._notified.wait()
        return self.changes

    async def shared(self, key: Hashable, function: Callable[..., T], *arguments: Any) -> T:
        """Calls the function in a thread, once for each change and key, however many ask."""
        now = time.monotonic()
        began, result = self._results.get(key, (0, None))
        if result is None or (result.done() and now - began > SHARED_SECONDS):
            self._results = {k: kept for k, kept in self._results.items() if now - kept[0] <= SHARED_SECONDS}
            result = asyncio.ensure_future(in_thread(function, *arguments))
            self._results[key] = now, result
        value: T = await asyncio.shield(result)
        return value

    def notify(self, changed: set[str] | None, now: float) -> None:
        """Takes the ids of the instances that have changed. None means that any may have."""
        instance_id, interval, every = self.interest
        self._dirty |= changed is None or (bool(changed) if instance_id is None else instance_id in changed)
        if now - self._notified_at >= (interval if self._dirty else every):
            self._dirty, self._notified_at = False, now
            self.changes += 1
            self._results = {}
            self._notified.set()
            self._notified.clear()


class Tailer:
    def __init__(self) -> None:
        self._topics: dict[Interest, Topic] = {}
        self._task: asyncio.Task[None] | None = None

    @contextmanager
    def watch(self, interest: Interest) -> Iterator[Topic]:
        topic = self._topics.setdefault(interest, Topic(interest))
        topic.watchers += 1
        self._task = self._task or asyncio.create_task(self._follow())
        try:
            yield topic
        finally:
            topic.watchers -= 1
            if not topic.watchers:
                del self._topics[interest]
            if not self._topics:
                self._task.cancel()
                self._task = None

    async def _follow(self) -> None:
        loop, cursor = asyncio.get_running_loop(), None
        # A thread of its own keeps its connection, and never queues behind a slow render.
        thread = ThreadPoolExecutor(1, "interlock-tailer")
        try:
            while True:
                try:
                    changed, cursor = await loop.run_in_executor(thread, feed.changed_instances, cursor)
                except Exception as error:
                    logger.warning("Live updates wait for the database: %s", error)
                    await loop.run_in_executor(thread, _disconnect)
                    await asyncio.sleep(RETRY_SECONDS)
                    continue
                now = time.monotonic()
                for topic in self._topics.values():
                    topic.notify(changed, now)
                await asyncio.sleep(POLL)
        finally:
            thread.submit(_disconnect)
            thread.shutdown(wait=False)


def _disconnect() -> None:
    connection.close()


_tailers: WeakKeyDictionary[asyncio.AbstractEventLoop, Tailer] = WeakKeyDictionary()


def tailer() -> Tailer:
    """Returns the tailer of the running event loop. A web process has one."""
    return _tailers.setdefault(asyncio.get_running_loop(), Tailer())
