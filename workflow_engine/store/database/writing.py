"""Writes many rows with a statement per table.

SQLite runs a prepared statement for each row. PostgreSQL gets a table's rows as one JSON document, because
there the cost is in the exchanges with the server and in the driver's handling of parameters.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from workflow_engine.store.codec import to_json
from workflow_engine.store.database import sql

Row = Sequence[Any]


class Writer:
    def __init__(self, table: str, columns: Sequence[str], key: Sequence[str], **on_postgres: str) -> None:
        """A row starts with its key. `on_postgres` gives further columns an expression."""
        self.columns = columns
        names = ",".join(f'"{name}"' for name in columns)
        others = [f'"{name}"' for name in columns[len(key) :]]
        self._key_length = len(key)
        where = " AND ".join(f"{name}=%s" for name in key)
        self.delete = f"DELETE FROM {table} WHERE {where}"
        self.update = f"UPDATE {table} SET {','.join(f'{name}=%s' for name in others)} WHERE {where}"
        self.insert = f"INSERT INTO {table} ({names}) VALUES ({sql.marks(columns)})"

        given = f"json_populate_recordset(NULL::{table},%s) g"
        self.insert_all = (
            f"INSERT INTO {table} ({','.join([names, *on_postgres])}) "
            f"SELECT {','.join([names, *on_postgres.values()])} FROM {given}"
        )
        # Each row is looked up by its whole key. Given a join, the planner would scan all of an instance's.
        match = " AND ".join(f"t.{name}=g.{name}" for name in key)
        located = f"WITH r AS (SELECT g.*,(SELECT ctid FROM {table} t WHERE {match}) AS place FROM {given})"
        there = "t.ctid=ANY(ARRAY(SELECT place FROM r))"
        assignments = ",".join(f"{name}=r.{name}" for name in others)
        self.delete_all = f"{located} DELETE FROM {table} t WHERE {there}"
        self.update_all = (
            f"{located} UPDATE {table} t SET {assignments} FROM r WHERE {there} AND t.ctid=r.place"
        )

    def key_last(self, row: Row) -> Row:
        return (*row[self._key_length :], *row[: self._key_length])

    def document(self, rows: list[Row]) -> str:
        return to_json([dict(zip(self.columns, row, strict=False)) for row in rows])


class Rows:
    def __init__(self) -> None:
        self.removed: dict[Writer, list[Row]] = defaultdict(list)
        self.changed: dict[Writer, list[Row]] = defaultdict(list)
        self.added: dict[Writer, list[Row]] = defaultdict(list)

    def write(self) -> None:
        """Removals come before changes and those before additions, as the unique indexes need."""
        removed, changed, added = self.removed.items(), self.changed.items(), self.added.items()
        statements: list[sql.Statement]
        if sql.is_postgres():
            statements = [(w.delete_all, [[w.document(rows)]]) for w, rows in removed]
            statements += [(w.update_all, [[w.document(rows)]]) for w, rows in changed]
            statements += [(w.insert_all, [[w.document(rows)]]) for w, rows in added]
        else:
            statements = [(w.delete, rows) for w, rows in removed]
            statements += [(w.update, list(map(w.key_last, rows))) for w, rows in changed]
            statements += [(w.insert, rows) for w, rows in added]
        sql.write(statements)
