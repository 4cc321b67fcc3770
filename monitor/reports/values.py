"""A figure as a page shows it. `reports/value.html` renders one."""

from dataclasses import dataclass

from monitor.formatting import duration
from monitor.reports.addresses import behind, list_url
from workflow_engine.queries.reports import Count, Durations, Selection

PERCENTILES = {"median": "Median", "p90": "90th percentile", "p95": "95th percentile"}


@dataclass(frozen=True)
class Value:
    text: str = ""
    """Empty where there is nothing to measure."""
    url: str = ""
    about: bool = False
    tone: str = ""
    label: str = ""
    """What stands before it."""
    detail: "Value | None" = None
    """A second figure, in small print."""


def percent(share: float) -> str:
    """Never rounds to all or to none."""
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 0 < share < 1 else text


def count(selection: Selection, found: Count, words: str = "", tone: str = "") -> Value:
    return Value(
        f"{found.number:,} {words}".strip(), behind(selection, found), tone=tone * bool(found.number)
    )


def share(selection: Selection, part: float | None, found: Count, detail: Value | None = None) -> Value:
    return Value() if part is None else Value(percent(part), behind(selection, found), detail=detail)


def percentile(selection: Selection, durations: Durations | None, name: str, measured: Count) -> Value:
    """Links to the instances that took so long or longer if they can be listed, else to all `measured`."""
    if durations is None:
        return Value()
    found = getattr(durations, name)
    url = list_url(selection, found.figure) if found.figure else behind(selection, measured)
    return Value(duration(found.seconds), url, not durations.exact)
