"""Comments on a draft of either kind. Whoever may see the draft may take part.

Unlike a viewer's other requests, these change something. They need no idempotency key, because a comment has
a token, and every other request says what should be rather than what to do.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from django.db import transaction
from django.http import HttpRequest
from pydantic import BaseModel, Field

from designer.diagrams import Data
from designer.drafts.repository import Drafts
from designer.models import Thread
from designer.threads.discussion import MAX_COMMENTS, Discussion
from designer.views.endpoints import Text, Token, endpoint, read_body
from workflow_engine.access import Capability
from workflow_engine.connectors.options import option
from workflow_engine.users.mentions import MAX_LENGTH

Number = Annotated[int, Field(gt=0, lt=2**63)]


class Post(BaseModel):
    token: Token
    text: Text
    thread: Number | None = None
    element: Text | None = None


class AboutComment(BaseModel):
    comment: Number


class Edit(AboutComment):
    text: Text


class AboutThread(BaseModel):
    thread: Number


class Resolve(AboutThread):
    resolved: bool


class Seen(BaseModel):
    comments: Annotated[list[Number], Field(max_length=MAX_COMMENTS)]


class Typed(BaseModel):
    text: Text


@contextmanager
def _changing(request: HttpRequest, repository: type[Drafts], pk: int) -> Iterator[Discussion]:
    site = (option("INTERLOCK_URL") or request.build_absolute_uri("/")).rstrip("/")
    with transaction.atomic():
        yield Discussion(repository(request.user), pk, lock=True, site=site)


@endpoint(Capability.VIEW, "GET")
def index(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    return {"threads": Discussion(repository(request.user), pk).threads(), "maxLength": MAX_LENGTH}


@endpoint(Capability.VIEW)
def post(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    body = read_body(request, Post)
    with _changing(request, repository, pk) as discussion:
        return discussion.post(body.token, body.text, thread=body.thread, element=body.element)


@endpoint(Capability.VIEW)
def edit(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    body = read_body(request, Edit)
    with _changing(request, repository, pk) as discussion:
        return discussion.edit(body.comment, body.text)


@endpoint(Capability.VIEW)
def delete(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    body = read_body(request, AboutComment)
    with _changing(request, repository, pk) as discussion:
        discussion.delete(body.comment)
    return {}


@endpoint(Capability.VIEW)
def resolve(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    body = read_body(request, Resolve)
    with _changing(request, repository, pk) as discussion:
        discussion.resolve(body.thread, resolved=body.resolved)
    return {}


@endpoint(Capability.VIEW)
def seen(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    Discussion(repository(request.user), pk).mark_seen(read_body(request, Seen).comments)
    return {}


@endpoint(Capability.VIEW)
def people(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    """Completes a mention."""
    readers = Discussion(repository(request.user), pk).readers
    return {"people": readers.offered(read_body(request, Typed).text)}


@endpoint(Capability.VIEW)
def find(request: HttpRequest, repository: type[Drafts], pk: int) -> Data:
    """Returns a thread's present address, since it may have moved to another draft after a link was made."""
    drafts = repository(request.user)
    [field] = Thread.of(drafts.get(pk))
    visible = Thread.objects.filter(**{f"{field}__in": drafts.all()})
    thread = visible.filter(pk=read_body(request, AboutThread).thread).first()
    return {"url": thread and thread.get_absolute_url()}


ACTIONS = {view.__name__: view for view in (post, edit, delete, resolve, seen, people, find)}
