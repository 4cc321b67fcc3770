from django.db import models


class PublishedYaml(models.Model):
    """A draft's YAML when it was published. The version holds only XML, and restoring needs the comments."""

    kind = models.CharField(max_length=20)
    """The name of the draft's model, since a process and a decision may share an id."""
    definition_id = models.TextField()
    number = models.PositiveIntegerField()
    text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["kind", "definition_id", "number"], name="interlock_yaml_version")
        ]
