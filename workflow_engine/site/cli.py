"""The `interlock` command: Django's `interlock_*` commands on the stand-alone site, without the prefix."""

import os
import pkgutil
import sys
from argparse import REMAINDER, ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module
from io import TextIOWrapper

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import CommandError

from workflow_engine.management import commands
from workflow_engine.management.base import InterlockCommand

PREFIX = "interlock_"


class _Parser(ArgumentParser):
    def format_help(self) -> str:
        # Only now, because it imports every command.
        lines = [f"  {name:10}{_load(name).help}" for name in _names()]
        self.epilog = "\n".join(["commands:", *lines, "", "`interlock COMMAND --help` tells more."])
        return super().format_help()


def main(argv: list[str] | None = None) -> int:
    parser = _Parser(
        prog="interlock", description="A BPMN process engine.", formatter_class=RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.add_argument("command", nargs="?", choices=_names(), metavar="COMMAND", help="see below")
    parser.add_argument("arguments", nargs=REMAINDER, metavar="...", help="its arguments")
    argv = sys.argv[1:] if argv is None else argv
    call = parser.parse_args(argv)
    if call.version:
        print("interlock", import_module("importlib.metadata").version("interlock"))
        return 0
    if call.command is None:
        parser.print_help(sys.stderr)
        return 2

    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Users' text may not fit the terminal's encoding.
    os.environ["DJANGO_SETTINGS_MODULE"] = "workflow_engine.site.settings"
    command = _load(call.command)
    command._called_from_command_line = True  # type: ignore[attr-defined]  # A wrong call exits with 2.
    arguments = argv[argv.index(call.command) + 1 :]  # `call.arguments` has lost a leading "--".
    options = vars(command.create_parser("interlock", call.command).parse_args(arguments))
    try:
        if command.needs_database:
            _set_up_django()
        command.execute(**options)
    except CommandError as error:
        if options["traceback"]:
            raise
        if str(error):
            print(error, file=sys.stderr)
        return error.returncode
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python flushes once more on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def _names() -> list[str]:
    return [module.name.removeprefix(PREFIX) for module in pkgutil.iter_modules(commands.__path__)]


def _load(name: str) -> InterlockCommand:
    """Django is not set up yet, so a command imports whatever needs models inside `handle`."""
    command: InterlockCommand = import_module(f"{commands.__name__}.{PREFIX}{name}").Command()
    return command


def _set_up_django() -> None:
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise CommandError(error, returncode=2) from error
    except OSError as error:
        raise CommandError(f"{error}. INTERLOCK_HOME must name a folder that you can write to.") from error
