"""The base of every websocket. It checks access, keeps checking it, and sends after changes."""

import asyncio
import json
import logging
from collections.abc import Callable, Coroutine, Hashable
from enum import IntEnum
from typing import Any, TypeVar

from autobahn.exception import Disconnected
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import InterfaceError, OperationalError
from django.http import QueryDict

from workflow_engine.access.sessions import latest_deactivation
from workflow_engine.access.sockets import from_this_site, session_user
from workflow_engine.access.tokens import secret_in, user_for_token
from workflow_engine.api.live.tailer import Interest, Topic, tailer
from workflow_engine.api.live.threads import in_thread
from workflow_engine.errors import CursorExpired, NotFound, RestorePending, WorkflowError
from workflow_engine.queries import visibility
from workflow_engine.users.roles import Capability, can, roles_of

T = TypeVar("T")

MAX_MESSAGE = 16 * 1024
RECHECK = 5.0
"""Seconds between two checks that the user still has access."""

logger = logging.getLogger(__name__)


class Close(IntEnum):
    """Close codes, each 4000 plus the matching HTTP status."""

    BAD_REQUEST = 4400
    ACCESS_ENDED = 4403
    NOT_FOUND = 4404
    GONE = 4410
    TOO_LARGE = 4413
    FAULT = 4500
    UNAVAILABLE = 4503


class LiveConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    """Call `watch` in `opened` or `received`, and send in `refresh`. A WorkflowError closes the socket."""

    channel_layer_alias = "interlock: none"  # not even a host project's

    user: Any
    viewer: Hashable
    """None for a user who sees every process. Any other user has a key here, and shares no results."""
    query: QueryDict
    _topic: Topic
    _deactivation: int | None

    def allows(self, user: Any) -> bool:
        """Whether the user has access. It runs in a thread, on connecting and every few seconds."""
        return can(user, Capability.VIEW)

    def prepare(self) -> None:
        """Runs in a thread before the connection is accepted."""

    async def opened(self) -> None:
        pass

    async def received(self, message: dict[str, Any]) -> None:
        pass

    async def refresh(self) -> None:
        """Runs after `watch` and after changes. Any number of changes during one call cause one more call."""

    def watch(self, instance_id: str | None = None) -> None:
        """Follows one instance or all, in place of what was watched before."""
        self._spawn("watch", self._follow(Interest(instance_id)))

    async def shared(self, key: Hashable, function: Callable[..., T], *arguments: Any) -> T:
        """Calls a function in a thread, once for all viewers who watch the same and give the same key."""
        return await self._topic.shared((id(type(self)), self.viewer, key), function, *arguments)

    async def send_json(self, content: Any) -> None:
        await self.send(json.dumps(content))

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._closed = False

        async def send_unless_gone(message: dict[str, Any]) -> None:
            try:
                await send(message)
            except (Disconnected, OSError):  # Daphne's and ASGI's ways to say that the client has closed
                self._closed = True
                self._stop()

        try:
            await super().__call__(scope, receive, send_unless_gone)
        finally:
            self._stop()

    async def connect(self) -> None:
        self.query = QueryDict(self.scope.get("query_string", b""))
        self.user = await in_thread(self._authorized_user) if from_this_site(self.scope) else None
        if self.user is None:
            await self.close()
            return
        await in_thread(self.prepare)
        await self.accept()
        self._spawn("guard", self._recheck_access())
        await self._closing_on_error(self.opened())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        data = (text_data or "").encode() or bytes_data or b""
        if len(data) > MAX_MESSAGE:
            await self.close(Close.TOO_LARGE, f"A message has at most {MAX_MESSAGE:,} bytes.")
            return
        try:
            message = json.loads(data)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            await self.close(Close.BAD_REQUEST, "A message is a JSON object.")
        elif not self._closed:
            await self._closing_on_error(self.received(message))

    async def close(self, code: int | None = None, reason: str | None = None) -> None:
        if not self._closed:
            self._closed = True
            # The protocol has room for 123 bytes.
            brief = reason and reason.encode(errors="replace")[:123].decode(errors="ignore")
            await super().close(code and int(code), brief)
            self._stop()

    def _authorized_user(self) -> Any:
        header = dict(self.scope["headers"]).get(b"authorization", b"").decode("latin-1")
        if (secret := secret_in(header)) is not None:
            user = user_for_token(secret)
        else:
            user = session_user(self.scope) if "session" in self.scope else None
        if user is None or not user.is_authenticated or not self.allows(user):
            return None
        # A socket also ends if its user was deactivated and activated again between two checks.
        deactivation = latest_deactivation(user)
        if getattr(self, "_deactivation", deactivation) != deactivation:
            return None
        self._deactivation = deactivation
        roles_of(user)  # read now, so that `can` needs no query on the event loop
        self.viewer = None if visibility.visible_processes(user) is None else user.pk
        return user

    async def _recheck_access(self) -> None:
        while True:
            await asyncio.sleep(RECHECK)
            if (user := await in_thread(self._authorized_user)) is None:
                await self.close(Close.ACCESS_ENDED, "You no longer have access.")
                return
            self.user = user

    async def _follow(self, interest: Interest) -> None:
        with tailer().watch(interest) as self._topic:
            seen = 0
            while True:
                seen = await self._topic.after(seen)
                await self.refresh()

    def _spawn(self, name: str, work: Coroutine[Any, Any, None]) -> None:
        if earlier := self._tasks.get(name):
            earlier.cancel()
        task = self._tasks[name] = asyncio.create_task(self._closing_on_error(work))
        task.add_done_callback(lambda _: work.close())  # it may be cancelled before it has begun

    def _stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    async def _closing_on_error(self, work: Coroutine[Any, Any, None]) -> None:
        try:
            await work
        except CursorExpired as error:
            await self.close(Close.GONE, str(error))
        except RestorePending:
            await self.close(Close.UNAVAILABLE, "The database seems to have been restored. Connect again.")
        except WorkflowError as error:
            code = Close.NOT_FOUND if isinstance(error, NotFound) else Close.BAD_REQUEST
            await self.close(code, str(error))
        except (InterfaceError, OperationalError):
            await self.close(Close.UNAVAILABLE, "The database does not answer. Connect again.")
        except Exception:
            logger.exception("A websocket failed")
            await self.close(Close.FAULT, "Something went wrong. The server's log has the details.")
