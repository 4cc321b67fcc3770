"""The base of every API view. It authenticates the user, and turns errors into problem documents."""

import logging
from typing import Any

from django.core.signals import got_request_exception
from django.db import connection, transaction
from django.http import HttpResponseBase
from django.utils.cache import add_never_cache_headers
from rest_framework import authentication, exceptions
from rest_framework.request import Request
from rest_framework.views import APIView

from workflow_engine.access.sessions import is_signed_in
from workflow_engine.access.tokens import secret_in, user_for_token
from workflow_engine.api.http.problems import problem_of

logger = logging.getLogger(__name__)


class TokenOrSession(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, None]:
        secret = secret_in(request.headers.get("Authorization", ""))
        if secret is not None:
            if user := user_for_token(secret):
                return user, None
            raise exceptions.AuthenticationFailed("The token is unknown, or has been revoked.")
        plain = request._request
        user = plain.user if hasattr(plain, "user") and is_signed_in(plain) else None
        if user is None or not user.is_active:
            raise exceptions.NotAuthenticated("Sign in, or send the header 'Authorization: Token ...'.")
        self.enforce_csrf(plain)  # type: ignore[arg-type]  # DRF's would parse the body
        return user, None


class GuardedView(APIView):
    schema = None  # stays out of the host project's own OpenAPI document
    authentication_classes = (TokenOrSession,)
    parser_classes = renderer_classes = ()
    metadata_class = None

    @classmethod
    def as_view(cls, **initkwargs: Any) -> Any:
        # A transaction around each request would lock SQLite for reads, and span a long poll.
        return transaction.non_atomic_requests(super().as_view(**initkwargs))

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Only authenticates. Negotiation, versioning and throttling would follow the host's settings."""
        self.perform_authentication(request)

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        allowed = " and ".join(self.allowed_methods)
        detail = f"This route takes {allowed}, not {request.method}."
        raise exceptions.MethodNotAllowed(request.method, detail)

    options = http_method_not_allowed

    def _allowed_methods(self) -> list[str]:
        return ["GET"]

    def handle_exception(self, exc: Exception) -> Any:
        found = problem_of(exc)
        if found.status >= 500:
            logger.error("%s %s failed", self.request.method, self.request.path, exc_info=exc)
        if found.status == 500:
            got_request_exception.send(sender=None, request=self.request._request)
        return found.response()

    def finalize_response(self, request: Request, response: HttpResponseBase, *args: Any, **kw: Any) -> Any:
        response["Allow"] = ", ".join(self.allowed_methods)
        add_never_cache_headers(response)
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            # Closing locks the file for a moment, which would fail a backup that is begun upon this answer.
            connection.close_if_unusable_or_obsolete()
        return response
