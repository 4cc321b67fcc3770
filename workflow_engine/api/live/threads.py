"""Runs database work in threads for code on the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import connections

T = TypeVar("T")

# Few, so that any number of viewers and waiting workers need few connections.
_threads = ThreadPoolExecutor(4, "interlock-live")


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Calls the function as if in a request of its own, so that no server connection is held afterwards."""

    def call() -> T:
        _close_connections()
        try:
            return function(*arguments)
        finally:
            _close_connections()

    return await asyncio.get_running_loop().run_in_executor(_threads, call)


def _close_connections() -> None:
    for connection in connections.all(initialized_only=True):
        # An open SQLite file costs nobody anything, and opening it costs more than most calls.
        if connection.vendor != "sqlite" or connection.errors_occurred:
            connection.close_if_unusable_or_obsolete()
