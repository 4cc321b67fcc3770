"""What differs between two versions of a file of decisions. Layout does not count."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from workflow_engine.analysis.changes import Change
from workflow_engine.decisions import DecisionDefinition
from workflow_engine.decisions.model import Decision, Input, Output, Rule

_SETTINGS = ("name", "description", "as_", "requires", "variables", "expression", "hit_policy", "aggregation")
_WORDS = {"as_": "name of the result", "requires": "required decisions", "hit_policy": "hit policy"}

Numbered = tuple[int, str]


def between(old: DecisionDefinition, new: DecisionDefinition) -> Iterator[Change]:
    before, after = ({each.id: each.decision for each in (side, *side.companions)} for side in (old, new))
    for id_, decision in after.items():
        if id_ in before:
            yield from _within(before[id_], decision, f" of '{decision.title}'" if len(after) > 1 else "")
        else:
            yield Change(id_, "added", f"Added the decision '{decision.title}'.")
    for id_, decision in before.items():
        if id_ not in after:
            yield Change(id_, "removed", f"Removed the decision '{decision.title}'.")


def _within(old: Decision, new: Decision, owner: str) -> Iterator[Change]:
    for key in _SETTINGS:
        was, now = (_setting(getattr(decision, key)) for decision in (old, new))
        if was != now:
            yield Change(new.id, "changed", f"Changed the {_WORDS.get(key, key)}{owner} from {was} to {now}.")
    for noun in ("input", "output", "rule"):
        parts = ([_spoken(part) for part in getattr(decision, f"{noun}s")] for decision in (old, new))
        for (old_number, was), (number, now) in _differing(*parts):
            if not was:
                yield Change(new.id, "added", f"Added {noun} {number}{owner}: {now}.")
            elif not now:
                yield Change(new.id, "removed", f"Removed {noun} {old_number}{owner}: {was}.")
            else:
                yield Change(new.id, "changed", f"Changed {noun} {number}{owner} from {was} to {now}.")


def _differing(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[Numbered, Numbered]]:
    """Rows have no identity, so they are paired as a text's lines are. A missing partner is empty."""
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            was, now = enumerate(old[start:end], start + 1), enumerate(new[new_start:new_end], new_start + 1)
            yield from zip_longest(was, now, fillvalue=(0, ""))


def _setting(value: Any) -> str:
    if isinstance(value, tuple):
        value = ", ".join(item if isinstance(item, str) else item.name for item in value)
    return f"'{value}'" if value else "none"


def _spoken(part: Input | Output | Rule) -> str:
    if isinstance(part, Rule):
        cells = f"{' | '.join(part.when)} → {' | '.join(part.then)}"
        return f"{cells} ({part.description})" if part.description else cells
    return ", ".join(f"{key} {value}" for key, value in part if value) or "blank"
