"""Keeps a view for the users who have a capability."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, TypeVar, cast

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import resolve_url
from django.views import View

from workflow_engine.access.roles import Capability, can, refusal

V = TypeVar("V", bound=Callable[..., HttpResponseBase])


def requires(capability: Capability | str) -> Callable[[V], V]:
    """Decorates a view: strangers are sent to sign in, and users without the capability get a 403."""
    needed = Capability(capability)

    def decorate(view: V) -> V:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return _ask_to_sign_in(request)
            if not can(request.user, needed):
                raise PermissionDenied(refusal(needed))
            return view(request, *args, **kwargs)

        return cast(V, guarded)

    return decorate


class CapabilityRequired(View):
    """`requires` for class-based views."""

    capability: ClassVar[Capability]

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        return requires(self.capability)(super().dispatch)(request, *args, **kwargs)


def _ask_to_sign_in(request: HttpRequest) -> HttpResponseBase:
    if "HX-Request" in request.headers or not request.accepts("text/html"):
        # A script would follow a redirect and take the sign-in page for its answer.
        problem = {"title": "Unauthorized", "status": 401, "detail": "You are signed out. Sign in again."}
        response = JsonResponse(problem, status=401, content_type="application/problem+json")
        response["HX-Refresh"] = "true"
        return response
    return redirect_to_login(request.get_full_path(), resolve_url(settings.LOGIN_URL))
