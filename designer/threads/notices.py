"""Tells people that they were mentioned: in the library, and by e-mail."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from designer.drafts.decisions import DecisionDrafts
from designer.drafts.processes import ProcessDrafts
from designer.models import BaseDraft, Comment, Mention, Thread
from designer.threads.mentions import may_see
from workflow_engine.notifications.wording import Item, quoted


def unread(user: Any) -> QuerySet[Mention]:
    """Selects the mentions that the user has not opened, on drafts that they may still see, newest first."""
    visible = Q(comment__thread__process_draft__in=ProcessDrafts(user).all())
    visible |= Q(comment__thread__decision_draft__in=DecisionDrafts(user).all())
    drafts = ("comment__thread__process_draft", "comment__thread__decision_draft")
    texts = [f"{draft}__{text}" for draft in drafts for text in ("xml", "yaml", "typed")]
    mentions = Mention.objects.filter(visible, user=user, seen=False)
    return mentions.select_related(*drafts).defer(*texts).order_by("-pk")


def add_counts(user: Any, drafts: Sequence[BaseDraft]) -> None:
    """Gives drafts of one kind the attributes `open_threads` and `unread_mentions`, for their cards."""
    if not drafts:
        return
    [field] = Thread.of(drafts[0])
    threads = Thread.objects.filter(**{f"{field}__in": drafts})
    open_ = Counter(threads.filter(resolved_at=None).values_list(field, flat=True))
    mine = threads.filter(comments__mentions__user=user, comments__mentions__seen=False)
    mentions = Counter(mine.values_list(field, flat=True))
    for draft in drafts:
        vars(draft).update(open_threads=open_[draft.pk], unread_mentions=mentions[draft.pk])


def mail_item(user: Any, number: int) -> Item | None:
    """Words a mention for a mail, unless it was taken back or the user may no longer see the draft."""
    if (comment := Comment.objects.filter(pk=number, mentions__user=user).first()) is None:
        return None
    thread = comment.thread
    if not may_see(ProcessDrafts if thread.process_draft_id else DecisionDrafts, thread.draft.pk, user):
        return None
    about = f" on “{thread.element['title']}”" if thread.element else ""
    headline = f"{comment.author} mentioned you in “{thread.draft.name}”"
    said = f"{comment.author} wrote{about}:\n{quoted(comment.text)}"
    return Item("mention", headline, said, thread.get_absolute_url())
