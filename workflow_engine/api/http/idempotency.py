"""The header `Idempotency-Key`: a request that is sent again acts once, and gets the first answer."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse

from workflow_engine.access.idempotency import HEADER, LIFETIME, act_once, fingerprint
from workflow_engine.errors import InvalidInput

MAX_KEY = 255

PARAMETER = {
    "name": HEADER,
    "in": "header",
    "required": False,
    "description": "Any text for this one act, such as a UUID. The same request with the same key "
    f"acts once and gets the first answer, for {LIFETIME.total_seconds() / 3600:g} hours. "
    "Another request with that key is 422.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_KEY},
}


def key_of(request: HttpRequest) -> str | None:
    key = request.headers.get(HEADER)
    if key is not None and not 0 < len(key := key.strip()) <= MAX_KEY:
        raise InvalidInput(f"The header {HEADER} takes 1 to {MAX_KEY} characters, such as a UUID.")
    return key


def answer_once(
    request: HttpRequest, user: Any, key: str, act: Callable[[], HttpResponse], acted: Callable[[], bool]
) -> HttpResponse:
    sent = fingerprint(request.method or "", request.get_full_path(), request.body)
    return act_once(user, key, sent, act, lambda _: acted())
