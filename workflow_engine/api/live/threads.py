"""Database work for code on the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import connections

T = TypeVar("T")

# Few, so that any number of viewers and waiting workers need few connections.
_threads = ThreadPoolExecutor(4, "interlock-live")


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Calls it as if in a request of its own: no connection to a server is held afterwards."""

    def call() -> T:
        _let_go()
        try:
            return function(*arguments)
        finally:
            _let_go()

    return await asyncio.get_running_loop().run_in_executor(_threads, call)


def _let_go() -> None:
    for connection in connections.all(initialized_only=True):
        # An open SQLite file costs nobody anything, and opening it costs more than most calls.
        if connection.vendor != "sqlite" or connection.errors_occurred:
            connection.close_if_unusable_or_obsolete()
