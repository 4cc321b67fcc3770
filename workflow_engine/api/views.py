"""The API's description, its docs page, and the answer for paths that are no route."""

from functools import cache, partial

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import Resolver404, resolve
from django.views.decorators.csrf import csrf_exempt
from rest_framework.request import Request

from workflow_engine.access.guards import requires_sign_in
from workflow_engine.api.http import openapi
from workflow_engine.api.http.guarded import GuardedView
from workflow_engine.api.http.problems import problem
from workflow_engine.api.resources import ROUTES

_document = cache(partial(openapi.document, ROUTES))


class Schema(GuardedView):
    def get(self, request: Request) -> HttpResponse:
        base = request.build_absolute_uri(request.path).removesuffix("/schema/")
        return JsonResponse({**_document(), "servers": [{"url": base}]})


@requires_sign_in
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock/api/docs.html")


@login_not_required
@csrf_exempt
def not_found(request: HttpRequest) -> HttpResponseBase:
    if not request.path_info.endswith("/") and _is_route(f"{request.path_info}/"):
        # Unlike Django's own redirect, 308 keeps the method and the body.
        return HttpResponse(status=308, headers={"Location": request.get_full_path(force_append_slash=True)})
    detail = "There is no such route. The API's docs/ and schema/ list them."
    return problem(404, "not_found", detail).response()


def _is_route(path: str) -> bool:
    try:
        return resolve(path).func is not not_found
    except Resolver404:
        return False
