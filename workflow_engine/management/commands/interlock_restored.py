from argparse import ArgumentParser
from typing import Any

from workflow_engine.management.base import InterlockCommand
from workflow_engine.runtime import arguments
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.text import counted

NEXT_STEPS = """\
Start the workers. Fenced instances go on, but withhold their `once` calls and their intents,
which may have been carried out after the backup. In the monitor's attention queue, settle
those that were, and release the rest."""


class Command(InterlockCommand):
    help = "Run this after restoring a backup. It fences what may have moved on since."

    def add_arguments(self, parser: ArgumentParser) -> None:
        meaning = "this was a move or a failover that kept every commit, so fence nothing"
        parser.add_argument("--nothing-lost", action="store_true", help=meaning)
        parser.add_argument("--reason", default="", help="for the audit log")

    def handle(self, *, nothing_lost: bool, reason: str, **options: Any) -> None:
        from workflow_engine.runtime import restores

        engine, why = WorkflowEngine.durable(), arguments.remark(reason, "A reason") or ""
        if nothing_lost:
            restores.moved(engine, None, why)
            self.stdout.write("The database is accepted where it is. Nothing was fenced.")
        else:
            fenced = restores.restored(engine, None, why)
            self.stdout.write(f"Fenced {counted(fenced, 'instance')}.")
            self.stdout.write(NEXT_STEPS if fenced else "Start the workers.")
