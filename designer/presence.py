"""Who has a draft open, and what they have selected."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from designer.diagrams import Data
from designer.models import BaseDraft, Tab
from workflow_engine import InvalidInput

SILENCE = timedelta(seconds=20)
"""A tab reports every few seconds. One that has been silent for this long has crashed or is offline."""
FORGET_READERS = timedelta(days=1)
FORGET_WRITERS = timedelta(days=365)
"""A browser may send its last save again when its user next opens the draft, however much later."""


def tab_of(draft: BaseDraft, token: str, user: str) -> Tab:
    now, owner = timezone.now(), {"user": user, **Tab.of(draft)}
    tab, is_new = Tab.objects.get_or_create(token=token, defaults={"seen_at": now, **owner})
    if is_new:
        old = Q(saves=0, seen_at__lt=now - FORGET_READERS) | Q(seen_at__lt=now - FORGET_WRITERS)
        Tab.objects.filter(old, **Tab.of(draft)).delete()
    elif not Tab.objects.filter(pk=tab.pk, **owner).exists():
        raise InvalidInput("This tab was opened by another user. Sign in as that user, or reload the page.")
    return tab


def report(draft: BaseDraft, token: str, user: str, selection: list[str], *, is_open: bool) -> None:
    fields = {"selection": selection, "is_open": is_open, "seen_at": timezone.now()}
    if not Tab.objects.filter(token=token, user=user, **Tab.of(draft)).update(**fields):
        Tab.objects.filter(pk=tab_of(draft, token, user).pk).update(**fields)


def open_tabs(draft: BaseDraft) -> list[Tab]:
    """Returns the tabs in the order in which they came."""
    tabs = Tab.objects.filter(is_open=True, seen_at__gt=timezone.now() - SILENCE, **Tab.of(draft))
    return list(tabs.order_by("pk"))


def people_in(tabs: Iterable[Tab]) -> list[Data]:
    selections: dict[str, list[str]] = {}
    for tab in tabs:
        selections[tab.user] = list(dict.fromkeys([*selections.get(tab.user, []), *tab.selection]))
    return [{"user": user, "selection": selection} for user, selection in selections.items()]
