"""Clashes between entries, for YAML that holds something which BPMN or DMN cannot, such as an unknown key."""

from collections.abc import Mapping

from workflow_engine.merging.choices import Choices
from workflow_engine.merging.outcome import Clash, Side
from workflow_engine.yaml_text.entries import Disagreement, is_position
from workflow_engine.yaml_text.parts import Part
from workflow_engine.yaml_text.spelling import inline_data

_NOUNS = {"rules": "rule", "inputs": "input", "outputs": "output", "when": "condition", "then": "result"}


class EntryClashes(Choices):
    def __init__(self, choices: Mapping[str, Side], default: Side) -> None:
        super().__init__(choices, default)
        self.failed = False
        self.about_positions: dict[str, Clash] = {}
        """These are open even if the element merge settles the rest, since it does not see positions."""

    def ours_wins(self, found: Disagreement) -> bool:
        part = found.ours or found.theirs
        assert part
        if is_position(part) and not (found.ours and found.theirs):
            return self.default == "ours"  # The position stays or goes with its element.
        subject = title(part)
        if found.about == "order":
            subject = f"the order of {subject}"
        ours, theirs = (_shown(side, found.about) if side else None for side in (found.ours, found.theirs))
        owner: Part | None = part
        while owner and not owner.is_element:
            owner = owner.parent
        element = (owner and owner.word("id")) or None
        known = set(self.open)
        side = self.ask(part.path, element, subject[0].upper() + subject[1:], (ours, theirs))
        if is_position(part):
            self.about_positions |= {id_: self.open[id_] for id_ in self.open.keys() - known}
        return side == "ours"

    def about_file(self, ours: str, theirs: str) -> bool:
        subject = "The whole file, which has errors that keep it from being merged in parts"
        return self.ask((), None, subject, (ours, theirs)) == "ours"

    def is_unsafe(self, base: Part, ours: Part, theirs: Part) -> bool:
        """Whether merging entries has failed, or may have put one side's cells under the other's columns."""
        was, left, right = (
            {each.key: _table(each) for each in file.children} for file in (base, ours, theirs)
        )
        return self.failed or any(
            one[key][0] != other[key][0] and other[key][1] != was.get(key, (None, None))[1]
            for key in left.keys() & right.keys()
            for one, other in ((left, right), (right, left))
            if key not in was or one[key][0] != was[key][0]
        )


def _table(document: Part) -> tuple[object, object]:
    columns = [[column.key for column in document.items(name)] for name in ("inputs", "outputs")]
    return columns, [rule.data for rule in document.items("rules")]


def _shown(part: Part, about: str) -> str:
    if about == "order":
        return ", ".join(child.name or title(child) for child in part.children)
    if part.kind == "arrow":
        return " -> ".join(part.data.values())
    return part.data if isinstance(part.data, str) else inline_data(part.data)


def title(part: Part) -> str:
    """Names a part in the middle of a sentence."""
    parent = part.parent
    if parent is None:
        return "the file"
    if part.name is not None:
        return f"'{part.name}' of {title(parent)}"
    if parent.name == "edges" and (part.word("source") or part.word("target")):
        return f"the flow from '{part.word('source')}' to '{part.word('target')}'"
    if name := part.word("label") or part.word("name") or part.word("id"):
        return f"'{name}'"
    number = parent.children.index(part) + 1
    if parent.name in _NOUNS and parent.parent:
        return f"{_NOUNS[parent.name]} {number} of {title(parent.parent)}"
    return f"entry {number} of {title(parent)}"
