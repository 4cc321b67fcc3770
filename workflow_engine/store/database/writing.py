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
        # Given a join alone, the planner would scan a table that it takes for small.
        match = " AND ".join(
            [*(f"t.{name}=g.{name}" for name in key), *(f"t.{name}=ANY(%s)" for name in key)]
        )
        self.delete_all = f"DELETE FROM {table} t USING {given} WHERE {match}"
        assignments = ",".join(f"{name}=g.{name}" for name in others)
        self.update_all = f"UPDATE {table} t SET {assignments} FROM {given} WHERE {match}"
        self.insert_all = (
            f"INSERT INTO {table} ({','.join([names, *on_postgres])}) "
            f"SELECT {','.join([names, *on_postgres.values()])} FROM {given}"
        )

    def key_last(self, row: Row) -> Row:
        return (*row[self._key_length :], *row[: self._key_length])

    def document(self, rows: list[Row]) -> str:
        return to_json([dict(zip(self.columns, row, strict=False)) for row in rows])

    def keys(self, rows: list[Row]) -> list[list[Any]]:
        return [list({row[at] for row in rows}) for at in range(self._key_length)]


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
            statements = [(w.delete_all, [[w.document(rows), *w.keys(rows)]]) for w, rows in removed]
            statements += [(w.update_all, [[w.document(rows), *w.keys(rows)]]) for w, rows in changed]
            statements += [(w.insert_all, [[w.document(rows)]]) for w, rows in added]
        else:
            statements = [(w.delete, rows) for w, rows in removed]
            statements += [(w.update, list(map(w.key_last, rows))) for w, rows in changed]
            statements += [(w.insert, rows) for w, rows in added]
        sql.write(statements)
