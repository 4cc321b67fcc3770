"""What the commands share. `interlock NAME` and `manage.py interlock_NAME` are the same module."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from workflow_engine.errors import WorkflowError
from workflow_engine.store.connecting import once_reachable
from workflow_engine.store.schema import prepare_database


class InterlockCommand(BaseCommand):
    """A refusal by the engine or the file system ends the command with a message and status 1."""

    needs_database = True
    """Without it, `interlock` runs the command without setting Django up."""

    waits_for_database = False
    """For a command that keeps running, and may be started before PostgreSQL is."""

    requires_system_checks: Any = []
    suppressed_base_arguments = BaseCommand.suppressed_base_arguments | {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--no-color", "--force-color")
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.waits_for_database:
                once_reachable(prepare_database)
            elif self.needs_database:
                prepare_database()
            import_handlers(options.get("handlers") or ())
            return super().execute(*args, **options)
        except WorkflowError as error:
            raise CommandError(error) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise CommandError(f"{error.filename}: {error.strerror}") from error


def add_handlers_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--handlers",
        action="append",
        metavar="MODULE",
        help="a module that registers handlers, such as shop.handlers or handlers.py; may be repeated",
    )


def import_handlers(modules: Iterable[str]) -> None:
    for module in modules:
        path = Path(module)
        folder, name = (path.parent, path.stem) if path.suffix == ".py" else (Path(), module)
        sys.path.insert(0, os.fspath(folder.absolute()))
        try:
            import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise  # The module's own import failed, and its traceback says where.
            raise CommandError(f"--handlers: cannot find {module} from {Path.cwd()}", returncode=2) from error


def between(low: float, high: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    """An argument type for numbers in a range."""

    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise ArgumentTypeError(f"must be between {low} and {high}")
        return value

    return number
