"""What a chart over time shows. `chart.html` renders it, and `js/chart.js` has Chart.js draw it."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from monitor.formatting import duration

MINUTE, HOUR, DAY = 60, 3600, 86400
MOST_MARKS = 5
_DECADES = (0.001, 0.01, 0.1, 1, 10, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, DAY, 7 * DAY, 30 * DAY, 365 * DAY)
_STEPS = (
    *(unit * factor for unit in (0.001, 0.01, 0.1) for factor in (1, 2, 5)),
    *(unit * factor for unit in (1, MINUTE) for factor in (1, 2, 5, 10, 15, 30)),
    *(HOUR * factor for factor in (1, 2, 3, 6, 12)),
    *(DAY * 10**power * factor for power in range(7) for factor in (1, 2, 5)),
)


class Figure(NamedTuple):
    """A value in words, with the series whose colour it has and the list of its instances."""

    series: str
    value: str
    label: str
    url: str = ""


class Column(NamedTuple):
    title: str
    figures: Sequence[Figure]
    url: str = ""
    mark: str = ""
    """What the axis calls it, if that is shorter than its title."""


class Series(NamedTuple):
    name: str
    """`charts.css` gives it the colour `--series-NAME`."""
    shape: str
    """`bars`, which are stacked, `line`, `dots` for a line with them, or `dashes`."""
    values: Sequence[float | None]


class Scale(NamedTuple):
    type: str
    marks: list[tuple[float, str]]


@dataclass
class Chart:
    columns: Sequence[Column]
    series: Sequence[Series]
    legend: Sequence[Figure]
    is_empty: bool
    scale: Scale | None = None
    """Without one, the values are counts."""

    @property
    def plot(self) -> str:
        """The attribute of a `<time-chart>`."""
        plot = {
            "labels": [column.mark or column.title for column in self.columns],
            "series": [series._asdict() for series in self.series],
            "scale": self.scale and self.scale._asdict(),
        }
        return json.dumps(plot, ensure_ascii=False, separators=(",", ":"))


def linear(durations: Iterable[float | None]) -> Scale:
    most = max(filter(None, durations), default=1)
    step = next((step for step in _STEPS if most <= step * (MOST_MARKS - 1)), _STEPS[-1])
    marks = [step * number for number in range(1, math.ceil(most / step) + 1)]
    return Scale("linear", [(0, "0"), *((mark, duration(mark)) for mark in marks)])


def logarithmic(durations: Iterable[float | None]) -> Scale:
    known = [max(value, _DECADES[0]) for value in durations if value is not None] or [2]
    low = max(mark for mark in _DECADES[:-1] if mark <= min(known))
    marks = [mark for mark in _DECADES if mark >= low]
    high = next((mark for mark in marks[1:] if mark >= max(known)), max(known))
    marks = [mark for mark in marks if mark < high]
    marks = [*marks[:: math.ceil(len(marks) / (MOST_MARKS - 1))], high]
    return Scale("logarithmic", [(mark, duration(mark)) for mark in marks])
