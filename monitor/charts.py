"""The geometry of the charts. They are drawn in a box of 100 by 100, which the page stretches."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from django.http import QueryDict
from django.utils import timezone

from monitor.formatting import duration
from monitor.parameters import one_of
from monitor.statistics import periods
from monitor.statistics.periods import Column

MINUTE, HOUR, DAY = 60, 3600, 86400
_MARKS = (0.001, 0.01, 0.1, 1, 10, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, DAY, 7 * DAY, 30 * DAY, 365 * DAY)
_SHORT_UNITS = {"minute": "min", "hour": "h", "day": "d"}

Scale = Callable[[float], float]


def charts(user: Any, process: str, query: QueryDict, now: datetime) -> dict[str, Any]:
    chosen = one_of(query, "span", periods.SPANS)
    span = periods.SPANS[chosen]
    series, unit = periods.series(user, span, process, now), _SHORT_UNITS[span.unit]
    moments = [f"{steps} {unit} ago" if steps else f"This {span.unit}" for steps in range(span.steps)][::-1]
    if span.unit == "day":
        moments = [f"{timezone.localtime(column.start):%a %d %b}" for column in series]
    return {
        "spans": periods.SPANS,
        "chosen": chosen,
        "unit": span.unit,
        "axis": [moments[0], moments[span.steps // 2], moments[-1]],
        "throughput": _throughput(series, moments),
        "duration": _duration(series, moments),
    }


def _throughput(series: Sequence[Column], moments: list[str]) -> dict[str, Any]:
    most = max(max(period.started, period.completed + period.stopped) for period in series)
    half = _round_up(most / 2)
    texts = [f"{it.started:,} started, {it.completed:,} completed, {it.stopped:,} stopped" for it in series]

    def y(value: float) -> float:
        return 100 - 50 * value / half

    return {
        **{name: sum(getattr(row, name) for row in series) for name in ("started", "completed", "stopped")},
        "empty": not most,
        "marks": [(f"{value:,}", f"{y(value):.1f}") for value in (0, half, 2 * half)],
        "bars": {
            "completed": _bars([(y(0), y(row.completed)) for row in series]),
            "stopped": _bars([(y(row.completed), y(row.completed + row.stopped)) for row in series]),
        },
        "lines": {"started": _line([row.started for row in series], y)},
        "columns": _columns(moments, texts),
    }


def _duration(series: Sequence[Column], moments: list[str]) -> dict[str, Any]:
    """Uses a logarithmic scale, because one process takes seconds and another weeks."""
    whole = Column(series[0].start)
    for column in series:
        whole.add(column)
    medians, slow = ([periods.quantile(row.durations, share) for row in series] for share in (0.5, 0.95))
    known = [max(value, _MARKS[0]) for value in (*medians, *slow) if value is not None] or [2]
    low = max(mark for mark in _MARKS[:-1] if mark <= min(known))
    marks = [mark for mark in _MARKS if mark >= low]
    high = next((mark for mark in marks[1:] if mark >= max(known)), max(known))
    marks = [mark for mark in marks if mark <= high]

    def y(value: float) -> float:
        return 100 - 100 * math.log(max(value, low) / low) / math.log(high / low)

    return {
        "median": _quantile(whole, 0.5),
        "slow": _quantile(whole, 0.95),
        "empty": not whole.durations,
        "marks": [(duration(mark), f"{y(mark):.1f}") for mark in marks[:: math.ceil(len(marks) / 5)]],
        "lines": {"slow": _line(slow, y), "median": _line(medians, y)},
        "dots": {"slow": _dots(slow, y), "median": _dots(medians, y)},
        "columns": _columns(moments, [_summary(it) if it.durations else "none completed" for it in series]),
    }


def _summary(column: Column) -> str:
    return f"median {_quantile(column, 0.5)}, 95% within {_quantile(column, 0.95)}"


def _quantile(column: Column, share: float) -> str:
    return "about " * column.rounded + duration(periods.quantile(column.durations, share))


def _round_up(value: float) -> int:
    power = 10 ** math.floor(math.log10(max(value, 1)))
    return int(next(power * factor for factor in (1, 2, 3, 5, 10) if power * factor >= value))


def _columns(moments: list[str], texts: list[str]) -> list[dict[str, str]]:
    width = 100 / len(texts)
    return [
        {"x": f"{width * step:.2f}", "width": f"{width:.2f}", "title": f"{moment}: {text}"}
        for step, (moment, text) in enumerate(zip(moments, texts, strict=True))
    ]


def _bars(extents: list[tuple[float, float]]) -> str:
    width = 100 / len(extents)
    return "".join(
        f"M{width * (step + 0.15):.2f} {bottom:.1f}V{top:.1f}h{width * 0.7:.2f}V{bottom:.1f}z"
        for step, (bottom, top) in enumerate(extents)
        if top < bottom
    )


def _points(values: Sequence[float | None], y: Scale) -> list[str]:
    width = 100 / len(values)
    return [
        "" if value is None else f"{width * (step + 0.5):.2f} {y(value):.1f}"
        for step, value in enumerate(values)
    ]


def _line(values: Sequence[float | None], y: Scale) -> str:
    """Returns an SVG path that has a gap wherever a value is missing."""
    return "".join(f"M{'L'.join(run)}" for known, run in groupby(_points(values, y), bool) if known)


def _dots(values: Sequence[float | None], y: Scale) -> str:
    return "".join(f"M{point}h0" for point in _points(values, y) if point)
