"""The scenarios of the processes that call a file, run as though that file were published."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from designer.call_graph import Callee, Definition, dependencies, deployed_together
from designer.diagrams import Data
from designer.drafts.processes import ProcessDrafts
from designer.models import BaseDraft, Draft, Scenario
from designer.simulation import limits, scenarios
from workflow_engine import DefinitionError, ProcessDefinition


def results(user: Any, own: BaseDraft, proposed: Definition) -> list[Data]:
    """A scenario has a `failure` if the file breaks it, and an `earlier` one if it fails without the file."""
    outcomes, deadline = [], time.thread_time() + limits.MAX_SECONDS_FOR_ALL
    drafts, replaced = ProcessDrafts(user), deployed_together(proposed)
    for draft in drafts.all().filter(scenarios__isnull=False).distinct().order_by("name", "pk"):
        if draft == own or Callee(True, draft.definition_id) in replaced:
            continue
        models = [
            model for model in _definitions(drafts, draft) if proposed in dependencies(user, model, proposed)
        ]
        for scenario in draft.scenarios.order_by("name") if models else ():
            in_time = time.thread_time() < deadline
            failure, earlier = (
                _failures(user, scenario, models, proposed) if in_time else (scenarios.LATE, None)
            )
            outcomes.append(
                {
                    "id": scenario.pk,
                    "name": scenario.name,
                    "caller": draft.name,
                    "url": draft.get_absolute_url(),
                    "failure": failure,
                    "earlier": earlier,
                }
            )
    return outcomes


def _definitions(drafts: ProcessDrafts, draft: Draft) -> Iterator[ProcessDefinition]:
    """A scenario may have been saved for the live version or for the draft, and both will call the file."""
    live = drafts.find_version(draft.published_as)
    if live:
        yield cast(ProcessDefinition, live.definition)
    if not draft.archived and (draft.edited or not live or live.number != draft.base_version):
        with suppress(DefinitionError):
            yield ProcessDefinition.from_bpmn(draft.xml)


def _failures(
    user: Any, scenario: Scenario, models: list[ProcessDefinition], proposed: Definition
) -> tuple[str | None, str | None]:
    failing = []
    for model in models:
        if after := scenarios.run(user, scenario, model, proposed)[1]:
            before = scenarios.run(user, scenario, model)[1]
            if before is None:
                return after, None
            failing.append((before, after))
    if len(failing) < len(models):
        return None, None
    # It fails with every definition. The proposed file is to blame only if the failure has changed.
    before, after = failing[-1]
    return (None, before) if before == after else (after, None)
