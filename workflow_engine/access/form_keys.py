"""Idempotency for pages: finds the key of a POST, and decides whether the view has acted."""

import json
from collections.abc import Callable, Iterator
from http import HTTPStatus

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from workflow_engine.access import idempotency
from workflow_engine.access.idempotency import HEADER, REPLAYED, KeyReused

FIELD = "idempotency_key"
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")


def answer_once(request: HttpRequest, answer: Callable[[], HttpResponse]) -> HttpResponse:
    """Scripts send the key as a header, and a plain form as a field. A post without one always acts."""
    if request.method != "POST" or not (request.headers.get(HEADER) or request.POST.get(FIELD)):
        return answer()
    fingerprint = idempotency.fingerprint(request.get_full_path(), *_content(request))
    # Refusing a plain form would lose what was typed, so with other values it is another act.
    key = request.headers.get(HEADER) or request.POST[FIELD] + fingerprint
    try:
        response = idempotency.act_once(request.user, key, fingerprint, answer, _has_acted)
    except KeyReused:
        raise KeyReused(
            "This was sent before with other values, and that went through. "
            "Look at what it did, and start afresh if you want to act again."
        ) from None
    if REPLAYED in response and "Location" in response:
        messages.info(request, "That was sent twice, and done once.", fail_silently=True)
    return response


def _content(request: HttpRequest) -> Iterator[str | bytes]:
    """Yields a form's fields, not its bytes, since the boundary and the CSRF token can differ in a repeat."""
    if request.content_type not in _FORMS:
        yield request.body
    yield json.dumps(sorted(field for field in request.POST.lists() if field[0] != "csrfmiddlewaretoken"))
    for name in request.FILES:
        for file in request.FILES.getlist(name):
            yield from file.chunks()
            file.seek(0)


def _has_acted(response: HttpResponse) -> bool:
    """A view that has acted redirects, or returns JSON or nothing. HTML is its form, shown again."""
    is_form = response.status_code == HTTPStatus.OK and response["Content-Type"].startswith("text/html")
    return idempotency.succeeded(response) and not is_form
