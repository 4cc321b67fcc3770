"""Evaluates a definition's expressions at a token, and remembers what they read."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from decimal import Decimal
from typing import Any, Self

from workflow_engine import feel
from workflow_engine.core.state import completers, idempotency_keys, variables
from workflow_engine.core.state.records import Activity, IncidentKind
from workflow_engine.core.state.run import Run, Stuck
from workflow_engine.definition.limits import MAX_NAME
from workflow_engine.definition.model import Node
from workflow_engine.definition.people import BUSINESS_KEY, INITIATOR
from workflow_engine.definition.rules.findings import sentence
from workflow_engine.definition.templates import is_expression
from workflow_engine.errors import WorkflowError
from workflow_engine.feel.json_text import number_text
from workflow_engine.feel.values import only_data, to_exact, to_plain, to_stored
from workflow_engine.text import shortened

CORRECT_THE_MODEL = "Correct the expression, publish the process, migrate the instance to it, then retry."
_CORRECT_THE_VARIABLES = "Correct the variables, then retry."


class Context(Mapping[str, Any]):
    """The variables visible at an activity. `extra` names, such as `result`, hide those of the same name."""

    def __init__(self, run: Run, activity: Activity | None, extra: Mapping[str, Any] | None = None) -> None:
        self._run = run
        self._activity = activity
        self._extra = variables.as_kept(run, extra) if extra else {}
        self._keeps_only_data = run.graph.process.json_variables
        self.reads: dict[str, int] = {}
        self.seen: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name in self._extra:
            return self._extra[name]
        if name == feel.NOW:
            return self._run.now
        if name == feel.INSTANCE_ID:
            return self._run.instance.id
        if name == feel.RANDOM:
            return idempotency_keys.next_random(self._run, self._activity)
        if name.startswith(feel.COMPLETED_BY):
            path = self._activity and self._activity.path
            return completers.of(self._run, name.removeprefix(feel.COMPLETED_BY), path or {})
        value, address, version = variables.read(self._run, self._activity, name)
        if address:
            self.reads[address] = version
        if value is variables.UNSET and name == INITIATOR:
            value = self._run.instance.initiator
        elif value is variables.UNSET and name == BUSINESS_KEY:
            value = self._run.instance.business_key
        if value is variables.UNSET:
            self.seen[name] = None
            raise KeyError(name)
        self.seen[name] = value
        return value

    def __iter__(self) -> Iterator[str]:
        return iter({**variables.visible(self._run, self._activity), **self._extra})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def with_names(self, names: dict[str, Any]) -> Self:
        """Return a view that sees these names first, also any added later. It shares `reads` and `seen`."""
        view = copy(self)
        view._extra = ChainMap(names, dict(self._extra))
        view._keeps_only_data = False  # a later entry would silently get null for an earlier one's range
        return view

    def value(self, text: str, *, is_needed: bool = False) -> Any:
        """Evaluate an expression to its stored form.

        A null that comes from an error raises `Stuck`; in a lenient process, only if a value `is_needed`.
        """
        lenient = self._run.graph.process.lenient_expressions
        try:
            evaluation = feel.parse(text).explain(self, lenient=lenient)
            if evaluation.value is None and evaluation.problems and (is_needed or not lenient):
                raise cannot_evaluate(text, mistake_in(text) or evaluation.problems[0])
            return to_stored(only_data(evaluation.value) if self._keeps_only_data else evaluation.value)
        except WorkflowError as error:
            raise cannot_evaluate(text, str(error)) from error

    def truth(self, text: str, *, may_be_null: bool = False) -> bool | None:
        """Where errors turn into nulls, a null must not decide anything."""
        lenient = self._run.graph.process.lenient_expressions
        value = self.value(text, is_needed=not may_be_null)
        if isinstance(value, bool) or (value is None and (may_be_null or not lenient)):
            return value
        raise cannot_evaluate(text, f"a condition must be true or false, but it gave {describe(value)}")

    def fill(self, template: Any) -> Any:
        if isinstance(template, str):
            return self.value(template[1:]) if template.startswith("=") else template
        if isinstance(template, dict):
            return {key: self.fill(value) for key, value in template.items()}
        if isinstance(template, list | tuple):
            return [self.fill(value) for value in template]
        return to_stored(template)

    def text(self, template: str, what: str) -> str:
        """Evaluate a name, key or time. Unlike other values, these must not be null."""
        value = to_plain(
            self.value(template[1:], is_needed=True) if is_expression(template) else self.fill(template)
        )
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise cannot_evaluate(template.removeprefix("="), f"{what} must be text, not {describe(value)}")
        check_lengths(template, what, [text := as_key(value)])
        return text


def business_key_from(context: Context, template: str | None) -> str | None:
    """Null and empty text mean that there is none."""
    value = to_plain(context.fill(template))
    if value is None or value == "":
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        source = (template or "").removeprefix("=")
        raise cannot_evaluate(source, f"a business key must be text, not {describe(value)}")
    check_lengths(template, "a business key", [key := as_key(value)])
    return key


def check_lengths(template: object, what: str, names: Iterable[str]) -> None:
    if any(len(name) > MAX_NAME for name in names):
        source = str(template).removeprefix("=")
        raise cannot_evaluate(source, f"{what} must be at most {MAX_NAME} characters")


def check_names(node: Node, names: Iterable[str]) -> None:
    """Raise `Stuck` if a name is too long to become a variable, here or in another instance."""
    for name in names:
        if len(name) > MAX_NAME:
            raise Stuck(
                IncidentKind.EXPRESSION,
                f"{node.title} cannot pass on '{name[:40]}…': a name must be at most {MAX_NAME} characters. "
                "Shorten it in the model, publish that, then retry on the new version.",
            )


def as_key(value: object) -> str:
    """Keys are compared as text, so that 42, 42.0 and "42" are equal."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def describe(value: Any) -> str:
    text = "null" if value is None else repr(to_plain(value))
    if isinstance(number := to_exact(value), Decimal):
        text = number_text(number)
    return shortened(text, 80)


def cannot_evaluate(text: str, cause: str) -> Stuck:
    source = text.strip()
    remedy = CORRECT_THE_MODEL if _is_at_fault(source, cause) else _CORRECT_THE_VARIABLES
    return Stuck(IncidentKind.EXPRESSION, f"Cannot evaluate `{source}`: {sentence(cause)} {remedy}")


def without_remedy(message: str) -> str:
    """The message of `cannot_evaluate`, for a failure that stops nothing and so cannot be retried."""
    return message.removesuffix(CORRECT_THE_MODEL).removesuffix(_CORRECT_THE_VARIABLES).rstrip()


def mistake_in(text: str) -> str | None:
    """Return why an expression gives null whatever the variables are, if it does."""
    return next(iter(feel.parse(text).mistakes), None)


def _is_at_fault(source: str, cause: str) -> bool:
    """Whether the expression itself is at fault, so that no change of a variable can help."""
    try:
        expression = feel.parse(source.removeprefix("="))
    except feel.FeelError:
        return False
    return cause in expression.mistakes or not (expression.names or expression.reads_surroundings)


def as_mapping(value: Any) -> Mapping[str, Any]:
    """Return a stored value's entries, or none if it is not a FEEL context (a date is a dict too)."""
    is_context = isinstance(value, dict) and (len(value) != 1 or isinstance(to_plain(value), dict))
    return value if is_context else {}
