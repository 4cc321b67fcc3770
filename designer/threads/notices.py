"""Tells people that they were mentioned: in the library, and by e-mail."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from designer.drafts.decisions import DecisionDrafts
from designer.drafts.processes import ProcessDrafts
from designer.models import BaseDraft, Comment, Mention, Thread
from workflow_engine.connectors.email import intents

logger = logging.getLogger("interlock.designer")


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


def mail(comment: Comment, users: Iterable[Any], site: str, *, quote: bool) -> None:
    """Hands a mail for each user to the workers. Without `quote` it says nothing about the draft."""
    thread = comment.thread
    subject = f"{comment.author} mentioned you in " + (f"“{thread.draft.name}”" if quote else "a comment")
    about = f" on “{thread.element['title']}”" if thread.element else ""
    said = f"{comment.author} wrote{about}:\n\n{comment.text}" if quote else f"{subject}."
    text = f"{said}\n\nReply in the designer:\n{site}{thread.get_absolute_url()}"
    for user in users:
        if address := getattr(user, user.get_email_field_name(), None):
            try:
                intents.send_later(address, subject, text)
            except Exception:  # The comment is stored, and the library shows the mention.
                logger.exception("No e-mail was sent to %s about a mention.", user.get_username())
