"""Database work for code on the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import close_old_connections

T = TypeVar("T")

# Few, so that any number of viewers and waiting workers need few connections.
_threads = ThreadPoolExecutor(4, "interlock-live")


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Calls it as if in a request of its own: no connection is held afterwards."""

    def call() -> T:
        close_old_connections()
        try:
            return function(*arguments)
        finally:
            close_old_connections()

    return await asyncio.get_running_loop().run_in_executor(_threads, call)
