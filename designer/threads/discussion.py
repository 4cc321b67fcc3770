"""What one user can read and do in the threads of one draft. Doing anything twice is harmless."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from designer.diagrams import Data
from designer.drafts import anchors
from designer.drafts.elements import elements_of
from designer.drafts.repository import Drafts
from designer.models import BaseDraft, Comment, Mention, Thread
from designer.threads import mentions
from workflow_engine.errors import InvalidInput, NotFound, WorkflowError
from workflow_engine.notifications.kinds import Kind
from workflow_engine.notifications.recording import record_mentions
from workflow_engine.users.mentions import checked, split

MAX_COMMENTS = 2_000


class Discussion:
    """To change anything, make it in a transaction and with `lock`. `site` begins the links in mails."""

    def __init__(self, drafts: Drafts, pk: int, *, lock: bool = False, site: str = "") -> None:
        rows = drafts.all().select_for_update() if lock else drafts.all()
        self.draft: BaseDraft = rows.defer("xml", "yaml", "typed").get(pk=pk)
        self.readers = mentions.readers(type(drafts), pk)
        self._user, self._author, self._site = drafts.user, drafts.author, site

    @property
    def _threads(self) -> QuerySet[Thread]:
        return Thread.objects.filter(**Thread.of(self.draft))

    @property
    def _comments(self) -> QuerySet[Comment]:
        return Comment.objects.filter(thread__in=self._threads)

    def threads(self) -> list[Data]:
        threads = self._threads.prefetch_related("comments__mentions").order_by("pk")
        return [_thread_data(thread, self._user) for thread in threads]

    def post(self, token: str, text: str, *, thread: int | None, element: str | None) -> Data:
        """Replies in a thread, which reopens it, or starts one about an element or the whole draft."""
        text = checked(text)
        if earlier := Comment.objects.filter(user=self._user, token=token).first():
            if earlier.text != text and not earlier.edited_at:
                raise WorkflowError("Another comment was sent with this token. Give each a token of its own.")
            return {"thread": earlier.thread_id, "unknown": self.readers.mentioned_in(text)[1]}
        if self._comments.count() >= MAX_COMMENTS:
            raise InvalidInput(
                f"A draft holds at most {MAX_COMMENTS:,} comments. Delete some of yours first."
            )
        if thread is None:
            parent = Thread.objects.create(**Thread.of(self.draft), element=self._anchor(element))
        else:
            parent = self._thread(thread)
            self.resolve(thread, resolved=False)
        return self._written(
            parent.comments.create(token=token, user=self._user, author=self._author, text=text)
        )

    def edit(self, number: int, text: str) -> Data:
        if (comment := self._own(number)) is None:
            raise NotFound("This comment has been deleted.")
        if comment.text != (text := checked(text)):
            comment.text, comment.edited_at = text, timezone.now()
            comment.save()
        return self._written(comment)

    def delete(self, number: int) -> None:
        """Others' replies stay. A thread goes with its last comment."""
        if (comment := self._own(number)) is None:
            return
        others = comment.thread.comments.exclude(pk=number)
        if not others.exclude(text="").exists():
            comment.thread.delete()
        elif others.filter(pk__lt=number).exists():
            comment.delete()
        else:
            comment.mentions.all().delete()
            comment.text, comment.edited_at = "", timezone.now()
            comment.save()
        self.draft.announce()

    def resolve(self, number: int, *, resolved: bool) -> None:
        thread = self._thread(number)
        if resolved != bool(thread.resolved_at):
            thread.resolved_by, thread.resolved_at = (
                (self._author, timezone.now()) if resolved else ("", None)
            )
            thread.save()
            self.draft.announce()

    def mark_seen(self, comments: list[int]) -> None:
        """Takes comments rather than a thread, since the thread may have more than the user was shown."""
        shown = self._comments.filter(pk__in=comments)
        Mention.objects.filter(user=self._user, comment__in=shown).update(seen=True)

    def _thread(self, number: int) -> Thread:
        if (thread := self._threads.filter(pk=number).first()) is None:
            raise NotFound("This thread has been deleted.")
        return thread

    def _own(self, number: int) -> Comment | None:
        comment = self._comments.exclude(text="").filter(pk=number).first()
        if comment and comment.user_id != self._user.pk:
            raise PermissionDenied(f"Only {comment.author} can change this comment.")
        return comment

    def _anchor(self, id_: str | None) -> Data | None:
        if id_ is None:
            return None
        if (element := elements_of(self.draft, self.draft.xml).get(id_)) is None:
            raise WorkflowError("That element is not in the saved draft. Choose what else to comment on.")
        return anchors.stored(element)

    def _written(self, comment: Comment) -> Data:
        """Records whom the comment mentions now, and tells those who are new to it."""
        users, unknown = self.readers.mentioned_in(comment.text)
        comment.mentions.exclude(user__in=users).delete()
        told = set(comment.mentions.values_list("user", flat=True))
        new = [user for user in users if user.pk not in told]
        for user in new:
            comment.mentions.create(user=user, name=user.get_username(), seen=user == self._user)
        others = [user for user in new if user != self._user]
        record_mentions(Kind.DRAFT_MENTION, comment.pk, others, site=self._site)
        self.draft.announce()
        return {"thread": comment.thread_id, "unknown": unknown}


def _thread_data(thread: Thread, user: Any) -> Data:
    element = thread.element and {key: thread.element[key] for key in ("id", "drawing", "title")}
    return {
        "id": thread.pk,
        "element": element,
        "detached": thread.detached,
        "resolved": thread.resolved_at and {"by": thread.resolved_by, "at": thread.resolved_at},
        "comments": [_comment_data(comment, user) for comment in thread.comments.all()],
    }


def _comment_data(comment: Comment, user: Any) -> Data:
    mentioned = {mention.name: mention for mention in comment.mentions.all()}
    return {
        "id": comment.pk,
        "author": comment.author,
        "own": comment.user_id == user.pk,
        "created": comment.created_at,
        "edited": comment.edited_at,
        "parts": [{"text": text, "user": name} for text, name in split(comment.text, mentioned) if text],
        "unread": any(it.user_id == user.pk and not it.seen for it in mentioned.values()),
    }
