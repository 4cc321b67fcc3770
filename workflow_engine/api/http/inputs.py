"""The base models for request bodies and queries. They check types, and the runtime checks the values."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar

from django.http import HttpRequest
from pydantic import BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema, model_validator
from rest_framework.exceptions import UnsupportedMediaType

from workflow_engine.access.idempotency import HEADER
from workflow_engine.api.http import documents
from workflow_engine.api.http.problems import TooLarge, WrongFields
from workflow_engine.definition.limits import MAX_FILE_SIZE, MAX_WHOLE_NUMBER
from workflow_engine.errors import InvalidInput
from workflow_engine.runtime.arguments import is_storable

MAX_BODY = 2 * MAX_FILE_SIZE
MAX_ERRORS = 10
MAX_KEY = 255

M = TypeVar("M", bound=BaseModel)

Name = Annotated[Any, WithJsonSchema({"type": ["string", "number"]})]
Span = Annotated[Any, WithJsonSchema({"type": ["string", "number"], "examples": ["5m"]})]
"""A number of seconds, or a duration as text."""
Values = dict[str, Any]
Version = Annotated[int, Field(ge=1, le=MAX_WHOLE_NUMBER)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}


class Reasoned(Body):
    reason: str | None = None
    """Why. History or the audit log keeps it."""


class Query(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


def body_of(request: HttpRequest, shape: type[M]) -> M:
    """Reads the body as JSON whatever its content type, so that `curl -d` needs no header."""
    if request.content_type == "multipart/form-data":
        raise UnsupportedMediaType(request.content_type, "Send JSON. A file's text goes in a JSON string.")
    check_size(request)
    return checked(shape, documents.loads(request.body) if request.body.strip() else {})


def check_size(request: HttpRequest) -> None:
    if int(request.META.get("CONTENT_LENGTH") or 0) > MAX_BODY or len(request.body) > MAX_BODY:
        raise TooLarge(MAX_BODY)


def idempotency_key_of(request: HttpRequest) -> str | None:
    key = request.headers.get(HEADER)
    if key is not None and not 0 < len(key := key.strip()) <= MAX_KEY:
        raise InvalidInput(f"The header {HEADER} takes 1 to {MAX_KEY} characters, such as a UUID.")
    return key


def query_of(request: HttpRequest, shape: type[M]) -> M:
    """Reads the query string. An empty parameter is ignored, and repeated values are joined with commas."""
    given = {name: ",".join(filter(None, values)) for name, values in request.GET.lists()}
    if wrong := [name for name in shape.model_fields if not is_storable(given.get(name, ""))]:
        raise InvalidInput(f"The parameter '{wrong[0]}' is too long, or holds a NUL character.")
    return checked(shape, {name: value for name, value in given.items() if value})


def checked(shape: type[M], given: Any) -> M:
    if not isinstance(given, dict):
        raise InvalidInput('Send a JSON object, such as {"name": "value"}.')
    try:
        return shape.model_validate(given)
    except ValidationError as error:
        raise WrongFields([_field_error(shape, found) for found in error.errors()[:MAX_ERRORS]]) from None


def _field_error(shape: type[BaseModel], found: Mapping[str, Any]) -> dict[str, str]:
    field, message = ".".join(map(str, found["loc"]))[:200], found["msg"].replace("Input should", "must")
    if found["type"] == "missing":
        message = "is needed"
    elif found["type"] == "extra_forbidden" and len(found["loc"]) > 1:
        message = "is no field here"
    elif found["type"] == "extra_forbidden":
        near = get_close_matches(field, shape.model_fields, 1)
        hint = f"Did you mean '{near[0]}'?" if near else f"There are: {', '.join(shape.model_fields)}."
        message = f"is no field here. {hint}"
    elif not message.startswith("must"):
        message = f"is wrong: {message}"
    return {"field": field, "detail": f"'{field}' {message}{'' if message[-1] in '.?' else '.'}"}
