"""Comments on instances. The pages, REST and a host project's views all act through this."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

from workflow_engine.errors import InvalidInput
from workflow_engine.notifications.kinds import Kind
from workflow_engine.notifications.recording import record_mentions
from workflow_engine.queries import comments
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.transactions.unit_of_work import not_found
from workflow_engine.store import models
from workflow_engine.users import mentions

MAX_COMMENTS = 1_000

thread = comments.thread
may_read = comments.may_read


@dataclass(frozen=True)
class PostedComment(comments.Comment):
    not_told: list[str]
    """The other names after an @. Nobody of that name may read the thread, so nobody is told."""


def post(user: Any, instance_id: str, text: str) -> PostedComment:
    """Adds a comment, and tells the readers whom it mentions. A mention gives nobody access."""
    root, text = comments.thread_id(user, instance_id), mentions.checked(text)
    mentioned, not_told = comments.readers(instance_id).mentioned_in(text)
    with transaction.atomic():
        # The lock keeps a purge away.
        instance = models.Instance.objects.select_for_update().only("serial").filter(id=instance_id).first()
        if instance is None:
            raise not_found(instance_id)
        if models.Comment.objects.filter(thread=root).count() >= MAX_COMMENTS:
            raise InvalidInput(f"This thread is full: it holds {MAX_COMMENTS:,} comments.")
        row = models.Comment.objects.create(
            instance=instance,
            thread=root,
            author=user.get_username(),
            text=text,
            mentioned=[other.get_username() for other in mentioned],
            created_at=WorkflowEngine.durable().now(),
        )
        others = [other for other in mentioned if other.pk != user.pk]
        record_mentions(Kind.MENTION, row.pk, others, instance=instance)
    return PostedComment(**vars(comments.Comment.of(row)), not_told=not_told)
