import os
import shlex
import signal
import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from threading import Thread
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection, transaction
from django.utils.module_loading import import_string

from workflow_engine.hosting import stand_alone
from workflow_engine.management.base import InterlockCommand, add_handlers_option, between, shell_actor
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.worker import DEFAULT_THREADS, Worker
from workflow_engine.runtime.workers.thread_executor import FOR_REQUESTS, check_pool
from workflow_engine.users.roles import Role

EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(InterlockCommand):
    help = "Serve the designer, the monitor and the API, and run a worker."
    waits_for_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="deploy examples and keep instances moving")
        parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this machine only")
        parser.add_argument("--port", type=between(0, 65535), default=8000, help="default: 8000; 0 picks one")
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to `interlock worker`")
        add_handlers_option(parser)

    def handle(self, *, host: str, port: int, demo: bool, no_worker: bool, **options: Any) -> None:
        from django.contrib.staticfiles.handlers import ASGIStaticFilesHandler

        from workflow_engine.management.web import WebServer

        if stand_alone() and not {"INTERLOCK_ALLOWED_HOSTS", "INTERLOCK_URL"} & set(os.environ):
            settings.ALLOWED_HOSTS.append("*" if host in EVERY_ADDRESS else _in_url(host))
        self.check()
        if not no_worker:
            check_pool(WorkflowEngine.durable().context.store, DEFAULT_THREADS, FOR_REQUESTS)
        if not hasattr(settings, "ASGI_APPLICATION"):
            raise CommandError("Set ASGI_APPLICATION to the dotted path of the project's ASGI application.")
        application = import_string(settings.ASGI_APPLICATION)
        if settings.DEBUG and settings.STATIC_URL and not stand_alone():
            application = ASGIStaticFilesHandler(application)  # as runserver does
        server = WebServer(application, host, port)

        with ExitStack() as running:

            def listening(port: int) -> None:
                # Not sooner: a new password must not be lost to a port that is taken.
                sign_in = _sign_in() if stand_alone() else {}
                if demo and stand_alone():
                    sign_in |= _demo_sign_in()
                self._start_engine(running, demo=demo, work=not no_worker)
                connection.close()
                shown = "127.0.0.1" if host in EVERY_ADDRESS else _in_url(host)
                self._announce({"Address": f"http://{shown}:{port}/", **sign_in})

            server.serve(listening)

    def _start_engine(self, running: ExitStack, *, demo: bool, work: bool) -> None:
        engine = WorkflowEngine.durable()
        if pending := engine.context.store.restores.pending():
            self.stderr.write(pending)
        elif demo:
            add_draft = import_string("workflow_engine.site.demo_drafts.add") if stand_alone() else None
            running.callback(import_string("workflow_engine.examples.demo.start")(engine, add_draft).stop)
        if work:
            worker = Worker(engine)
            thread = Thread(target=worker.run, name="interlock-worker", daemon=True)
            thread.start()
            running.callback(_stop, worker, thread)

    def _announce(self, facts: dict[str, str]) -> None:
        lines = [f"  {name:10}{value}" for name, value in facts.items()]
        self.stdout.write("\n".join(["", "Interlock is running. Ctrl+C stops it.", "", *lines, "", ""]))
        self.stdout.flush()


def _stop(worker: Worker, thread: Thread) -> None:
    """Stops the worker after the web server. A second signal ends the worker's grace time."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: worker.stop())
    worker.stop()
    thread.join()


def _sign_in() -> dict[str, str]:
    """Creates the user `admin` on the first start, and says how to sign in."""
    from workflow_engine.access.accounts import reset_password
    from workflow_engine.access.administration import Administration

    administration = Administration(shell_actor(), "The first start")
    chosen = os.environ.get("INTERLOCK_ADMIN_PASSWORD")
    with transaction.atomic():
        admin, _ = administration.find_or_create_user("admin")
        if admin.has_usable_password():
            password = f"as before; for a new one, run: {_reset_command()}"
        else:
            admin.is_superuser = True
            admin.save()
            administration.grant(admin, Role.ADMIN)
            password = reset_password(admin, chosen)
            if chosen:
                password = "the value of INTERLOCK_ADMIN_PASSWORD"
    return {"User": "admin", "Password": password, "Data": str(settings.INTERLOCK_HOME)}


def _demo_sign_in() -> dict[str, str]:
    from workflow_engine.examples import demo_accounts

    password = demo_accounts.create()
    hint = f"their password is {password}" if password else "their passwords are as before"
    return {"Demo": f"{', '.join(demo_accounts.GROUPS)}; {hint}"}


def _reset_command() -> str:
    """The command that resets the password. It works even where the virtual environment is not active."""
    home = os.environ.get("INTERLOCK_HOME") and f"INTERLOCK_HOME={shlex.quote(str(settings.INTERLOCK_HOME))} "
    name = "interlock_password" if "interlock_serve" in sys.argv else "password"
    return f"{home or ''}{shlex.quote(sys.argv[0])} {name}"


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
