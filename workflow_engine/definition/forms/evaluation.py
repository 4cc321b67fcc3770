"""Works out the fields of a form, or the cells of one row.

It takes two passes. The first finds whether a field is shown and what it holds, when an expression first
asks for it, so the order of the fields does not matter. The second applies `required` and `check`, which
therefore can read every field.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from workflow_engine.definition.forms import choices, money
from workflow_engine.definition.forms.answers import (
    MAX_ROWS,
    FindUser,
    accept,
    is_blank,
    is_missing,
    missing_words,
)
from workflow_engine.definition.forms.expressions import Broken, Circular, Gap, Reader
from workflow_engine.definition.forms.state import FieldState
from workflow_engine.definition.model import FormField
from workflow_engine.definition.templates import is_expression
from workflow_engine.errors import InvalidInput
from workflow_engine.feel.json_text import number_text
from workflow_engine.feel.values import from_stored, to_plain


@dataclass(frozen=True)
class Rules:
    find_user: FindUser | None
    is_whole: Callable[[str], bool] | None
    """Whether the variable of that name holds a labelled choice as a whole, and not its value."""
    reports: bool
    """Whether faults are reported. A form that has just opened has none."""


@dataclass
class _Entry:
    """What the first pass finds out about a field."""

    field: FormField
    shown: bool = False
    value: Any = None
    is_stored: bool = False
    fault: str | None = None
    broken: Broken | None = None
    rows: Sequence["Level"] = ()
    has_empty_cell: bool = False


class Level:
    def __init__(
        self,
        fields: Sequence[FormField],
        rules: Rules,
        outer: "Level | Mapping[str, Any]",
        answers: Mapping[str, Any] | None,
        inputs: Mapping[str, Any],
    ) -> None:
        """For a row, `outer` is the form, and `inputs` is the row as the task was given it."""
        self.fields, self.rules, self.outer, self.answers, self.inputs = fields, rules, outer, answers, inputs
        self.is_row = isinstance(outer, Level)
        self._positions = {it.name: at for at, it in enumerate(fields) if it.name and it.type != "note"}
        self._entries: dict[int, _Entry | None] = {}

    def states(self) -> tuple[FieldState, ...]:
        entries = [self._entry(at) for at in range(len(self.fields))]
        return tuple(map(self._state, self.fields, entries))

    def stored(self) -> dict[str, Any]:
        entries = {name: self._entry(at) for name, at in self._positions.items()}
        values = {name: self._stored(entry) for name, entry in entries.items() if entry.is_stored}
        if not self.is_row:
            return values
        # What the person could not change stays in the row.
        asked = {field.name for field in self.fields if not is_given(field)}
        return {name: value for name, value in self.inputs.items() if name not in asked} | values

    def _stored(self, entry: _Entry) -> Any:
        return [row.stored() for row in entry.rows] if entry.rows else entry.value

    # What expressions see

    def look_up(self, name: str) -> tuple[Any, Gap]:
        if name not in self._positions:
            return self._outside(name)
        entry = self._entry(self._positions[name])
        if is_blank(entry.value):
            return entry.value, Gap.NONE if entry.shown and is_given(entry.field) else Gap.FIELD
        return entry.value, Gap.CELL if entry.has_empty_cell else Gap.NONE

    def _outside(self, name: str) -> tuple[Any, Gap]:
        return self.outer.look_up(name) if isinstance(self.outer, Level) else (self.outer[name], Gap.NONE)

    def _before(self, name: str) -> Any:
        """What a field's name held before the form was answered."""
        return self.inputs.get(name) if isinstance(self.outer, Level) else self.outer.get(name)

    def _reader(self, key: str, own: str) -> Reader:
        """In the first pass, a field's own name means what it held before."""
        return Reader(key, lambda name: (self._before(name), Gap.NONE) if name == own else self.look_up(name))

    # The first pass

    def _entry(self, at: int) -> _Entry:
        field = self.fields[at]
        if at not in self._entries:
            self._entries[at] = None
            try:
                self._entries[at] = self._work_out(field)
            except Broken as broken:
                self._entries[at] = _Entry(field, broken=broken)
            finally:
                if self._entries[at] is None:
                    del self._entries[at]
        if (entry := self._entries[at]) is None:
            raise Circular(f"it needs '{field.name}', which depends on it in turn")
        return entry

    def _work_out(self, field: FormField) -> _Entry:
        if field.show_if and not self._reader("show_if", field.name).truth(field.show_if):
            return _Entry(field)
        entry = _Entry(self._resolved(field), shown=True)
        if field.type == "note":
            return entry
        if field.read_only:
            self._show(entry)
        elif self.answers is None:
            self._take(entry, self._first(field), rounds=True)
        elif field.name in self.answers or self.is_row or has_fixed_rows(field):
            self._take(entry, self.answers.get(field.name))
        elif field.type == "outcome" or field.required is True or self._before(field.name) is None:
            self._take(entry, None)
            entry.is_stored = entry.value is not None
        else:
            # The variable keeps its value, so the other fields must be judged by that.
            entry.value = self._before(field.name)
        return entry

    def _resolved(self, field: FormField) -> FormField:
        changes: dict[str, Any] = {"required": False}
        readers: dict[str, Callable[[Any], Any]] = {
            "choices": choices.from_result,
            "currency": money.currencies,
        }
        for key, read in readers.items():
            given = getattr(field, key)
            if is_expression(given) or (key == "currency" and field.type == "money"):
                try:
                    changes[key] = read(self._reader(key, field.name).fill(given))
                except InvalidInput as error:
                    raise Broken(key, str(given).removeprefix("="), str(error)) from None
        return field.model_copy(update=changes)

    def _first(self, field: FormField) -> Any:
        """The value that an editable field starts with."""
        if field.default is not None:
            with suppress(Broken):  # a suggestion that fails must not keep anyone from answering
                return Reader("default", self._outside).fill(field.default)
            return None
        is_decision = field.type == "outcome" or (field.type == "checkbox" and field.required)
        return None if is_decision else self.inputs.get(field.name)

    def _show(self, entry: _Entry) -> None:
        field = entry.field
        if is_given(field):
            value = self._before(field.name)
            self._take(entry, value, rounds=False)
            if entry.fault and field.type != "table":
                entry.value = value
            entry.fault, entry.is_stored = None, False
        else:
            self._take(entry, self._reader("default", field.name).fill(field.default), rounds=True)

    def _take(self, entry: _Entry, answer: Any, *, rounds: bool = False) -> None:
        field = entry.field
        entry.is_stored = True
        try:
            if field.type == "table":
                self._take_rows(entry, answer)
                return
            entry.value = accept(field, answer, self.rules.find_user, rounds=rounds)
        except InvalidInput as fault:
            entry.fault = str(fault)
        if field.type == "choice" and not field.multiple and not self.is_row and entry.value is not None:
            choice = choices.chosen(field, entry.value)
            if choices.is_labelled(choice) and self.rules.is_whole and self.rules.is_whole(field.name):
                entry.value = choice

    def _take_rows(self, entry: _Entry, answer: Any) -> None:
        field = entry.field
        is_own = field.read_only or self.answers is None  # the rows come from the process, not from a person
        given = _rows_in(answer if is_own else self._first(field)) if is_own or has_fixed_rows(field) else []
        rows = given if is_own or (answer is None and given) else answer
        if not isinstance(rows, list | None) or len(rows or ()) > MAX_ROWS:
            if rows is given:
                raise Broken("default", field.name, f"a table can have {MAX_ROWS} rows at most")
            accept(field, rows)
        rows = rows or []
        columns = [_locked(column) for column in field.columns] if field.read_only else field.columns
        names = {column.name for column in columns}
        for number, row in enumerate(() if rows is given else rows, 1):
            if not isinstance(to_plain(row), dict):
                raise InvalidInput(f"must have a mapping of columns to values in row {number}")
            if unknown := [name for name in row if name not in names]:
                raise InvalidInput(f"has no column '{unknown[0][:80]}', which row {number} gives")
        if not has_fixed_rows(field):
            given = [{}] * len(rows)
        elif len(rows) != len(given):
            raise InvalidInput(f"must keep its rows, of which it has {len(given)}")
        entry.rows = [
            Level(columns, self.rules, self, old | row, old) for old, row in zip(given, rows, strict=True)
        ]
        entry.value = [row._cells() for row in entry.rows]
        entry.has_empty_cell = any(cells.get(name) is None for cells in entry.value for name in names if name)
        accept(field, rows)

    def _cells(self) -> dict[str, Any]:
        entries = {name: self._entry(at) for name, at in self._positions.items()}
        return {name: entry.value for name, entry in entries.items() if entry.shown}

    # The second pass

    def _state(self, declared: FormField, entry: _Entry) -> FieldState:
        try:
            if entry.broken:
                raise entry.broken
            return (
                self._judged(declared, entry)
                if entry.shown
                else FieldState(declared, _hidden(declared), False)
            )
        except Broken as broken:
            subject = f"'{declared.name}'" if declared.name else "a note"
            problem = f"The '{broken.key}' of {subject} cannot be evaluated: `{broken.source}`."
            return FieldState(declared, _hidden(declared), False, problem=problem, cause=broken.cause)

    def _judged(self, declared: FormField, entry: _Entry) -> FieldState:
        field, fault, message = entry.field, entry.fault, None
        required = self._is_required(declared)
        is_answered = entry.is_stored or field.read_only
        if required and (not is_answered or (not fault and is_missing(field, entry.value))):
            fault = missing_words(field)
        elif required and self.answers is not None and is_blank(self.answers.get(field.name)):
            fault = fault if field.read_only or entry.rows else missing_words(field)
        rows = tuple(row.states() for row in entry.rows)
        has_faults = fault or any(cell.fault for row in rows for cell in row)
        is_due = field.type == "note" or (is_answered and not is_blank(entry.value))
        if field.check and is_due and not has_faults and not self._passes(field.check.rule):
            fault, message = f"must meet the rule `{field.check.rule}`", field.check.message
        changes = {"required": required, "default": self._default(declared, entry), "text": self._text(field)}
        new_row: tuple[FieldState, ...] = ()
        if field.type == "table" and not has_fixed_rows(field):
            new_row = Level(field.columns, Rules(self.rules.find_user, None, False), self, None, {}).states()
        return FieldState(
            declared,
            field.model_copy(update=changes),
            shown=True,
            value=entry.value if is_answered else None,
            fault=fault if self.rules.reports else None,
            message=message if self.rules.reports else None,
            rows=rows,
            new_row=new_row,
            fixed_rows=has_fixed_rows(field),
        )

    def _is_required(self, field: FormField) -> bool:
        if not isinstance(field.required, str):
            return field.required or field.type == "outcome"
        reader = Reader("required", self.look_up)
        truth = reader.truth(field.required[1:])
        return reader.gap is Gap.CELL if truth is None else truth  # an empty cell must not hide a large sum

    def _passes(self, rule: str) -> bool:
        reader = Reader("check", self.look_up)
        truth = reader.truth(rule)
        return reader.gap is Gap.FIELD if truth is None else truth

    def _default(self, declared: FormField, entry: _Entry) -> Any:
        if declared.read_only or declared.type == "note":
            return entry.value
        first = _Entry(entry.field)
        opening = self._as_it_opens()
        opening._take(first, opening._first(declared), rounds=True)
        return choices.value_of(first.value) if declared.type == "choice" else first.value

    def _as_it_opens(self) -> "Level":
        level = Level(self.fields, self.rules, self.outer, None, self.inputs)
        level._entries = self._entries
        return level

    def _text(self, field: FormField) -> str | None:
        if not field.text or not is_expression(field.text):
            return field.text
        value = Reader("text", self.look_up).value(field.text[1:])
        if isinstance(value, bool) or isinstance(to_plain(value), dict | list):
            raise Broken("text", field.text[1:], "it must give text, a number or a date")
        is_number = isinstance(to_plain(value), int | float)
        return number_text(from_stored(value)) if is_number else to_plain(value) or ""


def is_given(field: FormField) -> bool:
    """Whether a field only shows a value that the process has already."""
    return field.read_only and field.default is None


def has_fixed_rows(field: FormField) -> bool:
    """Rows are matched with the given ones by position, so none can be added or removed."""
    return field.type == "table" and (field.read_only or any(map(is_given, field.columns)))


def _rows_in(value: Any) -> list[dict[str, Any]]:
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


def _locked(column: FormField) -> FormField:
    locked = {"read_only": True, "default": None, "required": False}
    return column if column.read_only or column.type == "note" else column.model_copy(update=locked)


def _hidden(field: FormField) -> FormField:
    currency = None if is_expression(field.currency) else field.currency
    return field.model_copy(
        update={
            "required": False,
            "default": None,
            "text": None,
            "choices": choices.listed_choices(field),
            "currency": [currency] if isinstance(currency, str) else currency,
        }
    )
