from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError
from django.db import transaction

from workflow_engine.management.base import InterlockCommand, add_reason_option, shell_actor
from workflow_engine.users.roles import Role


class Command(InterlockCommand):
    help = "Print a new API token, creating the user if need be."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument(
            "--role",
            action="append",
            type=str.lower,
            choices=[role.value for role in Role],
            help="a role to add to the user; may be repeated (default: viewer, for a new user)",
        )
        parser.add_argument("--name", default="", help="what the token is for, shown in the list of tokens")
        add_reason_option(parser)

    def handle(self, *, user: str, name: str, reason: str, **options: Any) -> None:
        from workflow_engine.access.administration import Administration

        administration = Administration(shell_actor(), reason)
        roles = [options["role"]] if isinstance(options["role"], str) else options["role"] or []
        try:
            with transaction.atomic():
                account, created = administration.find_or_create_user(user)
                if not account.is_active:
                    raise CommandError(f"The user '{user}' is deactivated, so a token would not work.")
                administration.grant(account, *(roles or ([Role.VIEWER] if created else [])))
                token = administration.issue_token(account, name)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages), returncode=2) from error
        self.stdout.write(token)
