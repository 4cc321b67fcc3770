"""Daphne, as `serve` runs it. Importing this module installs Twisted's reactor."""

import asyncio
from collections.abc import Callable
from typing import Any

from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server
from django.core.management.base import CommandError

NORMAL_CLOSURE = 1000


class WebServer(Server):  # type: ignore[misc]
    def __init__(self, application: Any, host: str, port: int) -> None:
        super().__init__(application, build_endpoint_description_strings(host=host, port=port))
        self.address = f"{host}:{port}"
        self.refusal: object = None

    def serve(self, listening: Callable[[int], None]) -> None:
        """Calls `listening` with the port once it is ours, then serves until SIGINT or SIGTERM."""
        self.ready_callable = lambda: listening(self.listening_addresses[0][1])
        self.run()
        if self.refusal:
            remedy = "Try another --port or --host."
            raise CommandError(f"Cannot listen on {self.address}: {self.refusal}. {remedy}")

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if message["type"] == "websocket.close" and protocol.state == protocol.STATE_OPEN:
            # Daphne would leave out the reason.
            protocol.sendClose(message.get("code") or NORMAL_CLOSURE, message.get("reason") or None)
            return
        await super().handle_reply(protocol, message)
        if message.get("more_body"):
            # After an error Daphne would try to answer anew, and leave the client waiting for the rest.
            protocol.handle_exception = lambda _: protocol.transport.abortConnection()
        # Daphne would buffer for a slow client without end. Here the sender waits for it instead.
        while _goes_on(protocol, message) and getattr(protocol.transport, "producerPaused", False):
            await asyncio.sleep(0.02)

    def listen_error(self, failure: Any) -> None:
        self.refusal = getattr(failure.value, "socketError", failure.value)
        self.stop()


def _goes_on(protocol: Any, message: dict[str, Any]) -> bool:
    """Whether more may follow the message, on a connection that is still open."""
    if message["type"] == "websocket.send":
        return bool(protocol.state == protocol.STATE_OPEN)
    return bool(message.get("more_body") and protocol.channel)
