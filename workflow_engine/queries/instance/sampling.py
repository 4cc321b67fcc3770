"""Reads a large instance as if it had only a few items of each kind at each node.

Queries return only the first few of everything anyway. The rest is counted from columns alone.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from django.db.models import Count, Q, QuerySet

from workflow_engine.core.state import records
from workflow_engine.core.state.records import Role, Wait
from workflow_engine.core.state.run import Run
from workflow_engine.core.state.tables import R, Source
from workflow_engine.definition.model import EventType
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.inspection.stages import Stage, stages_of
from workflow_engine.runtime.inspection.why.messages import MAX_EXAMINED
from workflow_engine.store import models

T = TypeVar("T")

SAMPLE_ABOVE = 300
"""An instance with more tokens or attempts than this is sampled."""
FEW = 10
"""How many items of one kind a query returns."""


class Truncated(list[T]):
    """The first items of a list, and how many it has in all."""

    def __init__(self, first: Sequence[T], total: int) -> None:
        super().__init__(first)
        self.total, self.more = total, total - len(first)


class Token(NamedTuple):
    id: int
    parent: int | None
    node_id: str
    wait: str | None
    role: str


@dataclass
class Omitted:
    """What a sample leaves out."""

    tokens: list[Token] = field(default_factory=list)
    waiting: Counter[tuple[str, str | None]] = field(default_factory=Counter)
    """Counts the tokens that contain no others, by node and by what they wait for."""
    problems: Counter[str] = field(default_factory=Counter)
    """Counts the incidents and unknown outcomes by node."""
    attempts: Counter[str] = field(default_factory=Counter)
    subscriptions: int = 0


class Sample(NamedTuple):
    run: Run
    stages: dict[str, Stage]
    omitted: Omitted


class _SampledSource:
    """Lists only the rows in `ids` for the tables named there. Any row can still be read by its id."""

    small_table = 0

    def __init__(self, source: Source, ids: dict[type[Any], Iterable[int]]) -> None:
        self._source, self._ids = source, ids

    def select(self, kind: type[R], field: str | None, value: Any) -> Iterable[R]:
        is_chosen = field == "unsettled" if kind is records.Attempt else kind in self._ids and field is None
        if not is_chosen:
            return self._source.select(kind, field, value)
        return self._source.select(kind, "id", ids) if (ids := tuple(self._ids[kind])) else ()


def sample_of(context: EngineContext, run: Run) -> Sample:
    """An instance with many items that give evidence is read whole, since evidence depends on all of them."""
    is_large = max(run.activities.size, run.attempts.size) > SAMPLE_ABOVE >= run.latest.size
    stored = context.store.instances.read(run.instance.id) if is_large else None
    return (stored and _sample(run, stored)) or Sample(run, stages_of(run), Omitted())


def _sample(whole: Run, source: Source) -> Sample | None:
    own, graph = Q(instance__uid=whole.instance.uid), whole.graph
    rows = models.Activity.objects.filter(own).order_by("id").values_list(*Token._fields)
    tokens = list(map(Token._make, rows))
    evidence = graph.evidence_stages | {graph.parent[node_id] for node_id in graph.evidence_stages}
    chosen = [token.id for token in tokens if token.node_id in evidence]
    open_calls = models.Call.objects.filter(own, open=True).count() if whole.calls.size else 0
    has_stray_calls = open_calls > sum(token.wait == Wait.CALLED_INSTANCE for token in tokens)
    if len(chosen) > SAMPLE_ABOVE or has_stray_calls or whole.doubts.size:
        return None

    attempts = models.Attempt.objects.filter(own)
    columns = "id", "activity", "node_id"
    incidents = models.Incident.objects.filter(own).order_by("id").values_list(*columns, "attempt")
    unsettled = attempts.filter(unsettled=True).order_by("id").values_list(*columns, "waived")
    reported = {attempt for *_, attempt in incidents}
    newest, older = _newest(attempts)
    chosen += newest.values()
    chosen += _first_few((token.id, (token.node_id, token.wait, token.role)) for token in tokens)
    chosen += _first_few((activity, node_id) for _, activity, node_id, _ in incidents if activity)
    doubts = [(activity, (node_id, waived, id_ in reported)) for id_, activity, node_id, waived in unsettled]
    chosen += _first_few(doubts)
    kept = _with_relatives(tokens, chosen)

    omitted = Omitted([token for token in tokens if token.id not in kept], attempts=older)
    left_out, parents = {token.id for token in omitted.tokens}, {token.parent for token in tokens}
    # The tokens at one join are explained together.
    waiting = {
        (t.node_id, t.wait, t.parent if t.wait == Wait.JOIN else t.id)
        for t in omitted.tokens
        if t.wait or t.id not in parents
    }
    omitted.waiting.update((node_id, wait) for node_id, wait, _ in waiting)
    omitted.problems.update(node_id for _, activity, node_id, _ in incidents if activity in left_out)
    unknown = [(activity, node_id) for activity, (node_id, *handled) in doubts if not any(handled)]
    omitted.problems.update(node_id for activity, node_id in unknown if activity in left_out)
    subscriptions = _subscriptions(own, kept) if whole.subscriptions.size else set()
    omitted.subscriptions = whole.subscriptions.size - len(subscriptions)

    ids: dict[type[Any], Iterable[int]] = {
        records.Activity: kept,
        records.Incident: [id_ for id_, activity, *_ in incidents if activity not in left_out],
        records.Attempt: [id_ for id_, activity, *_ in unsettled if activity not in left_out],
        records.Subscription: subscriptions,
    }
    run = Run(whole.instance, _SampledSource(source, ids), graph, whole.host, whole.now)
    ids[records.ChildCall] = [token.subject for token in run.activities.all() if token.subject]
    for table in (run.activities, run.incidents, run.subscriptions, run.calls):
        table.all()
        table.freeze()
    run.attempts.prefetch({*newest, *(token.attempt for token in run.activities.all() if token.attempt)})
    return Sample(run, stages_of(run, [run.attempts[id_] for id_ in sorted(newest)]), omitted)


def _newest(attempts: QuerySet[models.Attempt]) -> tuple[dict[int, int], Counter[str]]:
    """Maps each node's last attempts to their activities, and counts the earlier ones by node."""
    newest: dict[int, int] = {}
    older = Counter[str]()
    for node_id, total in attempts.values_list("node_id").annotate(Count("id")):
        newest.update(attempts.filter(node_id=node_id).order_by("-id").values_list("id", "activity")[:FEW])
        older[node_id] = max(total - FEW, 0)
    return newest, older


