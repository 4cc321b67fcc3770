import os
import signal
from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from workflow_engine.management.base import InterlockCommand, add_handlers_option, between
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.worker import DEFAULT_GRACE, DEFAULT_THREADS, Worker
from workflow_engine.runtime.workers.leases import DEFAULT_LEASE


class Command(InterlockCommand):
    help = "Run handlers, timers and messages."
    waits_for_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        def add(name: str, kind: Callable[[str], float], default: float, meaning: str) -> None:
            text = f"{meaning}; default: {default:g}"
            parser.add_argument(name, type=kind, default=default, metavar="N", help=text)

        lease, grace = DEFAULT_LEASE.seconds, DEFAULT_GRACE
        add("--threads", between(1, 1000), DEFAULT_THREADS, "handlers that run at once")
        add("--lease", between(0.1, 86400, float), lease, "seconds until a dead worker is missed")
        add("--grace", between(0, 86400, float), grace, "seconds that handlers get to finish on SIGTERM")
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
