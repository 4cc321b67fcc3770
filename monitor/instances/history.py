"""A window on an instance's history."""

from itertools import takewhile
from typing import Any

from monitor.instances import sentences
from monitor.instances.titles import Titles
from workflow_engine.core import gaps
from workflow_engine.core.run import Run
from workflow_engine.runtime.kernel import Kernel
from workflow_engine.runtime.streams import transitions
from workflow_engine.runtime.views import Event

WINDOW = 200
AROUND = 6


def lines(kernel: Kernel, run: Run, titles: Titles, first: int, last: int) -> list[dict[str, Any]]:
    """Newest first."""
    found, after = [], max(first - 1, 0)
    window = list(takewhile(lambda it: it.number <= last, transitions(kernel, run.instance.id, after)))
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


def page(kernel: Kernel, run: Run, titles: Titles, until: int | None, *, everything: bool) -> dict[str, Any]:
    instance, newest = run.instance, run.instance.last_event
    last = gaps.moved(instance, min(until or newest, newest), 0)
    older, newer = gaps.moved(instance, last, -WINDOW), gaps.moved(instance, last, WINDOW)
    first = gaps.moved(instance, older, 1)
    return {
        "lines": [
            line for line in lines(kernel, run, titles, first, last) if everything or not line["minor"]
        ],
        "first": first,
        "last": last,
        "older": older,
        "has_newer": last < newest,
        "newer": newer if newer < newest else None,
    }


def around(kernel: Kernel, run: Run, titles: Titles, number: int) -> list[dict[str, Any]]:
    instance = run.instance
    earliest = min(
        gaps.moved(instance, number, -AROUND), gaps.moved(instance, instance.last_event, -2 * AROUND)
    )
    first = earliest or gaps.number_at(instance, 1)
    return lines(kernel, run, titles, first, gaps.moved(instance, first, 2 * AROUND))
