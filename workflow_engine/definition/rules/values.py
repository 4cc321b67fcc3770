"""Checks that expressions, timers, durations and declarations are valid."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import chain

from workflow_engine import feel
from workflow_engine.definition.attributes import values_of
from workflow_engine.definition.expressions import all_expressions
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.limits import MAX_NAME
from workflow_engine.definition.model import MAX_PRIORITY, Kind, Node, Timer, Variable
from workflow_engine.definition.retries import parse_intervals
from workflow_engine.definition.rules import deadlines, forms
from workflow_engine.definition.rules.findings import Finding, Findings, error, not_feel, warning
from workflow_engine.definition.schedule import Schedule, parse_duration
from workflow_engine.definition.templates import is_expression
from workflow_engine.errors import InvalidInput
from workflow_engine.feel.values import to_stored


def check(graph: Graph) -> Findings:
    yield from _names(None, "variables", (variable.name for variable in graph.process.variables))
    yield from _lengths(None, (("variables", variable.name) for variable in graph.process.variables))
    yield from _lengths(None, [("initiator_into", graph.process.initiator_into)])
    yield from _storable(None, "variables", _defaults(graph.process.variables))
    yield from forms.check(None, graph.process.form)
    yield from deadlines.of_process(graph.process)
    for key, _, text in values_of(graph.process, "duration"):
        yield from _parses(None, key, parse_duration, text)
    for key, _, source in values_of(graph.process, "expression"):
        yield from _syntax(None, key, source)
    for element, key, source in all_expressions(graph):
        yield from _syntax(element, key, source)
    for attached in graph.listeners.values():
        node = attached.node
        stored = (_storable(None, key, getattr(node, key)) for key in ("inputs", "outputs"))
        for found in chain(_times(node), _lengths(None, _names_in(node)), *stored):
            yield replace(found, element=attached.owner or None, key="listeners")
    for node in graph.nodes.values():
        yield from _times(node)
        yield from _priority(node)
        yield from _lengths(node.id, _names_in(node))
        yield from _lengths(node.id, _names_passed_on(graph, node), warning)
        for key in ("inputs", "outputs", "output"):
            yield from _storable(node.id, key, getattr(node, key))
        yield from _storable(node.id, "variables", _defaults(node.variables))
        yield from _names(node.id, "variables", (variable.name for variable in node.variables))
        yield from forms.check(node.id, node.form)
        if node.form and node.django_form:
            yield error("form", node.id, "django_form", "It has both 'form' and 'django_form'. Keep one.")


def _syntax(element: str | None, key: str, source: str) -> Findings:
    try:
        feel.parse(source)
    except feel.FeelError as fault:
        yield error("expression", element, key, f"In '{key}', {not_feel(source, fault)}")


def _priority(node: Node) -> Findings:
    """Other engines have larger priorities, so a file with one still runs."""
    written = str(node.priority)
    if written.removeprefix("-").isdecimal() and not 0 <= Decimal(written) <= MAX_PRIORITY:
        counted = 0 if written.startswith("-") else MAX_PRIORITY
        message = f"The priority {written} counts as {counted}. Give a number from 0 to {MAX_PRIORITY}."
        yield warning("limit", node.id, "priority", message)


def _times(node: Node) -> Findings:
    for key, _, text in values_of(node, "duration"):
        yield from _parses(node.id, key, parse_duration, text)
    if node.retry and node.retry.intervals and not is_expression(node.retry.intervals):
        yield from _parses(node.id, "retry", parse_intervals, node.retry.intervals)
    yield from deadlines.of_node(node)
    for timer in (event.timer for event in node.events if event.timer):
        yield from _timer(node, Timer(**deadlines.without_expressions(dict(timer))))


def _timer(node: Node, timer: Timer) -> Findings:
    try:
        schedule = Schedule(timer)
    except InvalidInput as fault:
        yield error("bad_time", node.id, "timer", str(fault))
        return
    try:
        schedule.check_limit()
    except InvalidInput as fault:
        yield warning("limit", node.id, "timer", str(fault))


def _parses(element: str | None, key: str, parse: Callable[..., object], *arguments: object) -> Findings:
    try:
        parse(*arguments)
    except InvalidInput as fault:
        yield error("bad_time", element, key, str(fault))


def _names_in(node: Node) -> Iterator[tuple[str, str | None]]:
    """Yields each name of a node that the database will index, after the key that holds it."""
    yield from (
        ("handler", None if is_expression(node.handler) else node.handler),
        ("into", node.into),
        ("collect_into", node.collect_into),
    )
    yield from (("outputs", name) for name in node.outputs or ())
    yield from (("variables", variable.name) for variable in node.variables)
    yield from ((event.type, event.name) for event in node.events if not is_expression(event.name))
    if node.for_each:
        yield "for_each", node.for_each.into
    if node.process or node.decision:
        yield from (("inputs", name) for name in node.inputs or ())


def _names_passed_on(graph: Graph, node: Node) -> Iterator[tuple[str, str | None]]:
    """Yields further indexed names. They only get a warning, because format 1 deployed them at any length."""
    if node.events or node.nodes:
        yield from (("inputs", name) for name in node.inputs or ())
    for event in node.events if node.kind is Kind.START else ():
        if event.name and is_expression(event.name):
            with suppress(feel.FeelError):
                yield event.type, str(feel.evaluate(event.name[1:], _defaults(graph.process.variables)))


def _lengths(
    element: str | None, names: Iterable[tuple[str, str | None]], finding: Callable[..., Finding] = error
) -> Findings:
    for key, name in names:
        if name and len(name) > MAX_NAME:
            yield finding("limit", element, key, f"A name in '{key}' may have {MAX_NAME} characters at most.")


def _defaults(variables: Iterable[Variable]) -> dict[str, object]:
    return {variable.name: variable.default_value for variable in variables}


def _storable(element: str | None, key: str, value: object) -> Findings:
    try:
        to_stored(value)
    except InvalidInput as fault:
        yield error("bad_value", element, key, f"In '{key}', the engine {fault}.")


def _names(element: str | None, key: str, names: Iterable[str]) -> Findings:
    for name, uses in Counter(names).items():
        if not name:
            message = f"An entry of '{key}' has no name. Name it or remove it."
            yield error("missing_key", element, key, message)
        elif uses > 1:
            yield error("duplicate_name", element, key, f"'{name}' appears twice in '{key}'. Keep one.")
