"""What a report says, as plain data. Durations are in seconds, and shares are between 0 and 1."""

from dataclasses import dataclass
from datetime import date, datetime

from workflow_engine.reports.selection import Selection


@dataclass(frozen=True)
class Count:
    """A number, and the list of the instances behind it."""

    number: int
    figure: str
    """Names the list, for `instances()`. In a row of a grouping, narrow the selection to that row too."""
    instances: int
    """The list's length, with the purged. It is below `number` if an instance did a step several times."""


@dataclass(frozen=True)
class Percentile:
    seconds: float
    at_or_over: Count | None = None
    """For a cycle time: the instances that took this long or longer."""
    figure: str | None = None
    """For a cycle time or a step's: names the list of the instances in which it was this long or longer."""


@dataclass(frozen=True)
class Durations:
    """A percentile is the least duration that this share of all does not exceed (the nearest rank).

    The median of an even number of durations is the mean of the middle two.
    """

    count: int
    mean: float
    median: Percentile
    p90: Percentile
    p95: Percentile
    exact: bool
    """If not, they are "about" so long, and right to within `ACCURACY`."""


@dataclass(frozen=True)
class Outcome:
    state: str
    """`completed`, `terminated`, `failed` or `withdrawn`."""
    end_event: str | None
    """The id of the last end event that the instances reached outside subprocesses."""
    label: str
    count: Count
    share: float
    """Of the ended instances."""


@dataclass(frozen=True)
class Column:
    """A day, a week or a month of the chart. The first and the last may be partial."""

    first_day: date
    last_day: date
    started: Count
    ended: Count
    completed: Count
    median: float | None
    p95: float | None
    """Of the cycle time. The rows of a grouping leave both out."""


@dataclass(frozen=True)
class Step:
    """What was completed at one node, in all versions, by the instances that ended in the period."""

    node: str
    label: str
    kind: str
    """As in the newest version that has the node, such as `user_task`."""
    done: Count
    duration: Durations | None
    waiting: Durations | None
    working: Durations | None
    """Only of the calls, and of the user tasks that had an assignee when they were completed."""
    rework: Count
    """The times that it was done again for the same item."""
    by_due_date: Count
    overdue: Count
    """Done after their due date, or cancelled or waived once that had come."""
    share_by_due_date: float | None
    """Of the tasks that had a due date."""


@dataclass(frozen=True)
class Figures:
    """What a report says of everything, and of each row of a grouping."""

    started: Count
    ended: Count
    completed: Count
    outcomes: list[Outcome]
    cycle_time: Durations | None
    """From start to end, of the completed instances."""
    on_time: Count
    late: Count
    share_on_time: float | None
    """Of the completed instances that had a target."""
    target_unknown: Count
    """The completed instances whose target could not be worked out."""
    running_late: Count
    at_risk: Count
    """These two are of the instances that are running now, whatever the period."""
    tasks: Step | None
    """All user tasks as one step. A row has it if it is a group's or a person's, and then only of theirs."""
    columns: list[Column]


@dataclass(frozen=True)
class Row:
    value: str
    """What narrows a selection to this row."""
    label: str
    special: bool
    """It stands for no one value, as "No value", "Others" and "Purged" do. Such rows come last."""
    figures: Figures


@dataclass(frozen=True)
class Path:
    """The nodes and flows that some completed instances went through, in any order and however often."""

    id: str
    version: int
    """The newest version on which an instance took it. Draw it on that one."""
    nodes: list[str]
    """In the order in which the first instance reached them."""
    flows: list[str]
    labels: list[str]
    """Of its steps, boundary events and end events, to tell it in words."""
    count: Count
    share: float
    """Of the completed instances."""
    duration: Durations


@dataclass(frozen=True)
class Case:
    """An instance in a list."""

    id: str
    title: str | None
    business_key: str | None
    version: int
    state: str
    """`withdrawn`, or else the instance's state."""
    outcome: str | None
    """The label of its outcome, once it has ended."""
    started_at: datetime | None
    ended_at: datetime | None
    seconds: float | None
    """From its start to its end."""
    on_time: bool | None


@dataclass(frozen=True)
class Listing:
    """What a list of instances is of."""

    title: str
    """Such as "Instances that did Approve again"."""
    total: int
    """The list's length."""
    purged: int
    """How many more the figure counts."""
    catching_up: bool
    """There is history that has not been counted yet."""


@dataclass(frozen=True)
class Grouping:
    by: str
    label: str


@dataclass(frozen=True)
class Report:
    selection: Selection
    name: str
    """The process's."""
    time_zone: str
    unit: str
    """What a column is: `day`, `week` (from Monday) or `month`."""
    figures: Figures
    rows: list[Row]
    """Empty unless the selection has `by` and no `value`."""
    rows_overlap: bool
    """An instance is in the row of each group or person that did or missed one of its tasks."""
    value_label: str | None
    """The label of the row that the report is narrowed to."""
    steps: list[Step]
    paths: list[Path]
    """The most common, at most `MOST_PATHS`."""
    path_count: int
    """How many different paths there were."""
    slowest: list[Case]
    """Completed instances that are not purged. The figure `slowest` lists them all."""
    purged: int
    """How many of the ended instances have been purged."""
    exact: bool
    """If not, durations may be rounded. Counts and shares are always exact."""
    unread: int
    """How many of the ended instances have a damaged history, and so count without their steps and path."""
    catching_up: bool
    """There is history that has not been counted yet."""
    groupings: list[Grouping]
    """What `by` can be for this process."""
