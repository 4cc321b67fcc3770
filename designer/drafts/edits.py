"""Saves what a tab has changed, merged with what others have saved meanwhile."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from designer import presence
from designer.drafts.merging import merge_contents
from designer.drafts.repository import Content, Drafts
from designer.models import BaseDraft, Tab, TypedText
from workflow_engine.merging import Clash, Side


@dataclass(frozen=True)
class Edit:
    tab: str
    number: int
    """Counts the tab's saves."""
    content: Content
    base: Content
    """The last content that the tab and the server had in common."""
    revision: str | None
    """The draft's revision when it was `base`, if it ever was exactly that."""
    choices: Mapping[str, Side]


@transaction.atomic
def save(drafts: Drafts, pk: int, edit: Edit) -> tuple[BaseDraft, tuple[Clash, ...]]:
    """Returns the draft afterwards, and the open clashes. While there is any, nothing is saved."""
    draft: BaseDraft = drafts.all().select_for_update().get(pk=pk)
    tab = presence.tab_of(draft, edit.tab, drafts.author)
    if edit.number <= tab.saves:
        return draft, ()
    content, stored = edit.content, Content(draft.xml, draft.yaml)
    if edit.revision != draft.revision:
        content, clashes = merge_contents(edit.base, content, stored, edit.choices)
        if clashes:
            return draft, clashes
    if edit.content.xml == edit.base.xml:  # The tab's text may have a layout that the stored one lacks.
        content = Content(stored.xml, content.yaml)
    if content != stored:
        drafts.overwrite(draft, Content(content.xml, content.yaml, draft.typed))
    Tab.objects.filter(pk=tab.pk).update(saves=edit.number, seen_at=timezone.now())
    return draft, ()


_UNATTRIBUTED = "draft"
"""The token of the text in the draft's own `typed`."""


def typed_text(draft: BaseDraft, user: str) -> dict[str, str] | None:
    if own := TypedText.objects.filter(user=user, **TypedText.of(draft)).order_by("pk").last():
        return {"token": own.token, "text": own.text, "base": own.base}
    return {"token": _UNATTRIBUTED, "text": draft.typed, "base": ""} if draft.typed else None


@transaction.atomic
def keep_typed_text(
    drafts: Drafts, pk: int, typed: Mapping[str, str] | None, replaces: Collection[str]
) -> None:
    draft: BaseDraft = drafts.all().select_for_update().get(pk=pk)
    owner = {"user": drafts.author, **TypedText.of(draft)}
    TypedText.objects.filter(token__in=replaces, **owner).delete()
    if _UNATTRIBUTED in replaces:
        drafts.all().filter(pk=pk).update(typed="")
    if typed is not None:
        TypedText.objects.create(**typed, **owner)
