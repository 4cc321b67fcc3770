"""The form builder's preview. It changes nothing."""

from django.http import HttpRequest

from designer import form_preview
from designer.diagrams import Data
from designer.questions import Typed
from designer.views.editor import Diagram
from designer.views.endpoints import endpoint, read_body
from workflow_engine.access import Capability
from workflow_engine.forms.entries import Entries


class Preview(Diagram):
    owner: str
    examples: Typed = []
    entries: Entries | None = None
    sent: bool = False


@endpoint(Capability.VIEW)
def preview(request: HttpRequest) -> Data:
    body = read_body(request, Preview)
    return form_preview.preview(
        request.user, body.xml, body.owner, body.examples, body.entries, sent=body.sent
    )
