"""How the web server of `interlock serve` sends a long download."""

import subprocess
import sys

import httpx
import pytest

from tests.support.server import ROOT

MEGABYTES = 60
SERVER = f"""
from workflow_engine.management.web import WebServer

sent = 0

async def application(scope, receive, send):
    global sent
    await send({{"type": "http.response.start", "status": 200}})
    if scope["path"] == "/sent":
        return await send({{"type": "http.response.body", "body": str(sent).encode()}})
    for sent in range({MEGABYTES}):
        await send({{"type": "http.response.body", "body": bytes(10**6), "more_body": True}})
        if scope["path"] == "/failing":
            raise OSError
    await send({{"type": "http.response.body"}})

WebServer(application, "127.0.0.1", 0).serve(lambda port: print(port, flush=True))
"""


def test_a_download_waits_for_its_reader_and_breaks_off_if_it_fails():
    with subprocess.Popen([sys.executable, "-c", SERVER], cwd=ROOT, stdout=subprocess.PIPE) as server:
        try:
            address = f"http://127.0.0.1:{int(server.stdout.readline())}"
            with httpx.Client(base_url=address, trust_env=False, timeout=30) as client:
                with client.stream("GET", "/long") as response:
                    assert int(client.get("/sent").text) < MEGABYTES / 2
                    assert sum(map(len, response.iter_raw())) == MEGABYTES * 10**6
                with pytest.raises((httpx.ReadError, httpx.RemoteProtocolError)):
                    client.get("/failing")
        finally:
            server.kill()
