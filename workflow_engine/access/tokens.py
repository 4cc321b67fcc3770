"""API tokens: shown once, stored as a digest."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.utils import timezone

from workflow_engine.access.models import Token

USE_RESOLUTION = timedelta(minutes=10)
"""A token's last use is recorded at most this often, so that reads do not all become writes."""


def issue_token(user: Any, name: str = "") -> str:
    secret = f"ilk_{secrets.token_hex(24)}"
    token = Token(user=user, name=name, prefix=secret[:10], digest=_digest(secret))
    token.clean_fields(exclude=["last_used_at"])
    token.save()
    return secret


def secret_in(authorization: str) -> str | None:
    """Returns the token in an Authorization header. Many clients call the scheme Bearer."""
    scheme, _, secret = authorization.strip().partition(" ")
    return secret.strip() if scheme.lower() in ("token", "bearer") else None


def find_token(secret: str) -> Token | None:
    return Token.objects.select_related("user").filter(digest=_digest(secret)).first()


def user_for_token(secret: str) -> Any:
    """Returns the token's user, or None if the token is unknown or the user is deactivated."""
    token = find_token(secret)
    if token is None or not token.user.is_active:
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > USE_RESOLUTION:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user


def _digest(secret: str) -> str:
    # 192 random bits cannot be guessed, so a slow password hash would only slow down every request.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
