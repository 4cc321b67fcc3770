"""Uploading a file from a form, and downloading one."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from workflow_engine import NotFound, WorkflowError
from workflow_engine.access.guards import acts_once, problem, requires_sign_in
from workflow_engine.forms import uploads


@require_POST
@requires_sign_in
@acts_once
def upload(request: HttpRequest) -> HttpResponse:
    try:
        reference = uploads.store(request.user, uploads.sent_in(request))
    except WorkflowError as error:
        return problem(HTTPStatus.BAD_REQUEST, str(error))
    return JsonResponse(reference | {"url": uploads.url(reference)}, status=HTTPStatus.CREATED)


@require_safe
@requires_sign_in
def download(request: HttpRequest, file_id: str) -> HttpResponseBase:
    try:
        return uploads.download(request, request.user, file_id)
    except NotFound as error:
        return render(
            request, "interlock_monitor/no_file.html", {"detail": str(error)}, status=HTTPStatus.NOT_FOUND
        )
