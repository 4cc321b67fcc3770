"""Renders each watched region once, however many pages show it."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from channels.db import DatabaseSyncToAsync
from django.http import QueryDict

from monitor.live.regions import REGIONS, Fragment

T = TypeVar("T")
REST_PER_RENDER = 3
"""A costly region rests this many times as long as it took, so that watching never starves the work."""

logger = logging.getLogger(__name__)
_threads = ThreadPoolExecutor(3, thread_name_prefix="interlock-live")
_feeds: dict[Hashable, "Feed"] = {}


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    result: T = await DatabaseSyncToAsync(function, thread_sensitive=False, executor=_threads)(*arguments)
    return result


class Feed:
    """The newest rendering of one region. It keeps no older one, so nothing queues for a slow page."""

    def __init__(self, name: str, query: str, user: Any) -> None:
        self.region, self.query, self.user = REGIONS[name], QueryDict(query), user
        self.watchers = 0
        self.fragment: Fragment | None = None
        self.stirred = asyncio.Event()
        self._version: Hashable = None
        self._rendered = asyncio.Condition()
        self.task = asyncio.create_task(self._follow())

    async def other_than(self, digest: str) -> Fragment:
        async with self._rendered:
            while self.fragment is None or self.fragment.digest == digest:
                await self._rendered.wait()
            return self.fragment

    async def _follow(self) -> None:
        while True:
            self.stirred.clear()
            began = time.monotonic()
            try:
                await in_thread(self._render)
            except Exception:
                logger.exception("Could not render %s", self.region.template)
                await asyncio.sleep(self.region.every)
            async with self._rendered:
                self._rendered.notify_all()
            await asyncio.sleep(max(self.region.pause, REST_PER_RENDER * (time.monotonic() - began)))
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stirred.wait(), self.region.every)

    def _render(self) -> None:
        version = self.region.version(self.query) if self.region.version else object()
        if self.fragment is None or version != self._version:
            self.fragment, self._version = self.region.render(self.user, self.query), version


@asynccontextmanager
async def watching(name: str, query: str, user: Any) -> AsyncIterator[Feed]:
    key = name, query, REGIONS[name].audience(user)
    if key not in _feeds:
        _feeds[key] = Feed(name, query, user)
    feed = _feeds[key]
    feed.watchers += 1
    try:
        yield feed
    finally:
        feed.watchers -= 1
        if not feed.watchers:
            _feeds.pop(key).task.cancel()
