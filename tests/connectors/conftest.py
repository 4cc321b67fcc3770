import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from tests.connectors.servers import MailServer, WebServer
from tests.support.mail import use_server
from workflow_engine.runtime.handlers import registry


@pytest.fixture
def start_server():
    servers = []

    def start(**options):
        servers.append(WebServer(**options))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def web(start_server, settings):
    """A server on the allow-list."""
    server = start_server()
    settings.INTERLOCK_HTTP_HOSTS = [server.url]
    return server


@pytest.fixture
def closed_port():
    """Held, so that nothing else can listen on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def http_process(inputs, **keys):
    task = {"id": "call", "kind": "service_task", "handler": "interlock.http", "inputs": inputs, **keys}
    nodes = [{"id": "start", "kind": "start"}, task, {"id": "done", "kind": "end"}]
    return json.dumps({"id": "calling", "nodes": nodes, "edges": ["start -> call -> done"]})


def calling(world):
    """`call(inputs, variables, **the task's other keys)` runs a process with one HTTP task."""
    world.handlers["interlock.http"] = registry["interlock.http"]
    return lambda inputs, variables=None, **keys: world.start(http_process(inputs, **keys), **variables or {})


@pytest.fixture
def call(memory):
    return calling(memory)


def last(instance):
    return instance.stages()["call"].attempts[-1]


@pytest.fixture
def smtp(settings):
    server = MailServer()
    use_server(settings, server.port)
    yield server
    server.close()


@pytest.fixture(autouse=True)
def _no_name_lookups(monkeypatch):
    """Django asks the resolver for this machine's name, to greet a mail server with."""
    monkeypatch.setattr("django.core.mail.utils.DNS_NAME._fqdn", "localhost", raising=False)


def mailing(world):
    names = ("interlock.email", "interlock.acknowledge")
    world.handlers.update({name: registry[name] for name in names})
    return world


def at_once(*functions):
    """Each on a thread and a database connection of its own."""
    barrier = threading.Barrier(len(functions))

    def run(function):
        barrier.wait()
        try:
            return function()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(functions)) as pool:
        return list(pool.map(run, functions))
