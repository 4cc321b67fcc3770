"""What the editors' endpoints share: each takes validated JSON, and returns JSON or a problem document."""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, TypeVar

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.form_keys import answer_once
from workflow_engine.access.guards import problem, requires
from workflow_engine.errors import DefinitionError, InvalidInput, NotFound, WorkflowError

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
"""Text without NUL, which PostgreSQL cannot store."""
Token = Annotated[str, Field(pattern=r"^[a-z0-9]{1,64}$")]

Body = TypeVar("Body", bound=BaseModel)
View = Callable[..., HttpResponse]


def _within_limit(text: str) -> str:
    if (limit := settings.DATA_UPLOAD_MAX_MEMORY_SIZE) and len(text.encode()) > limit:
        raise RequestDataTooBig
    return text


Document = Annotated[Text, AfterValidator(_within_limit)]
"""The text of a whole file."""


def read_body(request: HttpRequest, shape: type[Body], documents: int = 1) -> Body:
    """A body with several `documents`, such as the sides of a merge, may be that many times as large."""
    if documents == 1 or not (limit := settings.DATA_UPLOAD_MAX_MEMORY_SIZE):
        body = request.body
    elif len(body := request.read(limit * documents + 1)) > limit * documents:
        raise RequestDataTooBig
    try:
        return shape.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidInput(f"{'.'.join(map(str, fault['loc'])) or 'The body'}: {fault['msg']}.") from None


def too_large() -> str:
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    return f"It is too large: this server takes {limit:,} bytes at a time. Split the process."


def endpoint(
    capability: Capability, *methods: str, once: bool = True, precheck: Callable[..., object] | None = None
) -> Callable[[Callable[..., dict[str, Any]]], View]:
    """Turns a function that returns a dict into a view.

    With `once`, a POST runs in one transaction and honours its idempotency key. `precheck` runs before that
    transaction, so that a slow check does not hold SQLite's write lock.
    """
    once = once and capability is not Capability.VIEW  # What a viewer may ask changes nothing.

    def decorate(answer: Callable[..., dict[str, Any]]) -> View:
        @wraps(answer)
        def view(request: HttpRequest, **arguments: Any) -> HttpResponse:
            def respond() -> HttpResponse:
                with WorkflowEngine.durable().calendars.known():  # for the expressions that it tries
                    return JsonResponse(answer(request, **arguments))

            try:
                if precheck:
                    precheck(request, **arguments)
                return answer_once(request, respond) if once else respond()
            except RequestDataTooBig:
                return problem(413, too_large())
            except ObjectDoesNotExist:
                return problem(404, "This draft has been deleted. Export it to keep your work.")
            except NotFound as error:
                return problem(404, str(error))
            except WorkflowError as error:
                return problem(400 if isinstance(error, InvalidInput | DefinitionError) else 409, str(error))

        allowed = require_http_methods(methods or ["POST"])
        return never_cache(requires(capability, once=False)(allowed(view)))

    return decorate
