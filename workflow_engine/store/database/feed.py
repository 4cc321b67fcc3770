"""All instances' history as one stream, to be read from a cursor.

On PostgreSQL a row can commit after one with a higher id, so `id > cursor` would skip it. A cursor therefore
also says which transactions had not committed when it was made. Their rows are read when they arrive, and
nothing waits for them meanwhile: a long transaction does not stall the feed.

A restore cuts history, and its ids are given out again. So a cursor ends with the database's epoch, and one
of another epoch is refused.
"""

from typing import Any, NamedTuple, Self

from workflow_engine.errors import CursorExpired, InvalidInput
from workflow_engine.store.base import HistoryEntry
from workflow_engine.store.database import identity, sizes, sql
from workflow_engine.store.history import entry
from workflow_engine.store.parts import Part

START = "0"
PAGE = 500

_ROWS = "SELECT h.id,i.id,{} FROM {} h CROSS JOIN interlock_instance i WHERE i.serial=h.instance_id"
_NEW = "SELECT * FROM interlock_history WHERE id>%s ORDER BY id LIMIT %s"
_UNSEEN = "xact<>%s AND (xact=ANY(%s::bigint[]) OR xact>=%s)"
_LATE = (
    "SELECT * FROM interlock_history WHERE id<=%s AND xact<>%s AND (xact=ANY(%s::bigint[]) "
    "OR xact>=%s AND xact<pg_snapshot_xmax(pg_current_snapshot())::text::bigint)"
)
_COLUMNS = "i.serial,i.definition_id,i.definition_version,h.number,h.at,h.actor,"
_EPOCH = "-"
_MIDWAY = "_"
"""A page that ends among late rows adds to its cursor the last id that it gave, and its own snapshot."""
_SNAPSHOT = "pg_current_snapshot()::text,pg_current_xact_id_if_assigned()::text"


class Entry(NamedTuple):
    instance_id: str
    serial: int
    definition_id: str
    definition_version: int
    transition: HistoryEntry


class _Position(NamedTuple):
    last_id: int
    horizon: int = 0
    """No transaction with this id or a higher one had committed."""
    own: int = 0
    """The reader's transaction, whose rows it could see."""
    running: tuple[int, ...] = ()

    @classmethod
    def at(cls, last_id: int, snapshot: str, own: str | None) -> Self:
        _, horizon, running = snapshot.split(":")
        return cls(last_id, int(horizon), int(own or 0), tuple(map(int, filter(None, running.split(",")))))

    @property
    def unseen(self) -> list[Any]:
        return [self.own, list(self.running), self.horizon]

    @classmethod
    def parse(cls, cursor: str) -> Self:
        parts = cursor.split(".")
        if not all(part.isascii() and part.isdigit() and len(part) < 19 for part in parts):
            raise InvalidInput("That is not a cursor of the event feed.")
        last_id, horizon, own = map(int, [*parts, "0", "0"][:3])
        return cls(last_id, horizon, own, tuple(map(int, parts[3:])))

    def __str__(self) -> str:
        return ".".join(map(str, (*self[:3], *self.running) if self.horizon else self[:1]))


def head() -> str:
    """The cursor after all that has committed so far."""
    last = "SELECT coalesce(max(id),0){} FROM interlock_history"
    epoch = identity.epoch()
    if sql.is_postgres():
        return _in_epoch(_Position.at(*sql.query(last.format(f",{_SNAPSHOT}"))[0]), epoch)
    return _in_epoch(sql.query(last.format(""))[0][0], epoch)


def read(cursor: str = START, limit: int = PAGE) -> tuple[Part[Entry], str]:
    """The next transitions, and the cursor after them. Each comes once, and an instance's come in order.

    Those that committed late come on top of `limit`, but not on top of the bytes of a page.
    """
    rows, cursor = _checked_after(cursor, _COLUMNS + sizes.clipped("h.events", "h.id"), limit)
    return rows.map(_entry), cursor


def changed(cursor: str, limit: int = 20 * PAGE) -> tuple[set[str], str]:
    """Like `read`, but it returns only the ids of the instances."""
    rows, cursor = _checked_after(cursor, "''", limit)
    return {row[1] for row in rows}, cursor


