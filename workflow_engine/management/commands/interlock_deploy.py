from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from workflow_engine.definition.reading import read_file
from workflow_engine.management.base import InterlockCommand, add_handlers_option, problems_in
from workflow_engine.runtime.engine import WorkflowEngine


class Command(InterlockCommand):
    help = "Check and publish definition files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="a YAML, BPMN or DMN file")
        parser.add_argument("--note", default="", help="what has changed, for the list of versions")
        add_handlers_option(parser)

    def handle(self, *, files: list[str], note: str, **options: Any) -> None:
        engine, lines = WorkflowEngine.durable(), []
        began = engine.context.now()
        with transaction.atomic():
            for path in files:
                with problems_in(path):
                    version = engine.publish(read_file(path), note=note)
                news = "published as" if version.created_at >= began else "unchanged since"
                lines.append(f"{path}: {version.definition_id} is {news} version {version.number}")
        self.stdout.write("\n".join(lines))
