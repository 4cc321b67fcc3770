"""Stands in for the handlers. A call begins as a worker's would, and waits until it is given its answer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from typing import Any

from workflow_engine import feel
from workflow_engine.core.evidence.outcomes import Report, Word
from workflow_engine.errors import InvalidInput
from workflow_engine.runtime import arguments
from workflow_engine.runtime.handlers import Handler, Task, report_of

Answer = Mapping[str, Any] | Callable[[Task], Any]
"""The keys of an `answer` step, or a function that does as a handler would."""


class StandIns(Mapping[str, Handler]):
    """The engine can look a handler's effect up here, but finds none listed to call."""

    def __init__(self, handlers: Mapping[str, Handler]) -> None:
        self._handlers = handlers

    def __getitem__(self, name: str) -> Handler:
        real = self._handlers[name]
        stand_in = copy(real)
        stand_in.inline = False
        return stand_in

    def __contains__(self, name: object) -> bool:
        return False

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


class Mocks:
    """Answers that stand ready, by element id or handler name. The last of a list repeats."""

    def __init__(self) -> None:
        self._answers: dict[str, list[Answer]] = {}

    def put(self, name: str, answers: Sequence[Answer]) -> None:
        self._answers[name] = list(answers)

    def take(self, task: Task) -> Answer | None:
        answers = self._answers.get(task.node_id) or self._answers.get(task.handler)
        if not answers:
            return None
        return answers.pop(0) if len(answers) > 1 else answers[0]


def report(answer: Answer, task: Task, now: object, *, inline: bool) -> Report:
    found = _call(answer, task) if callable(answer) else _given(answer, task, now)
    if inline and found.word in (Word.CRASHED, Word.LOST):
        # An inline handler's writes roll back with it, so its outcome is never unknown.
        return Report(Word.REFUSED, message=found.message, traceback=found.traceback)
    return found


def _call(function: Callable[[Task], Any], task: Task) -> Report:
    try:
        return Handler(task.handler, function).call(task)
    except AssertionError:
        raise  # a check inside a mock belongs to the test
    except Exception as error:
        return report_of(error, task)


def _given(answer: Mapping[str, Any], task: Task, now: object) -> Report:
    own = {"id": task.attempt_id, "idempotency_key": task.idempotency_key, "inputs": task.inputs}
    attempt = task.verified_attempt.to_dict() if task.verified_attempt else own
    names = {**task.inputs, "attempt": attempt, feel.NOW: now}
    if "refuse" in answer:
        return Report(Word.REFUSED, message=answer["refuse"], retry=answer.get("retry", True))
    if "error" in answer:
        variables = arguments.variables(_fill(answer.get("variables"), names))
        code = arguments.name(answer["error"], "An error code")
        return Report(Word.BUSINESS_ERROR, variables, answer.get("message", ""), code)
    if "crash" in answer:
        return Report(Word.CRASHED, message=answer["crash"])
    if answer.get("lose"):
        return Report(Word.LOST, message="The response was lost")
    return Report(Word.RETURNED, arguments.value(_fill(answer.get("result"), names)))


def _fill(template: Any, names: Mapping[str, Any]) -> Any:
    if isinstance(template, dict):
        return {key: _fill(value, names) for key, value in template.items()}
    if isinstance(template, list):
        return [_fill(value, names) for value in template]
    if not (isinstance(template, str) and template.startswith("=")):
        return template
    evaluation = feel.parse(template[1:], names).explain(names)
    if evaluation.value is None and evaluation.problems:
        raise InvalidInput(f"Cannot evaluate `{template[1:]}` in the answer: {evaluation.problems[0]}")
    return evaluation.value
