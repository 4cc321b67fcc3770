"""View decorators that require a capability and make each POST idempotent."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any, TypeVar, cast

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.utils import timezone

from workflow_engine.access.form_keys import answer_once
from workflow_engine.access.idempotency import KeyReused
from workflow_engine.access.sessions import is_signed_in
from workflow_engine.access.zones import zone_of
from workflow_engine.users.roles import Capability, can, refusal, roles_of

V = TypeVar("V", bound=Callable[..., HttpResponseBase])


def requires(capability: Capability | str, *others: Capability, once: bool = True) -> Callable[[V], V]:
    """Decorates a view: strangers are sent to sign in, and users without the capability get a 403.

    Any of the `others` does instead. A post with a key runs in one transaction. A view that must not do so
    turns `once` off.
    """
    needed = Capability(capability)

    def decorate(view: V) -> V:
        allowed = acts_once(view) if once else view

        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not is_signed_in(request):
                return _ask_to_sign_in(request)
            if not any(can(request.user, it) for it in (needed, *others)):
                if not roles_of(request.user) and not from_script(request):
                    return without_role(request)
                raise PermissionDenied(refusal(needed))
            if request.method not in ("GET", "HEAD"):  # it may call handlers, which keep the project's zone
                return allowed(request, *args, **kwargs)
            with timezone.override(zone_of(request.COOKIES)):
                return allowed(request, *args, **kwargs)

        return cast(V, guarded)

    return decorate


def requires_sign_in(view: V) -> V:
    """Decorates a view that needs no role."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not is_signed_in(request):
            return redirect_to_login(request.get_full_path())
        return view(request, *args, **kwargs)

    return cast(V, guarded)


def without_role(request: HttpRequest) -> HttpResponse:
    context = {"name": request.user.get_username()}
    return render(request, "interlock/access/no_role.html", context, status=HTTPStatus.FORBIDDEN)


def acts_once(view: V) -> V:
    """Makes a view's POSTs idempotent. `requires` includes this; use it alone with `requires_sign_in`."""

    @wraps(view)
    def keyed(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return answer_once(request, lambda: cast(HttpResponse, view(request, *args, **kwargs)))
        except KeyReused as refused:
            return problem(409, str(refused))

    return cast(V, keyed)


def from_script(request: HttpRequest) -> bool:
    """Whether the request comes from a page's script, rather than from the browser loading a page."""
    return "HX-Request" in request.headers or not request.accepts("text/html")


def problem(status: int, detail: str) -> JsonResponse:
    """Returns an RFC 9457 problem document. The pages' scripts show its `detail`."""
    document = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return JsonResponse(document, status=status, content_type="application/problem+json")


def _ask_to_sign_in(request: HttpRequest) -> HttpResponseBase:
    if from_script(request):
        # A script would follow a redirect and take the sign-in page for its answer.
        response = problem(401, "You are signed out. Sign in again.")
        response["HX-Refresh"] = "true"
        return response
    return redirect_to_login(request.get_full_path())
