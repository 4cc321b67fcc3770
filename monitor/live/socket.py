"""The pages' websocket.

A page sends `{slot, region, query, digest}` to say what it shows, and gets `{slot, query, html, digest}`
as soon as the region looks otherwise. It then says again what it shows. So one message subscribes,
acknowledges, and catches up after a lost connection. Said twice, it has the region looked at now.
"""

import asyncio
from typing import Any

from channels.generic.websocket import AsyncJsonWebsocketConsumer

from monitor.live.feeds import Feed, in_thread, watching
from monitor.live.regions import REGIONS
from workflow_engine.access.roles import can, roles_of
from workflow_engine.access.sockets import session_user

MOST_SLOTS = 8
HEARTBEAT_SECONDS = 5
BAD_MESSAGE, NOT_ALLOWED = 4400, 4403


class Slot:
    def __init__(self, socket: "LiveSocket", number: int, name: str, query: str) -> None:
        self.shows = name, query
        self.digest = ""
        self.feed: Feed | None = None
        self.asked = asyncio.Event()
        self.task = asyncio.create_task(self._serve(socket, number))

    async def _serve(self, socket: "LiveSocket", number: int) -> None:
        name, query = self.shows
        async with watching(name, query, socket.user) as feed:
            self.feed = feed
            feed.stirred.set()
            while await self.asked.wait():
                self.asked.clear()
                fragment = await feed.other_than(self.digest)
                await socket.send_json({"slot": number, "query": query, **fragment._asdict()})


class LiveSocket(AsyncJsonWebsocketConsumer):  # type: ignore[misc]
    heartbeat: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        self.slots: dict[int, Slot] = {}
        self.user = await in_thread(self._user)
        await self.accept()  # A refused handshake would look to the page like a server that is down.
        if self.user.is_authenticated:
            self.heartbeat = asyncio.create_task(self._beat())
        else:
            await self.close(NOT_ALLOWED)

    def _user(self) -> Any:
        user = session_user(self.scope)
        roles_of(user)  # Read here, where the database may be asked.
        return user

    async def _beat(self) -> None:
        """Lets the page notice a dead line, and ends the stream with the user's session or roles."""
        while True:
            await self.send_json({})
            await asyncio.sleep(HEARTBEAT_SECONDS)
            now = await in_thread(self._user)
            if (now.pk, roles_of(now)) != (self.user.pk, roles_of(self.user)):
                await self._refuse(NOT_ALLOWED)
                return

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            message = await self.decode_json(text_data or "")
        except ValueError:
            message = None
        match message:
            case {"slot": int(number), "region": str(name), "query": str(query), "digest": str(digest)} if (
                name in REGIONS and 0 <= number < MOST_SLOTS
            ):
                needed = REGIONS[name].capability
                if self.user.is_authenticated and (needed is None or can(self.user, needed)):
                    self._watch(number, name, query, digest)
                else:
                    await self._refuse(NOT_ALLOWED)
            case _:
                await self._refuse(BAD_MESSAGE)

    def _watch(self, number: int, name: str, query: str, digest: str) -> None:
        slot = self.slots.get(number)
        if slot is None or slot.shows != (name, query):
            if slot:
                slot.task.cancel()
            slot = self.slots[number] = Slot(self, number, name, query)
        elif slot.feed and slot.digest == digest:
            slot.feed.stirred.set()
        slot.digest = digest
        slot.asked.set()

    async def _refuse(self, code: int) -> None:
        for slot in self.slots.values():
            slot.task.cancel()
        await self.close(code)

    async def disconnect(self, code: int) -> None:
        for slot in self.slots.values():
            slot.task.cancel()
        if self.heartbeat:
            self.heartbeat.cancel()
