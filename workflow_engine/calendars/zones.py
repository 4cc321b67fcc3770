"""The time zone of a country or region, where all of it keeps the same time."""

from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

_REGIONS = {
    "AU": {
        "Australia/Adelaide": "SA",
        "Australia/Brisbane": "QLD",
        "Australia/Darwin": "NT",
        "Australia/Hobart": "TAS",
        "Australia/Melbourne": "VIC",
        "Australia/Perth": "WA",
        "Australia/Sydney": "ACT NSW",
    },
    "BR": {
        "America/Boa_Vista": "RR",
        "America/Campo_Grande": "MS",
        "America/Cuiaba": "MT",
        "America/Porto_Velho": "RO",
        "America/Rio_Branco": "AC",
        "America/Sao_Paulo": "AL AP BA CE DF ES GO MA MG PA PB PE PI PR RJ RN RS SC SE SP TO",
    },
    "CA": {
        "America/Edmonton": "AB NT",
        "America/Halifax": "NS PE",
        "America/Moncton": "NB",
        "America/Regina": "SK",
        "America/Whitehorse": "YT",
        "America/Winnipeg": "MB",
    },
    "CL": {"America/Santiago": "AN AP AR AT BI CO LI LL LR ML NB RM TA"},
    "ES": {
        "Atlantic/Canary": "CN",
        "Europe/Madrid": "AN AR AS CB CE CL CM CT EX GA IB MC MD ML NC PV RI VC Barcelona",
    },
    "FR": {
        "America/Cayenne": "973 GF",
        "America/Guadeloupe": "971 GP",
        "America/Marigot": "MF",
        "America/Martinique": "972 MQ",
        "America/Miquelon": "PM",
        "America/St_Barthelemy": "BL",
        "Europe/Paris": "57 6AE",
        "Indian/Mayotte": "976 YT",
        "Indian/Reunion": "974 RE",
        "Pacific/Noumea": "NC",
        "Pacific/Wallis": "WF",
    },
    "NZ": {
        "Pacific/Auckland": "AUK BOP CAN GIS HKB MBH MWT NSN NTL OTA STL TAS TKI WGN WKO WTC",
        "Pacific/Chatham": "CIT",
    },
    "PT": {
        "Atlantic/Azores": "20",
        "Atlantic/Madeira": "30",
        "Europe/Lisbon": "01 02 03 04 05 06 07 08 09 10 11 12 13 14 15 16 17 18",
    },
    "US": {
        "America/Chicago": "AL AR IA IL LA MN MO MS OK WI",
        "America/Denver": "CO MT NM UT WY",
        "America/Los_Angeles": "CA WA",
        "America/New_York": "CT DC DE GA MA MD ME NC NH NJ NY OH PA RI SC VA VT WV",
        "America/Puerto_Rico": "PR VI",
        "Pacific/Guam": "GU MP",
        "Pacific/Honolulu": "HI",
        "Pacific/Pago_Pago": "AS",
    },
}
"""The countries whose regions differ in time. A region that a border between zones divides is left out."""
_LEGAL_TIME = {"CN": "Asia/Shanghai", "UA": "Europe/Kyiv", "XK": "Europe/Belgrade"}
"""The zone database lists several zones for these, or none, but the law knows one time."""


@lru_cache(maxsize=256)
@cache
def zone_names() -> list[str]:
    """The zones that people may choose from. `localtime` would differ from one machine to the next."""
    return sorted(available_timezones() - {"localtime"})


def zone_of(code: str) -> str | None:
    country, _, region = code.partition("-")
    if region and country in _REGIONS:
        return next((zone for zone, names in _REGIONS[country].items() if region in names.split()), None)
    if country in _LEGAL_TIME:
        return _LEGAL_TIME[country]
    zones = _zones_by_country().get(country, [])
    return zones[0] if len({_offsets(zone) for zone in zones}) == 1 else None


@cache
def _zones_by_country() -> dict[str, list[str]]:
    zones: dict[str, list[str]] = {}
    for line in files("tzdata").joinpath("zoneinfo", "zone.tab").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            country, _, zone, *_ = line.split("\t")
            zones.setdefault(country, []).append(zone)
    return zones


def _offsets(name: str) -> tuple[timedelta | None, ...]:
    """A zone's offsets under today's rules, which are those that the database applies to a distant year."""
    zone, start = ZoneInfo(name), datetime(2099, 1, 1, tzinfo=UTC)
    return tuple((start + timedelta(days)).astimezone(zone).utcoffset() for days in range(365))
