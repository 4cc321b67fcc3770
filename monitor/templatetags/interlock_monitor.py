"""`{% load interlock_monitor %}`"""

from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from django import template
from django.http import QueryDict
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from monitor.live.regions import REGIONS

register = template.Library()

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
SECONDS = {"d": 86400, "h": 3600, "min": 60, "s": 1}


@register.simple_tag(takes_context=True)
def live(context: template.Context, name: str, **arguments: object) -> SafeString:
    """A region. Its query is the page's, and the arguments."""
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
    labels = {}
    for label, route in PAGES:
        try:
            labels[reverse(f"interlock_monitor:{route}")] = label
        except NoReverseMatch:
            continue
    current = max((url for url in labels if context["request"].path.startswith(url)), key=len, default=None)
    return [{"label": label, "url": url, "current": url == current} for url, label in labels.items()]


@register.simple_tag
def changed(query: QueryDict | None = None, /, **changes: object) -> str:
    """A query string with some parameters changed. An empty value removes one."""
    result = QueryDict(mutable=True) if query is None else query.copy()
    for key, value in changes.items():
        if value is None or value == "":
            result.pop(key, None)
        else:
            result[key] = str(value)
    return f"?{result.urlencode()}"


@register.filter
def instance_url(instance_id: str) -> str:
    return reverse("interlock_monitor:instance", args=[instance_id])


@register.simple_tag
def diagram_url(process: str, version: int) -> str:
    return f"{reverse('interlock_monitor:diagram')}?{urlencode({'process': process, 'version': version})}"


@register.filter
def duration(span: timedelta | float | None) -> str:
    """To the nearest of its last unit: `40 ms`, `5.1 s`, `2 h 5 min`."""
    if span is None:
        return "—"
    length = max(span if isinstance(span, timedelta) else timedelta(seconds=span), timedelta())

    def in_steps(seconds: float) -> int:
        step = timedelta(seconds=seconds)
        return (length + step / 2) // step

    if (milliseconds := in_steps(0.001)) < 1000:
        return f"{milliseconds} ms"
    if (tenths := in_steps(0.1)) < 600:
        return f"{tenths / 10:g} s"
    for large, small in (("min", "s"), ("h", "min"), ("d", "h")):
        amount, rest = divmod(in_steps(SECONDS[small]), SECONDS[large] // SECONDS[small])
        if amount < (60 if large == "min" else 24):
            break
    return f"{amount:,} {large}" + f" {rest} {small}" * bool(rest)
