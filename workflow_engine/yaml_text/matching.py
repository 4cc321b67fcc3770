"""Finds the parts of two texts that stand for the same thing, although they may have no id, or a new one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import product
from typing import Any

from workflow_engine.definition.reading import unused
from workflow_engine.definition.yaml.reader import default_edge_id
from workflow_engine.yaml_text.parts import Part

Pairs = dict[Part, Part]
"""The old part of each new one."""
Traits = Callable[[Part], set[Any]]

_MOST_COMPARISONS = 40_000
_SIDES = {"when": "inputs", "then": "outputs"}


def identify(file: Part) -> Part:
    """Gives each item of a list a key of its own."""
    match(Part("file", "", 0, 0, 0), file)
    return file


def match(old: Part, new: Part) -> None:
    """Gives each part of the file `new` the key of its counterpart in `old`, or a key that `old` lacks."""
    pairs = _by_equality(old.children, new.children, _own_name)
    _by_likeness(old.children, new.children, pairs, _leaves, in_place=len(old.children) == 1)
    _assign(old.children, new.children, pairs, _own_name)
    for document in new.children:
        before = pairs.get(document) or Part("mapping", "", 0, 0, 0)
        _process(before, document)
        _table(before, document)
        _inside(before, document, ("nodes", "edges", "rules", *_SIDES.values()))


def match_three(base: Part, ours: Part, theirs: Part) -> None:
    """Matches both sides with the base or, if both have added the file, with each other."""
    match(identify(base), ours)
    match(base if base.children else ours, theirs)


def elements(container: Part, name: str) -> list[Part]:
    """Returns the nodes or the edges at any depth, in the order in which the model lists them."""
    found = [] if name == "nodes" else list(container.items(name))
    for node in container.items("nodes"):
        found += [node] if name == "nodes" else []
        if isinstance(node.data, dict) and ("nodes" in node.data or "edges" in node.data):
            found += elements(node, name)
    return found


def _process(old: Part, new: Part) -> None:
    nodes, edges = ([elements(side, name) for side in (old, new)] for name in ("nodes", "edges"))
    pairs = _by_equality(nodes[0], nodes[1], _own_name, pairs=_numbered(nodes[0], nodes[1]))
    _renamed(nodes, edges, pairs)
    _assign(nodes[0], nodes[1], pairs, _own_name)
    former = {node.word("id"): before.word("id") for node, before in pairs.items()}
    olds = set(edges[0])

    def end(edge: Part, name: str) -> str:
        return edge.word(name) if edge in olds else former.get(edge.word(name), edge.word(name))

    def settings(edge: Part) -> str:
        return _without(edge, "id", "source", "target")

    written = {edge.word("id") for side in edges for edge in side}
    ways: tuple[Callable[[Part], Hashable], ...] = (
        lambda edge: _edge_id(edge) in written and _edge_id(edge),
        lambda edge: (end(edge, "source"), end(edge, "target"), settings(edge)),
        lambda edge: (end(edge, "source"), end(edge, "target")),
        lambda edge: (end(edge, "source"), settings(edge)),
        lambda edge: settings(edge) and (end(edge, "target"), settings(edge)),
    )
    flows = _by_equality(edges[0], edges[1], lambda edge: edge.word("id"), *ways)
    _assign(edges[0], edges[1], flows, _edge_id)
    for part in (*nodes[1], *edges[1]):
        _inside(pairs.get(part) or flows.get(part), part, ("nodes", "edges"))


def _numbered(old: Sequence[Part], new: Sequence[Part]) -> Pairs:
    """Pairs `check` with `check_2`, if a merge has numbered it because another new node had its id."""
    before, after = ({node.word("id"): node for node in side} for side in (old, new))
    pairs: Pairs = {}
    for id_ in sorted(before.keys() ^ after.keys()):
        stem, _, number = id_.rpartition("_")
        if number.isdigit() and stem in before and stem in after and before[stem].data != after[stem].data:
            was, now = (before[id_], after[stem]) if id_ in before else (before[stem], after[id_])
            if _without(was, "id") == _without(now, "id") and was not in pairs.values():
                pairs[now] = was
    return pairs


def _renamed(nodes: Sequence[list[Part]], edges: Sequence[list[Part]], pairs: Pairs) -> None:
    """Pairs nodes whose id has changed. A step that took the place of another is not the same step."""
    if len(pairs) in map(len, nodes):
        return
    flows: dict[Part, set[tuple[str, str]]] = defaultdict(set)
    neighbours: dict[Part, set[tuple[str, str]]] = defaultdict(set)
    for side, side_edges in zip(nodes, edges, strict=True):
        by_id = {node.word("id"): node for node in side}
        for edge, (near, far) in product(side_edges, (("source", "target"), ("target", "source"))):
            if node := by_id.get(edge.word(near)):
                flows[node].add((near, _edge_id(edge)))
                neighbours[node].add((near, edge.word(far)))

    def around(node: Part, found: dict[Part, set[tuple[str, str]]], *keys: str) -> Hashable:
        return (frozenset(found[node]), tuple(map(node.word, keys))) if found[node] else None

    ways: tuple[Callable[[Part], Hashable], ...] = (
        lambda node: around(node, flows, "kind"),
        lambda node: around(node, neighbours, "kind", "label"),
        lambda node: node.word("label") and (node.word("kind"), node.word("label")),
    )
    _by_equality(nodes[0], nodes[1], *ways, pairs=pairs)
    _by_likeness(nodes[0], nodes[1], pairs, lambda node: {_without(node, "id")}, in_place=False)


def _table(old: Part, new: Part) -> None:
    cells: dict[Part, Counter[str]] = defaultdict(Counter)
    for document, (side, name) in product((old, new), _SIDES.items()):
        for rule in document.items("rules"):
            for column, cell in zip(document.items(name), _cells(rule, side), strict=False):
                cells[column][repr(cell.data)] += 1

    def column_traits(column: Part) -> set[Any]:
        values = {(value, n) for value, count in cells[column].items() for n in range(count)}
        return _leaves(column) | values

    for name in _SIDES.values():
        columns = old.items(name), new.items(name)
        pairs = _by_equality(*columns, _own_name, lambda column: column.word("label"))
        _by_likeness(*columns, pairs, column_traits, in_place=False)
        _assign(*columns, pairs, _own_name)
    rows: dict[Part, set[Any]] = defaultdict(set)
    for side, name in _SIDES.items():
        shared = {column.key for column in old.items(name)} & {column.key for column in new.items(name)}
        for document in (old, new):
            for rule in document.items("rules"):
                keys = [column.key for column in document.items(name)]
                for number, cell in enumerate(_cells(rule, side)):
                    key = keys[number] if number < len(keys) else f"#{number}"
                    if cell.name is None and document is new:
                        cell.key = key
                    if key in shared:
                        rows[rule].add((side, key, repr(cell.data)))
    rules = old.items("rules"), new.items("rules")
    pairs = _by_equality(*rules, lambda rule: repr(rule.data), lambda rule: frozenset(rows[rule]))
    _by_likeness(*rules, pairs, rows.__getitem__, in_place=True)
    _assign(*rules, pairs, lambda rule: repr(rule.data))
    for name in _SIDES.values():
        before = {column.key: column for column in old.items(name)}
        for column in new.items(name):
            _inside(before.get(column.key), column)


def _cells(rule: Part, side: str) -> list[Part]:
    found = rule.child(side)
    return [] if found is None else found.children if found.kind == "list" else [found]


def _inside(old: Part | None, new: Part, done: Sequence[str] = ()) -> None:
    olds = old.children if old and old.kind == new.kind else []
    if new.kind == "list":
        pairs = _by_equality(olds, new.children, _own_name)
        _by_likeness(olds, new.children, pairs, _leaves, in_place=True)
        _assign(olds, new.children, pairs, _own_name)
    if holders := [child for child in new.children if child.children and child.name not in done]:
        by_key = {part.key: part for part in olds}
        for child in holders:
            _inside(by_key.get(child.key), child)


def _by_equality(
    old: Sequence[Part], new: Sequence[Part], *ways: Callable[[Part], Hashable], pairs: Pairs | None = None
) -> Pairs:
    """Pairs the parts for which a way gives the same value, unless that value is empty."""
    pairs = {} if pairs is None else pairs
    for way in ways:
        if len(pairs) in (len(old), len(new)):
            break
        taken, free = set(pairs.values()), defaultdict(list)
        for part in reversed(old):
            if part not in taken and (value := way(part)):
                free[value].append(part)
        for part in new:
            if part not in pairs and (candidates := free.get(way(part))):
                pairs[part] = candidates.pop()
    return pairs


def _by_likeness(
    old: Sequence[Part], new: Sequence[Part], pairs: Pairs, traits: Traits, *, in_place: bool
) -> None:
    """Pairs the parts that follow the same neighbour and are at least half alike.

    With `in_place`, parts that have nothing in common are paired too, if as many came as went.
    """
    gaps: dict[Part | None, tuple[list[Part], list[Part]]] = defaultdict(lambda: ([], []))
    for side, (parts, known) in enumerate(((old, {part: part for part in pairs.values()}), (new, pairs))):
        neighbour = None
        for part in parts:
            neighbour = known.get(part, neighbour)
            if part not in known:
                gaps[neighbour][side].append(part)
    for gone, come in gaps.values():
        if 0 < len(gone) * len(come) <= _MOST_COMPARISONS:
            of = {part: traits(part) for part in (*gone, *come)}
            scores = [
                (-2 * len(of[a] & of[b]) / (len(of[a]) + len(of[b]) or 1), abs(i - j), i, j)
                for (i, a), (j, b) in product(enumerate(gone), enumerate(come))
            ]
            taken: set[Part] = set()
            for score, _, i, j in sorted(scores):
                if score <= -0.5 and gone[i] not in taken and come[j] not in pairs:
                    pairs[come[j]] = gone[i]
                    taken.add(gone[i])
            gone, come = [p for p in gone if p not in taken], [p for p in come if p not in pairs]
        if in_place and len(gone) == len(come):
            pairs.update(zip(come, gone, strict=True))


def _assign(old: Iterable[Part], new: Iterable[Part], pairs: Pairs, name: Callable[[Part], str]) -> None:
    taken = {part.key for part in old}
    for part in new:
        part.key = pairs[part].key if part in pairs else unused(name(part), taken)
        taken.add(part.key)


def _own_name(part: Part) -> str:
    if isinstance(part.data, str):
        return part.data
    return part.word("id") or part.word("name") or part.word("expression") or repr(part.data)


def _edge_id(edge: Part) -> str:
    return edge.word("id") or default_edge_id(edge.word("source"), edge.word("target"))


def _without(part: Part, *keys: str) -> str:
    if not isinstance(part.data, dict):
        return repr(part.data)
    return "".join(f"{key}={value!r} " for key, value in sorted(part.data.items()) if key not in keys)


def _leaves(part: Part) -> set[Any]:
    return {(leaf.name, repr(leaf.data)) for leaf in part.walk() if not leaf.children}
