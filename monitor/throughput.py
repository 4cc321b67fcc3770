"""The charts of the overview and of a process's page: what started and ended lately, and how long it took."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.http import QueryDict
from django.utils import timezone

from monitor.charts import Chart, Column, Figure, Series, logarithmic
from monitor.formatting import duration
from monitor.parameters import one_of
from monitor.statistics import periods

_SHORT_UNITS = {"minute": "min", "hour": "h", "day": "d"}
_COUNTS = {"started": "line", "completed": "bars", "stopped": "bars"}
_PERCENTILES = {"median": (0.5, "median"), "slow": (0.95, "95th percentile")}


def charts(user: Any, process: str, query: QueryDict, now: datetime) -> dict[str, Any]:
    chosen = one_of(query, "span", periods.SPANS)
    span = periods.SPANS[chosen]
    rows, unit = periods.series(user, span, process, now), _SHORT_UNITS[span.unit]
    moments = [f"{steps} {unit} ago" if steps else f"This {span.unit}" for steps in range(span.steps)][::-1]
    if span.unit == "day":
        moments = [f"{timezone.localtime(row.start):%a %d %b}" for row in rows]
    whole = periods.Column(rows[0].start)
    for row in rows:
        whole.add(row)
    return {
        "spans": periods.SPANS,
        "chosen": chosen,
        "unit": span.unit,
        "throughput": _throughput(rows, whole, moments),
        "duration": _duration(rows, whole, moments),
    }


def _throughput(rows: Sequence[periods.Column], whole: periods.Column, moments: list[str]) -> Chart:
    def figures(row: periods.Column) -> list[Figure]:
        return [Figure(name, f"{getattr(row, name):,}", name) for name in _COUNTS]

    columns = [Column(moment, figures(row)) for moment, row in zip(moments, rows, strict=True)]
    series = [Series(name, shape, [getattr(row, name) for row in rows]) for name, shape in _COUNTS.items()]
    return Chart(columns, series, figures(whole), not any(getattr(whole, name) for name in _COUNTS))


def _duration(rows: Sequence[periods.Column], whole: periods.Column, moments: list[str]) -> Chart:
    """Uses a logarithmic scale, because one process takes seconds and another weeks."""

    def figures(row: periods.Column) -> list[Figure]:
        return [
            Figure(name, "about " * row.rounded + duration(periods.quantile(row.durations, share)), label)
            for name, (share, label) in _PERCENTILES.items()
            if row.durations
        ]

    columns = [Column(moment, figures(row)) for moment, row in zip(moments, rows, strict=True)]
    series = [
        Series(name, "dots", [periods.quantile(row.durations, share) for row in rows])
        for name, (share, _) in _PERCENTILES.items()
    ]
    scale = logarithmic(value for it in series for value in it.values)
    return Chart(columns, series, figures(whole), not whole.durations, scale)
