"""What a report is asked for: a process, a period, and perhaps a grouping and one of its rows."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, Self

from workflow_engine.errors import InvalidInput
from workflow_engine.runtime.arguments import is_storable

VERSION, GROUP, PERSON, VARIABLE = "version", "group", "person", "variable:"
DEFAULT_PERIOD = "30d"
MOST_YEARS = 30
EARLIEST, LATEST = date(1900, 1, 1), date(2999, 12, 31)


@dataclass(frozen=True)
class Selection:
    process: str
    first_day: date
    last_day: date
    last: str | None = None
    """The period as it was asked for, such as `30d`, if it moves with today."""
    by: str | None = None
    value: str | None = None

    @classmethod
    def parse(cls, process: str, parameters: Mapping[str, Any], today: date) -> Self:
        """Reads `from`, `to`, `last`, `by` and `value`. An empty one counts as missing."""
        first, to, last, by, value = (
            None if parameters.get(name) in (None, "") else str(parameters[name])
            for name in ("from", "to", "last", "by", "value")
        )
        if last and (first or to):
            raise InvalidInput("Give the period as `from` and `to`, or as `last`, but not both.")
        if to and not first:
            raise InvalidInput("`to` needs `from`, the first day of the period.")
        last_day = _day("to", to) if to else today
        last = None if first else last or DEFAULT_PERIOD
        first_day = _day("from", first) if first else _start_of(last or "", today)
        if first_day > last_day:
            raise InvalidInput(f"The period would end on {last_day}, before it begins on {first_day}.")
        if (last_day - first_day).days > MOST_YEARS * 366:
            raise InvalidInput(f"A report covers at most {MOST_YEARS} years.")
        if by and not (by in (VERSION, GROUP, PERSON) or (by.startswith(VARIABLE) and by != VARIABLE)):
            raise InvalidInput("`by` must be `version`, `group`, `person` or `variable:NAME`.")
        if value and not by:
            raise InvalidInput("`value` needs `by`, which says what it is a value of.")
        if not all(is_storable(text) for text in (by, value) if text):
            raise InvalidInput("`by` and `value` must be plain text.")
        return cls(process, first_day, last_day, last, by, value)

    def parameters(self) -> dict[str, str]:
        """The parameters of an address that gives this selection."""
        period = {"last": self.last} if self.last else {"from": self.first_day, "to": self.last_day}
        return {name: str(it) for name, it in {**period, "by": self.by, "value": self.value}.items() if it}

    def narrowed(self, value: str | None) -> Self:
        return replace(self, value=value)

    def fixed(self) -> Self:
        """The same days as dates, so that tomorrow they are still these."""
        return replace(self, last=None)


def _day(name: str, text: str) -> date:
    with suppress(ValueError):
        if EARLIEST <= (day := date.fromisoformat(text)) <= LATEST:
            return day
    raise InvalidInput(f"`{name}` must be a date, such as 2026-03-31.")


def _start_of(last: str, today: date) -> date:
    """The period includes today. Months and years are the calendar's, so `12m` begins on a first."""
    if not (match := re.fullmatch(r"([1-9][0-9]{0,4})([dwmy])", last)):
        raise InvalidInput("`last` must be a number of days, weeks, months or years, such as 30d or 12m.")
    number, unit = int(match[1]), match[2]
    if unit in "dw":
        return today - timedelta(days=number * (7 if unit == "w" else 1) - 1)
    year, month = divmod(today.year * 12 + today.month - number * (12 if unit == "y" else 1), 12)
    return date(max(year, 1), month + 1, 1)
