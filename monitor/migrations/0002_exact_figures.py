"""Durations are kept exactly, and days by the hour, so that they can be added up in any time zone."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import migrations, models

COLUMNS = ("started", "completed", "stopped")
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
MOST_DURATIONS = 256

Counts = Counter[Any]
"""By the name of a column, and by a duration in microseconds."""
Day = tuple[str, datetime]
"""A process, and a day of UTC."""


def floor(moment: datetime, minutes: int) -> datetime:
    since_midnight = (moment.hour * 60 + moment.minute) // minutes * minutes
    return moment.replace(hour=since_midnight // 60, minute=since_midnight % 60, second=0, microsecond=0)


def carried(row: Any) -> Counts:
    """Its durations were steps of a logarithmic scale, eight for each doubling of a millisecond."""
    counts: Counts = Counter({column: getattr(row, column) for column in COLUMNS})
    counts.update({round(1000 * 2 ** (int(step) / 8)): number for step, number in row.durations.items()})
    return counts


def recounted(instances: Any, since: datetime) -> dict[Day, dict[datetime, Counts]]:
    """Each day by the minute."""
    days: dict[Day, dict[datetime, Counts]] = defaultdict(lambda: defaultdict(Counter))
    recent = instances.filter(models.Q(started_at__gte=since) | models.Q(ended_at__gte=since))
    for process, state, *moments in recent.values_list(
        "definition_id", "state", "started_at", "ended_at"
    ).iterator():
        started, ended = (moment and moment.astimezone(UTC) for moment in moments)
        if started:
            days[process, floor(started, 1440)][floor(started, 1)]["started"] += 1
        if ended:
            counts = days[process, floor(ended, 1440)][floor(ended, 1)]
            counts["completed" if state == "completed" else "stopped"] += 1
            if started and state == "completed":
                counts[(ended - started) // timedelta(microseconds=1)] += 1
    return days


def convert_periods(apps: Any, schema_editor: Any) -> None:
    """A day is counted again if all its instances are still there. Otherwise its figures are carried over."""
    periods = apps.get_model("interlock_monitor", "Period").objects
    old: dict[Day, dict[tuple[str, datetime], Counts]] = defaultdict(dict)
    for row in periods.exclude(definition_id=""):
        start = row.start.astimezone(UTC)
        old[row.definition_id, floor(start, 1440)][row.unit, start] = carried(row)
    if not old:
        return
    newest = max(start for rows in old.values() for _, start in rows)
    days = recounted(apps.get_model("interlock", "Instance").objects, min(day for _, day in old))
    new: dict[tuple[str, str, datetime], Counts] = defaultdict(Counter)
    rounded = set()

    def add(process: str, moment: datetime, counts: Counts, units: Iterable[str], exact: bool) -> None:
        for unit in units:
            for owner in (process, ""):
                key = unit, owner, floor(moment, {"minute": 1, "quarter": 15, "hour": 60}[unit])
                new[key].update(counts)
                if not exact and counts["completed"]:
                    rounded.add(key)

    for (process, day), rows in old.items():
        whole, minutes = rows.pop(("day", day), Counter()), days[process, day]
        again = Counter({column: sum(it[column] for it in minutes.values()) for column in COLUMNS})
        durations = {key for counts in minutes.values() for key in counts}
        if all(again[column] == whole[column] for column in COLUMNS):
            exact = len(durations) <= MOST_DURATIONS
            for minute, counts in minutes.items():
                units = ("quarter", "hour", "minute") if minute > newest - HOUR else ("quarter", "hour")
                add(process, minute, counts if exact else shortened(counts), units, exact)
            continue
        for (unit, start), counts in rows.items():
            add(process, start, counts, ("quarter", "hour") if unit == "hour" else (unit,), False)
            whole -= counts if unit == "hour" else Counter()
        # Hours were kept for a day. What is older goes to noon, which is on that day in most zones.
        if +whole:
            add(process, max(min(day + DAY / 2, newest - DAY), day), whole, ("quarter", "hour"), False)

    periods.all().delete()
    periods.bulk_create(
        periods.model(
            unit=key[0],
            definition_id=key[1],
            start=key[2],
            **{column: counts.pop(column, 0) for column in COLUMNS},
            durations={str(duration): number for duration, number in counts.items()},
            rounded=key in rounded,
        )
        for key, counts in new.items()
    )


def shortened(counts: Counts) -> Counts:
    """With durations of three digits."""
    found: Counts = Counter()
    for key, number in counts.items():
        found[key if key in COLUMNS else int(float(f"{key:.3g}"))] += number
    return found


def outdate_shares(apps: Any, schema_editor: Any) -> None:
    """Live instances count in more tallies than they did, and causes are told apart more finely."""
    live = models.Q(instance__ended_at=None) | models.Q(instance__attention=True)
    apps.get_model("interlock_monitor", "Share").objects.filter(live, instance__isnull=False).update(
        outdated=True
    )


class Migration(migrations.Migration):
    dependencies = [("interlock_monitor", "0001_initial")]

    operations = [
        migrations.AddField("period", "rounded", models.BooleanField(default=False)),
        migrations.AddField("share", "outdated", models.BooleanField(db_default=False)),
        migrations.AddIndex(
            "share",
            models.Index(
                fields=["serial"], condition=models.Q(outdated=True), name="interlock_share_outdated"
            ),
        ),
        migrations.RunPython(convert_periods, migrations.RunPython.noop),
        migrations.RunPython(outdate_shares, migrations.RunPython.noop),
    ]
