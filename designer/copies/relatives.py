"""Finds the other drafts of a draft's process or decision, and tells which of them is the original."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import Q

from designer.drafts.repository import Drafts
from designer.models import BaseDraft, CopyMerge


@dataclass(frozen=True)
class Relatives:
    others: list[BaseDraft]
    """The other drafts in use that have one of the draft's ids, the original first."""
    original: BaseDraft | None
    """The one of them that the draft is a copy of. None if the draft is the original itself."""


def ids_of(draft: BaseDraft) -> set[str]:
    return {draft.definition_id, draft.published_as or draft.definition_id}


def relatives_of(drafts: Drafts, draft: BaseDraft) -> Relatives:
    return relatives_of_each(drafts, [draft])[draft]


def relatives_of_each(drafts: Drafts, some: Collection[BaseDraft]) -> dict[BaseDraft, Relatives]:
    ids = {id_ for draft in some for id_ in ids_of(draft)}
    in_use = drafts.all().filter(Q(definition_id__in=ids) | Q(published_as__in=ids), archived=False)
    candidates = sorted(in_use.defer("xml", "yaml", "typed"), key=_rank)
    return {draft: _among(candidates, draft) for draft in some}


def _among(candidates: Iterable[BaseDraft], draft: BaseDraft) -> Relatives:
    if draft.archived:
        return Relatives([], None)
    others = [it for it in candidates if it != draft and ids_of(it) & ids_of(draft)]
    return Relatives(others, others[0] if others and _rank(others[0]) < _rank(draft) else None)


def _rank(draft: BaseDraft) -> tuple[bool, bool, int]:
    """The original is the draft that is published, or else the oldest."""
    return draft.published_as != draft.definition_id, draft.published_as is None, draft.pk


def merged_into(drafts: Drafts, draft: BaseDraft) -> tuple[BaseDraft, str] | None:
    """Returns the draft that an archived copy was merged into, if the user may see it, and who merged it."""
    merge = CopyMerge.objects.filter(**CopyMerge.of(draft)).last() if draft.archived else None
    target = merge and drafts.all().defer("xml", "yaml", "typed").filter(pk=merge.target).first()
    return (target, merge.user) if merge and target else None
