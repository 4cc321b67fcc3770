"""The public holidays and weekends of a country or region. `holidays` is slow to import, so that waits."""

import re
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from workflow_engine.errors import InvalidInput

_CODE = re.compile(r"[A-Z]{2}(-.+)?")
_HINDU_YEARS = range(2001, 2036)
"""The package lists most Hindu feasts for these years only, and leaves them out of the others."""


class Year(NamedTuple):
    holidays: frozenset[date]
    weekends: frozenset[date]
    worked_weekends: frozenset[date]
    """Weekend days that are worked, in exchange for a day off."""


def looks_like_code(name: str) -> bool:
    """Such names are kept for the package, which may learn a new code with any release."""
    return bool(_CODE.fullmatch(name))


@cache
def codes() -> dict[str, None]:
    """Every code, such as `DE` and `DE-BY`, as an ordered set."""
    import holidays

    countries = holidays.list_supported_countries(include_aliases=False)
    regions = [f"{country}-{region}" for country, regions in countries.items() for region in regions]
    return dict.fromkeys(sorted([*countries, *regions]))


@lru_cache(maxsize=256)
def is_code(name: str) -> bool:
    """Loads one country, where `codes` loads them all."""
    if not looks_like_code(name):
        return False
    import holidays

    country, _, region = name.partition("-")
    try:
        found = holidays.country_holidays(country)
    except NotImplementedError:
        return False
    return found.country == country and (not region or region in found.subdivisions)


@lru_cache(maxsize=1024)
def year_of(code: str, year: int) -> Year:
    import holidays
    from holidays.groups.hindu import HinduCalendarHolidays

    country, _, region = code.partition("-")
    found = holidays.country_holidays(country, subdiv=region or None)
    first, last = found.start_year, found.end_year
    if isinstance(found, HinduCalendarHolidays):
        first, last = max(first, _HINDU_YEARS[0]), min(last, _HINDU_YEARS[-1])
    if not first <= year <= last:
        raise InvalidInput(f"The holidays of {code} are known from {first} to {last}, and not for {year}.")
    new_year = date(year, 1, 1)
    days = [new_year + timedelta(days) for days in range((date(year + 1, 1, 1) - new_year).days)]
    days_off = frozenset(day for day in days if day in found)
    weekends = frozenset(day for day in days if found.is_weekend(day))
    return Year(days_off, weekends, frozenset(day for day in weekends if found.is_working_day(day)))
