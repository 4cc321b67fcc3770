from django.db import models

from designer.models.drafts import DraftPart


class Tab(DraftPart):
    """A browser tab in which a draft is open, or was."""

    token = models.CharField(max_length=64, unique=True)
    user = models.TextField()
    selection = models.JSONField(default=list)
    """The ids of the selected elements."""
    is_open = models.BooleanField(default=False)
    seen_at = models.DateTimeField()
    saves = models.PositiveIntegerField(default=0)
    """The number of its last save. A save is sent again if its response is lost, and must not count twice."""


class TypedText(DraftPart):
    """YAML that a user has typed, and that could not be applied yet. Only that user sees it.

    Each of their tabs may leave one. A visit opens the latest.
    """

    user = models.TextField()
    token = models.CharField(max_length=64)
    text = models.TextField()
    base = models.TextField(blank=True)
    """The text that they started from."""
