"""Works out what merging a copy, or the live version, would make of a draft."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256

from designer.call_graph import Published
from designer.copies import layouts
from designer.copies.bases import content_of
from designer.diagrams import Data, changes_between
from designer.drafts.merging import merge_contents
from designer.drafts.repository import Content
from designer.models import BaseDraft
from workflow_engine import DecisionDefinition, DefinitionError, ProcessDefinition
from workflow_engine.analysis import decision_changes, file_changes
from workflow_engine.decisions import read_definition
from workflow_engine.merging import Clash, Side


@dataclass
class Proposal:
    draft: BaseDraft
    source: BaseDraft | Published
    base: Published | None
    choices: Mapping[str, Side]

    @cached_property
    def theirs(self) -> Content:
        source = self.source
        if isinstance(source, BaseDraft):
            return Content(source.xml, source.yaml)
        return content_of(self.draft, source)

    @cached_property
    def _merge(self) -> tuple[Content, tuple[Clash, ...]]:
        ours, theirs = Content(self.draft.xml, self.draft.yaml), self.theirs
        if self.base is None:
            return merge_contents(None, ours, theirs, self.choices)
        base = content_of(self.draft, self.base)
        base_xml, their_xml = layouts.comparable(base.xml, ours.xml, theirs.xml)
        # A file that was never written in YAML has not removed the comments.
        base = Content(base_xml, base.yaml if ours.yaml and theirs.yaml else "")
        return merge_contents(base, ours, replace(theirs, xml=their_xml), self.choices)

    @property
    def content(self) -> Content:
        return self._merge[0]

    @property
    def clashes(self) -> tuple[Clash, ...]:
        return self._merge[1]

    @cached_property
    def changes(self) -> list[Data]:
        """What the merge does to the draft."""
        return _differences(self.draft.xml, self.content.xml)

    @cached_property
    def not_taken(self) -> list[Data]:
        """What it would still take to make the merged draft equal to the source."""
        return _differences(self.content.xml, self.theirs.xml)

    @property
    def token(self) -> str:
        """Stands for what the user is shown. Edits of the draft that do not bear on the merge keep it."""
        source = self.source.revision if isinstance(self.source, BaseDraft) else self.source.digest
        sentences = [change["sentence"] for change in self.changes]
        return sha256(repr((source, self.base and self.base.number, sentences)).encode()).hexdigest()


def _differences(before: str, after: str) -> list[Data]:
    """Lists what differs in how the files run, and then in their annotations, comments and layout."""
    try:
        old, new = read_definition(before), read_definition(after)
    except DefinitionError as error:  # such as a file whose last decision has been deleted
        return [{"kind": "changed", "sentence": f"The changes cannot be listed. {error}"}]
    if isinstance(old, ProcessDefinition) and isinstance(new, ProcessDefinition):
        changes = changes_between(old, new)
    else:
        assert isinstance(old, DecisionDefinition) and isinstance(new, DecisionDefinition)
        changes = [change.to_dict() for change in decision_changes.between(old, new)]
    kinds = {change["sentence"]: change["kind"] for change in changes}
    comparison = file_changes.compare(old, new)
    sentences = comparison.sentences if comparison.differs else []
    return [{"kind": kinds.get(sentence, "changed"), "sentence": sentence} for sentence in sentences]
