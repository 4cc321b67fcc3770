import subprocess
from argparse import ArgumentParser
from codecs import BOM_UTF8
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from workflow_engine.decisions import read_definition
from workflow_engine.definition.reading import decode, read_file, refusal
from workflow_engine.errors import DefinitionError, Problem
from workflow_engine.management.base import InterlockCommand, describe
from workflow_engine.management.definition_files import Definition, definition_in
from workflow_engine.merging import Clash, Side, merge_xml, merge_yaml
from workflow_engine.merging.markers import with_markers
from workflow_engine.text import counted

ROLES = ("base", "ours", "theirs")


class Command(InterlockCommand):
    help = "Merge two edits of a process or a decision, element by element. Git can use it as a driver."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("base", metavar="BASE", help="the file that both edited; empty if both added it")
        parser.add_argument("ours", metavar="OURS", help="our edit, which the result replaces")
        parser.add_argument("theirs", metavar="THEIRS", help="their edit")
        sides = parser.add_mutually_exclusive_group()
        for side in ROLES[1:]:
            meaning = f"settle every clash with the value of {side.upper()}"
            sides.add_argument(f"--{side}", dest="winner", action="store_const", const=side, help=meaning)
        parser.add_argument("--name", help="what messages call the file; git's %%P")
        meaning = "let git merge the lines of files that are not definitions, or cannot be read"
        parser.add_argument("--fallback", action="store_true", help=meaning)

    def handle(self, *, winner: Side | None, name: str | None, fallback: bool, **options: Any) -> None:
        paths = [options[role] for role in ROLES]
        self.name = self.at_fault = name or paths[1]
        try:
            self._merge(paths, winner, name)
        except DefinitionError as error:
            self.stderr.write(describe(self.at_fault, error.problems))
            if not fallback or any(problem.code == "unreadable" for problem in error.problems):
                advice = "It still holds our side alone. With --fallback, such a file is merged line by line."
                raise CommandError(f"{self.name} was not merged. {advice}", returncode=2) from error
            self._merge_lines(paths, winner)
        except OSError as error:
            raise CommandError(f"{self.name}: {error.strerror}", returncode=2) from error

    def _merge(self, paths: list[str], winner: Side | None, name: str | None) -> None:
        files, definitions = [], []
        for role, path in zip(ROLES, paths, strict=True):
            self.at_fault = f"{name} ({role})" if name else path
            files.append(read_file(path))
            if definition := definition_in(files[-1]):
                definitions.append(definition)
            elif role != "base":
                raise refusal("empty", "The file is empty.")
        self.at_fault = self.name
        if len({(type(each), each.format) for each in definitions}) > 1:
            message = "The files differ in format, or one is a process and another a decision."
            raise refusal("not_a_definition", f"{message} `interlock convert` changes the format.")
        base, ours, theirs = map(decode, files)
        merge = partial(merge_yaml if definitions[0].format == "yaml" else merge_xml, base.strip() and base)
        result = merge(ours, theirs, {}, winner) if winner else with_markers(partial(merge, ours, theirs))
        is_open = bool(result.clashes) and not winner
        problems = [] if is_open else _new_errors(read_definition(result.text), definitions[-2:])
        was, left, right = (file.startswith(BOM_UTF8) for file in files)
        mark = BOM_UTF8 if (right if left == was else left) else b""
        Path(paths[1]).write_bytes(mark + result.text.encode())
        for clash in result.clashes:
            self.stderr.write(_described(self.name, clash, winner))
        if problems:
            self.stderr.write(f"{self.name}: the edits merge, but together they have errors:")
            self.stderr.write(describe(self.name, problems))
        if is_open:
            count = "1 clash" if len(result.clashes) == 1 else f"{len(result.clashes)} clashes"
            advice = "Keep one side between each <<<<<<< and >>>>>>>, or merge again with --ours or --theirs."
            raise CommandError(f"{self.name} has {count}. {advice}")

    def _merge_lines(self, paths: list[str], winner: Side | None) -> None:
        base, ours, theirs = paths
        options = ["-L", "ours", "-L", "base", "-L", "theirs", *([f"--{winner}"] if winner else [])]
        try:
            conflicts = subprocess.run(["git", "merge-file", *options, "--", ours, base, theirs]).returncode
        except OSError as error:
            raise CommandError(f"--fallback needs git: {error.strerror}.", returncode=2) from error
        if not 0 <= conflicts <= 127:
            raise CommandError(f"{self.name} was not merged. It still holds our side alone.", returncode=2)
        self.stderr.write(
            f"{self.name} was merged line by line instead, with {counted(conflicts, 'conflict')}."
        )
        if conflicts:
            raise CommandError("")


def _new_errors(merged: Definition, sides: list[Definition]) -> list[Problem]:
    def errors(definition: Definition) -> list[Problem]:
        problems = (problem for each in (definition, *definition.companions) for problem in each.problems)
        return [problem for problem in problems if problem.severity == "error"]

    known = {(problem.code, problem.element) for side in sides for problem in errors(side)}
    return [problem for problem in errors(merged) if (problem.code, problem.element) not in known]


def _described(name: str, clash: Clash, winner: Side | None) -> str:
    lines = [f"{name}: {f'settled for {winner}' if winner else 'clash'}: {clash.subject}"]
    for side, value in (("ours:  ", clash.ours), ("theirs:", clash.theirs)):
        lines.append(f"  {side} " + ("(removed)" if value is None else value.replace("\n", "\n" + " " * 10)))
    return "\n".join(lines)
