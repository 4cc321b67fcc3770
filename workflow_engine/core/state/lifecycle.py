"""The instance lifecycle. This one table drives the guards, the buttons and the state diagram."""

from dataclasses import dataclass
from enum import StrEnum

from workflow_engine.errors import WorkflowError


class ProcessState(StrEnum):
    CREATED = "created"
    RUNNING = "running"
    SUSPENDED = "suspended"
    COMPLETED = "completed"
    TERMINATED = "terminated"
    FAILED = "failed"

    @property
    def ended(self) -> bool:
        return self not in _LIVE


@dataclass(frozen=True)
class Transition:
    operation: str
    sources: tuple[ProcessState, ...]
    target: ProcessState
    needs_reason: bool = False


_LIVE = (ProcessState.CREATED, ProcessState.RUNNING, ProcessState.SUSPENDED)

TRANSITIONS = {
    transition.operation: transition
    for transition in (
        Transition("start", (ProcessState.CREATED, ProcessState.SUSPENDED), ProcessState.RUNNING),
        Transition("suspend", (ProcessState.RUNNING,), ProcessState.SUSPENDED),
        Transition("resume", (ProcessState.SUSPENDED,), ProcessState.RUNNING),
        Transition("complete", (ProcessState.RUNNING,), ProcessState.COMPLETED),
        Transition("terminate", _LIVE, ProcessState.TERMINATED, needs_reason=True),
        Transition("fail", _LIVE, ProcessState.FAILED, needs_reason=True),
    )
}


def allowed_operations(state: ProcessState) -> list[str]:
    return [name for name, transition in TRANSITIONS.items() if state in transition.sources]


def guard(operation: str, state: ProcessState, instance_id: str) -> None:
    sources = TRANSITIONS[operation].sources
    if state not in sources:
        raise WorkflowError(
            f"Cannot {operation} instance '{instance_id}': it is {state}, and {operation} is allowed from "
            f"{', '.join(sources)}. Allowed now: {', '.join(allowed_operations(state)) or 'nothing'}."
        )
