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
"""A header that marks the answer to a repeat."""
LIFETIME = timedelta(hours=24)
SWEPT = 100
"""Expired keys that one request removes."""


class KeyReused(WorkflowError):
    """The key has acted already, for another request."""


def fingerprint(*parts: str | bytes) -> str:
    """Keyed with the site's secret, since a request may hold a password."""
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
    """Calls `act` and records the key in one transaction, or repeats the answer that the key has had.

    An exception, or an answer that has not `acted`, leaves the key unused. Cookies are not stored, so a
    secret that is shown once belongs in one.
    """
    now = WorkflowEngine.durable().context.now()
    fresh = {"fingerprint": fingerprint, "expires_at": now + LIFETIME}
    mine = {"user": user, "key": _digest(key).hex()}
    with transaction.atomic():
        IdempotencyKey.objects.filter(**mine, expires_at__lte=now).delete()
        # The unique index holds back a simultaneous request here, until this one has committed.
        record, is_new = IdempotencyKey.objects.get_or_create(**mine, defaults=fresh)
        if not is_new:
            return _repeat(record, fingerprint)
        response = act()
        if acted(response):
            record.status, record.body = response.status_code, response.content
            record.headers = dict(response.headers)
            record.save()
        else:
            record.delete()
        expired = IdempotencyKey.objects.filter(expires_at__lte=now).select_for_update(skip_locked=True)
        IdempotencyKey.objects.filter(pk__in=list(expired.values_list("pk", flat=True)[:SWEPT])).delete()
    return response


def _repeat(record: IdempotencyKey, fingerprint: str) -> HttpResponse:
    if record.fingerprint != fingerprint:
        raise KeyReused(f"This {HEADER} was used for another request. Give each act a key of its own.")
    return HttpResponse(bytes(record.body), status=record.status, headers=record.headers | {REPLAYED: "true"})


def _digest(part: str | bytes) -> bytes:
    return hashlib.sha256(part.encode(errors="surrogatepass") if isinstance(part, str) else part).digest()
