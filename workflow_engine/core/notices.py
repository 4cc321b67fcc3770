"""Carries out what another instance has asked for. A notice that no longer applies does nothing."""

from collections.abc import Callable, Mapping
from typing import Any

from workflow_engine.core.elements import call_activity, events
from workflow_engine.core.evidence import call_inputs, doubt_notices
from workflow_engine.core.flow import triggers
from workflow_engine.core.operations import commands, releasing
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.outbox import Notice
from workflow_engine.core.state.records import Activity
from workflow_engine.core.state.run import Run
from workflow_engine.core.user_tasks import exclusions

Arguments = Mapping[str, Any]


def apply(run: Run, notice: Notice) -> None:
    _COMMANDS[notice.command](run, notice.arguments)


def _start(run: Run, arguments: Arguments) -> None:
    if run.instance.state is ProcessState.CREATED:
        commands.start(run, {}, arguments.get("trigger"), arguments["hops"])


def _suspend(run: Run, arguments: Arguments) -> None:
    if run.instance.state is ProcessState.RUNNING:
        commands.suspend(run, "The calling instance was suspended", by_parent=True)
    elif run.instance.state is ProcessState.SUSPENDED:
        commands.tell_called_instances(run, "suspend")  # one of them may have been resumed by itself


def _resume(run: Run, arguments: Arguments) -> None:
    if run.instance.state is ProcessState.SUSPENDED and run.instance.suspended_by_parent:
        commands.resume(run)


def _terminate(run: Run, arguments: Arguments) -> None:
    if not run.instance.state.ended:
        commands.terminate(run, arguments["reason"])


def _release(run: Run, arguments: Arguments) -> None:
    releasing.release_if_fenced(run, arguments["reason"])


def _signal(run: Run, arguments: Arguments) -> None:
    if not run.instance.state.ended:
        exclusions.keep(run, arguments.get("by"), arguments["variables"])
        signal = (arguments.get(name) for name in ("name", "variables", "hops", "by", "sender"))
        run.queue_input(triggers.deliver_signal, run.root, *signal)


def _caller(run: Run, arguments: Arguments) -> Activity | None:
    call = run.calls.get(arguments["call"])
    caller = run.activities.get(call.activity) if call else None
    return caller if caller and caller.subject == arguments["call"] else None


def _child_ended(run: Run, arguments: Arguments) -> None:
    if call := run.calls.get(arguments["call"]):
        call_activity.record_end(call, arguments)
    if caller := _caller(run, arguments):
        run.queue_input(call_activity.return_from_call, caller, run.calls[caller.subject].child_id, arguments)
    _child_released(run, arguments)


def _child_released(run: Run, arguments: Arguments) -> None:
    if call := run.calls.get(arguments["call"]):
        call.waived, call.effects = arguments["excused"], arguments.get("effects", ())
        if arguments["released"]:
            call.open, call.iteration_key, call.former_key = False, "", call.own_key
    run.facts_changed = True


def _announce_doubts(run: Run, arguments: Arguments) -> None:
    """An upgrade from format 1 asks for this, since callers knew nothing of them then."""
    run.doubts_changed.update(attempt.id for attempt in run.unsettled())


def _child_escalated(run: Run, arguments: Arguments) -> None:
    if caller := _caller(run, arguments):
        run.queue_input(call_activity.escalate_from_call, caller, arguments)


def _escalation_heard(run: Run, arguments: Arguments) -> None:
    if thrower := run.activities.get(arguments["thrower"]):
        run.queue_input(events.end_throw, thrower)


_COMMANDS: dict[str, Callable[[Run, Arguments], None]] = {
    "start": _start,
    "suspend": _suspend,
    "resume": _resume,
    "terminate": _terminate,
    releasing.RELEASE: _release,
    "signal": _signal,
    "child_ended": _child_ended,
    "child_released": _child_released,
    "doubt": doubt_notices.apply_notice,
    "announce_doubts": _announce_doubts,
    "inputs_changed": call_inputs.apply_notice,
    "child_escalated": _child_escalated,
    "escalation_heard": _escalation_heard,
}
