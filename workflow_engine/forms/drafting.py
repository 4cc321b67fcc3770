"""A form on a page, with its draft: as it opens, while it is typed in, and when it is sent."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

from workflow_engine.access.drafts import Drafts
from workflow_engine.errors import InvalidInput
from workflow_engine.forms.entries import Entries, last
from workflow_engine.forms.questions import PageForm

Make = Callable[[Entries | None], PageForm]
"""Makes the form for entries that are not sent yet, or for None as it opens."""

_TOKEN = re.compile(r"[0-9a-f]{32}")
_OF_THE_PAGE = ("csrfmiddlewaretoken", "idempotency_key", "draft", "focus", "version")


@dataclass(frozen=True)
class Draft:
    token: str = field(default_factory=lambda: secrets.token_hex(16))
    status: str = ""
    is_kept: bool = False
    is_lost: bool = False


def resume(drafts: Drafts, make: Make) -> PageForm:
    token, entries = drafts.latest() or (None, None)
    form = make(entries)
    form.draft = Draft(token, "Draft restored", is_kept=True) if token else Draft()
    return form


def follow(drafts: Drafts, make: Make, posted: Entries) -> PageForm:
    """Answers the script, which posts the entries as they change, or asks to discard them."""
    if "discard" in posted:
        drafts.close(_token(posted), others_too=True)
        return resume(drafts, make)
    return keep(drafts, make(posted), posted)


def keep(drafts: Drafts, form: PageForm, posted: Entries) -> PageForm:
    if token := _token(posted):
        try:
            drafts.save(
                token, {name: it for name, it in form.kept(posted).items() if name not in _OF_THE_PAGE}
            )
            form.draft = Draft(token, "Draft saved", is_kept=True)
        except InvalidInput as refusal:
            form.draft = Draft(token, str(refusal), is_lost=True)
    return form


def sent(drafts: Drafts, posted: Entries) -> None:
    """Another tab's start form is another request, so its draft stays."""
    drafts.close(_token(posted), others_too="task" in drafts.subject)


def _token(posted: Entries) -> str | None:
    return token if _TOKEN.fullmatch(token := last(posted, "draft")) else None
