"""Writes the step for each input that a replay has applied."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from workflow_engine.core.evidence.outcomes import Report, ReportKind
from workflow_engine.core.state.lifecycle import ProcessState, allowed_operations
from workflow_engine.definition.model import EventType
from workflow_engine.definition.templates import expressions_in
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.acts import ACTS, kinds
from workflow_engine.runtime.backtests.records import Input, InputKind, Replayed
from workflow_engine.testing import picking
from workflow_engine.testing.inspector import Work
from workflow_engine.testing.player import Player
from workflow_engine.testing.replays.inputs import PASSED_DOWN, inputs_of
from workflow_engine.testing.replays.members import Members
from workflow_engine.testing.replays.times import Step, WholeSeconds
from workflow_engine.testing.steps import act_steps, key_of


class NoStep(WorkflowError):
    """No step can say what happened."""


class StepWriter:
    """The player must take each step before the next is asked for, since that depends on what is open."""

    def __init__(self, replayed: Replayed, instance_id: str, player: Player, times: WholeSeconds) -> None:
        self._replayed, self._player, self._times = replayed, player, times
        self.members = Members(replayed.instances, instance_id, player)
        self._course = replayed.instances[instance_id]
        self._has_own_id = False

    def steps(self) -> Iterator[Step]:
        writers: dict[InputKind, Callable[[Input], Iterator[Step]]] = {
            InputKind.CREATE: self._start,
            InputKind.START: self._start,
            InputKind.ANSWER: self._complete,
            InputKind.REPORT: self._answer,
            InputKind.MESSAGE: self._message,
            InputKind.SIGNAL: self._signal,
            InputKind.ACT: self._act,
        }
        for it in inputs_of(self._replayed, self.members.id):
            is_timeout = it.kind is InputKind.REPORT and it.details["report"].kind is ReportKind.TIMED_OUT
            if is_timeout or it.kind in (InputKind.TIMER, InputKind.DEADLINE):
                yield from self._times.firing(self._player, it.at)
            elif it.kind in writers:
                yield from self._times.until(self._player, it.at)
                yield from writers[it.kind](it)
        end = max(course.history[-1].at for course in self.members.courses.values())
        yield from self._times.until(self._player, end)

    def _start(self, it: Input) -> Iterator[Step]:
        instance, graph = self._course.instance, self._course.graph
        given = {"variables": dict(it.values), "actor": it.actor}
        if self._player.instances():
            yield _step("start", **given)
            return
        given["business_key"] = instance.business_key
        node = graph.nodes.get(it.node_id or "")
        events = node.events if node else ()
        if message := next((e for e in events if e.type is EventType.MESSAGE), None):
            yield _step("message", name=it.name or message.name, key=it.details.get("key"), **given)
        elif signal := next((e for e in events if e.type is EventType.SIGNAL), None):
            yield _step("signal", name=it.name or signal.name, variables=dict(it.values), actor=it.actor)
        else:
            self._has_own_id = True
            id_ = None if instance.parent_id else instance.id  # that of a called instance cannot be given
            yield _step("create" if it.kind is InputKind.CREATE else "start", id=id_, **given)

    def _complete(self, it: Input) -> Iterator[Step]:
        which = self._which(it, self._player.inspector.open_tasks(it.node_id or ""))
        yield _step("complete", element=it.node_id, **which, variables=dict(it.values), actor=it.actor)

    def _answer(self, it: Input) -> Iterator[Step]:
        which = self._which(it, self._player.inspector.open_calls(it.node_id or ""))
        yield {"answer": {"element": it.node_id, **which, **_outcome(it.details["report"])}}

    def _message(self, it: Input) -> Iterator[Step]:
        key, to_all = it.details.get("key"), "reached" in it.details or None
        if key in self.members.courses:  # an instance's id is its default key
            key = self.members.played(key) if self._has_own_id else None
        yield _step(
            "message", name=it.name, key=key, variables=dict(it.values), actor=it.actor, to_all=to_all
        )

    def _signal(self, it: Input) -> Iterator[Step]:
        yield _step("signal", name=it.name, variables=dict(it.values), actor=it.actor)

    def _act(self, it: Input) -> Iterator[Step]:
        name = "complete_instance" if it.name == "complete" else it.name
        act, is_outermost = act_steps().get(name), it.instance_id == self.members.id
        state: ProcessState = self._player.instance.state
        is_callers = self._course.instance.parent_id and name in (*PASSED_DOWN, "terminate")
        if is_outermost and is_callers and name not in allowed_operations(state):
            return
        if name == "acknowledge":
            yield {name: it.node_id}
        elif name == "withdraw":
            yield _step(name, reason=it.details.get("reason"), actor=it.actor)
        elif name == "set_variables" and is_outermost and not it.details.get("scope"):
            yield {"set": {"variables": dict(it.values)}}
        elif act and (act.subject or is_outermost):
            given = {key_of(act, each): it.details.get(each.name) for each in act.arguments}
            if act.subject:
                given["element"] = it.node_id
            if isinstance(act.subject, kinds.Attempt | kinds.Stage) and it.attempt:
                given |= self._which(it, self._player.inspector.all_work(it.node_id or ""))
            yield _step(name, **given)
        else:
            label = ACTS[it.name].label if it.name in ACTS else it.name
            where = "" if is_outermost else " in a called instance"
            raise NoStep(f"No step of a scenario stands for the operator's act “{label}”{where}.")

    def _which(self, it: Input, found: list[Work]) -> Mapping[str, Any]:
        """The keys with which a step is for the player's counterpart of the input's attempt."""
        attempts = self.members.courses[it.instance_id].attempts
        meant = attempts[it.attempt or 0]
        alike = [
            a.id for a in attempts.values() if (a.node_id, a.positions) == (meant.node_id, meant.positions)
        ]
        rank, played = sorted(alike).index(meant.id), self.members.played(it.instance_id)
        work = self._player.inspector.all_work(meant.node_id)
        own = [w for w in work if w.attempt.instance_id == played and w.own_item == tuple(meant.positions)]
        counterpart = sorted(own, key=lambda w: w.attempt.number)[rank : rank + 1]
        if not counterpart or counterpart[0] not in found:
            title = self.members.courses[it.instance_id].graph.nodes[meant.node_id].title
            raise NoStep(f"The next answer is for {title}, which does not wait for one here.")
        return picking.keys_for(counterpart[0], found)


def _step(step: str, /, **given: Any) -> Step:
    return {step: {key: value for key, value in given.items() if value is not None and value != {}}}


def _outcome(report: Report) -> dict[str, Any]:
    literal = {"literal": True} if any(True for _ in expressions_in(report.result)) else {}
    match report.kind:
        case ReportKind.REFUSED:
            return {"refuse": report.message.strip() or "Refused"} | (
                {} if report.retry else {"retry": False}
            )
        case ReportKind.BUSINESS_ERROR:
            given = _step("", error=report.code, message=report.message or None, variables=report.result)
            return {**given[""], **literal}
        case ReportKind.CRASHED:
            return {"crash": report.message.strip() or "Crashed"}
        case ReportKind.LOST:
            return {"lose": True}
    return {} if report.result is None else {"result": report.result, **literal}
