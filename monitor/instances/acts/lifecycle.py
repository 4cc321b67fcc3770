"""The dialog for a change of an instance's state, with a preview of what it affects."""

from collections.abc import Sequence
from typing import Any

from django import forms

from monitor.instances.acts.base import ActDialog
from workflow_engine import ProcessState
from workflow_engine.definition.model import Effect
from workflow_engine.runtime.acts import kinds
from workflow_engine.runtime.snapshots import TRANSITIONS
from workflow_engine.text import counted

NAMED = 4


class TransitionDialog(ActDialog):
    preview = "interlock_monitor/instance/consequences.html"

    def prepare(self) -> None:
        super().prepare()
        self.target, self.hit = TRANSITIONS[self.action].target, self.instance.preview(self.action)

    def field_for(self, argument: kinds.Argument) -> forms.Field | None:
        return super().field_for(argument) if argument is self.act.reason else None

    def facts(self) -> list[object]:
        """A changed count is asked about once, since a busy instance could otherwise never be stopped."""
        if self.target is ProcessState.SUSPENDED:
            return []  # a suspension is easily undone
        hit = self.hit
        things: list[Any] = [*hit.calls, *hit.tasks, *hit.timers]
        places = [*((type(it).__name__, it.node_id) for it in things), bool(hit.children) or None]
        counts = [] if "warned" in self.posted else [line["text"] for line in self.consequences()]
        return [*filter(None, places), *["an effect below"] * bool(hit.effects_below), *counts]

    def asks_first(self) -> bool:
        return self.target is ProcessState.RUNNING and bool(self.hit.timers)

    def consequences(self) -> list[dict[str, str]]:
        hit, ends, wakes = self.hit, self.target.ended, self.target is ProcessState.RUNNING
        risky = [call for call in hit.calls if ends and call.effect is not Effect.NONE]
        below = hit.effects_below if ends else []
        tasks = "will be withdrawn" if ends else "cannot be completed meanwhile"
        timers = "fire at once" if wakes else "be removed" if ends else "wait"
        children = "terminated" if ends else self.act.done.format("").strip().lower()
        groups: list[tuple[str, str, Sequence[Any], str]] = [
            ("triangle-alert", "call", risky, "in flight will be unknown until a result comes"),
            ("triangle-alert", "call", below, "in flight in a called instance will be unknown"),
            ("zap", "call", [c for c in hit.calls if c not in risky], "in flight will not be interrupted"),
            ("inbox", "open task", hit.tasks, tasks),
            ("clock", "timer", hit.timers, f"will {timers}"),
            ("workflow", "called instance", hit.children, f"will be {children} too"),
        ]
        return [self._line(*group) for group in groups if group[2]]

    def _line(self, icon: str, noun: str, things: Sequence[Any], fate: str) -> dict[str, str]:
        names = list(dict.fromkeys(it if isinstance(it, str) else self.title_of(it.node_id) for it in things))
        listed = ", ".join(names[:NAMED]) + " and more" * (len(names) > NAMED)
        return {"icon": icon, "text": f"{counted(len(things), noun)} {fate}", "names": listed}
