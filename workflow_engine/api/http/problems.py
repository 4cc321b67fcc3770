"""Turns every error into an RFC 9457 problem document."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig, SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import HttpResponse, UnreadablePostError
from rest_framework.exceptions import APIException

from workflow_engine import errors
from workflow_engine.access.idempotency import KeyReused
from workflow_engine.api.http import documents

MEDIA_TYPE = "application/problem+json"


class TooLarge(Exception):
    def __init__(self, limit: int) -> None:
        super().__init__(f"A request's body has at most {limit:,} bytes.")


class WrongFields(errors.InvalidInput):
    def __init__(self, field_errors: list[dict[str, str]]) -> None:
        super().__init__(" ".join(field_error["detail"] for field_error in field_errors))
        self.field_errors = field_errors


_KINDS: tuple[tuple[type[Exception], int, str], ...] = (
    (errors.NotFound, 404, "not_found"),
    (errors.InvalidInput, 400, "invalid_input"),
    (errors.DefinitionError, 400, "invalid_definition"),
    (errors.DecisionError, 422, "undecidable"),
    (errors.InstanceExists, 409, "instance_exists"),
    (errors.Busy, 503, "busy"),
    (errors.RestorePending, 503, "restore_pending"),
    (errors.CursorExpired, 410, "cursor_expired"),
    (KeyReused, 422, "key_reused"),
    (errors.WorkflowError, 409, "refused"),
    (PermissionDenied, 403, "permission_denied"),
    (TooLarge, 413, "too_large"),
    (SuspiciousOperation, 400, "invalid_input"),
    (UnreadablePostError, 400, "invalid_input"),
)


@dataclass
class ProblemDocument:
    """RFC 9457."""

    title: str
    status: int
    detail: str
    """The cause and the remedy, for people."""
    code: str
    """The kind of error, for programs."""
    errors: list[dict[str, str]] = field(default_factory=list)
    """The `field` and the `detail` of each wrong field."""
    problems: list[dict[str, Any]] = field(default_factory=list)
    """The findings in a definition, with `element`, `line` and `column`."""
    type: str = "about:blank"

    def response(self) -> HttpResponse:
        document = {name: value for name, value in vars(self).items() if value != []}
        response = HttpResponse(documents.dumps(document), MEDIA_TYPE, self.status)
        if self.status == HTTPStatus.UNAUTHORIZED:
            response["WWW-Authenticate"] = "Token"
        elif self.status == HTTPStatus.SERVICE_UNAVAILABLE:
            response["Retry-After"] = "1"
        return response


def problem(status: int, code: str, detail: str) -> ProblemDocument:
    return ProblemDocument(HTTPStatus(status).phrase, status, detail, code)


def answer_errors(by_path: Mapping[tuple[str | int, ...], str]) -> list[dict[str, str]]:
    return [{"field": ".".join(map(str, ("variables", *path))), "detail": it} for path, it in by_path.items()]


def problem_of(error: Exception) -> ProblemDocument:
    if isinstance(error, RequestDataTooBig):
        error = TooLarge(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
    if isinstance(error, APIException):
        return problem(error.status_code, error.default_code, str(error.detail))
    if isinstance(error, InterfaceError | OperationalError):
        return problem(503, "unavailable", "The database did not answer. Try again.")
    for kind, status, code in _KINDS:
        if isinstance(error, kind):
            found = problem(status, code, str(error))
            if isinstance(error, WrongFields):
                found.errors = error.field_errors
            elif isinstance(error, errors.InvalidAnswers):
                found.errors = answer_errors(error.errors)
            elif isinstance(error, errors.DefinitionError):
                found.problems = [each.to_dict() for each in error.problems]
            return found
    return problem(500, "server_error", "Something went wrong. The server's log has the details.")
