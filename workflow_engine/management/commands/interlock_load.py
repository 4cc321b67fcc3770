from argparse import ArgumentParser
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.files.storage import FileSystemStorage
from django.core.management.base import CommandError
from django.core.management.color import no_style
from django.db import DatabaseError, connection, connections, transaction
from django.db.migrations.recorder import MigrationRecorder

from workflow_engine.management.base import InterlockCommand
from workflow_engine.text import counted

SOURCE = "interlock_source"
ROWS = 500


class _Uploads(NamedTuple):
    present: int
    missing: int


class Command(InterlockCommand):
    help = "Copy a SQLite database into this one, which must be new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="such as interlock.sqlite3")
        parser.add_argument(
            "--files", type=Path, metavar="DIR", help="where its uploads are; default: `files` beside FILE"
        )

    def handle(self, *, file: Path, files: Path | None, **options: Any) -> None:
        from workflow_engine.store.database import identity
        from workflow_engine.store.models import Deployment, Instance

        if Deployment.objects.exists() or get_user_model()._default_manager.exists():
            raise CommandError("This database has users or definitions. Name an empty one in DATABASE_URL.")
        file.stat()  # SQLite would create it
        settings = {"ENGINE": "django.db.backends.sqlite3", "NAME": file}
        connections.settings[SOURCE] = connections.configure_settings({"default": settings})["default"]
        try:
            with transaction.atomic(SOURCE), transaction.atomic():
                _copy(file)
                uploads = _copy_files(files or file.parent / "files", may_lack=files is not None)
                identity.accept_copy()
        except DatabaseError as error:
            raise CommandError(f"{file}: {error}. Nothing was copied.") from error
        finally:
            connections[SOURCE].close()
            del connections[SOURCE], connections.settings[SOURCE]
        copied = Instance.objects.count()
        pronoun = "it" if copied == 1 else "them"
        self.stdout.write(f"Copied {counted(copied, 'instance')}, with all that belongs to {pronoun}.")
        if uploads.present:
            self.stdout.write(f"The storage has the content of {counted(uploads.present, 'file')}.")
        if uploads.missing:
            self.stdout.write(
                f"It lacks that of {counted(uploads.missing, 'file')}, which the folder lacks too."
            )


def _copy_files(folder: Path, *, may_lack: bool) -> _Uploads:
    """What the storage has already is left alone, so it may be the folder itself."""
    from workflow_engine.store.database import files

    source, rows = FileSystemStorage(folder), list(files.present())
    wanted = [row for row in rows if not files.storage().exists(row.key)]
    available = [row for row in wanted if source.exists(row.key)]
    missing = len(wanted) - len(available)
    if missing and not may_lack:
        raise CommandError(
            f"{folder} lacks the content of {counted(missing, 'file')}. Nothing was copied. "
            "Name the right folder with --files; what that one lacks is left out."
        )
    for row in available:
        with source.open(row.key) as content:
            row.key = files.storage().save(row.key, content)
        row.save(update_fields=["key"])
    return _Uploads(len(rows) - missing, missing)


def _copy(file: Path) -> None:
    theirs = MigrationRecorder(connections[SOURCE]).applied_migrations()
    if theirs.keys() != MigrationRecorder(connection).applied_migrations().keys():
        raise CommandError(f"{file} is not of this version of Interlock. Start this version on it first.")
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    with connection.cursor() as cursor:
        for model in models:
            # Migrating has made groups, permissions and content types, perhaps with other ids.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in models:
            fields = model._meta.concrete_fields
            columns = ",".join(connection.ops.quote_name(field.column or "") for field in fields)
            table = connection.ops.quote_name(model._meta.db_table)
            insert = f"INSERT INTO {table} ({columns}) VALUES ({','.join(['%s'] * len(fields))})"
            # Not through save() or bulk_create(), which would stamp today's date on some fields.
            rows = model._base_manager.using(SOURCE).values_list(*(field.attname for field in fields))
            pairs = (zip(fields, row, strict=True) for row in rows.iterator())
            values = ([field.get_db_prep_save(value, connection) for field, value in row] for row in pairs)
            while part := list(islice(values, ROWS)):
                cursor.executemany(insert, part)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
