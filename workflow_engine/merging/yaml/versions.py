"""One of the three texts of a merge, as entries and as models."""

from collections.abc import Sequence
from dataclasses import dataclass

from workflow_engine.decisions.model import Decision
from workflow_engine.decisions.yaml.reader import is_decision
from workflow_engine.definition.model import Process, all_edges
from workflow_engine.definition.reading import refusal
from workflow_engine.definition.yaml.tree import parse_documents
from workflow_engine.errors import DefinitionError
from workflow_engine.yaml_text import models
from workflow_engine.yaml_text.hash_comments import Outline
from workflow_engine.yaml_text.matching import elements
from workflow_engine.yaml_text.models import Model
from workflow_engine.yaml_text.parts import Part


class Unconvertible(Exception):
    """A text holds something that BPMN or DMN would lose."""


@dataclass
class Version:
    outline: Outline
    models: list[Model]
    is_complete: bool
    """Whether the models hold all that the text says."""

    @property
    def documents(self) -> list[Part]:
        return self.outline.file.children


def read_versions(base: str, ours: str, theirs: str) -> list[Version]:
    """Only the base may be empty."""
    kind = next(filter(None, map(_kind, (ours, theirs, base))), Process)
    try:
        was = _read(base, kind)
    except DefinitionError:
        if parse_documents(base):
            raise
        was = Version(Outline(base), [], True)
    return [was, _read(ours, kind), _read(theirs, kind)]


def _kind(text: str) -> type[Model] | None:
    documents = parse_documents(text)
    if any(map(is_decision, documents)):
        return Decision
    return (
        Process if any(isinstance(each.value, dict) and "nodes" in each.value for each in documents) else None
    )


def _read(text: str, kind: type[Model]) -> Version:
    found, errors = models.read(text, kind)
    if errors and _kind(text) not in (kind, None):
        raise refusal("not_a_definition", "A process cannot be merged with a decision. Keep one of them.")
    outline = Outline(text)
    return Version(outline, found, not errors and _lines_up(found, outline.file.children))


def _lines_up(found: Sequence[Model], documents: Sequence[Part]) -> bool:
    """Whether the text has an entry for each flow, column and rule, which `<<` or a null can spoil."""
    return len(found) == len(documents) == len({model.id for model in found}) and all(
        len(list(all_edges(model))) == len(elements(written, "edges"))
        if isinstance(model, Process)
        else all(
            len(getattr(model, key)) == len(written.items(key)) for key in ("inputs", "outputs", "rules")
        )
        for model, written in zip(found, documents, strict=True)
    )
