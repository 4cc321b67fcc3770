"""The immutable process model. Field names are the YAML keys, with the short forms expanded."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Feel = str
"""FEEL source, without a leading `=`."""

Template = Any
"""JSON data in which each string that starts with `=`, at any depth, is a FEEL expression."""

# What modelling tools make up: `Gateway_1dxbgpo`, or anything that holds the start of a UUID.
_MADE_UP_ID = re.compile(r"[A-Z][A-Za-z]+_[01][0-9a-z]{6}|.*[0-9A-Fa-f]{8}-[0-9A-Fa-f]{4}-.*")


class Kind(StrEnum):
    START = "start"
    END = "end"
    CATCH = "catch"
    THROW = "throw"
    BOUNDARY = "boundary"
    TASK = "task"
    SERVICE_TASK = "service_task"
    SEND_TASK = "send_task"
    SCRIPT_TASK = "script_task"
    BUSINESS_RULE_TASK = "business_rule_task"
    USER_TASK = "user_task"
    RECEIVE_TASK = "receive_task"
    INTENT_TASK = "intent_task"
    SUBPROCESS = "subprocess"
    EVENT_SUBPROCESS = "event_subprocess"
    TRANSACTION = "transaction"
    CALL_ACTIVITY = "call_activity"
    EXCLUSIVE_GATEWAY = "exclusive_gateway"
    PARALLEL_GATEWAY = "parallel_gateway"
    INCLUSIVE_GATEWAY = "inclusive_gateway"
    EVENT_BASED_GATEWAY = "event_based_gateway"
    COMPLEX_GATEWAY = "complex_gateway"


EVENTS = frozenset({Kind.START, Kind.END, Kind.CATCH, Kind.THROW, Kind.BOUNDARY})
TASKS = frozenset(kind for kind in Kind if kind.endswith("task"))
CONTAINERS = frozenset({Kind.SUBPROCESS, Kind.EVENT_SUBPROCESS, Kind.TRANSACTION})
ACTIVITIES = TASKS | CONTAINERS | {Kind.CALL_ACTIVITY}
GATEWAYS = frozenset(kind for kind in Kind if kind.endswith("gateway"))


class EventType(StrEnum):
    MESSAGE = "message"
    SIGNAL = "signal"
    TIMER = "timer"
    CONDITION = "condition"
    ERROR = "error"
    ESCALATION = "escalation"
    LINK = "link"
    COMPENSATE = "compensate"
    CANCEL = "cancel"
    TERMINATE = "terminate"


class Effect(StrEnum):
    """What a handler does to the outside world, from the weakest claim to the strictest."""

    NONE = "none"
    IDEMPOTENT = "idempotent"
    ONCE = "once"


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True, str_strip_whitespace=True)


class Variable(Frozen):
    name: str
    type: str | None = None
    default_value: Any = None
    required: bool = False
    description: str | None = None


class Timer(Frozen):
    """Exactly one of duration, date, cycle and cron; each may be an `=` expression."""

    duration: str | None = None
    date: str | None = None
    cycle: str | None = None
    cron: str | None = None
    zone: str | None = None


class EventDefinition(Frozen):
    type: EventType
    name: str | None = None
    """A message, signal or link name; an error or escalation code (None catches any); the activity
    to compensate (None for all). Message and signal names may be `=` expressions."""
    key: Feel | None = None
    timer: Timer | None = None
    condition: Feel | None = None


class ForEach(Frozen):
    items: Feel | None = None
    count: int | Feel | None = None
    as_: str | None = Field(None, alias="as")
    sequential: bool = False
    until: int | Feel = "all"
    """`all`, `any`, a number of completed iterations, or a condition."""
    collect: Feel | None = None
    into: str | None = None


class Loop(Frozen):
    while_: Feel | None = Field(None, alias="while")
    test_before: bool = False
    max: int | None = None


class Retry(Frozen):
    max_retries: int = 3
    backoff: str | None = None
    """The first delay, which doubles each time. Without it a retry is due at once."""
    max_backoff: str | None = None


class FormField(Frozen):
    name: str
    type: Literal["text", "long_text", "number", "boolean", "date", "choice"] = "text"
    label: str | None = None
    description: str | None = None
    required: bool = False
    default: Template = None
    min: Any = None
    max: Any = None
    choices: tuple[Any, ...] = ()


class Edge(Frozen):
    id: str
    source: str
    target: str
    label: str | None = None
    condition: Feel | None = None
    default: bool = False


class Node(Frozen):
    id: str
    kind: Kind
    label: str | None = None
    description: str | None = None
    lane: str | None = None

    events: tuple[EventDefinition, ...] = ()
    """Also holds the message of a receive task or a send task."""
    parallel_multiple: bool = False
    attached_to: str | None = None
    interrupting: bool = True
    output: Template = None

    inputs: dict[str, Template] | None = None
    outputs: dict[str, Template] | None = None
    for_each: ForEach | None = None
    loop: Loop | None = None
    compensated_by: str | None = None
    start_quantity: int = 1
    completion_quantity: int = 1

    variables: tuple[Variable, ...] = ()
    nodes: tuple["Node", ...] = ()
    edges: tuple[Edge, ...] = ()

    handler: str | None = None
    effect: Effect | None = None
    timeout: str | None = None
    retry: Retry | None = None
    accept: Feel | None = None
    rule: str | None = None
    requires: tuple[str, ...] = ()
    verifies: str | None = None
    expression: Feel | None = None
    into: str | None = None
    decision: str | None = None
    process: str | None = None
    assignee: Template = None
    groups: Template = None
    due: str | None = None
    form: tuple[FormField, ...] = ()
    instantiate: bool = False
    activation: Feel | None = None

    unsupported: str | None = None
    """Why an imported element cannot run. Kept in the model so that no conversion loses the warning."""

    @property
    def title(self) -> str:
        return self.noun.capitalize() if self.is_nameless else self.label or self.id

    @property
    def noun(self) -> str:
        words = self.kind.replace("event_based", "event-based").replace("_", " ")
        return f"{words} event" if self.kind in EVENTS else words

    @property
    def is_nameless(self) -> bool:
        """Whether it has neither a label nor an id that a person chose."""
        return not self.label and bool(_MADE_UP_ID.fullmatch(self.id))


class Lane(Frozen):
    id: str
    label: str | None = None
    lanes: tuple["Lane", ...] = ()


Bounds = tuple[float, float, float, float]
"""x, y, width, height."""

POOL = "(pool)"
"""The layout key of a process's pool."""


def lane_key(lane_id: str) -> str:
    """The layout key of a lane, whose id may also be a node's."""
    return f"lane:{lane_id}"


class Placement(Frozen):
    """Where a shape (bounds) or a line (waypoints) is drawn."""

    bounds: Bounds | None = None
    waypoints: tuple[tuple[float, float], ...] = ()
    label: Bounds | None = None
    collapsed: bool = False
    vertical: bool = False


class Process(Frozen):
    id: str
    name: str | None = None
    version: str | None = None
    description: str | None = None
    variables: tuple[Variable, ...] = ()
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()
    completion: tuple[str, ...] = ()
    on_incident: Literal["wait", "fail"] = "wait"
    executable: bool = True
    """False for a process that is only drawn, such as another party's pool."""
    pool: str | None = None
    """The label of the pool, where it is not the process's name."""
    lanes: tuple[Lane, ...] = ()
    layout: dict[str, Placement] = Field(default_factory=dict)


def all_nodes(container: Process | Node) -> Iterator[Node]:
    """Nodes at any depth, each before those inside it."""
    for node in container.nodes:
        yield node
        yield from all_nodes(node)


def all_edges(container: Process | Node) -> Iterator[Edge]:
    yield from container.edges
    for node in all_nodes(container):
        yield from node.edges


def all_lanes(owner: Process | Lane) -> Iterator[Lane]:
    for lane in owner.lanes:
        yield lane
        yield from all_lanes(lane)
