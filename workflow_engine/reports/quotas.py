"""Decides which variables, values and paths get totals of their own. The first ones to occur do.

Without these limits an order number would make a total for every instance. What has no totals is read from
its cases when a report asks for it.
"""

from collections.abc import Sequence
from copy import deepcopy

from workflow_engine.reports import keys
from workflow_engine.reports.cases import Case
from workflow_engine.reports.instances import Paths
from workflow_engine.reports.selection import VARIABLE
from workflow_engine.store.models import ReportPath, ReportVariable

MOST_VARIABLES = 50
"""Of a process."""
MOST_VALUES = 100
"""Of a variable."""
MOST_TIMED_PATHS = 30
"""Of those that a version was the first to take."""


class Quotas:
    """Frees the old cases' places, and notes in each new case under which keys it is totalled."""

    def __init__(self, old: Sequence[Case], new: Sequence[Case], paths: Paths) -> None:
        ids = {keys.dimension_id(case.process, by) for case in (*old, *new) for by in case.values}
        self._variables = ReportVariable.objects.in_bulk(ids)
        self._before = {id_: deepcopy(_state(it)) for id_, it in self._variables.items()}
        self._paths = ReportPath.objects.in_bulk({id_ for id_, _ in paths})
        self._changed_paths: set[int] = set()
        self._room: dict[tuple[str, int | None], int] = {}
        for case in old:
            self._release(case)
        for case in new:
            self._assign_values(case)
            if case.path is not None and (drawn := paths.get((case.path, case.version))):
                self._assign_path(case, case.path, *drawn)
        for variable in self._variables.values():
            variable.cases = {key: number for key, number in variable.cases.items() if number}

    def save(self) -> None:
        ReportVariable.objects.bulk_create(
            [it for id_, it in self._variables.items() if _state(it) != self._before.get(id_)],
            update_conflicts=True,
            unique_fields=["dimension"],
            update_fields=["is_scalar", "is_full", "cases"],
        )
        ReportPath.objects.bulk_create(
            [self._paths[id_] for id_ in self._changed_paths],
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["newest_version", "flows"],
        )

    def _release(self, case: Case) -> None:
        for by, key in case.values.items():
            if by.startswith(VARIABLE) and by not in case.totalled_as:
                self._variables[keys.dimension_id(case.process, by)].cases[key] -= 1

    def _assign_values(self, case: Case) -> None:
        case.totalled_as = {}
        for by, key in case.values.items():
            if not by.startswith(VARIABLE):
                continue
            variable = self._variable(case.process, by)
            variable.is_scalar |= key != keys.COMPLEX
            if not variable.has_totals:
                case.totalled_as |= dict.fromkeys([by, keys.bands_of(by)])
                continue
            counts = variable.cases
            if key not in counts and not variable.is_full:
                variable.is_full = sum(map(bool, counts.values())) >= MOST_VALUES
            if key in counts or not variable.is_full:
                counts[key] = counts.get(key, 0) + 1
            else:
                case.totalled_as[by] = keys.OTHERS

    def _variable(self, process: str, by: str) -> ReportVariable:
        id_ = keys.dimension_id(process, by)
        if id_ not in self._variables:
            name = by.removeprefix(VARIABLE)
            self._variables[id_] = ReportVariable(id_, process, name, self._take_room(process, None))
        return self._variables[id_]

    def _assign_path(self, case: Case, id_: int, nodes: list[str], flows: list[str]) -> None:
        if id_ not in self._paths:
            is_timed = self._take_room(case.process, case.version)
            self._paths[id_] = ReportPath(id_, case.process, case.version, 0, is_timed, nodes, flows)
        path = self._paths[id_]
        case.is_path_timed = path.is_timed
        if case.version > path.newest_version:
            path.newest_version, path.flows = case.version, flows
            self._changed_paths.add(id_)

    def _take_room(self, process: str, version: int | None) -> bool:
        """Whether there is room for another timed path of the version or, without one, another variable."""
        if (process, version) not in self._room:
            variables = ReportVariable.objects.filter(definition_id=process, has_totals=True)
            paths = ReportPath.objects.filter(
                definition_id=process, first_version=version or 0, is_timed=True
            )
            left = MOST_TIMED_PATHS - paths.count() if version else MOST_VARIABLES - variables.count()
            self._room[process, version] = left
        self._room[process, version] -= 1
        return self._room[process, version] >= 0


def _state(variable: ReportVariable) -> tuple[object, ...]:
    return variable.is_scalar, variable.is_full, variable.cases
