"""Merges decision tables by rule, column and cell."""

from collections.abc import Hashable
from dataclasses import replace

from workflow_engine.merging.outcome import Side
from workflow_engine.merging.xml import parts, schema, wording
from workflow_engine.merging.xml.grid import CELL_OF, RULE, Grid, grids, heading, text_of
from workflow_engine.merging.xml.settings import Place, Settings, ordered
from workflow_engine.merging.xml.tree import Node, local

_CELLS = frozenset(CELL_OF.values())


class SettingsAndTables(Settings):
    def with_children(self, place: Place, merged: Node, base: Node | None, ours: Node, theirs: Node) -> Node:
        if merged.tag != "dmn:decisionTable":
            return super().with_children(place, merged, base, ours, theirs)
        return merged.with_children(_Table(self, place, base, ours, theirs).children())


class _Table:
    def __init__(self, settings: Settings, place: Place, base: Node | None, ours: Node, theirs: Node) -> None:
        self.settings, self.place = settings, place
        self.base, self.ours, self.theirs = self.grids = grids(
            base, ours, theirs, has_ancestor=base is not None
        )
        self.title = wording.title(place.versions, place.key)
        before, our, their = ({key: n for n, key in enumerate(grid.rules, 1)} for grid in self.grids)
        self.numbers = their | our
        self.former_numbers = self.numbers | before
        self.columns: list[Hashable] = []

    def children(self) -> list[Node]:
        merged: dict[Hashable, Node] = {}
        for tag in CELL_OF:
            keys = [
                key for key, column in (self.theirs.columns | self.ours.columns).items() if column.tag == tag
            ]
            names = {key: f"'{self._name(key)}'" for key in keys if self._keeps_column(key)}
            self.columns += ordered(
                self.place, f"order of the {local(tag)}s", names, *(list(g.columns) for g in self.grids)
            )
        merged |= {key: self._column(key) for key in self.columns}
        names = {
            key: f"rule {self.former_numbers[key]}"
            for key in self.theirs.rules | self.ours.rules
            if self._keeps_rule(key)
        }
        order = ordered(self.place, "order of the rules", names, *(list(grid.rules) for grid in self.grids))
        merged |= {key: self._rule(key) for key in order}
        return self._among_others(merged)

    def _among_others(self, merged: dict[Hashable, Node]) -> list[Node]:
        """Adds the table's other parts. A comment stays before its rule."""
        sides = []
        for grid in self.grids:
            children = grid.table.parts() if grid.table else []
            rows = {
                tag: iter([k for k, n in (grid.columns | grid.rules).items() if n.tag == tag])
                for tag in (*CELL_OF, RULE)
            }
            sides.append([repr(next(rows[child.tag])) if child.tag in rows else child for child in children])
        nodes = {repr(key): node for key, node in merged.items()}
        before: dict[str, list[Node]] = {}
        waiting: list[Node] = []
        for child in self.settings.children(self.place, parts.keyed(*sides)):
            if isinstance(child, Node):
                waiting.append(child)
            elif child in nodes:
                before[child], waiting = waiting, []
        children = [part for key, node in nodes.items() for part in (*before.get(key, ()), node)]
        return schema.in_schema_order("dmn:decisionTable", children + waiting)

    def _name(self, key: Hashable) -> str:
        columns = [grid.columns[key] for grid in self.grids if key in grid.columns]
        names = (column.get("label") or heading(column) for column in columns)
        return next(filter(None, names), local(columns[0].tag) if columns else "extra")

    def _at(self, key: Hashable, node: Node, title: str) -> Place:
        element = node.get("id") or self.place.element
        return replace(self.place, element=element, path=(*self.place.path, key), trail=(node,), title=title)

    def _column_place(self, key: Hashable, node: Node) -> Place:
        return self._at(key, node, f"the column '{self._name(key)}' of {self.title}")

    def _rule_place(self, key: Hashable, node: Node) -> Place:
        return self._at(key, node, f"rule {self.numbers[key]} of {self.title}")

    def _keeper(self, in_ours: bool) -> tuple[Side, Grid]:
        return ("ours", self.ours) if in_ours else ("theirs", self.theirs)

    def _keeps_column(self, key: Hashable) -> bool:
        if key not in self.base.columns or (key in self.ours.columns and key in self.theirs.columns):
            return True
        side, grid = self._keeper(key in self.ours.columns)
        other = self.theirs if grid is self.ours else self.ours
        column = grid.columns[key]
        edits = wording.edits(self.place.versions, self.base.columns[key], column)
        for number, (name, rule) in enumerate(grid.rules.items(), 1):
            now, before = grid.texts(rule).get(key), self.base.texts(self.base.rules.get(name)).get(key)
            if now != before and (name in other.rules or name not in self.base.rules):
                edits.append(f"rule {number}: {now or '-'}")
        place = self._column_place(key, column)
        return bool(edits) and place.ask("", (wording.listed(edits), None), (edits, None), side) == side

    def _keeps_rule(self, key: Hashable) -> bool:
        if key not in self.base.rules or (key in self.ours.rules and key in self.theirs.rules):
            return True
        side, grid = self._keeper(key in self.ours.rules)
        rule, before = grid.rules[key], self.base.rules[key]
        now, then = grid.texts(rule), self.base.texts(before)
        edits = [f"{self._name(c)}: {now.get(c, '-')}" for c in grid.columns if now.get(c) != then.get(c)]
        edits += wording.edits(self.place.versions, _without_cells(before), _without_cells(rule))
        place = self._rule_place(key, rule)
        return bool(edits) and place.ask("", (wording.listed(edits), None), (edits, None), side) == side

    def _column(self, key: Hashable) -> Node:
        before, ours, theirs = (grid.columns.get(key) for grid in self.grids)
        if ours and theirs:
            return self.settings.merge(self._column_place(key, ours), before, ours, theirs)
        return (self.theirs.columns | self.ours.columns)[key]

    def _rule(self, key: Hashable) -> Node:
        before, ours, theirs = rules = [grid.rules.get(key) for grid in self.grids]
        rule, grid = (ours, self.ours) if ours else (self.theirs.rules[key], self.theirs)
        if theirs in (None, before, rule) and list(grid.columns) == self.columns == list(self.theirs.columns):
            return rule
        place = self._rule_place(key, rule)
        sides = [grid.cells(found) for grid, found in zip(self.grids, rules, strict=True)]
        known = {column for grid in self.grids for column in grid.columns}
        extra = [column for column in sides[2] | sides[1] if column not in known]
        cells = [
            cell
            for c in self.columns + extra
            if (cell := self._cell(place, rule, c, *(s.get(c) for s in sides)))
        ]
        rest = _without_cells(rule)
        if ours and theirs:
            rest = self.settings.merge(place, before and _without_cells(before), rest, _without_cells(theirs))
        return rule.changed(attributes=rest.attributes).with_children(_with_cells(rule, rest, cells))

    def _cell(
        self,
        place: Place,
        rule: Node,
        column: Hashable,
        before: Node | None,
        ours: Node | None,
        theirs: Node | None,
    ) -> Node | None:
        if not (ours and theirs):
            return ours or theirs or before or self._blank(rule, column)
        if theirs is ours or theirs is before:
            return ours
        title = f"{place.title}, column '{self._name(column)}'"
        place = replace(
            self._at((place.path[-1], column), ours, title), element=ours.get("id") or place.element
        )
        old, our, their = (
            text_of(before) if before or self.base.table else None,
            text_of(ours),
            text_of(theirs),
        )
        winner = theirs if our == old and their != old else ours
        if our != their and old not in (our, their):
            winner = ours if place.ask("", (our or "-", their or "-")) == "ours" else theirs
        before, ours, theirs = (cell and _with_text(cell, winner) for cell in (before, ours, theirs))
        return self.settings.merge(place, before, ours, theirs) if ours and theirs else None

    def _blank(self, rule: Node, key: Hashable) -> Node:
        """The cell of one side's new rule in the other's new column."""
        tag = CELL_OF[(self.theirs.columns | self.ours.columns)[key].tag]
        column = (self.theirs.columns | self.ours.columns)[key].get("id") or str(self.columns.index(key) + 1)
        has_id = rule.get("id") and tag != "dmn:annotationEntry"
        cell = rule.new_part(tag, {"id": f"{rule.get('id')}_{column}"} if has_id else {})
        return cell.with_children(
            [cell.new_part("dmn:text").with_text("-" if tag == "dmn:inputEntry" else "")]
        )


def _without_cells(rule: Node) -> Node:
    return rule.with_children([part for part in rule.parts() if part.tag not in _CELLS])


def _with_cells(rule: Node, rest: Node, cells: list[Node]) -> list[Node]:
    """If nothing else has changed, the cells take the former ones' places, so comments stay between them."""
    if rest.parts() == _without_cells(rule).parts() and len(rule.parts()) == len(rest.parts()) + len(cells):
        new = iter(cells)
        return [next(new) if part.tag in _CELLS else part for part in rule.parts()]
    return [*rest.parts(), *cells]


def _with_text(cell: Node, model: Node) -> Node:
    old, new = cell.part("dmn:text"), model.part("dmn:text")
    if old and new:
        return cell.with_children(
            [old.changed(content=new.content) if p is old and old is not new else p for p in cell.parts()]
        )
    return cell.with_children([*(part for part in cell.parts() if part is not old), *([new] if new else [])])
