import os
import signal
from argparse import ArgumentParser
from typing import Any

from workflow_engine.management.base import InterlockCommand, add_handlers_option, between
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.worker import DEFAULT_GRACE, DEFAULT_THREADS, Worker
from workflow_engine.runtime.workers.leases import DEFAULT_LEASE


class Command(InterlockCommand):
    help = "Run handlers, timers and messages."
    waits_for_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        for name, kind, default, meaning in (
            ("--threads", between(1, 1000), DEFAULT_THREADS, "handlers that run at once"),
            (
                "--lease",
                between(0.1, 86400, float),
                DEFAULT_LEASE.seconds,
                "seconds until a dead worker is missed",
            ),
            (
                "--grace",
                between(0, 86400, float),
                DEFAULT_GRACE,
                "seconds that handlers get to finish on SIGTERM",
            ),
        ):
            parser.add_argument(
                name, type=kind, default=default, metavar="N", help=f"{meaning}; default: {default:g}"
            )
        add_handlers_option(parser)

    def handle(self, *, threads: int, lease: float, grace: float, **options: Any) -> None:
        engine = WorkflowEngine.durable()
        engine.context.store.restores.require_none_pending()
        worker = Worker(engine, threads=threads, lease=lease, grace=grace)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: worker.stop())
        served = ", ".join(sorted(engine.context.handlers)) or "none"
        self.stdout.write(f"Worker {os.getpid()} is running with {threads} threads. Handlers: {served}.")
        self.stdout.flush()
        worker.run()
