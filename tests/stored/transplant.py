"""Makes the PostgreSQL database in DATABASE_URL what an earlier release would have left of a SQLite file."""

import sqlite3
import sys
from contextlib import closing

import django
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor


def transplant(stored):
    applied = stored.execute("SELECT app, name FROM django_migrations ORDER BY id").fetchall()
    state = MigrationExecutor(connection).migrate(list(dict(applied).items()))
    models = state.apps.get_models(include_auto_created=True)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in models:
            table, fields = model._meta.db_table, model._meta.concrete_fields
            columns = ",".join(f'"{field.column}"' for field in fields)
            # PostgreSQL reads any type from text, and SQLite's times are in UTC as the connection is.
            marks = ",".join(f"%s::text::{field.cast_db_type(connection)}" for field in fields)
            rows = stored.execute(f"SELECT {columns} FROM {table}").fetchall()
            cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


if __name__ == "__main__":
    django.setup()
    with closing(sqlite3.connect(sys.argv[1])) as database:
        transplant(database)
