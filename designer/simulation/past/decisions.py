"""Sets the decisions of an instance beside those of its replay."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from designer.call_graph import Definition
from designer.diagrams import Data
from designer.simulation import labels
from workflow_engine import DecisionDefinition, NotFound
from workflow_engine.decisions.model import Decision
from workflow_engine.queries import definitions
from workflow_engine.runtime.backtests.records import Course
from workflow_engine.runtime.backtests.rules import rule_text
from workflow_engine.runtime.backtests.values import same
from workflow_engine.runtime.snapshots import event_types

MOST_SHOWN = 3

Courses = Mapping[str, Course]
Result = Mapping[str, Any]
"""A decision's result as history has it, and `called`: the decision that the task evaluated."""


def evaluations(courses: Courses) -> dict[tuple[Any, ...], Result]:
    """Returns each result by where it was decided, with a required decision before those that need it."""
    found: dict[tuple[Any, ...], Result] = {}
    counts = Counter[tuple[Any, ...]]()
    for id_, course in courses.items():
        for kind, node_id, _, data in course.events:
            for result in (*data["required"], data) if kind == event_types.DECISION_EVALUATED else ():
                counts[place := (id_, node_id, result["decision"])] += 1
                found[*place, counts[place]] = {
                    **result,
                    "called": data["decision"],
                    "version": data["version"],
                }
    return found


def decision_data(user: Any, draft: Definition, past: Courses, replayed: Courses) -> list[Data]:
    """Shows the results that differ. If none does, it shows those of the draft's own decisions."""
    drafted = {it.id: it for it in draft.decisions} if isinstance(draft, DecisionDefinition) else {}
    before, after = evaluations(past), evaluations(replayed)
    pairs = [
        (was, after.get(key)) for key, was in before.items() if key in after or was["decision"] in drafted
    ]
    differing = [(was, now) for was, now in pairs if not (now and same(was["value"], now["value"]))]
    shown = differing or [(was, now) for was, now in pairs if was["decision"] in drafted]

    def published(result: Result) -> Decision | None:
        with suppress(NotFound):  # an imported instance comes without its decisions
            in_file = definitions.decision(user, result["called"], result["version"]).definition.decisions
            return next((it for it in in_file if it.id == result["decision"]), None)
        return None

    def proposed(result: Result) -> Decision | None:
        return drafted[result["decision"]] if result["called"] in drafted else published(result)

    return [
        {"title": f"Decision: {was['name']}", "rows": list(_rows(was, now, published, proposed))}
        for was, now in islice(shown, MOST_SHOWN)
    ]


Table = Callable[[Result], Decision | None]


def _rows(was: Result, now: Result | None, table_was: Table, table_now: Table) -> Iterator[Data]:
    before, after = _cells(was, table_was(was)), _cells(now, table_now(now)) if now else {}
    for key in {**before, **after}:
        left, right = before.get(key), after.get(key)
        yield {"name": key[1], "was": left, "now": right, "differs": left != right}


def _cells(result: Result, table: Decision | None) -> dict[tuple[int, str], str]:
    """The number keeps an input that is called "Result" apart from the result."""

    def rule(fired: Result) -> str:
        cells = rule_text(table, table.rules[fired["number"] - 1]) if table else labels.value(fired["output"])
        return f"{fired['number']}. {cells}" + (f" ({fired['description']})" if fired["description"] else "")

    cells = {(0, "Result"): labels.value(result["value"])}
    if result["rules"] or result["inputs"]:
        cells[0, "Rules that fired"] = "\n".join(map(rule, result["rules"])) or "No rule matched"
    return cells | {(1, it["label"]): labels.value(it["value"]) for it in result["inputs"]}
