from argparse import ArgumentParser
from typing import Any

from workflow_engine.management.base import InterlockCommand
from workflow_engine.runtime.engine import WorkflowEngine


class Command(InterlockCommand):
    help = "Remove instances that ended long ago, and their files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("older_than", metavar="AGE", help="how long ago they ended, such as 90d")
        parser.add_argument("--dry-run", action="store_true", help="only count them")
        parser.add_argument("--reason", help="for the audit log")

    def handle(self, *, older_than: str, dry_run: bool, reason: str | None, **options: Any) -> None:
        purged = WorkflowEngine.durable().purge(older_than, dry_run=dry_run, reason=reason)
        self.stdout.write(f"{'Would remove' if dry_run else 'Removed'} {purged.in_words}.")
