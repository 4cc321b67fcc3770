"""Finds the calendars that a definition names, and reports those that cannot be used."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from workflow_engine import feel
from workflow_engine.calendars import lookup, regions
from workflow_engine.decisions import DecisionDefinition, boxes
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.expressions import all_expressions
from workflow_engine.definition.model import WorkingTime
from workflow_engine.definition.rules.findings import Findings, error, warning
from workflow_engine.definition.templates import is_expression
from workflow_engine.definition.working_time import settings_of, times_of
from workflow_engine.errors import InvalidInput


class Use(NamedTuple):
    calendar: str
    element: str | None
    key: str
    needs_zone: bool = False
    """It gives no zone. A FEEL call may not need one, because it may count dates."""


def uses(definition: ProcessDefinition | DecisionDefinition) -> Iterator[Use]:
    """Yields the calendars that are written out. One that an expression computes is not known."""
    if isinstance(definition, DecisionDefinition):
        decision = definition.decision
        texts = [found for part in boxes.walk(decision.logic) for found in boxes.texts_of(part.logic)]
        formulas = [text for text, column in texts if not column]
        tests = [text for text, column in texts if column]
        names = (*_named_in(formulas, feel.parse), *_named_in(tests, feel.parse_unary_tests))
        yield from (Use(name, decision.id, "") for name in dict.fromkeys(names))
        return
    if isinstance(target := definition.process.target, WorkingTime):
        yield from _written_out(None, "target", settings_of(target))
    for node in definition.graph.nodes.values():
        found = [
            (key, settings_of(it, node.due)) for key, it in times_of(node) if isinstance(it, WorkingTime)
        ]
        found += [("timer", event.timer.model_dump()) for event in node.events if event.timer]
        for key, settings in found:
            yield from _written_out(node.id, key, settings)
    for element, key, source in all_expressions(definition.graph):
        yield from (Use(name, element, key) for name in _named_in([source], feel.parse))


def _written_out(element: str | None, key: str, settings: dict[str, Any]) -> Iterator[Use]:
    if (name := settings.get("calendar")) and not is_expression(name):
        yield Use(name, element, key, not settings.get("zone"))


def _named_in(sources: Iterable[str | None], parse: Any) -> Iterator[str]:
    for source in sources:
        if source and "working" in source:
            with suppress(feel.FeelError):  # bad syntax has its own finding
                yield from parse(source).calendars


def findings(definition: ProcessDefinition | DecisionDefinition) -> Findings:
    """Without an engine, nobody knows which calendars are defined. Then only a code is surely wrong."""
    has_engine = lookup.current.get() is not dict
    first: dict[Use, Use] = {}
    for use in uses(definition):
        first.setdefault(use._replace(key=""), use)  # a reminder inherits the calendar of the due date
    for use in first.values():
        try:
            calendar = lookup.find(use.calendar)
            if use.needs_zone:
                calendar.time_zone()
        except lookup.UnknownCalendar as fault:
            finding = error if has_engine or regions.looks_like_code(use.calendar) else warning
            yield finding("unknown_calendar", use.element, use.key, str(fault))
        except InvalidInput as fault:
            yield error("bad_time", use.element, use.key, str(fault))
