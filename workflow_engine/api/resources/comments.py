"""Comments on instances, and when the caller is mailed. `queries.comments` decides who takes part."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from workflow_engine.access import comments
from workflow_engine.api.http.inputs import Body
from workflow_engine.api.http.pages import Page, Paged, linked
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.notifications import preferences
from workflow_engine.queries import comments as comment_queries
from workflow_engine.users.roles import Capability

routes = Routes("Comments", "Talk about an instance, and choose when you get mail")


class NewComment(Body):
    text: str
    """Plain text. `@name` mentions a user."""


class PreferenceChange(Body):
    """What is left out stays as it is."""

    mode: preferences.Mode | None = None
    hour: Annotated[int, Field(ge=0, le=23)] | None = None
    """The hour of the daily digest."""
    zone: str | None = None
    """A time zone, such as Europe/Berlin."""


@routes.add("GET instances/<path:id>/comments/", Capability.VIEW, Capability.DO_TASKS)
def list_comments(call: ApiRequest, id: str, query: Paged) -> Page[comment_queries.Comment]:
    """List an instance's comments, oldest first

    They are for the requester, whoever may see one of its open tasks, and those who may view instances.
    """
    return linked(call, comment_queries.find(call.user, id, query.position))


@routes.add("POST instances/<path:id>/comments/", Capability.VIEW, Capability.DO_TASKS, statuses=(201,))
def post_comment(call: ApiRequest, id: str, body: NewComment) -> comments.PostedComment:
    """Add a comment

    The requester reads it too. A mention tells a reader of the thread, and gives nobody access.
    """
    return comments.post(call.user, id, body.text)


@routes.add("GET notifications/", Capability.VIEW, Capability.DO_TASKS)
def get_notifications(call: ApiRequest) -> preferences.Preference:
    """Read when you get mail"""
    return preferences.get(call.user)


@routes.add("PATCH notifications/", Capability.VIEW, Capability.DO_TASKS)
def change_notifications(call: ApiRequest, body: PreferenceChange) -> preferences.Preference:
    """Choose when you get mail"""
    chosen = replace(preferences.get(call.user), **body.model_dump(exclude_none=True))
    preferences.choose(call.user, chosen)
    return chosen
