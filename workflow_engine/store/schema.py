"""Brings the stand-alone site's database up to date, one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from workflow_engine.errors import WorkflowError

ADVISORY_LOCK = int.from_bytes(b"interlck")


def migrate() -> None:
    try:
        with _alone():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    except DatabaseError as error:
        raise WorkflowError(f"Cannot use the database {connection.settings_dict['NAME']}: {error}") from error


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        # Taken before connecting: switching a new file to WAL does not wait for other connections.
        with FileLock(f"{connection.settings_dict['NAME']}.lock"):
            yield
        return
    # A connection of its own: unlike the pool it says at once why it cannot connect, and closing it unlocks.
    with connection.wrap_database_errors:
        holder = connection.Database.connect(**connection.get_connection_params(), autocommit=True)  # type: ignore[attr-defined]
    with holder:
        holder.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        yield
