"""A call activity starts an instance of its own and waits for word of how it ended."""

from collections.abc import Mapping
from typing import Any

from workflow_engine.core import outbox, propagation, tokens, variables
from workflow_engine.core.elements.base import Element
from workflow_engine.core.evidence import blocking, gate
from workflow_engine.core.expressions import Context
from workflow_engine.core.lifecycle import ProcessState
from workflow_engine.core.places import lane_of
from workflow_engine.core.records import Activity, Call, IncidentKind, Wait
from workflow_engine.core.run import Run, Stuck, step

MAX_CALL_DEPTH = 32


class CallActivity(Element):
    def begin(self, run: Run, activity: Activity) -> None:
        node, instance = run.node(activity), run.instance
        if gaps := gate.open_calls(run, lane_of(run, activity)) + gate.unset_inputs(run, activity):
            blocking.block(run, activity, gaps, tokens.begin)
            return
        blocking.unblock(run, activity)
        context = Context(run, activity)
        process = context.text(node.process or "", "a process id")
        inputs = variables.visible(run, activity) if node.inputs is None else context.fill(node.inputs)
        if instance.depth >= MAX_CALL_DEPTH:
            raise Stuck(
                IncidentKind.RUNAWAY,
                f"{node.title} would exceed the call depth of {MAX_CALL_DEPTH}. "
                "Give the processes that call each other a way to stop.",
            )
        if not run.host.is_deployed(process):
            raise Stuck(
                IncidentKind.CALL,
                f"{node.title} calls '{process}', which is not deployed. Deploy it, then retry.",
            )
        number = run.next_id()
        call = run.calls.add(Call(number, activity.id, lane_of(run, activity), f"{instance.id}~{number}"))
        activity.subject = call.id
        catches = propagation.is_refusal_caught(run, activity)
        run.outbox.append(outbox.Spawn(process, call.child_id, call.id, inputs, activity.hops + 1, catches))
        run.emit("activity.mapped", activity, inputs=inputs, child_id=call.child_id)
        run.hold(activity, Wait.CALLED_INSTANCE)

    def cancel(self, run: Run, activity: Activity) -> None:
        if call := run.calls.get(activity.subject):
            reason = (
                f"{run.title(activity.node_id)} was cancelled in the calling instance '{run.instance.id}'"
            )
            run.outbox.append(outbox.Notice(call.child_id, "terminate", {"reason": reason}))


@step
def return_from_call(run: Run, activity: Activity, child_id: str, report: Mapping[str, Any]) -> None:
    activity.subject = None
    if report["state"] == ProcessState.COMPLETED:
        activity.hops = report["hops"]
        returned = report["variables"]
        if run.node(activity).outputs is None:
            # What the child was given and did not change must not overwrite what changed here meanwhile.
            returned = {name: returned[name] for name in report["written"]}
        tokens.complete(run, activity, tokens.outputs_of(run, activity, returned), report["variables"])
    elif report["error"]:
        propagation.throw_error(run, activity, report["error"], tokens.begin)
    else:
        cause = f": {report['reason']}" if report["reason"] else ""
        message = f"The called instance '{child_id}' is {report['state']}{cause}. A retry calls it anew."
        raise Stuck(IncidentKind.CALL, message, tokens.begin)


@step
def escalate_from_call(run: Run, activity: Activity, report: Mapping[str, Any]) -> None:
    instance_id, thrower = origin = report["origin"]
    passed_on = propagation.escalate(run, activity, report["code"], report["variables"], origin)
    if not passed_on and run.is_live(activity):
        run.outbox.append(outbox.Notice(instance_id, "escalation_heard", {"thrower": thrower}))
