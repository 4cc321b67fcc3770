"""A decision table as rules and columns that have the same keys in all three versions."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

from workflow_engine.merging.pairing import pair
from workflow_engine.merging.xml.meaning import likeness, meaning, said
from workflow_engine.merging.xml.parts import numbered
from workflow_engine.merging.xml.tree import Node
from workflow_engine.merging.xml.wording import GENERATED_ID

RULE = "dmn:rule"
CELL_OF = {
    "dmn:input": "dmn:inputEntry",
    "dmn:output": "dmn:outputEntry",
    "dmn:annotation": "dmn:annotationEntry",
}

_NUMBERED_ID = re.compile(r"(.*?)_?([0-9]{0,9})")


def text_of(cell: Node | None) -> str:
    """An input's `-` says the same as nothing."""
    text = found.text if cell and (found := cell.part("dmn:text")) else ""
    return "" if text == "-" and cell and cell.tag == "dmn:inputEntry" else text


def heading(column: Node) -> str:
    """The name by which the rules know a column."""
    return column.get("name") or text_of(column.part("dmn:inputExpression"))


@dataclass
class Grid:
    table: Node | None
    columns: dict[Hashable, Node] = field(default_factory=dict)
    rules: dict[Hashable, Node] = field(default_factory=dict)

    def parts(self, tag: str) -> list[Node]:
        return self.table.parts(tag) if self.table else []

    def cells(self, rule: Node | None) -> dict[Hashable, Node]:
        """A cell beyond the last column keeps a key of its own."""
        found: dict[Hashable, Node] = {}
        for tag, cell_tag in CELL_OF.items() if rule else ():
            keys = [key for key, column in self.columns.items() if column.tag == tag]
            for index, cell in enumerate(rule.parts(cell_tag) if rule else ()):
                found[keys[index] if index < len(keys) else (cell_tag, index - len(keys))] = cell
        return found

    def texts(self, rule: Node | None) -> dict[Hashable, str]:
        return {key: text for key, cell in self.cells(rule).items() if (text := text_of(cell))}


def grids(base: Node | None, ours: Node, theirs: Node, *, has_ancestor: bool) -> list[Grid]:
    before, *sides = found = [Grid(table) for table in (base, ours, theirs)]
    # Without an ancestor, their rules and columns are looked for among ours.
    reference = before if has_ancestor else sides[0]
    for tag in (*CELL_OF, RULE):
        own = reference.rules if tag == RULE else reference.columns
        keys: list[Hashable] = [(tag, index) for index in range(len(reference.parts(tag)))]
        own |= zip(keys, reference.parts(tag), strict=True)
        for number, grid in enumerate(sides):
            if grid is reference:
                continue
            nodes = grid.parts(tag)
            pairs = (_pair_rules if tag == RULE else _pair_columns)(reference, grid, tag, has_ancestor)
            news = (
                None if i in pairs else (tag, _new_key(grid, node, number)) for i, node in enumerate(nodes)
            )
            fresh = numbered(list(news))
            target = grid.rules if tag == RULE else grid.columns
            target |= {keys[pairs[i]] if i in pairs else fresh[i]: node for i, node in enumerate(nodes)}
    return found


def _new_key(grid: Grid, node: Node, side: int) -> Hashable:
    """Equal for what both sides have added, if it is the same thing. Two blank rules are not."""
    if node.tag != RULE:
        return heading(node) or node.get("label") or _own_key(node, side)
    texts = grid.texts(node)
    inputs = {
        key: text
        for key, text in texts.items()
        if key in grid.columns and grid.columns[key].tag == "dmn:input"
    }
    # Where one rule decides, two with the same inputs contradict each other.
    is_single = grid.table is not None and grid.table.get("hitPolicy") in ("", "UNIQUE", "FIRST", "ANY")
    is_filled = len(inputs) < len(texts)
    return (
        tuple(sorted((inputs if is_single else texts).items(), key=repr))
        if is_filled
        else _own_key(node, side)
    )


def _own_key(node: Node, side: int) -> Hashable:
    return node.get("id") if GENERATED_ID.fullmatch(node.get("id")) else side


def _count_up(nodes: Sequence[Node]) -> bool:
    found = [match for node in nodes if (match := _NUMBERED_ID.fullmatch(node.get("id")))]
    numbers = [int(match[2] or 1) for match in found]
    return (
        len({match[1] for match in found}) < 2
        and numbers == sorted(numbers)
        and (not numbers or numbers[-1] - numbers[0] < len(numbers))
    )


def _pair(
    old: list[Node],
    new: list[Node],
    marks: list[Callable[[tuple[int, Node]], Hashable]],
    alike: Callable[[Node, Node], float],
    has_ancestor: bool,
) -> dict[int, int]:
    """Ids that merely count the rules, as a conversion from YAML makes them, do not outweigh the content."""
    if old == new:
        return {index: index for index in range(len(old))}
    ids = {node.get("id") for node in old} & {node.get("id") for node in new} - {""}
    is_trusted = not (_count_up(old) and _count_up(new)) or any(map(GENERATED_ID.fullmatch, ids))

    def score(one: tuple[int, Node], other: tuple[int, Node]) -> float:
        first, second = one[1].get("id"), other[1].get("id")
        if is_trusted and first and second and (ids or GENERATED_ID.fullmatch(second)):
            return -1
        if first and first == second:
            return max(alike(one[1], other[1]), 0.5)
        return alike(one[1], other[1]) if has_ancestor else -1

    by_id = [lambda entry: entry[1].get("id") or None] if is_trusted else []
    return pair([(0, node) for node in old], [(1, node) for node in new], [*by_id, *marks], score)


def _pair_columns(old: Grid, new: Grid, tag: str, has_ancestor: bool) -> dict[int, int]:
    marks: list[Callable[[tuple[int, Node]], Hashable]] = [
        lambda entry: meaning(entry[1]) if heading(entry[1]) or not entry[1].get("id") else None,
        lambda entry: heading(entry[1]) or None,
        lambda entry: entry[1].get("label") or None,
    ]
    return _pair(old.parts(tag), new.parts(tag), marks, likeness, has_ancestor)


def _pair_rules(old: Grid, new: Grid, tag: str, has_ancestor: bool) -> dict[int, int]:
    shared = [key for key in old.columns if key in new.columns]
    has_same_columns = list(old.columns) == list(new.columns)
    inputs = sum(old.columns[key].tag == "dmn:input" for key in shared)
    rows: dict[tuple[int, Node], tuple[str, ...]] = {}

    def row(entry: tuple[int, Node]) -> tuple[str, ...]:
        if entry not in rows:
            texts = (old, new)[entry[0]].texts(entry[1])
            notes = [part.text for part in said(entry[1]) if part.tag == "dmn:description"]
            rows[entry] = (*(texts.get(key, "") for key in shared), "".join(notes))
        return rows[entry]

    def alike(one: Node, other: Node) -> float:
        cells = [a == b for a, b in zip(row((0, one)), row((1, other)), strict=True) if a or b]
        return sum(cells) / len(cells) if cells else 0

    marks: list[Callable[[tuple[int, Node]], Hashable]] = [
        lambda entry: entry[1] if has_same_columns else None,
        lambda entry: row(entry) if any(row(entry)) or not entry[1].get("id") else None,
        lambda entry: row(entry)[:inputs] if any(row(entry)[:inputs]) else None,
    ]
    return _pair(old.parts(tag), new.parts(tag), marks, alike, has_ancestor)
