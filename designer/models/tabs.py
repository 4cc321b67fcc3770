from django.db import models
from django.utils import timezone

from designer.models.drafts import DraftPart


class Tab(DraftPart):
    """A browser tab in which a draft is open, or was."""

    token = models.CharField(max_length=64, unique=True)
    user = models.TextField()
    selection = models.JSONField(default=list)
    """The ids of the selected elements."""
    seen_at = models.DateTimeField(default=timezone.now, null=True)
    """When the tab last said that it is open. None once it has been closed."""
    last_save = models.CharField(max_length=64, blank=True)
    """The token of its last save. A save is sent again if its response is lost, and must not count twice."""
    saved_at = models.DateTimeField(null=True)
