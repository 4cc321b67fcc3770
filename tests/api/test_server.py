"""On a real server: long polls, the event socket, and the code in the docs."""

import json
import os
import re
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.api.processes import CHARGE, REVIEW
from tests.support.server import ROOT, wait_until
from workflow_engine.api.resources import ROUTES

DOCS = (ROOT / "docs/api.md").read_text()


@pytest.fixture(scope="module")
def admin(server):
    admin = server.api()
    for source in (REVIEW, CHARGE.replace("payments.charge", "awaited")):
        admin.post("definitions/", json={"source": source}).raise_for_status()
    return admin


def listen(server, query="", role="viewer", **options):
    headers = {"Authorization": f"Token {server.accounts[role]['token']}"}
    url = f"ws://127.0.0.1:{server.port}/ws/events/?{query}"
    return connect(url, additional_headers=headers, proxy=None, open_timeout=30, **options)


def until(events, kind):
    heard = [json.loads(events.recv(30))]
    while heard[-1]["type"] != kind:
        heard.append(json.loads(events.recv(30)))
    return heard


def test_the_docs_start_an_instance_and_work_it_off(server, admin):
    script = "\n".join(re.findall(r"```sh\n(.*?)```", DOCS, re.DOTALL)[1:])
    given = {"API": f"{server.url}/api/v1", "TOKEN": server.accounts["admin"]["token"], "no_proxy": "*"}
    subprocess.run(["sh", "-ec", script], env=os.environ | given, check=True, timeout=60)
    order = admin.get("instances/order-1/").json()
    assert (order["state"], order["variables"]["receipt"]) == ("completed", "r-150")


def test_the_docs_name_every_route():
    named = {
        f"{method} {start}{ending}{rest}"
        for method, start, endings, rest in re.findall(
            r"`(GET|POST|PATCH) (\S*?)(?:{([\w-]+,\S+)}(/))?`", DOCS
        )
        for ending in endings.split(",")
    }
    assert named == {f"{route.method} {route.template}" for route in ROUTES}


def test_an_instances_events_catch_up_and_follow(server, admin):
    admin.post("instances/", json={"definition": "review", "id": "订单/1"})
    with listen(server, "instance=%E8%AE%A2%E5%8D%95%2F1&after=2") as events:
        admin.post("instances/订单%2F1/terminate/")
        heard = until(events, "instance.terminated")
    assert heard == admin.get("instances/订单%2F1/events/?after=2").json()["results"]


def test_all_events_come_from_now_on_and_resume(server, admin):
    with listen(server) as events:
        admin.post("instances/", json={"definition": "review", "id": "all"})
        admin.post("instances/all/suspend/")
        heard = until(events, "instance.suspended")
    assert (heard[0]["instance_id"], heard[0]["number"]) == ("all", 1)
    admin.post("instances/all/resume/")
    with listen(server, f"after={heard[-1]['cursor']}") as events:
        assert len(until(events, "instance.resumed")) == 1


@pytest.mark.parametrize(
    ("query", "code", "why"),
    [("instance=none", 4404, "'none'"), ("instance=a&after=x", 4400, "after"), ("after=x", 4400, "cursor")],
)
def test_a_wrong_query_closes_the_socket(server, query, code, why):
    with listen(server, query) as events, pytest.raises(ConnectionClosed) as closed:
        events.recv(30)
    assert closed.value.rcvd.code == code
    assert why in closed.value.rcvd.reason


@pytest.mark.parametrize("options", [{"role": "worker"}, {"origin": "http://elsewhere.example"}])
def test_the_socket_is_guarded(server, options):
    with pytest.raises(InvalidStatus, match="403"), listen(server, **options):
        pass


def test_the_server_does_not_read_ahead_of_a_slow_client(server, admin):
    """What is purged while the client lags never reaches it, so it cannot have been queued."""
    admin.post("instances/", json={"definition": "review", "id": "slow"})
    for n in range(60):
        admin.patch("instances/slow/variables/", json={"text": str(n).ljust(300_000, "x")})
    admin.post("instances/slow/terminate/")
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", server.port))
    with listen(server, "instance=slow", sock=narrow, max_queue=1, compression=None) as events:
        events.recv(30)
        time.sleep(0.5)
        admin.post("purge/", json={"older_than": 0}).raise_for_status()
        versions = []
        with pytest.raises(TimeoutError):
            while True:
                versions.append(json.loads(events.recv(2 if any(versions) else 30))["data"].get("version"))
        assert 0 < max(filter(None, versions)) < 50


def test_an_id_that_ends_like_a_route(admin):
    for id in ("x", "x/events"):
        admin.post("instances/", json={"definition": "review", "id": id})
    assert admin.get("instances/x%2Fevents/").json()["process_id"] == "x/events"
    assert admin.get("instances/x/events/").json()["results"][0]["instance_id"] == "x"


def test_a_chunked_body_is_read(admin):
    created = admin.post("instances/", content=iter([b'{"definition": ', b'"review"}']))
    assert created.status_code == 201


def poll(server, stack, wait=60):
    """Sends a fetch, and returns the connection on which the answer will come."""
    body = json.dumps({"handlers": ["awaited"], "wait": wait})
    line = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 30))
    line.sendall(
        f"POST /api/v1/jobs/fetch/ HTTP/1.0\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
        f"Authorization: Token {server.accounts['worker']['token']}\r\n\r\n{body}".encode()
    )
    return line


def jobs_on(line):
    with line.makefile("rb") as answer:
        return json.loads(answer.read().partition(b"\r\n\r\n")[2])["results"]


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="It counts threads in /proc")
def test_waiting_fetches_hold_no_threads_and_each_gets_a_job_of_its_own(server, admin):
    def threads():
        return len(list(Path(f"/proc/{server.process.pid}/task").iterdir()))

    with ExitStack() as stack:
        before = threads()
        lines = [poll(server, stack) for _ in range(30)]
        assert jobs_on(poll(server, stack, wait=1)) == []
        wait_until(lambda: threads() < before + 10, 20)
        admin.post("bulk/instances/", json={"instances": [{"definition": "charge"}] * 30})
        assert len({job["id"] for line in lines for job in jobs_on(line)}) == 30


def test_a_worker_that_has_left_takes_no_job(server, admin):
    with ExitStack() as stack:
        poll(server, stack)
        assert jobs_on(poll(server, stack, wait=0.3)) == []
    admin.post("instances/", json={"definition": "charge", "id": "kept"})
    time.sleep(0.3)
    assert admin.get("attempts/?instance=kept").json()["results"] == []


def test_metrics_take_prometheus_way_of_signing_in(server):
    def scrape(**headers):
        return httpx.get(f"{server.url}/metrics", headers=headers, timeout=30, trust_env=False)

    assert scrape().status_code == 401
    wait_until(
        lambda: (
            "interlock_workers 1" in scrape(Authorization=f"Bearer {server.accounts['viewer']['token']}").text
        )
    )
