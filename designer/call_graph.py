"""What a process calls, and who calls a process or a decision."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from workflow_engine import DecisionDefinition, NotFound, ProcessDefinition
from workflow_engine.queries import definitions
from workflow_engine.runtime.deployments.decisions import DecisionDeployment
from workflow_engine.runtime.deployments.processes import Deployment

Definition = ProcessDefinition | DecisionDefinition
Published = Deployment | DecisionDeployment


class Callee(NamedTuple):
    """A process and a decision may have the same id."""

    is_process: bool
    id: str

    @classmethod
    def of(cls, definition: Definition) -> "Callee":
        return cls(isinstance(definition, ProcessDefinition), definition.id)

    def current_version(self, user: Any) -> Published:
        return definitions.process(user, self.id) if self.is_process else definitions.decision(user, self.id)


def deployed_together(definition: Definition) -> dict[Callee, Definition]:
    """All that publishing its file deploys."""
    others: tuple[Definition, ...] = (
        definition.runnable_companions if isinstance(definition, ProcessDefinition) else definition.companions
    )
    return {Callee.of(each): each for each in (definition, *others)}


def callees(definition: Definition) -> Iterator[Callee]:
    """Of an expression that chooses what to call, only the ids that it spells out are known."""
    if not isinstance(definition, ProcessDefinition):
        return
    for node in definition.graph.nodes.values():
        if target := node.process or node.decision:
            ids = re.findall(r'"([^"]+)"', target) if target.startswith("=") else [target]
            yield from (Callee(bool(node.process), id_) for id_ in ids)


def dependencies(
    user: Any, definition: ProcessDefinition, proposed: Definition | None = None
) -> list[Definition]:
    """The files that it calls, at any depth, in the order of publication.

    `proposed` counts as published just now, and so comes last if it is called at all.
    """
    instead = deployed_together(proposed) if proposed else {}
    reached = deployed_together(definition)
    pending, needed, is_called = list(reached.values()), list[Published](), False
    for caller in pending:
        for callee in callees(caller):
            if callee in instead and reached.get(callee) is not instead[callee]:
                reached[callee], is_called = instead[callee], True
                pending.append(reached[callee])
            elif callee not in reached:
                # What is not published opens an incident in the run, as it would in a real one.
                with suppress(NotFound):
                    needed.append(callee.current_version(user))
                    reached[callee] = needed[-1].definition
                    pending.append(reached[callee])
    files = {found.digest: found.definition for found in sorted(needed, key=lambda found: found.created_at)}
    return [*files.values(), *([proposed] if proposed and is_called else [])]
