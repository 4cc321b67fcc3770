"""A window on an instance's history."""

from itertools import takewhile
from typing import Any

from monitor.instances import sentences
from monitor.instances.titles import Titles
from workflow_engine.core.state import event_numbers
from workflow_engine.core.state.run import Run
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.inspection.streams import transitions
from workflow_engine.runtime.snapshots import Event

WINDOW = 200
AROUND = 6


def lines(context: EngineContext, run: Run, titles: Titles, first: int, last: int) -> list[dict[str, Any]]:
    """Newest first."""
    found, after = [], max(first - 1, 0)
    window = list(takewhile(lambda it: it.number <= last, transitions(context, run.instance.id, after)))
    run.attempts.prefetch(
        {
            data["attempt"]
            for it in window
            for number, (*_, data) in enumerate(it.events, it.number)
            if after < number <= last and data.get("attempt")
        }
    )
    for transition in window:
        for event in Event.each_of(run.instance.id, transition, after):
            if event.number > last:
                break
            state, icon = sentences.LOOKS.get(event.type, ("created", "circle"))
            if event.type == "activity.completed" and "outcome" in event.data:
                icon = "arrow-right"
            words = sentences.sentence(event, run, titles)
            found.append(
                {
                    "event": event,
                    "sentence": words,
                    "actor": None if words.endswith(f" by {event.actor}") else event.actor,
                    "details": sentences.details(event),
                    "state": state,
                    "icon": icon,
                    "minor": event.type in sentences.MINOR
                    and not (
                        event.data.get("child_id") or event.data.get("reason") or sentences.opens_task(event)
                    ),
                }
            )
    return found[::-1]


def page(
    context: EngineContext, run: Run, titles: Titles, until: int | None, *, everything: bool
) -> dict[str, Any]:
    instance, newest = run.instance, run.instance.last_event
    last = event_numbers.moved(instance, min(until or newest, newest), 0)
    older, newer = event_numbers.moved(instance, last, -WINDOW), event_numbers.moved(instance, last, WINDOW)
    first = event_numbers.moved(instance, older, 1)
    return {
        "lines": [
            line for line in lines(context, run, titles, first, last) if everything or not line["minor"]
        ],
        "first": first,
        "last": last,
        "older": older,
        "has_newer": last < newest,
        "newer": newer if newer < newest else None,
    }


def around(context: EngineContext, run: Run, titles: Titles, number: int) -> list[dict[str, Any]]:
    instance = run.instance
    earliest = min(
        event_numbers.moved(instance, number, -AROUND),
        event_numbers.moved(instance, instance.last_event, -2 * AROUND),
    )
    first = earliest or event_numbers.number_at(instance, 1)
    return lines(context, run, titles, first, event_numbers.moved(instance, first, 2 * AROUND))
