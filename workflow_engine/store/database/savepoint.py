"""The savepoint around an inline handler.

`atomic()` would cost more than the rest of the step, so this does its work by hand. That includes editing
Django's private list of commit hooks, `run_on_commit`, which `tests/runtime/test_savepoint.py` watches.
"""

from collections.abc import Callable
from contextlib import nullcontext

from django.db import Error
from django.db.transaction import TransactionManagementError

from workflow_engine.store.base import TransactionLost
from workflow_engine.store.database import sql


def named(hook: Callable[[], object]) -> Callable[[], object]:
    """Give the hook a name, which Django needs to log its failure. A partial has none."""
    return lambda: hook()


class Savepoint:
    def __init__(self) -> None:
        self._database = sql.database()
        self._cursor = self._database.connection.cursor()
        # A handler that times out may leave those of the commands that it gave, so each depth has a name.
        self._name = f"interlock{len(self._database.atomic_blocks)}"
        self._guard = getattr(self._database, "statement_guard", nullcontext)

    def __enter__(self) -> None:
        self._hooks = len(self._database.run_on_commit)
        try:
            self._run("SAVEPOINT")
        except Error as error:
            raise TransactionLost(str(error)) from error

    def __exit__(self, kind: object, raised: BaseException | None, *details: object) -> None:
        if kind is None and not self._database.needs_rollback:
            try:
                self._run("RELEASE")
                if len(self._database.run_on_commit) > self._hooks:
                    self._contain_hooks()
                return
            except Error:
                pass
        try:
            self._run("ROLLBACK TO")
            self._run("RELEASE")
        except Error as error:
            raise TransactionLost(str(raised or error)) from raised or error
        self._database.needs_rollback = False
        del self._database.run_on_commit[self._hooks :]
        if kind is None:
            raise TransactionManagementError(
                "The handler caught a database error outside an atomic() block, so its writes are undone."
            )

    def _contain_hooks(self) -> None:
        """Make the handler's hooks robust. One that raised would make the commit look failed."""
        hooks = self._database.run_on_commit
        hooks[self._hooks :] = [(ids, named(hook), True) for ids, hook, _ in hooks[self._hooks :]]

    def _run(self, command: str) -> None:
        with self._guard(), self._database.wrap_database_errors:
            self._cursor.execute(f"{command} {self._name}")
