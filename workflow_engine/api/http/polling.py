"""Long polls. While one waits it is a coroutine and a socket: it has no thread and no connection."""

import asyncio
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from asgiref.sync import SyncToAsync, sync_to_async
from django.contrib.auth.decorators import login_not_required
from django.db import connection, transaction
from django.http import HttpRequest
from django.views.decorators.csrf import csrf_exempt

from workflow_engine.api.http.routes import ApiRequest, View
from workflow_engine.api.live import in_thread
from workflow_engine.api.live.tailer import Interest, tailer

ANYTHING = Interest(None, every=0.5)
"""A retry that falls due and a pause that ends write no history."""

_WISH = "interlock.wait"


@dataclass
class _Line:
    """Those who wait for the same. They ask one at a time, and one empty answer stands for all."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    empty_at: int = 0


_lines: WeakValueDictionary[Hashable, _Line] = WeakValueDictionary()


def ask_again(call: ApiRequest, seconds: float, subject: Hashable) -> None:
    """For a route that has found nothing: hold its answer back, and call it again after changes."""
    call.request.META[_WISH] = seconds, subject


def long_polled(view: View) -> View:
    async def polling(request: HttpRequest) -> Any:
        began = time.monotonic()
        response = await sync_to_async(view)(request)
        seconds, subject = request.META.pop(_WISH, (0, None))
        if not seconds:
            return response
        await _give_back_the_thread()
        with tailer().watch(ANYTHING) as topic:
            line, seen = _lines.setdefault((topic, subject), _Line()), 0
            while (left := began + seconds - time.monotonic()) > 0:
                try:
                    await asyncio.wait_for(topic.after(seen), left)
                except TimeoutError:
                    break
                async with line.turn:
                    if line.empty_at < (seen := topic.changes):
                        response = await in_thread(view, request)
                        if request.META.pop(_WISH, None) is None:
                            break
                        line.empty_at = seen
        return response

    return login_not_required(csrf_exempt(transaction.non_atomic_requests(polling)))  # the view checks both


async def _give_back_the_thread() -> None:
    """Django keeps a thread for each request's synchronous parts, and starts another when it needs one."""
    context = SyncToAsync.thread_sensitive_context.get(None)
    await sync_to_async(_disconnect)()
    if context and (thread := SyncToAsync.context_to_thread_executor.pop(context, None)):
        thread.shutdown(wait=False)


def _disconnect() -> None:
    if not connection.in_atomic_block:
        connection.close()
