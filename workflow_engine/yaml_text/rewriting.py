"""Changes a text so that it says something else, and leaves every line alone that it can."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from workflow_engine.decisions import DecisionDefinition
from workflow_engine.definition import ProcessDefinition
from workflow_engine.errors import DefinitionError
from workflow_engine.yaml_text import models
from workflow_engine.yaml_text.entries import EntryMerge
from workflow_engine.yaml_text.hash_comments import Outline, comments_in, outline, place
from workflow_engine.yaml_text.line_ends import LineEnds, normalised
from workflow_engine.yaml_text.matching import match
from workflow_engine.yaml_text.models import Model
from workflow_engine.yaml_text.parts import Part, parse
from workflow_engine.yaml_text.spelling import Entry, with_value, without_aliases

_LISTS_OF_ELEMENTS = ("nodes", "edges", "rules")


def rewrite(
    previous: str, definition: ProcessDefinition | DecisionDefinition, *, layout: bool = False
) -> tuple[str, list[str]]:
    """Returns `previous` changed to say what the definition says, and the comments whose subject is gone.

    Without `layout`, the only positions written are those that `previous` has.
    """
    wanted: list[Model]
    if isinstance(definition, ProcessDefinition):
        wanted = [each.process for each in (definition, *definition.companions)]
    else:
        wanted = list(definition.decisions)
    text = normalised(previous)
    try:
        present, _ = models.read(text, type(wanted[0]))
    except DefinitionError:
        written = models.write([each if layout else models.with_layout_of(each, None) for each in wanted])
        return written, comments_in(text)
    by_id = {model.id: model for model in present}
    if not layout:
        wanted = [models.with_layout_of(model, by_id.get(model.id, present[0])) for model in wanted]
    if isinstance(definition, ProcessDefinition) and by_id.keys() == {model.id for model in wanted}:
        wanted = _in_order(wanted, list(by_id))
    if models.meaning(present) == models.meaning(wanted):
        return previous, []
    before = outline(text)
    after = Outline(reworded(before.bare, present, wanted))
    if after.bare == before.bare:
        return previous, []
    match(before.file, after.file)
    placed, lost = place(before.notes, after, keys_matter=True)
    dropped = [comment for note in lost for comment in note.comments]
    return LineEnds.of(previous).restore(after.commented(placed)), dropped


def _in_order(wanted: list[Model], ids: list[str]) -> list[Model]:
    """Keeps the order of the documents, unless another process would then be the file's main one."""
    ordered = sorted(wanted, key=lambda model: ids.index(model.id))
    main = max(
        ordered, key=lambda model: (bool(getattr(model, "nodes", ())), getattr(model, "executable", 0))
    )
    return ordered if main is wanted[0] else wanted


def reworded(
    bare: str, present: Sequence[Model], wanted: Sequence[Model], samples: Iterable[Part] = ()
) -> str:
    """Changes a text without comments, which reads as `present`, until it reads as `wanted`.

    The writer spells both, and the difference is applied to the text. A short form or a default can make
    that go wrong, so the result is read again, and what still differs is replaced in larger pieces. An entry
    that the files in `samples` have too is spelt as they do.
    """
    kind = type(wanted[0])
    spellings: dict[object, Part] = {}
    for attempt, whole_elements in enumerate((False, False, True, None)):
        if models.meaning(present) == models.meaning(wanted):
            return bare
        before, after = (models.write(side) for side in models.differing(present, wanted))
        if before == after:
            return bare
        if whole_elements is None:
            break
        if attempt == 0:
            spellings = {_sample_key(part): part for file in samples for part in file.walk()}
        old, new, own = outline(before).file, parse(after), parse(bare)
        for file in (new, own):
            match(old, file)
        changed = _Rewording(spellings, whole_elements).file(old, own, new)
        spellings = {}
        try:
            present, bare = models.read(changed, kind)[0], changed
        except DefinitionError:
            # An anchor may have been removed, or a sample's alias brought in.
            bare = without_aliases(own)
    return models.write(wanted)


def _sample_key(part: Part) -> object:
    """A node or a document is taken whatever it says. The next attempt mends what differs."""
    if part.is_element and part.word("kind"):
        return part.path[0], part.word("id"), "node"
    if part.parent and part.parent.kind == "file":
        return (part.word("id"),)
    return part.name, repr(part.data)


class _Rewording(EntryMerge):
    """The base and theirs are the writer's texts, and ours is the author's."""

    def __init__(self, spellings: dict[object, Part], whole_elements: bool) -> None:
        super().__init__(lambda _: False)
        self.spellings = spellings
        self.whole_elements = whole_elements

    def entry(self, base: Part | None, ours: Part | None, theirs: Part | None, into: Part) -> Entry | None:
        if theirs is None:
            return self.taken(ours, into) if ours and base is None else None
        if base and repr(base.data) == repr(theirs.data):
            return self.taken(ours, into) if ours else None
        if ours and self._is_divisible(theirs):
            frames = (ours,) if ours.children or ours.in_brackets else (theirs, ours)
            if merged := self.inside(base, ours, theirs, into, (*frames, theirs) if base else (theirs, ours)):
                return merged
        if ours and ours.kind == theirs.kind == "arrow":
            return replace(ours, data=theirs.data), ""
        sample = self.spellings.get(_sample_key(theirs))
        if sample and "arrow" not in (sample.kind, theirs.kind):
            return theirs, self.taken(sample, into)[1]
        return (theirs, with_value(ours, theirs, into)) if ours else self.taken(theirs, into)

    def _is_divisible(self, part: Part) -> bool:
        holds_elements = part.name in _LISTS_OF_ELEMENTS or part.child("nodes") or len(part.path) == 1
        return bool(holds_elements) or not self.whole_elements
