"""API tokens: shown once, stored as a digest."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.utils import timezone

from workflow_engine.access.models import Token

USE_RESOLUTION = timedelta(minutes=10)
"""How exactly the last use is recorded; recording each would turn every read into a write."""


def issue_token(user: Any, name: str = "") -> str:
    secret = f"ilk_{secrets.token_hex(24)}"
    token = Token(user=user, name=name, prefix=secret[:10], digest=_digest(secret))
    token.clean_fields(exclude=["last_used_at"])
    token.save()
    return secret


def secret_in(authorization: str) -> str | None:
    """The token in an Authorization header. Prometheus and many HTTP clients call the scheme Bearer."""
    scheme, _, secret = authorization.strip().partition(" ")
    return secret.strip() if scheme.lower() in ("token", "bearer") else None


def user_for_token(secret: str) -> Any:
    """The token's user, or None when it is unknown or revoked or the user is deactivated."""
    token = Token.objects.select_related("user").filter(digest=_digest(secret)).first()
    if token is None or not token.user.is_active:
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > USE_RESOLUTION:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user


def _digest(secret: str) -> str:
    # 192 random bits cannot be guessed, so a slow password hash would only slow down every request.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
