"""The decisions of one file: what each requires, and the names that its expressions can use."""

from collections.abc import Iterable
from functools import cached_property

from workflow_engine import feel
from workflow_engine.decisions.model import Decision

Cell = feel.Expression | feel.UnaryTests


class DecisionGraph:
    def __init__(self, decisions: Iterable[Decision]) -> None:
        self.decisions = {decision.id: decision for decision in decisions}
        # Kept here as well as in FEEL's own cache, which a large table would overflow.
        self._expressions: dict[str, feel.Expression] = {}
        self._tests: dict[str, feel.UnaryTests] = {}

    def expression(self, text: str) -> feel.Expression:
        if text not in self._expressions:
            self._expressions[text] = feel.parse(text or "null", self._names)
        return self._expressions[text]

    def tests(self, text: str) -> feel.UnaryTests:
        if text not in self._tests:
            self._tests[text] = feel.parse_unary_tests(text, self._names)
        return self._tests[text]

    @cached_property
    def named(self) -> set[str]:
        """The names that the file itself gives to results, columns and variables."""
        names: set[str] = set()
        for decision in self.decisions.values():
            names.update(decision.result_names, (variable.name for variable in decision.variables))
            names.update(column.expression for column in decision.inputs if column.expression.isidentifier())
            names.update(output.name for output in decision.outputs if output.name)
        return names

    @cached_property
    def _names(self) -> list[str]:
        """The file's names with symbols or keywords, such as `Approved/Declined`. They need no backticks."""
        return [name for name in self.named if not name.isidentifier()]

    def required_by(self, decision: Decision) -> list[Decision]:
        """The decisions that one depends on, each after what it requires. In a cycle, it is among them."""
        order: list[Decision] = []
        seen: set[str] = set()

        def visit(current: Decision) -> None:
            for id_ in current.requires:
                if id_ in self.decisions and id_ not in seen:
                    seen.add(id_)
                    visit(self.decisions[id_])
                    order.append(self.decisions[id_])

        visit(decision)
        return order

    def provided(self, decision: Decision) -> dict[str, tuple[Decision, str | None]]:
        """The names under which a decision sees what it requires: a whole result, or one output of it.

        The standard uses the decision's name, Camunda 8 its id, and Camunda 7 the names of its outputs.
        """
        required = [self.decisions[id_] for id_ in decision.requires if id_ in self.decisions]
        declared = {variable.name for variable in decision.variables}
        names: dict[str, tuple[Decision, str | None]] = {
            output.name: (other, output.name if len(other.outputs) > 1 else None)
            for other in required
            for output in other.outputs
            if output.name
        }
        names |= {name: (other, None) for other in required for name in other.result_names}
        return {name: source for name, source in names.items() if name not in declared}

    def reads(self, decision: Decision) -> list[str]:
        """The names in a decision's own expressions, those of its input columns first."""
        formulas = [column.expression for column in decision.inputs]
        formulas += [decision.expression or "", *(output.default or "" for output in decision.outputs)]
        formulas += [cell for rule in decision.rules for cell in rule.then]
        tests = [cell for rule in decision.rules for cell in rule.when]
        tests += [column.values or "" for column in decision.inputs]
        names: list[str] = []
        for parse, texts in ((self.expression, formulas), (self.tests, tests)):
            for text in dict.fromkeys(texts):
                try:
                    names += sorted(parse(text).certain_names)
                except feel.FeelError:
                    continue  # The rules report it.
        return list(dict.fromkeys(names))

    def variables(self, decision: Decision) -> dict[str, str | None]:
        """What a decision and those that it requires read from outside, with the type where one is given."""
        found: dict[str, str | None] = {}
        for each in (*self.required_by(decision), decision):
            types = {column.expression: column.type for column in each.inputs}
            types |= {variable.name: variable.type for variable in each.variables if variable.type}
            provided = self.provided(each)
            for name in self.reads(each):
                if name not in provided:
                    found[name] = found.get(name) or types.get(name)
        return found
