"""Daphne, as `serve` runs it. Importing this module installs Twisted's reactor."""

from collections.abc import Callable
from typing import Any

from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server
from django.core.management.base import CommandError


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
            raise CommandError(
                f"Cannot listen on {self.address}: {self.refusal}. Try another --port or --host."
            )

    def listen_error(self, failure: Any) -> None:
        self.refusal = getattr(failure.value, "socketError", failure.value)
        self.stop()
