"""Runs the engine's own SQL. It bypasses the ORM, which would double the cost of a step."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, cast

from django.db import DEFAULT_DB_ALIAS, connections

if TYPE_CHECKING:
    from sqlite3 import Connection

Statement = tuple[str, Sequence[Sequence[Any]]]
"""SQL, and the parameters of each run of it."""


def database() -> Any:
    return connections[DEFAULT_DB_ALIAS]


@cache
def is_postgres() -> bool:
    return bool(database().vendor == "postgresql")


def query(text: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    connection = database()
    if bare := _raw_connection(connection):
        with connection.wrap_database_errors:
            return bare.execute(text.replace("%s", "?"), parameters).fetchall()
    with connection.cursor() as cursor:
        cursor.execute(text, parameters)
        rows: list[tuple[Any, ...]] = cursor.fetchall()
        return rows


def _raw_connection(connection: Any) -> "Connection | None":
    """SQLite's own connection, unless queries are being watched. It is faster than Django's cursor."""
    if is_postgres() or connection.execute_wrappers or connection.queries_logged:
        return None
    connection.ensure_connection()
    connection.validate_no_broken_transaction()
    return cast("Connection", connection.connection)


def query_queue(text: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    """The first rows of a queue, which must be read along its index.

    A queue is empty whenever PostgreSQL takes its statistics, so the planner would sort all of a backlog.
    """
    connection = database()
    if not is_postgres() or connection.in_atomic_block:
        return query(text, parameters)
    with connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL enable_sort=off;{connection.ops.compose_sql(text, parameters)}")
        if cursor.description is None:
            cursor.nextset()
        rows: list[tuple[Any, ...]] = cursor.fetchall()
        return rows


def write(statements: Sequence[Statement]) -> None:
    connection = database()
    if bare := _raw_connection(connection):
        with connection.wrap_database_errors:
            for text, runs in statements:
                bare.executemany(text.replace("%s", "?"), runs)
        return
    with connection.cursor() as cursor:
        if is_postgres():
            # All in one exchange with the server, which only takes that without parameters.
            quote = connection.ops.compose_sql
            if script := ";".join(quote(text, values) for text, runs in statements for values in runs):
                cursor.execute(script)
            return
        for text, runs in statements:
            if runs:
                cursor.executemany(text, runs)


def error_code(error: BaseException) -> str:
    """PostgreSQL's SQLSTATE, which psycopg2 calls `pgcode`. Empty if there is none."""
    cause = error.__cause__
    return getattr(cause, "sqlstate", None) or getattr(cause, "pgcode", None) or ""


def marks(values: Collection[Any]) -> str:
    return ",".join(["%s"] * len(values))


@lru_cache(1024)
def adapt(moment: datetime | None) -> str | None:
    return None if moment is None else str(database().ops.adapt_datetimefield_value(moment))


@lru_cache(1024)
def aware(moment: datetime | str) -> datetime:
    """Convert a time from the database to UTC. SQLite gives times without a zone, or even as text."""
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return (moment if moment.tzinfo else moment.replace(tzinfo=database().timezone)).astimezone(UTC)
