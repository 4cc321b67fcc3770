from argparse import ArgumentParser
from contextlib import nullcontext
from gzip import GzipFile
from typing import Any

from django.core.management.base import CommandError

from workflow_engine.management.base import InterlockCommand, add_since_option
from workflow_engine.management.replacing import replacing
from workflow_engine.runtime import arguments
from workflow_engine.runtime.context import durable_context
from workflow_engine.text import counted


class Command(InterlockCommand):
    help = "Write a process's event log as XES or CSV, for process mining tools."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("process", metavar="PROCESS", help="the id of a published process")
        parser.add_argument("file", metavar="FILE", help="ends with .xes or .csv, or with .xes.gz or .csv.gz")
        add_since_option(parser)
        meaning = "an event for each transition, such as start and complete, instead of one for each step"
        parser.add_argument("--lifecycle", action="store_true", help=meaning)

    def handle(self, *, process: str, file: str, since: str | None, lifecycle: bool, **options: Any) -> None:
        from workflow_engine.event_logs.formats import FORMATS
        from workflow_engine.event_logs.reading import EventLog

        unzipped = file.lower().removesuffix(".gz")
        chosen = next((it for ending, it in FORMATS.items() if unzipped.endswith(f".{ending}")), None)
        if chosen is None:
            raise CommandError(f"{file}: end the name with .xes, .csv, .xes.gz or .csv.gz.", returncode=2)
        log = EventLog(process, arguments.since(since, durable_context().now()), lifecycle=lifecycle)
        with (
            replacing(file) as plain,
            nullcontext(plain) if unzipped == file.lower() else GzipFile("", "wb", 6, plain) as target,
        ):
            target.writelines(chunk.encode() for chunk in chosen.chunks(log))
        written = f"{counted(log.trace_count, 'trace')} with {counted(log.event_count, 'event')}"
        self.stdout.write(f"Wrote {written} to {file}.")
