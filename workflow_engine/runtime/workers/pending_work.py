"""What a dispatcher is given to do, and what comes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from workflow_engine.core.evidence.outcomes import Report
from workflow_engine.runtime.handlers import Task
from workflow_engine.store.base import DueJob, Message


@dataclass
class HandlerCall:
    """An attempt that is committed as started. Its handler is to be called at once."""

    task: Task
    number: int
    timeout: str | None = None
    streak: int = 0
    bulk: bool = False
    is_pooled: bool = True
    """Otherwise its thread gets a connection outside the pool."""
    blocks_others: bool = False
    """It hangs, and no other call of its handler can start."""


Answer = tuple[HandlerCall, Report]


@dataclass
class PendingWork:
    """What there is to do for one instance."""

    answers: list[Answer] = field(default_factory=list)
    notices: bool = False
    messages: list[Message] = field(default_factory=list)
    jobs: list[DueJob] = field(default_factory=list)
    claims: list[tuple[int, HandlerCall]] = field(default_factory=list)
    """Jobs whose calls were about to start when an inline handler was postponed."""
    streak: int | None = None
    """Of the calls that follow from its answers. Without it, they queue like any other."""
    is_long: bool = False
    """An earlier transaction left it unfinished."""
    inline: bool = False
    """It bears this worker's name, so its inline handlers are called."""
    alone: bool = False
    """It is a suspect that is to get this worker's name."""


@dataclass
class Dispatched:
    calls: list[HandlerCall] = field(default_factory=list)
    unsaved: list[Answer] = field(default_factory=list)
    progress: bool = False
    has_due_work: bool = False
    announced: dict[str, PendingWork] = field(default_factory=dict)
    """What is left for the transaction that calls the inline handlers."""
    suspects: dict[str, tuple[int, PendingWork]] = field(default_factory=dict)
    """Instances with deaths to their name: how many, and what is left to do."""


Room = Callable[[Sequence[HandlerCall], HandlerCall], bool]
"""Whether a call could begin at once, beside those that this turn has started."""