def _first_few(pairs: Iterable[tuple[T, Hashable]]) -> list[T]:
    """Takes pairs of a thing and its kind, and returns the first few things of each kind."""
    kinds: defaultdict[Hashable, list[T]] = defaultdict(list)
    for thing, kind in pairs:
        kinds[kind].append(thing)
    return [thing for things in kinds.values() for thing in things[:FEW]]


def _with_relatives(tokens: Sequence[Token], chosen: Iterable[int]) -> set[int]:
    """Adds the other tokens of each chosen item, because they are needed to explain a join in it."""
    by_id = {token.id: token for token in tokens}
    children = defaultdict(list)
    for token in tokens:
        children[token.parent].append(token.id)
    kept: set[int] = set()
    pending: list[int | None] = list(chosen)
    while pending:
        if (id_ := pending.pop()) in by_id and id_ not in kept:
            kept.add(id_)
            pending += [by_id[id_].parent, *(() if by_id[id_].role == Role.BODY else children[id_])]
    return kept


def _subscriptions(own: Q, owners: set[int]) -> set[int]:
    rows = models.Subscription.objects.filter(own).order_by("id").values_list("id", flat=True)
    listed, examined = rows.exclude(node_id="")[: 2 * FEW], rows.filter(type=EventType.MESSAGE)[:MAX_EXAMINED]
    return {*rows.filter(owner__in=owners), *listed, *examined}
