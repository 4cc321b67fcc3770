"""Makes cases of instances as they are now, with a few statements for many."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce

from workflow_engine.core.state import event_types, records, targets
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.definition.model import EventType, Node
from workflow_engine.errors import WorkflowError
from workflow_engine.reports import cases, keys
from workflow_engine.reports.cases import Case, microseconds
from workflow_engine.reports.selection import GROUP, PERSON, VARIABLE
from workflow_engine.reports.visits import Items, VisitReader, group_keys
from workflow_engine.runtime.context import durable_context
from workflow_engine.store import history, models
from workflow_engine.store.codec import from_json
from workflow_engine.store.database import histories, sizes, sql

logger = logging.getLogger("interlock.reports")

WITHDRAWN = "withdrawn"
LONGEST_VALUE = 4_000
"""The bytes of a stored variable beyond which it is not read."""
Paths = dict[tuple[int, int], tuple[list[str], list[str]]]
"""The nodes and the flows of each path, by its id and the version that it was taken on."""
_ROWS = 5_000
_PUNCTUALITY = {None: None, "on_time": cases.ON_TIME, "late": cases.LATE, "unknown": cases.NO_TARGET}


def read(rows: Sequence[models.Instance], earlier: Mapping[int, Case]) -> tuple[list[Case], Paths]:
    """Returns their cases, which have no days yet, and the paths that those took."""
    instances = {row.serial: row.record for row in rows}
    found = {row.serial: _case(row, instances[row.serial]) for row in rows}
    ended = [serial for serial, case in found.items() if case.ended_at is not None]
    _add_values(found)
    _add_people_so_far({serial: found[serial] for serial in found.keys() - ended}, earlier)
    paths: Paths = {}
    for serial, transitions in groupby(histories.rows_of(ended), itemgetter(0)):
        try:
            _add_history(found[serial], instances[serial], transitions, paths)
        except (WorkflowError, LookupError, TypeError, ValueError, AttributeError):
            # One damaged instance must stop neither the reports nor a purge.
            logger.exception("The reports cannot read the steps of instance '%s'", instances[serial].id)
            found[serial].is_unread = True
    return list(found.values()), paths


def outcome_of(instance: records.Instance, end: Node | None) -> str:
    """How an instance ended and, after a colon, at which end event. `end` is the last final one."""
    state = WITHDRAWN if instance.withdrawn else instance.state.value
    # Where an operator has ended it, the end of one branch does not say how it went.
    if end and (
        state == ProcessState.COMPLETED or (state == ProcessState.FAILED and end.has_event(EventType.ERROR))
    ):
        return f"{state}:{end.id}"
    return state


def _case(row: models.Instance, instance: records.Instance) -> Case:
    case = Case(row.serial, row.uid, row.stamp, instance.last_event, row.definition_id)
    case.version = row.definition_version
    case.started_at, case.ended_at = (
        microseconds(at) if at else None for at in (row.started_at, row.ended_at)
    )
    if row.ended_at:
        case.outcome = outcome_of(instance, None)
    if row.ended_at and row.state == ProcessState.COMPLETED:
        case.cycle_time = max((row.ended_at - (row.started_at or row.ended_at)) // cases.MICROSECOND, 0)
        case.punctuality = _PUNCTUALITY[targets.standing(instance, row.ended_at)]
    return case


def _add_values(found: Mapping[int, Case]) -> None:
    if not found:
        return
    text = (
        f"SELECT instance_id,id,CASE WHEN {sizes.size_in_sql('data')}<={LONGEST_VALUE} THEN data END "
        f"FROM interlock_variable WHERE instance_id IN ({sql.marks(found)}) ORDER BY instance_id,id"
    )
    for serial, name, data in sql.query(text, list(found)):
        key, band = keys.of_value(from_json(data).get("value")) if data else (keys.COMPLEX, None)
        if key is not None:
            found[serial].values[VARIABLE + name] = key
        if band:
            found[serial].values[keys.BANDS + name] = band


def _add_people_so_far(running: Mapping[int, Case], earlier: Mapping[int, Case]) -> None:
    """A running instance counts only as started, in the rows of those who have done its tasks until now."""
    people = {
        serial: {
            by: set(earlier[serial].people.get(by, ()) if serial in earlier else ()) for by in keys.PEOPLE
        }
        for serial in running
    }
    read_to = models.ReportCase.objects.filter(serial=OuterRef("instance_id")).values("last_event")
    rows = models.History.objects.filter(
        instance__in=running,
        number__gt=Coalesce(Subquery(read_to), 0),
        events__contains=f'"{event_types.TASK_COMPLETED}"',
    )
    for serial, text in rows.values_list("instance_id", "events"):
        for kind, _, _, data in history.unpack(text):
            if kind == event_types.TASK_COMPLETED:
                people[serial][PERSON].add(keys.of_name(data.get("by")))
                people[serial][GROUP].update(group_keys(data.get("groups", ())))
    for serial, case in running.items():
        case.people = {by: sorted(names) for by, names in people[serial].items()}


def _add_history(case: Case, instance: records.Instance, rows: Iterable[histories.Row], paths: Paths) -> None:
    graph_of = partial(durable_context().catalog.graph_of, instance)
    reader = VisitReader(graph_of(), graph_of)
    for row in rows:
        reader.add(histories.entry_in(row))
    case.visits = reader.visits(partial(_items, case.serial))
    case.people = {
        GROUP: sorted({group for visit in case.visits for group in visit.groups}),
        PERSON: sorted({visit.person for visit in case.visits if visit.person}),
    }
    case.outcome = outcome_of(instance, reader.end_event())
    if case.cycle_time is not None:
        nodes, flows, identity = reader.path()
        case.path = keys.digest(case.process, identity)
        paths.setdefault((case.path, case.version), (nodes, flows))


def _items(serial: int) -> Items:
    found: defaultdict[int, dict[str, str]] = defaultdict(dict)
    rows, after = models.Attempt.objects.filter(instance=serial).order_by("id"), 0
    while some := sizes.first(rows.filter(id__gt=after), _ROWS):
        for attempt in (row.record for row in some):
            found[attempt.activity].update(attempt.path or {})
        after = some[-1].id
    return found
