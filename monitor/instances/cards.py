"""The headlines, badges and links on the instance page's cards."""

from collections.abc import Callable
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from monitor.instances.buttons import route
from workflow_engine import StageState
from workflow_engine.queries.instance.problems import UNKNOWN, Problem
from workflow_engine.queries.instance.reader import InstanceReader
from workflow_engine.queries.instance.sampling import Truncated
from workflow_engine.queries.instances import Summary
from workflow_engine.runtime.inspection.replay import Replay
from workflow_engine.runtime.inspection.stages import Stage
from workflow_engine.runtime.snapshots import IncidentKind

Data = dict[str, Any]
MOST_VARIABLES = 500

_STATES: dict[str, str] = {UNKNOWN: "unknown", IncidentKind.STALE: "stale", IncidentKind.REPEAT: "blocked"}
HEADLINES: dict[str, str] = {
    UNKNOWN: "The outcome of {} is unknown",
    IncidentKind.EXPRESSION: "An expression of {} cannot be evaluated",
    IncidentKind.NO_WAY_OUT: "{} has no way out",
    IncidentKind.TASK_FAILED: "{} failed",
    IncidentKind.DISCREPANCY: "The result of {} was not accepted",
    IncidentKind.CONTRADICTION: "A late report contradicts what is known of {}",
    IncidentKind.STALE: "The evidence of {} is stale",
    IncidentKind.REPEAT: "{} would repeat an effect that has happened",
    IncidentKind.STUCK: "{} cannot go on",
    IncidentKind.RUNAWAY: "A loop through {} has run away",
    IncidentKind.CALL: "The call of {} failed",
    IncidentKind.ASSIGNMENT: "Nobody can do {}",
    IncidentKind.ESCALATION: "{} is overdue, and cannot be escalated",
    IncidentKind.ENGINE: "The instance cannot go on",
    IncidentKind.HUNG: "{} is taking too long",
}


def headline(kind: str, title: str) -> str:
    return HEADLINES.get(kind, "An incident at {}").format(title)


def without_headline(headline: str, message: str) -> str:
    """Returns the message without the headline that it may begin with."""
    return message.removeprefix(f"{headline}: ").removeprefix(f"{headline}. ")


def problems(found: Truncated[Problem]) -> Truncated[Data]:
    return Truncated([vars(problem) | _heading(problem) for problem in found], found.total)


def _heading(problem: Problem) -> Data:
    words = headline(problem.kind, problem.title + problem.item_label)
    message = without_headline(headline(problem.kind, problem.title), problem.message or "")
    return {
        "id": f"{'attempt' if problem.kind == UNKNOWN else 'incident'}-{problem.number}",
        "state": _STATES.get(problem.kind, "failed"),
        "headline": words,
        "message": without_headline(words, message),
    }


def stage_badges(source: InstanceReader) -> Callable[[Stage], tuple[str, str] | None]:
    """Returns a function that gives a stage's badge, as a state and a text."""
    last_visits = {it.node_id: it.state for it in source.replay.visits.values() if not it.removed}

    def badge(stage: Stage) -> tuple[str, str] | None:
        if stage.state is not StageState.PENDING:
            return stage.state, ""
        # The engine calls every stage pending that has neither a token nor a result.
        if stage.waived:
            return None
        if last_visits.get(stage.node_id) == "cancelled" or stage.attempts:
            return "terminated", "Withdrawn"
        if last_visits.get(stage.node_id) not in (None, "active"):
            return "pending", "Passed without a run"
        return "pending", "Not reached" if source.summary.state.ended else "Pending"

    return badge


def variables(instance: Summary, replay: Replay) -> Truncated[Data]:
    required = {variable.name for variable in instance.graph.process.variables if variable.required}
    rows = [
        {
            "name": name,
            "last": changes[-1],
            "changes": list(reversed(changes)),
            "unfilled": name in required and changes[-1].data["value"] is None,
        }
        for name, changes in islice(sorted(replay.variables.items()), MOST_VARIABLES)
    ]
    return Truncated(rows, len(replay.variables))


def decisions(replay: Replay) -> list[Data]:
    found = []
    for event in replay.decisions:
        matched = ",".join(str(rule["number"]) for rule in event.data["rules"])
        if url := route("interlock_designer:decision", event.data["decision"]):
            url += f"?{urlencode({'version': event.data['version'], 'rules': matched})}"
        found.append({"event": event, "url": url, "steps": [*event.data["required"], event.data]})
    return found
