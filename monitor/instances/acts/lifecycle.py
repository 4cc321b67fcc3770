"""Start, suspend, resume, complete, terminate and fail, each with a preview of what it hits."""

from collections.abc import Sequence
from typing import Any

from django.template.defaultfilters import pluralize

from monitor.instances.acts.base import Act, remark
from workflow_engine.access import Capability
from workflow_engine.core.state.lifecycle import TRANSITIONS, ProcessState
from workflow_engine.definition.model import Effect
from workflow_engine.runtime.engine import ProcessInstance

NAMED = 4
WORDS = {
    "start": ("Started", "Its first tokens begin to move."),
    "suspend": ("Suspended", "Nothing moves until it is resumed. Messages and results that come are kept."),
    "resume": ("Resumed", "What came in meanwhile is applied, in order."),
    "complete": ("Completed", "It counts as a success, and what is still live is cancelled. This is final."),
    "terminate": ("Terminated", "It stops for good. Nothing that it has done is undone."),
    "fail": ("Failed", "It stops for good, as a failure. Nothing that it has done is undone."),
}


class Transit(Act):
    preview = "interlock_monitor/instance/consequences.html"

    @classmethod
    def capability(cls, action: str, instance: ProcessInstance) -> Capability:
        is_start = action == "start" and instance.state is not ProcessState.SUSPENDED
        return Capability.START if is_start else Capability.STEER

    def prepare(self) -> None:
        transition = TRANSITIONS[self.action]
        self.submit, self.explanation = self.action.capitalize(), WORDS[self.action][1]
        self.title, self.destructive = f"{self.submit} {self.instance.id}?", transition.needs_reason
        self.target, self.hit = transition.target, self.instance.preview(self.action)
        self.fields["reason"] = remark(required=transition.needs_reason)

    def facts(self) -> list[object]:
        """Counts are asked about once, since a busy instance could otherwise never be stopped."""
        if self.target is ProcessState.SUSPENDED:
            return []  # it is undone as easily
        hit = self.hit
        things: list[Any] = [*hit.calls, *hit.tasks, *hit.timers]
        places = [*((type(it).__name__, it.node_id) for it in things), bool(hit.children) or None]
        counts = [] if "warned" in self.posted else [line["text"] for line in self.consequences()]
        return [*filter(None, places), *["an effect below"] * bool(hit.effects_below), *counts]

    def asks_first(self) -> bool:
        return self.target is ProcessState.RUNNING and bool(self.hit.timers)

    def perform(self, values: dict[str, Any]) -> str:
        getattr(self.instance, self.action)(actor=self.actor, **values)
        return f"{WORDS[self.action][0]} {self.instance.id}"

    def consequences(self) -> list[dict[str, str]]:
        hit, ends, wakes = self.hit, self.target.ended, self.target is ProcessState.RUNNING
        risky = [call for call in hit.calls if ends and call.effect is not Effect.NONE]
        timers = "fire at once" if wakes else "be removed" if ends else "wait"
        children = "terminated" if ends else WORDS[self.action][0].lower()
        groups: list[tuple[str, str, Sequence[Any], str]] = [
            ("triangle-alert", "call", risky, "in flight will be unknown until a result comes"),
            (
                "triangle-alert",
                "call",
                hit.effects_below * ends,
                "in flight in a called instance will be unknown",
            ),
            ("zap", "call", [c for c in hit.calls if c not in risky], "in flight will not be interrupted"),
            (
                "inbox",
                "open task",
                hit.tasks,
                "will be withdrawn" if ends else "cannot be completed meanwhile",
            ),
            ("clock", "timer", hit.timers, f"will {timers}"),
            ("workflow", "called instance", hit.children, f"will be {children} too"),
        ]
        return [self._line(*group) for group in groups if group[2]]

    def _line(self, icon: str, noun: str, things: Sequence[Any], fate: str) -> dict[str, str]:
        names = list(dict.fromkeys(it if isinstance(it, str) else self.title_of(it.node_id) for it in things))
        listed = ", ".join(names[:NAMED]) + " and more" * (len(names) > NAMED)
        return {
            "icon": icon,
            "text": f"{len(things):,} {noun}{pluralize(len(things))} {fate}",
            "names": listed,
        }
