import os
from argparse import ArgumentParser
from difflib import unified_diff
from typing import Any

from django.core.management.base import CommandError

from workflow_engine.analysis.file_changes import compare
from workflow_engine.definition.reading import read_file
from workflow_engine.errors import DefinitionError
from workflow_engine.management.base import InterlockCommand, describe
from workflow_engine.management.definition_files import Definition, definition_in


class Command(InterlockCommand):
    help = "Say in words how two processes, or two decisions, differ. Git can use it as a driver."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        meaning = "the old and the new file, in any formats; or the arguments that git gives an external diff"
        parser.add_argument("files", nargs="+", metavar="FILE", help=meaning)

    def handle(self, *, files: list[str], **options: Any) -> None:
        match files:
            case [old, new]:
                if self._compare(old, new):
                    raise CommandError("")
            case [name, old, _, _, new, _, _, *renamed] if len(renamed) in (0, 2):
                self._for_git(f"{name} -> {renamed[0]}" if renamed else name, old, new)
            case [name] if "GIT_DIFF_PATH_TOTAL" in os.environ:
                self.stdout.write(f"{name}\n  Not merged yet.")
            case _:
                raise CommandError("Name two files: interlock diff OLD NEW", returncode=2)

    def _compare(self, old: str, new: str, indent: str = "") -> bool:
        comparison = compare(_read(old), _read(new))
        for sentence in comparison.sentences:
            self.stdout.write(indent + sentence)
        return comparison.differs

    def _for_git(self, name: str, old: str, new: str) -> None:
        """Git stops at any status but 0, so a file that cannot be read is shown line by line."""
        self.stdout.write(name)
        try:
            self._compare(old, new, "  ")
        except CommandError:
            before, after = (read_file(path).decode(errors="replace").splitlines() for path in (old, new))
            self.stdout.write("  Not a definition that can be read, so these are its lines.")
            self.stdout.write("\n".join(unified_diff(before, after, "old", "new", lineterm="")))


def _read(path: str) -> Definition | None:
    try:
        return definition_in(read_file(path))
    except DefinitionError as error:
        raise CommandError(describe(path, error.problems), returncode=2) from error
