"""Writes a file so that it appears whole or not at all."""

import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from django.core.management.base import CommandError


@contextmanager
def replacing(name: str) -> Iterator[BinaryIO]:
    """Writes beside the file, and takes its place only at the end, with its permissions."""
    path = Path(os.path.realpath(name))
    part = path.with_name(f".interlock-{secrets.token_hex(4)}.part")
    try:
        if not path.parent.is_dir():
            raise CommandError(f"{name}: there is no folder {path.parent}.")
        if path.exists() and not path.is_file():
            raise CommandError(f"{name}: this is not a file. Name another.")
        with ExitStack() as cleanup:
            if threading.current_thread() is threading.main_thread():
                before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
                cleanup.callback(signal.signal, signal.SIGTERM, before)
            with part.open("xb") as file:
                cleanup.callback(part.unlink, missing_ok=True)
                if path.exists():
                    shutil.copymode(path, part)
                yield file
                file.flush()
                os.fsync(file.fileno())
            part.replace(path)
    except OSError as error:
        raise CommandError(f"{name}: {error.strerror or error}. Nothing was written.") from error
