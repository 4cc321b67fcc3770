"""The tags of the pages under /tasks/."""

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

register = template.Library()

INBOX_PAGES = ("index", "task", "several")
"""Every address begins with the inbox's, so its own pages are known by their names."""


@register.simple_tag(takes_context=True)
def tasks_tab(context: template.Context, route: str, label: str) -> SafeString:
    """Renders a link of the second bar, which is marked on its own page and on those below it."""
    request, url = context["request"], reverse(route)
    if route == "interlock_tasks:index":
        current = request.resolver_match.url_name in INBOX_PAGES
    else:
        current = request.path.startswith(url)
    return format_html('<a href="{}"{}>{}</a>', url, mark_safe(' aria-current="page"' * current), label)