def serials_after(cursor: str, limit: int) -> tuple[Part[int], str]:
    """The instance of each next transition, from a cursor that is kept in this database."""
    try:
        rows, cursor = _checked_after(cursor, "i.serial,''", limit)
    except CursorExpired:
        rows, cursor = _checked_after(renewed(cursor), "i.serial,''", limit)
    return rows.map(lambda row: row[2]), cursor


def late(cursor: str) -> list[Entry]:
    """The entries that a cursor passed over because they had not committed, even on another cluster."""
    was, *midway = _positions(cursor)
    if not (sql.is_postgres() and was.horizon):
        return []
    text, values = f" AND h.id<=%s AND {_UNSEEN}", [was.last_id, *was.unseen]
    if midway:
        text, values = f"{text} AND (h.id>%s OR {_UNSEEN})", [*values, midway[0].last_id, *midway[0].unseen]
    select = _ROWS.format(f"{_COLUMNS}h.events", "interlock_history")
    return list(map(_entry, sql.query(f"{select}{text} ORDER BY h.id", values)))


def renewed(cursor: str) -> str:
    """Bring into the present epoch a cursor that is kept in this database, and was restored with it."""
    epoch = identity.epoch()
    return _in_epoch(min(_positions(cursor)[0].last_id, epoch.last_id), epoch)


def _positions(cursor: str) -> list[_Position]:
    return list(map(_Position.parse, cursor.partition(_EPOCH)[0].split(_MIDWAY, 1)))


def _in_epoch(position: object, epoch: identity.Epoch) -> str:
    return f"{position}{_EPOCH}{epoch.name}" if epoch.name else str(position)


def _checked_after(cursor: str, columns: str, limit: int) -> tuple[Part[tuple[Any, ...]], str]:
    positions, name, epoch = _positions(cursor), cursor.partition(_EPOCH)[2], identity.epoch()
    is_ours = name == epoch.name if name else epoch.is_first or cursor == START
    if not is_ours or positions[0].last_id > epoch.last_id:
        raise CursorExpired(
            "That cursor is from another history: the database was restored or moved. Read from 0 or now."
        )
    rows, position = _after(positions[0], positions[1:], columns, limit)
    return rows, _in_epoch(position, epoch)


def _after(
    was: _Position, midway: list[_Position], columns: str, limit: int
) -> tuple[Part[tuple[Any, ...]], str]:
    if not sql.is_postgres():
        text = _ROWS.format(columns, "interlock_history") + " AND h.id>%s ORDER BY h.id LIMIT %s"
        rows = sizes.query(text, [was.last_id, limit])
        rows.more |= len(rows) >= limit
        return rows, str(rows[-1][0] if rows else was.last_id)
    source, values = _NEW, [was.last_id, limit]
    if midway:
        source = f"{_LATE} AND id>%s AND NOT ({_UNSEEN})"
        values = [was.last_id, *was.unseen, midway[0].last_id, *midway[0].unseen]
    elif was.horizon:
        source, values = f"({_NEW}) UNION ALL ({_LATE})", [*values, was.last_id, *was.unseen]
    # One statement, so that the rows and the snapshot agree.
    found = sql.query(
        f"SELECT {_SNAPSHOT},r.* FROM (SELECT) one LEFT JOIN ({_ROWS.format(columns, f'({source})')}) r "
        "ON true ORDER BY 3",
        values,
    )
    rows = Part(row[2:] for row in found if row[-1] is not None)
    left = [row[2] for row in found[len(rows) :] if row[2]]
    rows.more = bool(left or midway) or len(rows) >= limit
    now = midway[0] if midway else _Position.at(0, *found[0][:2])
    if left and left[0] <= was.last_id:
        return rows, f"{was}{_MIDWAY}{now._replace(last_id=rows[-1][0])}"
    return rows, str(now._replace(last_id=max(was.last_id, rows[-1][0] if rows else 0)))


def _entry(row: tuple[Any, ...]) -> Entry:
    _, instance_id, serial, definition, version, last, at, actor, text = row
    return Entry(instance_id, serial, definition, version, entry(last, sql.aware(at), actor, text))
