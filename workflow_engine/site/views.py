"""The home page, the health probe and the error pages."""

import logging

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache

from workflow_engine.access.guards import from_script, problem, requires_sign_in, without_role
from workflow_engine.access.navigation import landing_page

logger = logging.getLogger(__name__)


@requires_sign_in
def home(request: HttpRequest) -> HttpResponse:
    if page := landing_page(request):
        return redirect(page)
    return without_role(request)


@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error as error:
        logger.error("The database does not answer: %s", error)
        return JsonResponse({"status": "database unavailable"}, status=503)
    return JsonResponse({"status": "ok"})


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 403, "Not allowed", str(exception) or "Your roles do not allow this.")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _error(request, 403, "The page has expired", "Go back, reload it and try again.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 404, "Nothing here", "The address may be mistyped, or what it named is gone.")


def server_error(request: HttpRequest) -> HttpResponse:
    return _error(request, 500, "Something went wrong", "The server's log has the details.")


def _error(request: HttpRequest, status: int, title: str, detail: str) -> HttpResponse:
    if request.path_info.startswith("/api/") or from_script(request):
        return problem(status, detail)
    # Looking up the user could fail again for the reason that the request did.
    known = request if status < 500 else None
    context = {"status": status, "title": title, "detail": detail}
    return HttpResponse(render_to_string("interlock/error.html", context, known), status=status)
