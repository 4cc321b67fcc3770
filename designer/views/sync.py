"""Keeps the tabs that have one draft open in step. They send their edits, and poll for those of others."""

from dataclasses import asdict
from typing import Annotated

from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest
from django.views.decorators.csrf import csrf_protect
from pydantic import BaseModel, Field

from designer import presence
from designer.diagrams import Data
from designer.drafts import edits
from designer.drafts.merging import merge_contents
from designer.drafts.repository import Content, Drafts
from designer.models import BaseDraft
from designer.views.editor import draft_data
from designer.views.endpoints import Document, Text, Token, endpoint, read_body
from workflow_engine.access import Capability
from workflow_engine.api.http.polling import ask_again, long_polled
from workflow_engine.api.live.tailer import Interest
from workflow_engine.merging import Side
from workflow_engine.runtime.deployments.versions import digest_of

MAX_SELECTION = 100
WAIT_SECONDS = 5
IN_COMPANY, ALONE = (Interest(instance_id="", every=seconds) for seconds in (0.06, 0.4))
"""How often a waiting poll looks at the draft. The history of no instance concerns it."""


class Texts(BaseModel):
    xml: Document
    yaml: Document = ""

    @property
    def content(self) -> Content:
        return Content(self.xml, self.yaml)


class Edit(BaseModel):
    tab: Token
    number: Annotated[int, Field(gt=0, lt=2**31)]
    content: Texts
    base: Texts
    revision: Token | None = None
    choices: dict[str, Side] = {}


class Typed(BaseModel):
    token: Token
    text: Document
    base: Document


class KeepTyped(BaseModel):
    typed: Typed | None
    replaces: Annotated[list[Token], Field(max_length=1000)]
    """The tokens of the texts that this tab has had since its last answer. Other tabs keep theirs."""


class Poll(BaseModel):
    tab: Token
    revision: Token | None = None
    """The latest revision that the tab has received."""
    stamp: str | None = None
    """From the previous response. Without it, the response describes the draft in any case."""
    wait: bool = False
    """Whether the response may wait for news."""


class Presence(BaseModel):
    tab: Token
    selection: Annotated[list[Annotated[Text, Field(max_length=500)]], Field(max_length=MAX_SELECTION)] = []
    closing: bool = False


class Undo(BaseModel):
    before: Texts
    after: Texts
    current: Texts


def _texts(content: Content | BaseDraft) -> Data:
    return {"xml": content.xml, "yaml": content.yaml}


@endpoint(Capability.PUBLISH, once=False)  # The number makes a repeated save harmless.
def edit(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    """Returns the `clashes` that prevent the save, or the draft, with its `content` if that was merged."""
    body, drafts = read_body(request, Edit, documents=4), repository(request.user)
    content, base = body.content.content, body.base.content
    edit = edits.Edit(body.tab, body.number, content, base, body.revision, body.choices)
    draft, clashes = edits.save(drafts, pk, edit)
    if clashes:
        return {"clashes": list(map(asdict, clashes))}
    is_merged = _texts(draft) != _texts(content)
    return {"draft": draft_data(drafts, draft), "content": _texts(draft) if is_merged else None}


@endpoint(Capability.PUBLISH, once=False)
def typed(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    body = read_body(request, KeepTyped, documents=2)
    edits.keep_typed_text(
        repository(request.user), pk, body.typed.model_dump() if body.typed else None, body.replaces
    )
    return {}


@endpoint(Capability.VIEW)
def report(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    """A tab reports when its selection has changed, and every few seconds as a sign of life."""
    body, drafts = read_body(request, Presence), repository(request.user)
    draft = drafts.all().only("pk").get(pk=pk)
    presence.report(draft, body.tab, drafts.author, body.selection, is_open=not body.closing)
    return {}


def _poll(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    """Returns what is new. Under WSGI it never waits, since that would keep a thread from other requests."""
    body, drafts = read_body(request, Poll), repository(request.user)
    draft = drafts.all().defer("xml", "yaml", "typed").get(pk=pk)
    tabs = presence.open_tabs(draft)
    others = [tab for tab in tabs if tab.token != body.tab]
    data: Data = {"people": presence.people_in(others), "waits": isinstance(request, ASGIRequest)}
    if draft.revision != body.revision:
        draft = drafts.get(pk)
        data["content"] = _texts(draft)
    state = (draft.key, draft.revision, draft.activity, draft.base_version, draft.edited)
    stamp = digest_of(repr((state, [(tab.token, tab.selection) for tab in tabs])))
    if stamp != body.stamp or "content" in data:
        data["draft"] = draft_data(drafts, draft)
    elif body.wait and data["waits"]:
        ask_again(request, WAIT_SECONDS, stamp, IN_COMPANY if others else ALONE)
    return data | {"stamp": stamp, "activity": draft.activity}


# `long_polled` leaves the CSRF check to the view.
poll = long_polled(csrf_protect(endpoint(Capability.VIEW)(_poll)))


@endpoint(Capability.VIEW)
def undo(request: HttpRequest) -> Data:
    """Returns the current texts without one earlier edit, and what later edits prevent. Saves nothing."""
    body = read_body(request, Undo, documents=6)
    after, current, before = body.after.content, body.current.content, body.before.content
    content, clashes = merge_contents(after, current, before, {}, same_ids=True)
    return {"content": _texts(content), "clashes": list(map(asdict, clashes))}
