"""Long polling. A waiting request holds no thread and no database connection."""

import asyncio
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from asgiref.sync import SyncToAsync, sync_to_async
from django.contrib.auth.decorators import login_not_required
from django.db import connection, transaction
from django.http import HttpRequest
from django.views.decorators.csrf import csrf_exempt

from workflow_engine.api.http.routes import View
from workflow_engine.api.live import in_thread
from workflow_engine.api.live.tailer import Interest, tailer

ANYTHING = Interest(None, every=0.5)
"""Polls twice a second as well, because a retry that falls due or a pause that ends writes no history."""

_WAIT = "interlock.wait"


@dataclass
class _Waiters:
    """The requests that wait for the same thing. They ask in turn, and one empty result counts for all."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    empty_at: int = 0


_waiters: WeakValueDictionary[Hashable, _Waiters] = WeakValueDictionary()


def ask_again(request: HttpRequest, seconds: float, subject: Hashable, interest: Interest = ANYTHING) -> None:
    """Lets a view that has found nothing wait. It is called again after changes, for up to `seconds`."""
    request.META[_WAIT] = seconds, subject, interest


def long_polled(view: View) -> View:
    async def polling(request: HttpRequest, **arguments: Any) -> Any:
        began, ask = time.monotonic(), partial(view, request, **arguments)
        response = await sync_to_async(ask)()
        seconds, subject, interest = request.META.pop(_WAIT, (0, None, None))
        if not seconds:
            return response
        await _release_thread()
        with tailer().watch(interest) as topic:
            waiters, seen = _waiters.setdefault((topic, subject), _Waiters()), 0
            while (left := began + seconds - time.monotonic()) > 0:
                try:
                    await asyncio.wait_for(topic.after(seen), left)
                except TimeoutError:
                    break
                async with waiters.turn:
                    if waiters.empty_at < (seen := topic.changes):
                        response = await in_thread(ask)
                        if request.META.pop(_WAIT, None) is None:
                            break
                        waiters.empty_at = seen
        return response

    return login_not_required(csrf_exempt(transaction.non_atomic_requests(polling)))  # the view checks both


async def _release_thread() -> None:
    """Django keeps a thread for each request's synchronous parts, and starts another when it needs one."""
    context = SyncToAsync.thread_sensitive_context.get(None)
    await sync_to_async(_disconnect)()
    if context and (thread := SyncToAsync.context_to_thread_executor.pop(context, None)):
        thread.shutdown(wait=False)


def _disconnect() -> None:
    if not connection.in_atomic_block:
        connection.close()
