"""Evaluates a decision that has no errors, and those that it requires."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from workflow_engine import feel
from workflow_engine.decisions import hit_policies, types
from workflow_engine.decisions.graph import Cell, DecisionGraph
from workflow_engine.decisions.model import Decision, HitPolicy, Input
from workflow_engine.decisions.results import DecisionResult, MatchedRule
from workflow_engine.definition.comparisons import shown
from workflow_engine.definition.rules.findings import code_span, sentence
from workflow_engine.errors import DecisionError, InvalidInput
from workflow_engine.feel import budget


class FaultyCell(DecisionError):
    """The cell fails whatever the variables are."""


def evaluate(graph: DecisionGraph, decision: Decision, variables: Mapping[str, Any]) -> DecisionResult:
    """The cells of the decision and of those that it requires share one budget."""
    outer, own = budget.current.get(), budget.Budget("the decision")
    try:
        with own:
            return _evaluate(graph, decision, variables)
    except feel.FeelLimitError as error:  # in its hit policy, and so in no one cell
        raise DecisionError(f"The decision '{decision.title}' cannot be evaluated: {error}.") from error
    finally:
        if outer:
            outer.spent += own.spent


def _evaluate(graph: DecisionGraph, decision: Decision, variables: Mapping[str, Any]) -> DecisionResult:
    results: dict[str, DecisionResult] = {}
    for each in (*graph.required_by(decision), decision):
        known = {
            name: _part(results[source.id].value, output)
            for name, (source, output) in graph.provided(each).items()
        }
        for variable in each.variables:
            if types.is_temporal(variable.type):
                known[variable.name] = types.converted(variables.get(variable.name), variable.type)
        # The variables are only read, and one by one: the engine notes which a decision depends on.
        results[each.id] = _Evaluation(graph, each, ChainMap(known, variables)).result()  # type: ignore[arg-type]
    return replace(results.pop(decision.id), required=tuple(results.values()))


def _part(value: Any, output: str | None) -> Any:
    if output is None or value is None:
        return value
    return [row[output] for row in value] if isinstance(value, list) else value[output]


class _Evaluation:
    def __init__(self, graph: DecisionGraph, decision: Decision, variables: Mapping[str, Any]) -> None:
        self.graph = graph
        self.decision = decision
        self.variables = variables

    def result(self) -> DecisionResult:
        decision = self.decision
        if decision.expression:
            return DecisionResult(decision.id, decision.title, self._value("formula", decision.expression))
        inputs = [self._input(column) for column in decision.inputs]
        matched = []
        for number in self._matching(inputs):
            rule = decision.rules[number - 1]
            matched.append(MatchedRule(number, self._row(f"rule {number}", rule.then), rule.description))
            if decision.hit_policy is HitPolicy.FIRST:
                break
        titled = tuple(zip((column.title for column in decision.inputs), inputs, strict=True))
        defaults = [output.default or "" for output in decision.outputs]
        if matched:
            taken = hit_policies.choose(self.graph, decision, matched, titled)
            rows = [rule.output for rule in taken]
        else:
            taken, rows = [], [self._row("default", defaults)] if any(defaults) else []
        value = hit_policies.combine(decision, rows, is_default=not matched)
        return DecisionResult(decision.id, decision.title, value, titled, tuple(taken))

    def _input(self, column: Input) -> Any:
        where = f"input '{column.title}'"
        value = types.converted(self._value(where, column.expression), column.type)
        with self._at(where, column.expression):
            if not types.fits(value, column.type):
                raise InvalidInput(f"it must be of the type {column.type}, but is {shown(value)}")
            allowed = self.graph.tests(column.values or "")
            if value is not None and not allowed.matches(value, self.variables):
                raise InvalidInput(f"it is {shown(value)}, but may only be {code_span(allowed.text)}")
        return value

    def _matching(self, inputs: list[Any]) -> Iterator[int]:
        """A cell that cannot be evaluated is an error where the rule depends on it, never a quiet miss."""
        verdicts: list[dict[str, feel.Evaluation]] = [{} for _ in inputs]
        for number, rule in enumerate(self.decision.rules, 1):
            doubt = None
            for cell, value, known in zip(rule.when, inputs, verdicts, strict=True):
                if cell not in known:
                    with self._at(f"rule {number}", cell):
                        known[cell] = self.graph.tests(cell).explain(value, self.variables)
                verdict = known[cell]
                if verdict.value is None and verdict.problems and value is not None:
                    doubt = doubt or self._null(f"rule {number}", self.graph.tests(cell), verdict)
                elif verdict.value is not True:
                    break
            else:
                if doubt:
                    raise doubt
                yield number

    def _row(self, where: str, cells: tuple[str, ...] | list[str]) -> Any:
        values = [self._value(where, cell) for cell in cells]
        names = (output.name for output in self.decision.outputs)
        return values[0] if len(values) == 1 else dict(zip(names, values, strict=True))

    def _value(self, where: str, text: str) -> Any:
        with self._at(where, text):
            evaluation = self.graph.expression(text).explain(self.variables)
        if evaluation.value is None and evaluation.problems:
            raise self._null(where, self.graph.expression(text), evaluation)
        return evaluation.value

    @contextmanager
    def _at(self, where: str, text: str) -> Iterator[None]:
        try:
            yield
        except (feel.FeelError, InvalidInput) as error:
            raise self._fault(where, text, str(error)) from error

    def _null(self, where: str, cell: Cell, found: feel.Evaluation) -> DecisionError:
        if cell.mistakes:
            return FaultyCell(str(self._fault(where, cell.text, cell.mistakes[0])))
        return self._fault(where, cell.text, found.problems[0])

    def _fault(self, where: str, text: str, cause: str) -> DecisionError:
        subject = f"The decision '{self.decision.title}'"
        return DecisionError(f"{subject} cannot evaluate {code_span(text)} ({where}): {sentence(cause)}")
