"""Brings a copy's scenarios along when it is merged."""

from itertools import count

from designer.models import BaseDraft, Draft, Scenario
from designer.simulation.limits import MAX_SCENARIOS
from workflow_engine import WorkflowError

_NAME_ROOM = 180
"""How much of a name is kept in front of its suffix."""


def additions(draft: BaseDraft, copy: BaseDraft) -> list[Scenario]:
    """Returns unsaved scenarios for the draft. One whose name is taken by a different run gets another."""
    if not (isinstance(draft, Draft) and isinstance(copy, Draft)):
        return []
    runs = {it.name: (it.process, it.now, it.steps) for it in draft.scenarios.all()}
    theirs, added = list(copy.scenarios.order_by("name")), []
    reserved = {it.name for it in theirs}
    for scenario in theirs:
        run, stem = (scenario.process, scenario.now, scenario.steps), scenario.name[:_NAME_ROOM]
        name, numbers = scenario.name, count(1)
        while runs.get(name, run) != run or (name != scenario.name and name in reserved):
            name = f"{stem} (copy)" if (number := next(numbers)) == 1 else f"{stem} (copy {number})"
        if name not in runs:
            runs[name] = run
            scenario.pk, scenario.draft, scenario.name = None, draft, name
            added.append(scenario)
    if added and len(runs) > MAX_SCENARIOS:
        raise WorkflowError(
            f"Together the two drafts have {len(runs)} scenarios, and a process has at most {MAX_SCENARIOS}. "
            "Delete some from either draft first."
        )
    return added
