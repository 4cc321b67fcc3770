import re
from contextlib import ExitStack

from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from workflow_engine.runtime.transactions import limits
from workflow_engine.site.environment import PROBES
from workflow_engine.store.database.locks import silence_limit

LONGEST_SILENCE = 120.0
"""How many seconds a request's transaction may be idle. Publishing runs scenarios inside its transaction."""

POLICY = [
    "default-src 'self'",
    # The canvas and the code editors add style elements as they start.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "font-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
]


class ContentSecurityPolicy(MiddlewareMixin):
    """Forbids inline scripts, eval, and anything from another origin."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        response.setdefault("Content-Security-Policy", "; ".join(POLICY))
        return response


class ProbesOnAnyHost(MiddlewareMixin):
    """Lets probes use any host name, since a node cannot know every address that it is called by."""

    def process_request(self, request: HttpRequest) -> None:
        if re.fullmatch(PROBES, request.path_info.removeprefix("/")):
            request.META["HTTP_HOST"] = "localhost"


class RequestLimits(MiddlewareMixin):
    """Sets time limits, so that a hung inline handler or a frozen server does not keep its locks."""

    def process_request(self, request: HttpRequest) -> None:
        applied = vars(request)["interlock_limits"] = ExitStack()
        applied.enter_context(limits.applied(inline_timeout=limits.INLINE_TIMEOUT))
        applied.enter_context(silence_limit(LONGEST_SILENCE))

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        vars(request)["interlock_limits"].close()
        return response
