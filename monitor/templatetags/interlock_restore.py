"""What a restore has left for operators to do."""

from typing import Any

from django import template

from workflow_engine import WorkflowEngine
from workflow_engine.core.state.records import IntentState
from workflow_engine.store.models import Instance, Intent

register = template.Library()


@register.inclusion_tag("interlock_monitor/restore.html")
def restore_notice(user: Any) -> dict[str, Any]:
    fenced = Instance.objects.filter(fenced=True).count()
    return {
        "user": user,
        "pending": WorkflowEngine.durable().context.store.restores.pending(),
        "fenced": fenced,
        "intents": fenced and Intent.objects.filter(state=IntentState.FENCED).count(),
    }
