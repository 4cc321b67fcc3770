"""An instance's events and outputs, to read once or to follow."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from typing import Any, TypeVar

from workflow_engine.core.state import event_numbers
from workflow_engine.errors import CursorExpired
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.snapshots import Event
from workflow_engine.runtime.transactions.unit_of_work import open_run
from workflow_engine.store.base import HistoryEntry

T = TypeVar("T")

PAGE = 200
POLL = 0.05


def history_of(context: EngineContext, instance_id: str, after: int = 0) -> Iterator[HistoryEntry]:
    """Yields the stored history. Inside an inline handler it also yields the transaction's events so far."""
    while page := context.store.instances.history(instance_id, after, PAGE):
        yield from page
        if not page.more:
            break
        after = page[-1].number + len(page[-1].events) - 1
    if (run := open_run(context, instance_id)) and run.events:
        yield HistoryEntry(run.instance.last_event + 1, run.now, run.actor, list(run.events))


def check_event_number(context: EngineContext, instance_id: str, after: int) -> None:
    """Refuses the number of an event that a restore has undone, since its reader must start again."""
    store = context.store
    if after and store.durable and (stored := store.instances.read(instance_id)):
        instance = stored.instance
        is_beyond = after > instance.last_event and (store.restores.pending() or store.restores.last())
        if is_beyond or event_numbers.is_skipped(instance, after):
            raise CursorExpired(
                f"Event {after} is from another history: the database was restored. Read again from 0."
            )


class Stream(Sequence[T]):
    """A list of what has happened so far. With `follow`, iteration goes on until the instance has ended."""

    def __init__(
        self,
        context: EngineContext,
        instance_id: str,
        has_ended: Callable[[], bool],
        pick: Callable[[Event], Sequence[T]],
        after: int,
        follow: bool,
    ) -> None:
        self._context, self._instance_id = context, instance_id
        self._has_ended, self._pick = has_ended, pick
        self._after, self._follow = after, follow
        # Django refuses queries on an event loop's thread; `async for` makes them on another.
        self._items = None if follow or (context.store.durable and _in_event_loop()) else self._read(after)[0]

    def _read(self, after: int) -> tuple[list[T], int, bool]:
        check_event_number(self._context, self._instance_id, after)
        ended = self._has_ended() if self._follow else True  # asked first, so that no last event is missed
        history = history_of(self._context, self._instance_id, after)
        events = [event for entry in history for event in Event.each_of(self._instance_id, entry, after)]
        items = [item for event in events for item in self._pick(event)]
        return items, events[-1].number if events else after, ended

    def _so_far(self) -> list[T]:
        return self._read(self._after)[0] if self._items is None else self._items

    def __iter__(self) -> Iterator[T]:
        if not self._follow:
            yield from self._so_far()
            return
        after = self._after
        while True:
            items, after, ended = self._read(after)
            yield from items
            if ended:
                return
            time.sleep(POLL)

    async def __aiter__(self) -> AsyncIterator[T]:
        after = self._after
        while True:
            items, after, ended = await asyncio.to_thread(self._read_and_release, after)
            for item in items:
                yield item
            if ended:
                return
            await asyncio.sleep(POLL)

    def _read_and_release(self, after: int) -> tuple[list[T], int, bool]:
        try:
            return self._read(after)
        finally:
            self._context.store.release()

    def __len__(self) -> int:
        return len(self._so_far())

    def __getitem__(self, index: Any) -> Any:
        return self._so_far()[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple | Stream) and self._so_far() == list(other)

    def __repr__(self) -> str:
        return "<followed stream>" if self._items is None else repr(self._items)


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
