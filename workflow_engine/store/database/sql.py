"""The cursor. The engine's own reads and writes pass here, because the ORM would double their cost."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

Statement = tuple[str, Sequence[Sequence[Any]]]
"""SQL, and the parameters of each run of it."""


def database() -> Any:
    return connections[DEFAULT_DB_ALIAS]


def is_postgres() -> bool:
    return bool(database().vendor == "postgresql")


def query(text: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    with database().cursor() as cursor:
        cursor.execute(text, parameters)
        rows: list[tuple[Any, ...]] = cursor.fetchall()
        return rows


def write(statements: Sequence[Statement]) -> None:
    with database().cursor() as cursor:
        for text, runs in statements:
            if len(runs) == 1:
                cursor.execute(text, runs[0])
            elif runs:
                cursor.executemany(text, runs)


def marks(values: Collection[Any]) -> str:
    return ",".join(["%s"] * len(values))


def adapt(moment: datetime | None) -> Any:
    return database().ops.adapt_datetimefield_value(moment)


def aware(moment: datetime | str) -> datetime:
    """SQLite hands times back without a zone, and as text where they are computed."""
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return (moment if moment.tzinfo else moment.replace(tzinfo=database().timezone)).astimezone(UTC)
