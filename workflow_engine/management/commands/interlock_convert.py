from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from workflow_engine.definition import ProcessDefinition
from workflow_engine.management.base import InterlockCommand
from workflow_engine.management.files import describe, problems_in

WRITERS = {".yaml": "to_yaml", ".yml": "to_yaml", ".bpmn": "to_bpmn", ".xml": "to_bpmn"}


class Command(InterlockCommand):
    help = "Convert a definition between YAML and BPMN."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="IN", help="a YAML or BPMN file")
        parser.add_argument("target", metavar="OUT", help="the file to write; its ending chooses the format")

    def handle(self, *, source: str, target: str, **options: Any) -> None:
        path = Path(target)
        writer = WRITERS.get(path.suffix.lower())
        if writer is None:
            raise CommandError(f"{target}: end the name with one of {', '.join(WRITERS)}.", returncode=2)
        with problems_in(source):
            definition = ProcessDefinition.load(source)
            text = getattr(definition, writer)()
        if path.exists() and path.samefile(source):
            raise CommandError(f"{target}: this is the file being converted. Name another.", returncode=2)
        path.write_bytes(text.encode())
        if problems := [each for found in (definition, *definition.companions) for each in found.problems]:
            self.stderr.write(describe(source, dict.fromkeys(problems)))
