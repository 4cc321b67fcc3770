"""Reads an instance's history for its inputs. The same pass fills the indexes of `Past`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from workflow_engine.core.evidence.outcomes import Report
from workflow_engine.core.state import event_types as types
from workflow_engine.core.state.records import ROOT, IncidentKind
from workflow_engine.core.state.run import RawEvent
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Kind
from workflow_engine.runtime.backtests.recording import causes, format_1, handler_reports
from workflow_engine.runtime.backtests.recording.indexing import Indexer
from workflow_engine.runtime.backtests.recording.past import ENDS, Past, stage_of
from workflow_engine.runtime.backtests.records import Input, InputKind
from workflow_engine.store.base import HistoryEntry

_OUTCOMES = (types.ATTEMPT_SUCCEEDED, types.ATTEMPT_FAILED, types.ATTEMPT_UNKNOWN)
_MOVING_ON = frozenset(
    {types.ACTIVITY_ENTERED, types.ACTIVITY_COMPLETED, types.ATTEMPT_STARTED, types.FLOW_TAKEN}
)
_RETURNS = frozenset(
    {types.ACTIVITY_COMPLETED, types.ERROR_THROWN, types.ESCALATION_THROWN, types.INCIDENT_OPENED}
)
"""At a token that waits for a called instance, these show that a notice has come from there."""


class Reader(Indexer):
    def __init__(self, past: Past, graph_of: Callable[[int], Graph | None], gaps: list[str]) -> None:
        super().__init__(past, graph_of, gaps)
        self.inputs: list[Input] = []
        self._answered: set[int | None] = set()
        """The activities whose success is explained already: by a message, or by answers for listeners."""
        self._is_held_by_caller = False
        self._previous: RawEvent | None = None

    def read(self, commits: Sequence[int]) -> None:
        past = self.past
        past.commits = commits
        kinds = {event[0] for event in past.events}
        if types.INSTANCE_MIGRATED in kinds:
            self._begin_on_first_version()
        for self._commit, self._entry in zip(commits, past.history, strict=True):
            self._read_entry(self._entry)
        past.inputs = self.inputs
        past.rests_at = None if past.instance.continue_job is None else self._moves
        if types.INSTANCE_FENCED not in kinds:
            was_fenced = not kinds.isdisjoint((types.INSTANCE_RELEASED, types.INTENT_FENCED))
            has_withheld = types.ATTEMPT_UNKNOWN in kinds and any(
                it.withheld for it in past.attempts.values()
            )
            past.was_created_fenced = past.instance.fenced or was_fenced or has_withheld

    def _add(
        self,
        kind: InputKind,
        event: RawEvent,
        name: str = "",
        values: Mapping[str, Any] | None = None,
        **details: Any,
    ) -> Input:
        entry, (_, node_id, activity, data) = self._entry, event
        address = self.past.instance.id, entry.at, entry.actor, node_id, activity, data.get("attempt")
        self.inputs.append(
            found := Input(kind, *address, name, values or {}, details, self._commit, self._moves)
        )
        return found

    def _wake(self, event: RawEvent, **details: Any) -> Input:
        last = self.inputs[-1] if self.inputs else None
        if last and (last.kind, last.commit, last.moves) == (InputKind.WAKE, self._commit, self._moves):
            last.details = {**last.details, **details, "goes_on": False}
            return last
        return self._add(InputKind.WAKE, event, events=self._entry.events, **details)

    def _read_entry(self, entry: HistoryEntry) -> None:
        events, first, moves = entry.events, len(self.inputs), self._moves
        self._read_cause(events)
        is_explained = len(self.inputs) > first or events[0][0] == types.TASK_COMPLETED
        for self._at, event in enumerate(events):
            kind = event[0]
            if self._calling and event[2] in self._calling and kind in _RETURNS:
                self._wake(event, expects=True)
                if kind != types.ESCALATION_THROWN or events[self._at - 1][0] == types.ACTIVITY_COMPLETED:
                    self._calling.discard(event[2])
            if read := _READERS.get(kind):
                read(self, event)
            if not is_explained:
                is_explained = True
                if len(self.inputs) == first or self.inputs[first].details.get("tentative"):
                    wake = self._wake(event, goes_on=kind in _MOVING_ON)
                    wake.moves = moves
                    self.inputs.insert(first, self.inputs.pop())
            self._previous = event

    def _read_cause(self, events: Sequence[RawEvent]) -> None:
        """Find what someone asked for. That is always the beginning of a commit."""
        kind, _, _, data = first = events[0]
        if kind == types.ATTEMPT_SUCCEEDED:
            return
        if kind == types.INSTANCE_CREATED:
            self._created(events)
            return
        acts, edit = causes.acts_in(events, handler_reports.GIVEN_UP), causes.edit_in(events)
        values = {it[3]["name"]: it[3]["value"] for it in edit}
        if len(events) > len(edit) and events[len(edit)][0] == types.INSTANCE_STARTED:
            self._started(events[len(edit) :], values)
            return
        if edit and not (acts and acts[0].name in ("rerun", "choose", "add_token", "move_token")):
            scopes = {it[3]["name"]: it[3]["scope"] for it in edit if "scope" in it[3]}
            self._add(
                InputKind.ACT, edit[0], "set_variables", values, scopes=scopes, reason=data.get("reason")
            )
        elif kind == types.TASK_ASSIGNED and "groups" not in data:
            self._add(InputKind.ASSIGN, first, **data)
        waived = (self.past.attempts.get(it.details.get("attempt", 0)) for it in acts if it.name == "waive")
        verified = {attempt.subject for attempt in waived if attempt and attempt.subject}
        for name, event, details in acts:
            if details.get("attempt") in verified:
                continue  # waiving its verifier waives it too
            if (
                name in ("suspend", "terminate")
                and self.past.instance.parent_id
                and causes.is_by_caller(event)
            ):
                self._wake(event, expects=True)
            elif name != "complete" or any(it[0] == types.ACTIVITY_CANCELLED for it in events):
                if name in ("resume", "release") and self.past.instance.parent_id and not self._entry.actor:
                    # It may be the caller's doing, and the act then finds nothing left to do.
                    self._wake(event, expects=name == "resume" and self._is_held_by_caller and not details)
                self._add(InputKind.ACT, event, name).details = details

    def _created(self, events: Sequence[RawEvent]) -> None:
        data = events[0][3]
        if self.past.instance.parent_id:
            self._wake(events[0])
            return
        values = {it[3]["name"]: it[3]["value"] for it in causes.edit_in([*events[1:], events[0]])}
        starts = any(event[0] == types.INSTANCE_STARTED for event in events)
        self._add(
            InputKind.CREATE,
            events[0],
            "",
            format_1.without_defaults(self._graph, values, data.get("given", ())),
            starts=starts,
        )

    def _started(self, events: Sequence[RawEvent], values: Mapping[str, Any]) -> None:
        if self.past.instance.parent_id and not (values or self._entry.actor):
            self._wake(events[0], expects=True)
        elif trigger := events[0][3].get("trigger"):
            self._add(
                InputKind.START, events[0], "", trigger["variables"], index=trigger["index"]
            ).node_id = trigger["node"]
        elif not (values or self._entry.actor) and (node := format_1.start_event(self._graph, events)):
            payload, is_whole = format_1.payload(self.past, node, self._entry.number, self.gaps)
            self._add(
                InputKind.START, events[0], "", payload, index=0, is_partial=not is_whole
            ).node_id = node.id
        else:
            self._add(InputKind.START, events[0], "", values)

    # One method for each type of event

    def _suspended(self, event: RawEvent) -> None:
        self._is_held_by_caller = causes.is_by_caller(event)
        following = self._entry.events[self._at + 1 : self._at + 2]
        if following and following[0][3].get("kind") == IncidentKind.ENGINE:
            # The engine did it, because the next step could not be saved.
            act = self.inputs[-1] if self._at == 0 else self._add(InputKind.ACT, event, "suspend")
            act.details = {**event[3], "goes_on": True}

    def _migrated(self, event: RawEvent) -> None:
        if self.past.first_graph:
            later = [it for it in self.past.events if it[0] == types.INSTANCE_MIGRATED]
            graph = None if later[-1] is event else self._graph_of(event[3]["after"])
            self._graph = graph or self.past.graph
            act = next(it for it in reversed(self.inputs) if it.name == "migrate")
            act.details = {**act.details, "graph": self._graph, "is_last": graph is None}

    def _attempt_started(self, event: RawEvent) -> None:
        _, node_id, activity, data = event
        attempt, node = self.past.attempts[data["attempt"]], self._graph.nodes.get(node_id or "")
        if node is None:
            return
        self.past.stages[stage_of(node, attempt.path)].append(attempt)
        if node.kind is Kind.USER_TASK:
            self.past.offers[attempt.id].append(data)
        elif node.handler and not (attempt.error or "").startswith("It was waived without"):
            call = self.past.calls[attempt.id] = self._add(
                InputKind.CALL, event, attempt.handler or node.handler
            )
            if attempt.inline and self._at == 0:
                # A worker calls it in a commit of its own. If anything came in between, it was a job.
                previous = self._previous
                is_next = previous and previous[2] == activity and previous[0] == types.ACTIVITY_ENTERED
                call.details = {"postponed" if is_next else "queued": True}

    def _attempt_ended(self, event: RawEvent) -> None:
        kind, node_id, activity, data = event
        attempt, node = self.past.attempts[data["attempt"]], self._graph.nodes.get(node_id or "")
        if attempt.id in self.past.calls and node:
            error = data.get("error") or ""
            if error.startswith(handler_reports.NOT_REPEATED):
                self._add(InputKind.CALL, event, tentative=True, gives_up=True).attempt = None
            elif kind == types.ATTEMPT_REPORTED_LATE:
                self._report(event, handler_reports.of_late(data, attempt, self._own_result(attempt)))
            elif not error.startswith(handler_reports.GIVEN_UP):
                self._report(
                    event, handler_reports.of_outcome(kind, data, attempt, node, self._own_result(attempt))
                )
        elif node and node.kind in (Kind.USER_TASK, Kind.RECEIVE_TASK):
            if activity in self._answered or self._came_with_its_message(event):
                self._answered.discard(activity)
            else:
                result = self._own_result(attempt)
                self._add(
                    InputKind.ANSWER,
                    event,
                    "",
                    result,
                    on_behalf_of=attempt.on_behalf_of,
                    reason=data.get("reason"),
                ).actor = attempt.worker

    def _came_with_its_message(self, event: RawEvent) -> bool:
        """A receive task after an event-based gateway, or one that starts the process, never waits."""
        previous = self._previous
        return bool(
            self._at and previous and previous[0] == types.ATTEMPT_STARTED and previous[2] == event[2]
        )

    def _report(self, event: RawEvent, report: Report) -> None:
        found = self._add(InputKind.REPORT, event, self.past.calls[event[3]["attempt"]].name, report=report)
        self.past.reports[event[3]["attempt"]].append(found)

    def _submitted(self, event: RawEvent) -> None:
        data = event[3]
        self._add(
            InputKind.ANSWER,
            event,
            "",
            data["answers"],
            on_behalf_of=data["on_behalf_of"],
            claim=data["claim"],
            reason=data.get("reason"),
        )
        self._answered.add(event[2])

    def _denied(self, event: RawEvent) -> None:
        self._answered.discard(event[2])

    def _held(self, event: RawEvent) -> None:
        kind, node_id, activity, data = event
        if visit := self.past.visits.get(activity or ROOT):
            if kind == types.INCIDENT_OPENED:
                visit.incidents = {**(visit.incidents or {}), data["incident"]: data}
                self.past.open_incidents.add(data["incident"])
            else:
                visit.is_blocked = True
        node = self._graph.nodes.get(node_id or "")
        if node and node.handler and "attempt" not in data:  # a worker may have found that it cannot begin
            self._add(InputKind.CALL, event, tentative=True, blocks=kind == types.ACTIVITY_BLOCKED)

    def _received(self, event: RawEvent) -> None:
        kind, node_id, activity, data = event
        node = self._graph.nodes.get(node_id or "")
        details = {"key": data.get("key"), "sender": data.get("sender")}
        if kind == types.SIGNAL_RECEIVED and self._is_no_new_signal(event):
            return
        if (values := data.get("variables")) is None:
            values, is_whole = format_1.payload(self.past, node, self._entry.number + self._at, self.gaps)
            details |= {
                "is_partial": not is_whole,
                "lacks_sender": not (data.get("by") or data.get("message_id")),
            }
        is_message = kind == types.MESSAGE_RECEIVED
        found = self._add(
            InputKind.MESSAGE if is_message else InputKind.SIGNAL, event, data["name"], values, **details
        )
        found.actor = data.get("by")
        if node and node.kind is Kind.RECEIVE_TASK:
            self._answered.add(activity)

    def _is_no_new_signal(self, event: RawEvent) -> bool:
        """Whether the instance has sent it itself, or another subscription has just had the same one."""
        data, before = event[3], self._entry.events[: self._at]
        if "variables" in data and data.get("sender") == self.past.instance.id:
            return True
        if "variables" not in data and any(
            it[0] == types.SIGNAL_SENT and it[3]["name"] == data["name"] for it in before
        ):
            return True
        for earlier in reversed(before):
            if earlier[0] == types.SIGNAL_RECEIVED:
                return earlier[3] == data and earlier[1:3] != event[1:3]
            if earlier[0] == types.ACTIVITY_ENTERED:
                break
        return False

    def _timer_fired(self, event: RawEvent) -> None:
        self._add(InputKind.TIMER, event)

    def _deadline_met(self, event: RawEvent) -> None:
        escalates = event[0] == types.TASK_ESCALATED
        self._add(InputKind.DEADLINE, event, "escalation" if escalates else "reminder")
        if escalates:
            self.past.offers[event[3]["attempt"]].append(event[3])

    def _doubted(self, event: RawEvent) -> None:
        if self._at == 0:
            self._wake(event, expects=True)


_READERS: dict[str, Callable[[Reader, RawEvent], None]] = {
    types.INSTANCE_STARTED: Reader._instance_started,
    types.INSTANCE_SUSPENDED: Reader._suspended,
    types.INSTANCE_MIGRATED: Reader._migrated,
    types.INSTANCE_REPAIRED: Reader._repaired,
    types.ACTIVITY_ENTERED: Reader._entered,
    **dict.fromkeys(ENDS, Reader._ended),
    types.ACTIVITY_MAPPED: Reader._mapped,
    types.VARIABLE_SET: Reader._variable_set,
    types.ATTEMPT_STARTED: Reader._attempt_started,
    **dict.fromkeys((*_OUTCOMES, types.ATTEMPT_REPORTED_LATE), Reader._attempt_ended),
    types.TASK_SUBMITTED: Reader._submitted,
    types.TASK_DENIED: Reader._denied,
    **dict.fromkeys((types.INCIDENT_OPENED, types.ACTIVITY_BLOCKED), Reader._held),
    **dict.fromkeys((types.INCIDENT_RESOLVED, types.ACTIVITY_UNBLOCKED), Reader._freed),
    **dict.fromkeys((types.MESSAGE_RECEIVED, types.SIGNAL_RECEIVED), Reader._received),
    **dict.fromkeys((types.MESSAGE_SENT, types.SIGNAL_SENT), Reader._sent),
    types.TIMER_FIRED: Reader._timer_fired,
    **dict.fromkeys((types.TASK_REMINDED, types.TASK_ESCALATED), Reader._deadline_met),
    **dict.fromkeys((types.CALL_DOUBTED, types.CALL_WAIVED, types.CALL_SETTLED), Reader._doubted),
    types.DECISION_EVALUATED: Reader._decided,
}
