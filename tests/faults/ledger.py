"""The outside world of the fault tests: a file that all processes append to and no rollback touches."""

import json
import os
from pathlib import Path


def path():
    return Path(os.environ["FAULT_LEDGER"])


def note(what, **facts):
    # One write of a short line in append mode, so that neither a kill nor another process can tear it.
    descriptor = os.open(path(), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    os.write(descriptor, f"{json.dumps({'what': what, **facts})}\n".encode())
    os.close(descriptor)


def entries(what):
    lines = path().read_text().splitlines() if path().exists() else []
    return [entry for entry in map(json.loads, lines) if entry["what"] == what]
