from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from workflow_engine.management.base import InterlockCommand, add_reason_option, shell_actor


class Command(InterlockCommand):
    help = "Give a user a new random password, and print it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", nargs="?", default="admin", metavar="USER", help="default: admin")
        add_reason_option(parser)

    def handle(self, *, user: str, reason: str, **options: Any) -> None:
        from workflow_engine.access.administration import Administration
        from workflow_engine.users.lookup import account_named

        account = account_named(user)
        if account is None:
            raise CommandError(f"There is no user '{user}'. `interlock token {user} --role ROLE` makes one.")
        self.stdout.write(Administration(shell_actor(), reason).reset_password(account))
