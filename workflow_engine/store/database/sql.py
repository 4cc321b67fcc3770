"""The cursor. The engine's own reads and writes pass here, because the ORM would double their cost."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import lru_cache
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


def head(text: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    """The first rows of a queue, which must be read along its index.

    A queue is empty whenever PostgreSQL takes its statistics, so the planner would sort all of a backlog.
    """
    connection = database()
    if connection.vendor != "postgresql" or connection.in_atomic_block:
        return query(text, parameters)
    with connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL enable_sort=off;{connection.ops.compose_sql(text, parameters)}")
        if cursor.description is None:
            cursor.nextset()
        rows: list[tuple[Any, ...]] = cursor.fetchall()
        return rows


def write(statements: Sequence[Statement]) -> None:
    connection = database()
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # All in one exchange with the server, which only takes that without parameters.
            quote = connection.ops.compose_sql
            if script := ";".join(quote(text, values) for text, runs in statements for values in runs):
                cursor.execute(script)
            return
        for text, runs in statements:
            if runs:
                cursor.executemany(text, runs)


def marks(values: Collection[Any]) -> str:
    return ",".join(["%s"] * len(values))


@lru_cache(1024)
def adapt(moment: datetime | None) -> str | None:
    return None if moment is None else str(database().ops.adapt_datetimefield_value(moment))


def aware(moment: datetime | str) -> datetime:
    """SQLite hands times back without a zone, and as text where they are computed."""
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return (moment if moment.tzinfo else moment.replace(tzinfo=database().timezone)).astimezone(UTC)
