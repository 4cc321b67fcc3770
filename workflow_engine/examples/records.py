"""A record service on loopback, which can be told to go wrong in the ways that real ones do.

GET /records/ID                    the record; one that was never written is `open`
GET /checks/ID?status=S            whether the id names one record, and the status is allowed
PUT /records/ID {status}           writes it, and notes the Idempotency-Key header as `last_operation`
PUT /payments/ORDER {amount}       pays, each time that it is asked
GET /payments/ORDER                the statement: every payment for the order
"""

import json
import re
import sqlite3
import threading
from collections.abc import Collection
from enum import StrEnum
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

STATUSES = ("open", "active", "approved", "picked", "done", "closed", "archived")

_SCHEMA = """
CREATE TABLE IF NOT EXISTS writes (record TEXT, status TEXT, operation TEXT);
CREATE TABLE IF NOT EXISTS payments (record TEXT, amount TEXT, reference TEXT);
CREATE TABLE IF NOT EXISTS faults (record TEXT, request TEXT, fault TEXT);
"""


class Fault(StrEnum):
    LOSE_RESPONSE = "lose_response"
    """The request is carried out, and the connection closes without an answer."""
    LOSE_REQUEST = "lose_request"
    """Nothing is done, and the connection closes. To the caller it looks the same."""
    REFUSE = "refuse"
    """423 Locked: nothing is done, and the caller is told so."""
    UNAVAILABLE = "unavailable"
    """503, as from a proxy."""
    ERROR_AS_DATA = "error_as_data"
    """200, with an error in the body."""
    OVERWRITE = "overwrite"
    """The write succeeds, and another client writes straight after it."""


class RecordService:
    """Serves the records over HTTP. Several services, in several processes, can share one file."""

    def __init__(self, file: Path | str = ":memory:") -> None:
        self._database = sqlite3.connect(file, check_same_thread=False, isolation_level=None)
        self._database.executescript(_SCHEMA)
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Request)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.1,), name="records", daemon=True).start()

    def stop(self) -> None:
        self._server.shutdown()
        self._server.server_close()
        with self._lock:
            self._database.close()

    def plan(self, record_id: str, request: str, fault: Fault) -> None:
        """Makes the next `write` or `read` of a record fail. Each fault happens once, in order."""
        self._run("INSERT INTO faults VALUES (?, ?, ?)", record_id, request, fault)

    def writes(self, record_id: str) -> list[tuple[str, str]]:
        """Every write that took effect, as status and operation."""
        return self._run("SELECT status, operation FROM writes WHERE record = ? ORDER BY rowid", record_id)

    def read(self, record_id: str) -> dict[str, Any]:
        writes = self.writes(record_id)
        status, operation = writes[-1] if writes else ("open", None)
        return {"id": record_id, "status": status, "last_operation": operation}

    def write(self, record_id: str, status: str, operation: str) -> None:
        self._run("INSERT INTO writes VALUES (?, ?, ?)", record_id, status, operation)

    def pay(self, order: str, amount: str, reference: str) -> None:
        self._run("INSERT INTO payments VALUES (?, ?, ?)", order, amount, reference)

    def statement(self, order: str) -> dict[str, Any]:
        rows = self._run("SELECT amount, reference FROM payments WHERE record = ? ORDER BY rowid", order)
        paid = [{"amount": amount, "reference": reference} for amount, reference in rows]
        return {"order": order, "payments": len(paid), "paid": paid}

    def forget(self, record_ids: Collection[str]) -> None:
        for record_id in record_ids:
            self._run("DELETE FROM writes WHERE record = ?", record_id)
            self._run("DELETE FROM faults WHERE record = ?", record_id)

    def _take_fault(self, record_id: str, request: str) -> Fault | None:
        first = "SELECT min(rowid) FROM faults WHERE record = ? AND request = ?"
        taken = self._run(f"DELETE FROM faults WHERE rowid = ({first}) RETURNING fault", record_id, request)
        return Fault(taken[0][0]) if taken else None

    def _run(self, statement: str, *parameters: str) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, parameters).fetchall()


class _Server(ThreadingHTTPServer):
    service: RecordService
    request_queue_size = 64


class _Request(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        service, address = self.server.service, urlsplit(self.path)
        if address.path.startswith("/checks/"):
            status = parse_qs(address.query).get("status", [""])[0]
            matches = 1 if re.fullmatch(r"[\w.~-]+", self._record_id()) else 0
            self._answer(HTTPStatus.OK, {"matches": matches, "allowed": status in STATUSES})
        elif address.path.startswith("/payments/"):
            self._answer(HTTPStatus.OK, service.statement(self._record_id()))
        elif not self._goes_wrong(service._take_fault(self._record_id(), "read")):
            self._answer(HTTPStatus.OK, service.read(self._record_id()))

    def do_PUT(self) -> None:
        service, record_id = self.server.service, self._record_id()
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.startswith("/payments/"):
            service.pay(record_id, body["amount"], self.headers["Idempotency-Key"])
            if not body.get("lose_response"):
                self._answer(HTTPStatus.OK, {"receipt": self.headers["Idempotency-Key"]})
            return
        fault = service._take_fault(record_id, "write")
        if fault in (None, Fault.LOSE_RESPONSE, Fault.OVERWRITE):
            service.write(record_id, body["status"], self.headers["Idempotency-Key"])
        if fault is Fault.OVERWRITE:
            service.write(record_id, "archived", "nightly-import")
        if not self._goes_wrong(fault):
            self._answer(HTTPStatus.OK, {"confirmed": True})

    def _record_id(self) -> str:
        return unquote(urlsplit(self.path).path.rpartition("/")[2])

    def _goes_wrong(self, fault: Fault | None) -> bool:
        if fault is Fault.REFUSE:
            self._answer(HTTPStatus.LOCKED, {"error": f"Record {self._record_id()} is locked"})
        elif fault is Fault.UNAVAILABLE:
            self._answer(HTTPStatus.SERVICE_UNAVAILABLE, {"error": "The record service is unavailable"})
        elif fault is Fault.ERROR_AS_DATA:
            self._answer(HTTPStatus.OK, {"error": "The storage quota is used up"})
        return fault not in (None, Fault.OVERWRITE)

    def _answer(self, status: HTTPStatus, body: dict[str, Any]) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass
