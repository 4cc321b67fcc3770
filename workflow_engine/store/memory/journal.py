"""Transactions in memory: one lock, and a log from which changes are undone."""

from collections.abc import Callable
from threading import RLock, get_ident
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Journal:
    def __init__(self) -> None:
        self.lock = RLock()
        self.undo: list[tuple[Any, ...]] = []
        """The calls that would undo the transaction, each as a function and its arguments."""
        self._marks: list[int] = []
        self._callbacks: list[Callable[[], object]] = []
        self._owner: int | None = None

    def __enter__(self) -> None:
        self.lock.acquire()
        self._owner = get_ident()
        self._marks.append(len(self.undo))

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        mark = self._marks.pop()
        while kind and len(self.undo) > mark:
            function, *arguments = self.undo.pop()
            function(*arguments)
        callbacks: list[Callable[[], object]] = []
        if not self._marks:
            self.undo.clear()
            self._owner = None
            callbacks, self._callbacks = self._callbacks, callbacks
        self.lock.release()
        for callback in callbacks:
            callback()

    def is_open(self) -> bool:
        return self._owner == get_ident()

    def after_commit(self, callback: Callable[[], object]) -> None:
        self._callbacks.append(callback)
        self.undo.append((self._callbacks.pop,))

    def set(self, mapping: dict[K, V], key: K, value: V | None) -> V | None:
        """Set the key, or remove it for None, so that a rollback undoes it. Returns the old value."""
        old = _set(mapping, key, value)
        self.undo.append((_set, mapping, key, old))
        return old


def _set(mapping: dict[K, V], key: K, value: V | None) -> V | None:
    if value is None:
        return mapping.pop(key, None)
    old = mapping.get(key)
    mapping[key] = value
    return old
