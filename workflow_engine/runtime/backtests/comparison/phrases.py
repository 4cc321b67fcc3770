"""The fixed parts of a backtest's sentences. In each row, what was comes before what would be."""

from typing import Any

from workflow_engine.runtime.backtests import values
from workflow_engine.runtime.backtests.comparison.facts import About, Ending
from workflow_engine.runtime.backtests.outcomes import Aspect
from workflow_engine.text import counted

STATES = {
    "completed": ("Completed.", "Would complete."),
    "terminated": ("Was terminated.", "Would be terminated."),
    "failed": ("Failed.", "Would fail."),
}
RUNNING = ("Is still running.", "Would still be running.")
ASPECTS = {
    About.WAIT: (Aspect.PATH, "Is another kind of step"),
    About.INPUTS: (Aspect.INPUTS, "Is called with other inputs"),
    About.MESSAGE: (Aspect.INPUTS, "Sends something else"),
    About.DECISION: (Aspect.DECISION, "Decides otherwise"),
    About.OUTPUT: (Aspect.OUTPUTS, "Gives another output"),
    About.ITEMS: (Aspect.PATH, "Runs for another number of items"),
}
SENTENCES = {
    About.BEGINNING: ("Came to {}.", "Would come to {}.", "Did not come to {}.", "Would not come to {}."),
    About.WAIT: ("Waited for {}.", "Would wait for {}.", "Did not wait.", "Would not wait."),
    About.INPUTS: (
        "Was called with {}.",
        "Would be called with {}.",
        "Was not called.",
        "Would not be called.",
    ),
    About.MESSAGE: ("Sent {}.", "Would send {}.", "Sent nothing.", "Would send nothing."),
    About.DECISION: ("Decided {}.", "Would decide {}.", "Decided nothing.", "Would decide nothing."),
    About.OUTPUT: (
        "Gave the output {}.",
        "Would give the output {}.",
        "Gave no output.",
        "Would give no output.",
    ),
    About.ITEMS: ("Ran for {}.", "Would run for {}.", "Ran once.", "Would run once."),
}
"""For each side if it has the fact, and then for each side if it has not."""
ENDINGS = {
    Ending.COMPLETED: ("Completed {}.", "Would complete {}.", "Is completed"),
    Ending.CANCELLED: ("Was interrupted at {}.", "Would be interrupted at {}.", "Is interrupted"),
    Ending.WAITING: ("Waits at {}.", "Would still wait at {}.", "Still waits"),
    Ending.BLOCKED: ("Is blocked at {}.", "Would be blocked at {}.", "Is blocked"),
    Ending.INCIDENT: ("Has an incident at {}", "Would have an incident at {}", "Has an incident"),
    None: ("Did not come to {}.", "Would not come to {}.", "Is not reached"),
}


def shown(about: About, value: Any) -> str:
    if about is About.ITEMS:
        return counted(value, "item")
    if about is About.WAIT:
        return str(value)
    if about is About.MESSAGE:
        kind, name, key, _ = value
        return f"the {kind} {values.shown(name)}" + f" with the key {values.shown(key)}" * (key is not None)
    if about is About.INPUTS:
        return values.shown(value[1]) if value and value[1] else "no inputs"
    return values.shown(value)


def contrasted(about: About, was: Any, now: Any) -> list[str]:
    if about in (About.ITEMS, About.WAIT) or (about is About.MESSAGE and was[:-1] != now[:-1]):
        return [shown(about, was), shown(about, now)]
    if about in (About.INPUTS, About.MESSAGE):
        old, new = was[-1], now[-1]
        held = ((name, old.get(name, values.MISSING), new.get(name, values.MISSING)) for name in old | new)
        path, *texts = values.contrast(*next(it for it in held if not values.same(it[1], it[2])))
    else:
        path, *texts = values.contrast("", was, now)
    return [
        f"{path} {text}" if text == values.NOT_SET else f"{path} = {text}" if path else text for text in texts
    ]
