"""A request with a key acts once, however often it arrives. The pages and REST share this."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.utils.crypto import salted_hmac

from workflow_engine.access.models import IdempotencyKey
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.engine import WorkflowEngine

HEADER = "Idempotency-Key"
REPLAYED = "Idempotent-Replayed"
"""The header that marks a stored response which is sent again."""
LIFETIME = timedelta(hours=24)
MAX_DELETED = 100
"""The number of expired keys that one request deletes."""


class KeyReused(WorkflowError):
    """The key has already been used for a different request."""


def fingerprint(*parts: str | bytes) -> str:
    """Returns a request's digest, keyed with the site's secret because it may hold a password."""
    digests = b"".join(_digest(part) for part in parts)
    return salted_hmac(__name__, digests, algorithm="sha256").hexdigest()


def succeeded(response: HttpResponse) -> bool:
    return response.status_code < HTTPStatus.BAD_REQUEST


def act_once(
    user: Any,
    key: str,
    fingerprint: str,
    act: Callable[[], HttpResponse],
    acted: Callable[[HttpResponse], bool] = succeeded,
) -> HttpResponse:
    """Calls `act` and records the key in one transaction, or returns the response stored for the key.

    The key stays unused if `act` raises or `acted` returns False. Cookies are not stored, so a secret that is
    shown once should be sent in a cookie.
    """
    now = WorkflowEngine.durable().now()
    fresh = {"fingerprint": fingerprint, "expires_at": now + LIFETIME}
    mine = {"user": user, "key": _digest(key).hex()}
    with transaction.atomic():
        IdempotencyKey.objects.filter(**mine, expires_at__lte=now).delete()
        # The unique index holds back a simultaneous request here, until this one has committed.
        record, is_new = IdempotencyKey.objects.get_or_create(**mine, defaults=fresh)
        if not is_new:
            return _replay(record, fingerprint)
        response = act()
        if acted(response):
            record.status, record.body = response.status_code, response.content
            record.headers = dict(response.headers)
            record.save()
        else:
            record.delete()
        expired = IdempotencyKey.objects.filter(expires_at__lte=now).select_for_update(skip_locked=True)
        keys = list(expired.values_list("pk", flat=True)[:MAX_DELETED])
        IdempotencyKey.objects.filter(pk__in=keys).delete()
    return response


def _replay(record: IdempotencyKey, fingerprint: str) -> HttpResponse:
    if record.fingerprint != fingerprint:
        raise KeyReused(f"This {HEADER} was used for another request. Give each act a key of its own.")
    return HttpResponse(bytes(record.body), status=record.status, headers=record.headers | {REPLAYED: "true"})


def _digest(part: str | bytes) -> bytes:
    return hashlib.sha256(part.encode(errors="surrogatepass") if isinstance(part, str) else part).digest()
