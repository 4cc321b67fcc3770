from django.conf import settings
from django.db import models
from django.utils import timezone

from designer.models.drafts import BaseDraft, DraftPart


class Thread(DraftPart):
    """A conversation about one element of a draft, or about the whole."""

    element = models.JSONField(null=True)
    """The fields of `drafts.elements.Element`, as they last were in the draft. None for the whole."""
    detached = models.BooleanField(default=False)
    """Whether the element has been deleted."""
    resolved_by = models.TextField(blank=True)
    resolved_at = models.DateTimeField(null=True)

    @property
    def draft(self) -> BaseDraft:
        draft = self.process_draft or self.decision_draft
        assert draft
        return draft

    def get_absolute_url(self) -> str:
        return f"{self.draft.get_absolute_url()}?thread={self.pk}"


class Comment(models.Model):
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="comments")
    token = models.CharField(max_length=64)
    """Chosen by the browser. A comment is sent again if its response is lost, and must not appear twice."""
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    author = models.TextField()
    """The user's name, which outlasts their account."""
    text = models.TextField()
    """Empty once the comment is deleted. Only a thread's first comment is kept like that, for its replies."""
    created_at = models.DateTimeField(default=timezone.now)
    edited_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["user", "token"], name="interlock_comment_token")]


class Mention(models.Model):
    comment = models.ForeignKey(Comment, models.CASCADE, related_name="mentions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.TextField()
    """The user's name when they were mentioned."""
    seen = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["comment", "user"], name="interlock_mention_user")]
