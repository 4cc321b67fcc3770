"""Sign-in and the origin check for websockets."""

from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any

from channels.auth import AuthMiddlewareStack
from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest

from workflow_engine.access.sessions import is_current

Scope = dict[str, Any]
Application = Callable[[Scope, Any, Any], Awaitable[None]]


def protect(router: Application) -> Application:
    """Refuses sockets opened by other sites' pages, and puts the session's user in `scope["user"]`."""
    signed_in = AuthMiddlewareStack(router)
    deny = WebsocketDenier.as_asgi()

    async def application(scope: Scope, receive: Any, send: Any) -> None:
        await (signed_in if from_this_site(scope) else deny)(scope, receive, send)

    return application


def session_user(scope: Scope) -> Any:
    """Reads the socket's user again. It is anonymous after a sign-out, a new password or a deactivation."""
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(scope["session"].session_key)
    user = get_user(request)
    return user if user.is_authenticated and is_current(request, user) else AnonymousUser()


def from_this_site(scope: Scope) -> bool:
    # Channels' own validator lets in any port of an allowed host, and no client without an Origin.
    headers = {name: value.decode("latin-1").lower() for name, value in scope["headers"]}
    origin = headers.get(b"origin")
    if origin is None:
        return True  # Browsers always send one.
    return origin.partition("://")[2] == headers.get(b"host") or origin in settings.CSRF_TRUSTED_ORIGINS
