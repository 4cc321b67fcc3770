"""Explains what an instance waits for, which flows it took, and what happened to its messages."""

from dataclasses import dataclass
from functools import cache, partial

from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.run import Run
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.inspection.choices import Choice, ChoiceLog
from workflow_engine.runtime.inspection.streams import history_of
from workflow_engine.runtime.inspection.why.messages import MessageFate, explain_messages
from workflow_engine.runtime.inspection.why.waits import Waiting, explain_waits
from workflow_engine.runtime.snapshots import View

FENCED = "It is fenced after a restore: its `once` calls and intents wait to be verified or released."


@dataclass
class Why(View):
    summary: str
    waits: list[Waiting]
    choices: list[Choice]
    messages: list[MessageFate]


def explain(context: EngineContext, run: Run, log: ChoiceLog | None = None) -> Why:
    """A caller that has already read the history passes its `log`, so that it is not read again."""
    if log is None:
        log = ChoiceLog()  # a whole `Replay` would take four times as long
        for entry in history_of(context, run.instance.id):
            for number, event in enumerate(entry.events, entry.number):
                log.apply(number, entry.at, event)
    waits = explain_waits(context, run)
    choices = log.choices(cache(partial(context.catalog.graph_of, run.instance)))
    state = _state_in_words(run, waits)
    summary = f"{FENCED} {state}" if run.instance.fenced else state
    return Why(summary, waits, choices, explain_messages(context, run, log.keys))


def _state_in_words(run: Run, waits: list[Waiting]) -> str:
    instance = run.instance
    if instance.state is ProcessState.CREATED:
        return "It has not been started."
    if instance.state is ProcessState.SUSPENDED:
        cause = " with the instance that called it" if instance.suspended_by_parent else ""
        return f"It is suspended{cause}. Nothing moves until it is resumed."
    if instance.state.ended:
        return f"It is {instance.state}" + (f": {instance.reason}" if instance.reason else ".")
    return waits[0].sentence if waits else "It is on its way."
