"""Who a command is in the audit log."""

import getpass
from argparse import ArgumentParser


def add_reason_option(parser: ArgumentParser) -> None:
    parser.add_argument("--reason", default="", help="why, for the audit log")


def shell_actor() -> str:
    """Marked, so that it is not taken for the Interlock account of that name."""
    try:
        return f"{getpass.getuser()} (shell)"
    except (KeyError, OSError):  # a container may run as a user without a name
        return "(shell)"
