"""Tells whether the database is still the one that was worked on, or a copy of an earlier state.

One row says where the database was last known to be. A backup takes that row along, and so contradicts it.
On SQLite a marker file beside the database also says how far its history had got, which shows a backup that
was restored in place.
"""

import logging
import math
import os
import secrets
import time
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from django.core import mail
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections, transaction

from workflow_engine.hosting import command_line
from workflow_engine.store.base import RestoreDetector
from workflow_engine.store.database import sql
from workflow_engine.store.models import Identity, Instance

logger = logging.getLogger("interlock.worker")

RECHECK = 0.5
"""Seconds for which a process relies on its last check."""
OLDER = "it is older than the marker file beside it, or that file is missing"
UNFINISHED = "fencing it has begun, and has not come to its end"

_SIGNS = {
    "cluster": "it is on another PostgreSQL cluster",
    "database": "it is another database than it was",
    "table": "its tables have been created anew",
    "row": "its rows have been loaded anew",
    "timeline": "PostgreSQL has recovered to a point in time, or a standby has taken over",
    "file": "it is another file than it was",
}
_LAST_ID = "SELECT coalesce(max(seq),0) FROM sqlite_sequence WHERE name='interlock_history'"
_DIGITS = 20
_refused: set[str] = set()
"""The queries that this PostgreSQL does not allow."""


class Epoch(NamedTuple):
    name: str
    is_first: bool
    """Cursors without an epoch's name, as format 1 gave them out, belong to the first epoch."""
    last_id: int
    """The highest id that a history row has ever had."""


def epoch() -> Epoch:
    sequence = "SELECT pg_sequence_last_value(pg_get_serial_sequence('interlock_history','id'))"
    [(name, is_first, last_id)] = sql.query(
        f"SELECT epoch,first_epoch,({sequence if sql.is_postgres() else _LAST_ID}) "
        "FROM (SELECT 1) one LEFT JOIN interlock_identity ON true"
    )
    return Epoch(name or "", name is None or bool(is_first), last_id or 0)


class DatabaseRestoreDetector(RestoreDetector):
    def __init__(self) -> None:
        self._checked_at = -math.inf
        self._sign: str | None = None

    def pending(self) -> str | None:
        if time.monotonic() - self._checked_at >= RECHECK:
            self._sign, self._checked_at = sign_of_restore(), time.monotonic()
        if not self._sign:
            return None
        command = command_line("restored")
        return (
            f"The database seems to have been restored from a backup: {self._sign}. Work could repeat what "
            f"was done since, so none is done until you run `{command}`. If it was only moved or has failed "
            f"over, and has lost no commit, run `{command} --nothing-lost`."
        )

    def clear_cache(self) -> None:
        self._checked_at = -math.inf

    def record_commit(self) -> None:
        if not sql.is_postgres() and not _is_exempt():
            transaction.on_commit(self._advance_marker, robust=True)

    def _advance_marker(self) -> None:
        if not _Marker().advance():
            self.clear_cache()

    def last(self) -> datetime | None:
        return Identity.objects.values_list("restored_at", flat=True).first()


def _is_exempt() -> bool:
    """Tests are exempt, since they copy and empty databases. Django's test runner sets `mail.outbox`."""
    database = sql.database()
    return hasattr(mail, "outbox") or (database.vendor == "sqlite" and database.is_in_memory_db())


def sign_of_restore() -> str | None:
    """What suggests a restore, if anything does. The first check records where the database is."""
    if _is_exempt():
        return None
    row = Identity.objects.first() or _adopt()
    if row.pending:
        return row.pending
    place = _place()
    for name, sign in _SIGNS.items():
        if name in place and row.place.get(name, place[name]) != place[name]:
            # Unless the command has committed between the two reads.
            return sign if Identity.objects.get().place == row.place else sign_of_restore()
    return None if sql.is_postgres() or _Marker().advance() else OLDER


def _adopt() -> Identity:
    with transaction.atomic():
        row, created = Identity.objects.get_or_create(pk=1, defaults={"epoch": _new_epoch()})
        if created:
            # A backup from before there was such a row, put in the place of the database that it was made of.
            if not sql.is_postgres() and Instance.objects.exists() and _Marker().is_ahead():
                row.pending = OLDER
            _record_place(row)
    return row


def adopt_if_used(using: str = DEFAULT_DB_ALIAS, **signal: Any) -> None:
    """Record the place after a migration, so that a backup from before the first worker is recognised."""
    if using != DEFAULT_DB_ALIAS or _is_exempt():
        return
    if Identity._meta.db_table in sql.database().introspection.table_names() and Instance.objects.exists():
        sign_of_restore()


def begin_restore() -> None:
    """Stop all work until `accept`, whether or not a process has noticed the restore."""
    Identity.objects.update_or_create(pk=1, defaults={"pending": UNFINISHED})


def has_changed_cluster() -> bool:
    known = Identity.objects.values_list("place", flat=True).first() or {}
    return sql.is_postgres() and known.get("cluster", "") != _place().get("cluster")


def accept(*, new_epoch: bool, restored_at: datetime | None = None) -> None:
    """Record that this database, where it is now, is the right one."""
    with transaction.atomic():
        row, _ = Identity.objects.get_or_create(pk=1, defaults={"epoch": _new_epoch()})
        row.pending, row.restored_at = "", restored_at or row.restored_at
        if new_epoch:
            row.epoch, row.first_epoch = _new_epoch(), False
        _record_place(row)


def accept_copy() -> None:
    """Accept rows that were copied from another database on purpose. A pending restore stays pending."""
    if row := Identity.objects.first():
        with transaction.atomic():
            _record_place(row)


def _new_epoch() -> str:
    return secrets.token_hex(4)


def _record_place(row: Identity) -> None:
    """Call it in an atomic block, so that both writes leave the same transaction number on the row."""
    row.save()
    row.place = _place()
    row.save()
    if not sql.is_postgres() and not _is_exempt():
        _Marker().create()


def _place() -> dict[str, str]:
    if not sql.is_postgres():
        return {} if _is_exempt() else {"file": str(Path(sql.database().settings_dict["NAME"]).stat().st_ino)}
    place: dict[str, str] = {}
    oid = "(SELECT oid FROM pg_database WHERE datname=current_database())::text"
    for names, text in (
        (("database", "table", "row"), f"SELECT {oid},tableoid::text,xmin::text FROM interlock_identity"),
        (("cluster",), "SELECT system_identifier::text FROM pg_control_system()"),
        (("timeline",), "SELECT left(pg_walfile_name(pg_current_wal_lsn()),8)"),
    ):
        if text not in _refused:
            place.update(zip(names, _query_if_allowed(text), strict=False))
    return place


def _query_if_allowed(text: str) -> tuple[str, ...]:
    """Some hosted services withhold a function, and a standby has no timeline of its own to write on."""
    try:
        with transaction.atomic():
            return next(iter(sql.query(text)), ())
    except DatabaseError as error:
        state = getattr(error.__cause__, "sqlstate", None)
        if state not in ("42501", "42883", "0A000", "55000"):
            raise
        if state != "55000" or not sql.query("SELECT pg_is_in_recovery()")[0][0]:
            logger.warning("Fewer restores can be detected, because PostgreSQL says: %s", error)
            _refused.add(text)
        return ()


class _Marker:
    """A file with the id of the last history row, and the time of the database's first migration."""

    def __init__(self) -> None:
        self._path = Path(f"{sql.database().settings_dict['NAME']}.marker")

    def create(self) -> None:
        self._path.touch()
        with self._path.open("r+") as file:  # never empty meanwhile, since others read it
            file.write(f"{sql.query(_LAST_ID)[0][0]:0{_DIGITS}} {_first_migrated_at()}\n")
            file.truncate()
            file.flush()
            os.fsync(file.fileno())

    def is_ahead(self) -> bool:
        with suppress(FileNotFoundError, ValueError):
            reached, first_migrated_at = self._path.read_text().strip().split(" ", 1)
            return first_migrated_at == _first_migrated_at() and int(reached) > sql.query(_LAST_ID)[0][0]
        return False

    def advance(self) -> bool:
        """Bring the marker up to date. If the database is behind it, remove it for good and return False."""
        try:
            with self._path.open("r+b", buffering=0) as file:
                # In this order the marker is never ahead of a database that has lost nothing.
                reached, last_id = int(file.read(_DIGITS)), sql.query(_LAST_ID)[0][0]
                if reached < last_id and not sql.database().in_atomic_block:
                    file.seek(0)
                    file.write(b"%0*d" % (_DIGITS, last_id))
        except (FileNotFoundError, ValueError):
            return False
        except PermissionError as error:
            logger.warning("Fewer restores can be detected: %s", error)
            return True
        if reached > last_id and reached > _last_committed_id():
            self._path.unlink(missing_ok=True)
            return False
        return True


def _first_migrated_at() -> str:
    return str(sql.query("SELECT min(applied) FROM django_migrations WHERE app='interlock'")[0][0])


def _last_committed_id() -> int:
    """It uses a connection of its own, because the caller's transaction may see an earlier moment."""
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as other, other.cursor() as cursor:
        cursor.execute(_LAST_ID)
        return int(cursor.fetchone()[0])
