"""A pool of threads for handlers."""

import os
import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue

LINGER = 5.0
"""Seconds after which a thread without work ends."""


class Threads:
    """It grows as needed. Its threads are daemons, so that a hung handler cannot keep a process alive."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._process = os.getpid()
        self._waiting: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._idle = threading.Semaphore(0)

    def begin(self, function: Callable[[], object]) -> None:
        if self._process != os.getpid():  # a fork has none of the threads
            self._start_afresh()
        self._waiting.put(function)
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._serve, name=self._name, daemon=True).start()

    def _serve(self) -> None:
        while True:
            try:
                self._waiting.get(timeout=LINGER)()
            except Empty:
                if self._idle.acquire(blocking=False):
                    return
            else:
                self._idle.release()
