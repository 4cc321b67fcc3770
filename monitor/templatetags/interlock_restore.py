"""What a restore has left for operators to do."""

from typing import Any

from django import template

from workflow_engine.queries import attention

register = template.Library()


@register.inclusion_tag("interlock_monitor/restore.html")
def restore_notice(user: Any) -> dict[str, Any]:
    return {"user": user, **attention.after_restore(user)}
