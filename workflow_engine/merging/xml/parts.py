"""Tells which parts of an element are the same in the three versions. Few parts have an id."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from workflow_engine.merging.pairing import pair
from workflow_engine.merging.xml import schema
from workflow_engine.merging.xml.meaning import likeness, meaning
from workflow_engine.merging.xml.tree import COMMENT, Node
from workflow_engine.merging.xml.wording import name_of

Keyed = dict[Hashable, Node | str]
"""An element's children in order, each under a key that it has in every version."""

_REPEATED = schema.tags("zeebe", "executionListener taskListener") | {COMMENT}
_OURS_ALONE = schema.DERIVED | schema.GEOMETRY


def keyed(
    base: Sequence[Node | str], ours: Sequence[Node | str], theirs: Sequence[Node | str]
) -> list[Keyed]:
    sides = (base, ours, theirs)
    groups: dict[str, list[list[int]]] = defaultdict(lambda: [[], [], []])
    keys: list[list[Hashable]] = [list(children) for children in sides]
    for number, children in enumerate(sides):
        for index, child in enumerate(children):
            if isinstance(child, str):
                continue
            if child.tag in _OURS_ALONE:
                keys[number][index] = (child.tag, index, "ours") if number == 1 else None
            else:
                groups[schema.ALTERNATIVES.get(child.tag, child.tag)][number].append(index)
    for group, indexes in groups.items():
        nodes = [
            [child for index in found if isinstance(child := children[index], Node)]
            for children, found in zip(sides, indexes, strict=True)
        ]
        if group == COMMENT:
            marks = [[_next_element(sides[n], index) for index in found] for n, found in enumerate(indexes)]
            found_keys = _comment_keys(nodes, marks)
        else:
            found_keys = _keys(group, *nodes)
        for number, own in enumerate(found_keys):
            for index, key in zip(indexes[number], numbered(own), strict=True):
                keys[number][index] = (group, key)
    return [
        {key: child for key, child in zip(own, children, strict=True) if key is not None}
        for own, children in zip(keys, sides, strict=True)
    ]


def numbered(keys: Sequence[Hashable]) -> list[Hashable]:
    """Makes equal keys differ."""
    seen: Counter[Hashable] = Counter()
    result: list[Hashable] = []
    for key in keys:
        result.append((key, seen[key]))
        seen[key] += 1
    return result


def _name(node: Node) -> Hashable:
    return name_of(node) or (node.tag if node.tag in schema.ALTERNATIVES else None)


def _keys(group: str, base: list[Node], ours: list[Node], theirs: list[Node]) -> list[list[Hashable]]:
    every = [*base, *ours, *theirs]
    is_repeated = group in _REPEATED or group.endswith("Listener") or any(map(name_of, every))
    if not is_repeated and max(len(base), len(ours), len(theirs)) == 1:
        return [[""] * len(nodes) for nodes in (base, ours, theirs)]
    marks = (lambda n: name_of(n) and meaning(n), lambda n: n.get("id") or None, _name, meaning)
    pairs = [pair(base, side, marks, likeness, in_place=0.3) for side in (ours, theirs)]
    result: list[list[Hashable]] = [list(numbered([_name(node) or meaning(node) for node in base]))]
    old_names = set(map(name_of, base))
    for side, found, other, other_found in (
        (ours, pairs[0], theirs, pairs[1]),
        (theirs, pairs[1], ours, pairs[0]),
    ):
        new_there = {name_of(node): other_found.get(index) for index, node in enumerate(other)}
        keys: list[Hashable] = []
        for index, node in enumerate(side):
            former, name = found.get(index), name_of(node)
            # A part that is renamed to what the other side calls another part must meet that one.
            is_contested = name not in old_names and new_there.get(name, former) != former
            is_new = former is None or (name and is_contested)
            keys.append(("new", _name(node) or meaning(node)) if is_new else result[0][former or 0])
        result.append(keys)
    return result


def _next_element(children: Sequence[Node | str], index: int) -> str:
    following = (
        c if isinstance(c, str) else c.tag for c in map(children.__getitem__, range(index, len(children)))
    )
    return next((key for key in following if key != COMMENT), "")


def _comment_keys(nodes: list[list[Node]], places: list[list[str]]) -> list[list[Hashable]]:
    """A comment is known by its text or, once that is edited, by what it stands before."""
    base, *sides = (
        [(node.text, place) for node, place in zip(own, found, strict=True)]
        for own, found in zip(nodes, places, strict=True)
    )
    result: list[list[Hashable]] = [numbered(base)]
    for side in sides:
        pairs = pair(base, side, (lambda entry: entry, lambda entry: entry[0], lambda entry: entry[1]))
        result.append([result[0][pairs[i]] if i in pairs else entry[0] for i, entry in enumerate(side)])
    return result
