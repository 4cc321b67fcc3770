import secrets
from collections.abc import Iterable
from typing import Any, ClassVar

from django.db import models
from django.urls import reverse
from django.utils import timezone


def new_token() -> str:
    return secrets.token_hex(12)


class BaseDraft(models.Model):
    """A file that is being edited, and may be invalid. Published versions are stored by the engine."""

    xml = models.TextField()
    yaml = models.TextField(blank=True)
    """The text that was last applied from the YAML view, or imported. It is kept for its comments."""
    typed = models.TextField(blank=True)
    """YAML that could not be applied, and whose author is not known. `TypedText` has that of each user."""
    revision = models.CharField(max_length=64, default=new_token)
    """Changes whenever `xml` or `yaml` does."""
    key = models.CharField(max_length=24, default=new_token)
    """The key under which a browser keeps unsaved work. Unlike the id, it is unique across databases."""
    activity = models.PositiveBigIntegerField(default=0, db_default=0)
    """Counts the changes to the draft's comments and approvals, so that open tabs know when to load them."""

    definition_id = models.TextField()
    """The id of the file's main process or decision."""
    name = models.TextField()
    description = models.TextField(blank=True)

    published_as = models.TextField(null=True, unique=True)  # noqa: DJ001
    """The id under which this draft is published. A copy or an import with the same id has None."""
    base_version = models.PositiveIntegerField(null=True)
    edited = models.BooleanField(default=True)
    """Whether the diagram has changed since `base_version`."""

    edits = models.PositiveBigIntegerField(default=0, db_default=0)
    """Counts the changes to `xml`."""
    authors = models.JSONField(null=True)
    """The name and primary key of each user who has changed `xml` since it was last published."""
    former_ids = models.JSONField(null=True)
    """The ids that it has had since it was last published, and those of the drafts it was copied from."""

    archived = models.BooleanField(default=False)
    updated_by = models.TextField(blank=True)
    updated_at = models.DateTimeField(default=timezone.now)

    url_prefix: ClassVar[str]
    """What the URL names of this kind of draft begin with."""
    library_url: ClassVar[str]

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        return reverse(f"{self.url_prefix}editor", args=[self.pk])

    def announce(self) -> None:
        """Tells the open tabs that the draft's comments or approvals have changed."""
        type(self)._default_manager.filter(pk=self.pk).update(activity=models.F("activity") + 1)
        self.refresh_from_db(fields=["activity"])

    def known_authors(self) -> list[list[Any]]:
        """A draft that an earlier release has stored knows only the name of its last author."""
        if self.authors is None:
            return [[self.updated_by, None]] if self.edited and self.updated_by else []
        return list(self.authors)

    def record_save(self, user: Any, xml: str) -> None:
        """Notes who is about to save this XML. It comes before any other field is changed."""
        self.authors = self.known_authors()
        if xml != self.xml:
            self.edits += 1
            self._add_origins([[user.get_username(), str(user.pk)]], [self.definition_id])

    def inherit_from(self, original: "BaseDraft", ids: Iterable[str] = ()) -> None:
        """Takes over the authors and the ids of a draft whose work it holds. `ids` are further ones."""
        former = [original.definition_id, original.published_as, *(original.former_ids or ()), *ids]
        self._add_origins(original.known_authors(), former)
        self.save(update_fields=["authors", "former_ids"])

    def _add_origins(self, authors: list[list[Any]], ids: Iterable[str | None]) -> None:
        known = self.known_authors()
        self.authors = known + [author for author in authors if author not in known]
        self.former_ids = sorted({*(self.former_ids or ()), *filter(None, ids)})

    def copy_scenarios_to(self, other: "BaseDraft") -> None:
        """Does nothing here, because only drafts of processes have scenarios."""


class Draft(BaseDraft):
    url_prefix = "interlock_designer:"
    library_url = "interlock_designer:index"

    @property
    def file_name(self) -> str:
        return f"draft-{self.pk}.bpmn"

    def copy_scenarios_to(self, other: BaseDraft) -> None:
        rows = self.scenarios.values("name", "process", "now", "steps", "author")
        copies = [Scenario(draft_id=other.pk, **row) for row in rows]
        Scenario.objects.bulk_create(copies, ignore_conflicts=True)


class Scenario(models.Model):
    """A simulated run that was saved. Its last step expects the run to end as it did then."""

    draft = models.ForeignKey(Draft, models.CASCADE, related_name="scenarios")
    name = models.CharField(max_length=200)
    process = models.TextField(blank=True)
    """The id of the process to run, or empty for the file's main process."""
    now = models.DateTimeField()
    steps = models.JSONField()
    author = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["draft", "name"], name="interlock_scenario_name")]


class DecisionDraft(BaseDraft):
    url_prefix = "interlock_designer:decision_"
    library_url = "interlock_designer:decisions"

    @property
    def file_name(self) -> str:
        return f"{self.definition_id}.dmn"


class DraftPart(models.Model):
    """A row that belongs to a draft of either kind. The rows of a model `Tab` are `draft.tabs`."""

    process_draft = models.ForeignKey(Draft, models.CASCADE, null=True, related_name="%(class)ss")
    decision_draft = models.ForeignKey(DecisionDraft, models.CASCADE, null=True, related_name="%(class)ss")

    class Meta:
        abstract = True

    @staticmethod
    def of(draft: BaseDraft) -> dict[str, Any]:
        """Returns the arguments with which to create or to filter the rows of a draft."""
        return {"process_draft" if isinstance(draft, Draft) else "decision_draft": draft}
