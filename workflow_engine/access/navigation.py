"""The sections of the site. Each shows when its app is mounted and the user may open it."""

from contextlib import suppress
from typing import NamedTuple

from django.http import HttpRequest
from django.urls import NoReverseMatch, reverse

from workflow_engine.users.roles import Capability, can, roles_of

SECTIONS = (
    ("Designer", "workflow", "interlock_designer:index", Capability.VIEW),
    ("Monitor", "activity", "interlock_monitor:index", Capability.VIEW),
    ("Attention", "triangle-alert", "interlock_monitor:attention", Capability.VIEW),
    ("Reports", "chart-column", "interlock_monitor:reports", Capability.VIEW),
    ("Tasks", "inbox", "interlock_tasks:index", Capability.DO_TASKS),
    ("API docs", "code", "interlock_api:docs", None),
)


class Link(NamedTuple):
    label: str
    icon: str
    url: str
    current: bool


def links(request: HttpRequest) -> list[Link]:
    found = {}
    for label, icon, route, capability in SECTIONS:
        if can(request.user, capability) if capability else roles_of(request.user):
            with suppress(NoReverseMatch):
                found[reverse(route)] = (label, icon)
    current = max((url for url in found if request.path.startswith(url)), key=len, default=None)
    return [Link(label, icon, url, url == current) for url, (label, icon) in found.items()]


def first_section() -> str | None:
    """Returns the URL of the first section that is mounted, even if the user may not open it."""
    for _, _, route, _ in SECTIONS:
        with suppress(NoReverseMatch):
            return reverse(route)
    return None


def landing_page(request: HttpRequest) -> str | None:
    pages = {link.label: link.url for link in links(request)}
    return pages.get("Monitor") or next(iter(pages.values()), None)
