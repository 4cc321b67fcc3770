"""The event socket: one JSON message for each event, of one instance or of all."""

from typing import Any

from workflow_engine.api.http import documents, inputs
from workflow_engine.api.live import LiveConsumer, in_thread
from workflow_engine.api.resources.streams import Since
from workflow_engine.queries import feed, history, instances

STEP = 50
"""How many transactions are read at a time. A slow client has a position in history, and no queue."""


class EventConsumer(LiveConsumer):
    after: Any
    """The number of the last event sent, or the feed's cursor."""

    def prepare(self) -> None:
        self.instance_id, self.after = self.query.get("instance", ""), self.query.get("after")
        if not self.instance_id and self.after in (None, "", "now"):
            self.after = feed.head()

    async def opened(self) -> None:
        if self.instance_id:
            self.after = inputs.checked(Since, {"after": self.after or 0}).after
            await in_thread(instances.get, self.user, self.instance_id)
        self.watch(self.instance_id or None)

    async def refresh(self) -> None:
        read, more = self._of_instance if self.instance_id else self._of_all, True
        while more:
            messages, self.after, more = await self.shared(self.after, read, self.after)
            for message in messages:
                await self.send(message)

    def _of_instance(self, after: int) -> tuple[list[str], int, bool]:
        events, more = history.poll(self.user, self.instance_id, after, STEP)
        return list(map(documents.dumps, events)), events[-1].number if events else after, more

    def _of_all(self, after: str) -> tuple[list[str], str, bool]:
        events, cursor, more = feed.events(self.user, after, STEP)
        # Whoever resumes from the middle of a step gets its beginning again, and so misses nothing.
        resumable = [vars(it) | {"cursor": cursor if it is events[-1] else after} for it in events]
        return list(map(documents.dumps, resumable)), cursor, more
