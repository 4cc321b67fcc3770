"""Merges three texts entry by entry. It knows keys and lists, but not what they mean."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from workflow_engine.yaml_text.parts import Part, Path
from workflow_engine.yaml_text.spelling import Entry, filled, inner_indent, shifted, spelled

K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Disagreement:
    """An entry that both sides changed. None stands for one that was removed."""

    ours: Part | None
    theirs: Part | None
    about: Literal["value", "order"] = "value"


class EntryMerge:
    """The parts of the three texts must have been matched. `ours_wins` settles each disagreement."""

    def __init__(self, ours_wins: Callable[[Disagreement], bool], kept: Collection[Path] = ()) -> None:
        """The parts that `kept` names stay, even if the other side has removed them."""
        self.ours_wins = ours_wins
        self.kept = kept

    def file(self, base: Part, ours: Part, theirs: Part) -> str:
        return self.collection(base, ours, theirs, ours if ours.children else theirs)

    def collection(self, base: Part | None, ours: Part, theirs: Part, frame: Part) -> str:
        """Returns the merged entries in the brackets and the indentation of `frame`."""
        was, left, right = (
            {p.key: p for p in side.children} if side else {} for side in (base, ours, theirs)
        )
        merged = {key: self.entry(was.get(key), left.get(key), right.get(key), frame) for key in left | right}
        first, second = list(left), list(right)
        if _reordered(list(was), second) and not self._keeps_our_order(list(was), ours, theirs):
            first, second = second, first
        return filled(frame, [entry for key in interleaved(first, second, was) if (entry := merged[key])])

    def _keeps_our_order(self, was: list[str], ours: Part, theirs: Part) -> bool:
        left, right = ([part.key for part in side.children] for side in (ours, theirs))
        if not _reordered(was, left) or not _reordered(left, right):
            return False
        return self.ours_wins(Disagreement(ours, theirs, "order"))

    def entry(self, base: Part | None, ours: Part | None, theirs: Part | None, into: Part) -> Entry | None:
        if ours and theirs:
            return self._both(base, ours, theirs, into)
        present = ours or theirs
        assert present
        if base is None or (self.kept and present.path in self.kept):
            return self.taken(present, into)
        if present.data == base.data:
            return None
        if present.kind == base.kind == "list" and present.name and present.children:
            # Removing the last item removes the key too, which must not clash with adding another.
            emptied = replace(present, children=[])
            text = self.collection(base, ours or emptied, theirs or emptied, present)
            if present.in_brackets == bool(into.style):
                return present, shifted(text, inner_indent(into) - present.indent)
        winner = ours if self.ours_wins(Disagreement(ours, theirs)) else theirs
        return self.taken(winner, into) if winner else None

    def _both(self, base: Part | None, ours: Part, theirs: Part, into: Part) -> Entry:
        if base and not self.kept and _spelling(ours) == _spelling(base):
            return self.taken(theirs, into)
        if _spelling(theirs) == _spelling(ours) or (
            base and not self.kept and _spelling(theirs) == _spelling(base)
        ):
            return self.taken(ours, into)
        restyled = base and _manner(ours) == _manner(base)
        if merged := self.inside(base, ours, theirs, into, (theirs, ours) if restyled else (ours, theirs)):
            return merged
        if ours.data == theirs.data:
            return self.taken(theirs if base and _spelling(ours) == _spelling(base) else ours, into)
        if base and base.data in (ours.data, theirs.data):
            return self.taken(theirs if ours.data == base.data else ours, into)
        return self.taken(ours if self.ours_wins(Disagreement(ours, theirs)) else theirs, into)

    def inside(
        self, base: Part | None, ours: Part, theirs: Part, into: Part, frames: Sequence[Part]
    ) -> Entry | None:
        """Merges two collections in the first of the frames that suits. Returns None for anything else."""
        if not ours.is_collection or ours.kind != theirs.kind or is_position(ours):
            return None
        fitting = [frame for frame in frames if frame.in_brackets == bool(into.style)]
        frame = next((frame for frame in fitting if frame.children), fitting[0])
        text = self.collection(base if base and base.kind == ours.kind else None, ours, theirs, frame)
        return frame, shifted(text, inner_indent(into) - frame.indent)

    def taken(self, part: Part, into: Part) -> Entry:
        return part, "" if part.kind == "arrow" else spelled(part, into)


def is_position(part: Part) -> bool:
    """Whether this is a place in the diagram, whose numbers make sense only together."""
    if part.kind == "list" and part.name == "layout":
        return True
    return bool(part.parent and part.parent.name == "layout" and len(part.path) == 3)


def _spelling(part: Part) -> object:
    return (part.data, part.joined) if part.kind == "arrow" else part.text


def _manner(part: Part) -> object:
    return part.style, inner_indent(part) - part.indent


def _reordered(before: Sequence[K], after: Sequence[K]) -> bool:
    shared = set(before) & set(after)
    return [key for key in before if key in shared] != [key for key in after if key in shared]


def interleaved(first: Sequence[K], second: Sequence[K], old: Collection[K]) -> list[K]:
    """Adds to `first` what only `second` has, each after its predecessor and what `first` added there."""
    known, others = set(first), set(second)
    following: dict[K | None, list[K]] = defaultdict(list)
    neighbour = None
    for key in second:
        if key in known:
            neighbour = key
        else:
            following[neighbour].append(key)
    order, waiting = [], following[None]
    for key in first:
        if key in others or key in old:
            order += waiting
            waiting = following[key]
        order.append(key)
    return order + waiting
