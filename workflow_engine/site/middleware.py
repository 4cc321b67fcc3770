import re

from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from workflow_engine.site.environment import PROBES

POLICY = "; ".join(
    [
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
)


class ContentSecurityPolicy(MiddlewareMixin):
    """No inline script, no eval, and nothing from another origin."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        response.setdefault("Content-Security-Policy", POLICY)
        return response


class ProbesOnAnyHost(MiddlewareMixin):
    """A node cannot know every address that it is called by, and these answers do not depend on it."""

    def process_request(self, request: HttpRequest) -> None:
        if re.fullmatch(PROBES, request.path_info.removeprefix("/")):
            request.META["HTTP_HOST"] = "localhost"
