"""Finds the processes and decisions that a process calls."""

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
    """Identifies a process or a decision. The id alone cannot, since one of each may share it."""

    is_process: bool
    id: str

    @classmethod
    def of(cls, definition: Definition) -> "Callee":
        return cls(isinstance(definition, ProcessDefinition), definition.id)

    def current_version(self, user: Any) -> Published:
        return definitions.process(user, self.id) if self.is_process else definitions.decision(user, self.id)


def deployed_together(definition: Definition) -> dict[Callee, Definition]:
    """Returns every definition that is deployed when this one's file is published."""
    others: tuple[Definition, ...] = (
        definition.runnable_companions if isinstance(definition, ProcessDefinition) else definition.companions
    )
    return {Callee.of(each): each for each in (definition, *others)}


def callees(definition: Definition) -> Iterator[Callee]:
    """Yields what the definition calls. The string literals of an expression are taken as ids."""
    if not isinstance(definition, ProcessDefinition):
        return
    for node in definition.graph.nodes.values():
        if target := node.process or node.decision:
            ids = re.findall(r'"([^"]+)"', target) if target.startswith("=") else [target]
            yield from (Callee(bool(node.process), id_) for id_ in ids)


def dependencies(
    user: Any, definition: ProcessDefinition, proposed: Definition | None = None
) -> list[Definition]:
    """Returns the files that a process calls, at any depth, in the order in which they were published.

    `proposed` is treated as if it had just been published, so it comes last if it is called.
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
                # Calling what is not published opens an incident, in a simulation as in a real run.
                with suppress(NotFound):
                    needed.append(callee.current_version(user))
                    reached[callee] = needed[-1].definition
                    pending.append(reached[callee])
    files = {found.digest: found.definition for found in sorted(needed, key=lambda found: found.created_at)}
    return [*files.values(), *([proposed] if proposed and is_called else [])]
