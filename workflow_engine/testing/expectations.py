"""What an `expect` step can ask, and how a difference is told."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from unicodedata import normalize

from workflow_engine.core.operations.stages import StageState
from workflow_engine.core.state.variables import same
from workflow_engine.errors import NotFound
from workflow_engine.feel.values import to_plain, to_stored
from workflow_engine.runtime.snapshots import Event, event_types
from workflow_engine.testing.steps import STALE
from workflow_engine.testing.survey import Survey

Difference = tuple[str, Any, Any]
"""What was looked at, the expected value and the actual one."""


class Mismatch(AssertionError):
    """An expectation does not hold."""

    def __init__(self, differences: Iterable[Difference], trace: str = "") -> None:
        self.differences = list(differences)
        self.trace = trace
        super().__init__(f"{self.summary}\n{trace}".rstrip())

    @property
    def summary(self) -> str:
        return "\n".join(_contrast(*difference) for difference in self.differences)


def _contrast(subject: str, expected: Any, actual: Any) -> str:
    """Texts that look alike, such as an accent in one character and in two, are shown with escapes."""
    alike = normalize("NFKC", show(expected)) == normalize("NFKC", show(actual))
    write = json.dumps if alike else show
    return f"{subject}\n  expected: {write(expected)}\n  actual:   {write(actual)}"


def show(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def differences(survey: Survey, expected: Mapping[str, Any]) -> Iterator[Difference]:
    for key, value in expected.items():
        wanted = to_plain(to_stored(value))
        if key in _LISTS:
            # An incident of the instance itself goes by the id of its process.
            wanted = sorted(survey.known(element, [survey.process]) for element in wanted)
            actual: Any = sorted(_LISTS[key](survey))
        elif key in _BY_NAME:
            actual = _BY_NAME[key](survey, wanted)
        else:
            actual = survey.instance.state.value if key == "state" else list(survey.instance.outputs())
        if key in _BY_NAME:
            yield from (
                (f"{key}: {name}", wanted[name], actual[name])
                for name in wanted
                if not same(wanted[name], actual[name])
            )
        elif not same(wanted, actual):
            yield key, wanted, actual


def _active(survey: Survey) -> list[str]:
    return list(Counter(survey.instance.snapshot().tokens).elements())


def _incidents(survey: Survey) -> list[str]:
    return [found.node_id or survey.process for each in survey.instances() for found in each.incidents()]


def completions(events: Iterable[Event]) -> Counter[str | None]:
    """Counts how often each node was completed. Of a loop, the iterations count."""
    completed = (event for event in events if event.type == event_types.ACTIVITY_COMPLETED)
    return Counter(event.node_id for event in completed if event.data.get("role") != "body")


def _completed(survey: Survey, wanted: Mapping[str, int]) -> dict[str, int]:
    counts = completions(event for instance in survey.instances() for event in instance.events())
    return {element: counts[survey.known(element)] for element in wanted}


def _attempts(survey: Survey, wanted: Mapping[str, int]) -> dict[str, int]:
    return {element: len(survey.attempts(survey.known(element))) for element in wanted}


def _variables(survey: Survey, wanted: Mapping[str, Any]) -> dict[str, Any]:
    values = survey.instance.snapshot().variables
    return {name: values.get(name) for name in wanted}


def _inputs(survey: Survey, wanted: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    actual = {}
    for element, names in wanted.items():
        attempts = survey.attempts(survey.known(element))
        actual[element] = {name: attempts[-1].inputs.get(name) for name in names} if attempts else None
    return actual


def _stages(survey: Survey, wanted: Mapping[str, str]) -> dict[str, str]:
    # The instance under test has the last word; among the others, the newest.
    stages = {id_: s for each in (*survey.instances(), survey.instance) for id_, s in each.stages().items()}
    actual = {}
    for element in map(survey.known, wanted):
        if element not in stages:
            raise NotFound(f"'{element}' has no stage: only the tasks of an instance have one.")
        stage = stages[element]
        actual[element] = STALE if stage.stale and stage.state is StageState.SUCCEEDED else stage.state.value
    return actual


def _intents(survey: Survey, wanted: Mapping[str, Any]) -> dict[str, list[str]]:
    intents = [intent for instance in survey.instances() for intent in instance.intents()]
    return {
        element: [intent.state.value for intent in intents if intent.node_id == element]
        for element in map(survey.known, wanted)
    }


def _instances(survey: Survey, wanted: Mapping[str, int]) -> dict[str, int]:
    counts = Counter(instance.definition.id for instance in survey.instances())
    return {process: counts[survey.engine.deployment(process).definition_id] for process in wanted}


_LISTS: dict[str, Any] = {
    "waiting": lambda survey: [element for _, element in survey.waiting()],
    "calls": lambda survey: [task.node_id for task in survey.calls()],
    "active": _active,
    "incidents": _incidents,
}
_BY_NAME: dict[str, Any] = {
    "completed": _completed,
    "attempts": _attempts,
    "variables": _variables,
    "inputs": _inputs,
    "stages": _stages,
    "intents": _intents,
    "instances": _instances,
}
