from django.db import models

from designer.models.drafts import DraftPart


class CopyMerge(DraftPart):
    """Marks a draft that was archived because it was merged into another."""

    target = models.PositiveBigIntegerField()
    """The primary key of the other draft, which is of the same kind."""
    user = models.TextField()


class VersionMerge(DraftPart):
    """A published version that was merged into a draft. It is kept until the draft is published."""

    former_base = models.PositiveIntegerField(null=True)
    """The draft's `base_version` without this merge."""
    number = models.PositiveIntegerField()
    before = models.TextField()
    after = models.TextField()
    """The draft's XML on either side of the merge."""

    class Meta:
        ordering = ["pk"]
