"""`{% comment_thread instance_id %}` shows an instance's comments, with the form for a new one."""

from typing import Any

from django import template

from workflow_engine.queries import comments
from workflow_engine.users.mentions import MAX_LENGTH

register = template.Library()


@register.inclusion_tag("interlock_monitor/comments/thread.html", takes_context=True)
def comment_thread(context: template.Context, instance_id: str) -> dict[str, Any]:
    request = context["request"]
    return {
        "request": request,
        "instance_id": instance_id,
        "shown": comments.may_read(request.user, instance_id),
        "requester_reads": comments.is_read_by_requester(request.user, instance_id),
        "max_length": MAX_LENGTH,
    }
