"""The project's mail backend, on each Django that is supported."""

from django.conf import settings
from django.core import mail
from django.core.mail.backends.base import BaseEmailBackend

TIMEOUT = 30
"""Seconds that a mail server may be silent, unless the project's settings say otherwise."""


def default_backend() -> BaseEmailBackend:
    backend: BaseEmailBackend
    if mailers := getattr(mail, "mailers", None):  # from Django 6.1 on
        backend = mailers.default
    else:
        backend = mail.get_connection(timeout=settings.EMAIL_TIMEOUT or TIMEOUT)
    if getattr(backend, "timeout", TIMEOUT) is None:
        backend.timeout = TIMEOUT  # type: ignore[attr-defined]
    # Silence would make a lost answer look like a refusal, and the message would be sent again.
    if vars(backend).get("fail_silently"):
        backend.fail_silently = False
    return backend
