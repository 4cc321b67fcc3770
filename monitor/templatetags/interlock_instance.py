"""`{% load interlock_instance %}`"""

import re
from typing import Any

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from monitor.instances.buttons import act_url, for_user
from monitor.instances.tree import TROUBLES
from monitor.instances.values import shown
from workflow_engine.access.templatetags.interlock import STATE_ICONS
from workflow_engine.runtime.inspection.replay import Titles

register = template.Library()
register.simple_tag(act_url)
register.filter("buttons_for", for_user)
register.filter("shown", shown)

MOST_CHARACTERS = 20_000
_WAIT_ICONS = {
    "person": "user",
    "event": "clock",
    "join": "git-branch",
    "worker": "settings",
    "result": "zap",
    "called_instance": "workflow",
}


@register.filter
def in_full(stored: Any) -> str:
    return shown(stored, MOST_CHARACTERS, indent=2)


@register.filter
def prose(text: str) -> SafeString:
    """Shows as code what the engine's messages put between backticks."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.filter
def entries(mapping: dict[str, Any] | None) -> list[tuple[str, Any]]:
    """Replaces `.items`, which in a template would find a variable named `items` first."""
    return list((mapping or {}).items())


@register.simple_tag
def node_title(titles: Titles, node_id: str | None, event: int | None = None) -> str:
    return titles.of(node_id, event)


@register.filter
def wait_state(waits_for: str) -> str:
    return TROUBLES[waits_for][0] if waits_for in TROUBLES else "running"


@register.filter
def wait_icon(waits_for: str) -> str:
    return _WAIT_ICONS.get(waits_for) or STATE_ICONS[wait_state(waits_for)]
