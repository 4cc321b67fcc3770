"""`{% load interlock_monitor %}`"""

from typing import Any
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from monitor.formatting import changed, duration, instance_url
from monitor.live.regions import REGIONS

register = template.Library()
register.filter(duration)
register.filter(instance_url)
register.simple_tag(changed)

PAGES = (
    ("Overview", "index"),
    ("Instances", "instances"),
    ("Attention", "attention"),
    ("Processes", "processes"),
    ("Batches", "batches"),
    ("Messages", "messages"),
    ("Intents", "intents"),
    ("Workers", "workers"),
    ("Audit", "audit"),
    ("Retention", "retention"),
)


@register.simple_tag(takes_context=True)
def live(context: template.Context, name: str, **arguments: object) -> SafeString:
    """Renders a live region. Its query is that of the page, with the arguments added."""
    request = context["request"]
    query = request.GET.copy()
    for key, value in arguments.items():
        query[key] = str(value)
    html, digest = REGIONS[name].render(request.user, query)
    return format_html(
        '<div class="live" data-live="{}" data-arguments="{}" data-digest="{}">{}</div>',
        name,
        urlencode(arguments),
        digest,
        mark_safe(html),
    )


@register.simple_tag(takes_context=True)
def monitor_pages(context: template.Context) -> list[dict[str, Any]]:
    labels = {reverse(f"interlock_monitor:{route}"): label for label, route in PAGES}
    current = max((url for url in labels if context["request"].path.startswith(url)), key=len, default=None)
    return [{"label": label, "url": url, "current": url == current} for url, label in labels.items()]


@register.simple_tag
def diagram_url(process: str, version: int) -> str:
    return f"{reverse('interlock_monitor:diagram')}?{urlencode({'process': process, 'version': version})}"
