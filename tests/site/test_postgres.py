"""Real processes on a PostgreSQL of their own."""

import json
from collections import Counter
from itertools import count

import httpx

from tests.support.engines import EXAMPLES
from tests.support.server import wait_until

THREE = """
id: three
nodes:
  - {id: a, kind: service_task, handler: faults.once}
  - {id: b, kind: service_task, handler: faults.once}
  - {id: c, kind: service_task, handler: faults.once}
edges: [a -> b -> c]
"""


def test_moving_from_sqlite_keeps_everything(site, postgres_url):
    assert "order is published as version 1" in site.run("deploy", EXAMPLES / "order.yaml").stdout
    api = site.serve("--no-worker").api()
    offer = api.post("files/", files={"file": ("offer.pdf", b"%PDF")}).json()
    order = {"definition": "order", "id": "订单 1", "variables": {"amount": 2000, "offer": offer}}
    api.post("instances/", json=order).raise_for_status()
    before = [api.get(path).json() for path in ("instances/订单 1/events/", "tasks/")]
    site.stop()

    site.environment |= {"DATABASE_URL": postgres_url, "INTERLOCK_FILES_DIR": str(site.home / "shared")}
    assert site.run("load", site.home / "interlock.sqlite3").returncode == 0
    assert "Name an empty one" in site.run("load", site.home / "interlock.sqlite3").stderr
    site.serve()
    assert [api.get(path).json() for path in ("instances/订单 1/events/", "tasks/")] == before
    assert api.get(f"files/{offer['file']}/").content == b"%PDF"
    api.post(f"tasks/{before[1]['results'][0]['id']}/complete/", json={"variables": {"approved": False}})
    assert api.get("instances/订单 1/").json()["state"] == "completed"
    assert api.post("instances/", json={"definition": "order"}).status_code == 201


def test_a_crash_of_postgresql_and_of_a_worker_under_load(empty_site, postgres_url, tmp_path):
    site, ledger = empty_site, tmp_path / "ledger"
    site.environment |= {"DATABASE_URL": postgres_url, "FAULT_LEDGER": str(ledger)}
    site.seed()
    workers = [site.spawn("worker", "--lease", 2, "--handlers", "tests.faults.handlers") for _ in range(2)]
    api = site.serve("--no-worker").api()
    api.post("definitions/", json={"source": THREE}).raise_for_status()
    numbers, acknowledged = count(), []

    def start_one():
        id = f"load-{next(numbers)}"
        try:
            if api.post("instances/", json={"definition": "three", "id": id}).status_code == 201:
                acknowledged.append(id)
        except httpx.TransportError:
            pass
        return len(acknowledged)

    def effects():
        return [json.loads(line) for line in ledger.read_text().splitlines()] if ledger.exists() else []

    for disaster in (postgres_url.crash, workers[0].kill, postgres_url.crash, lambda: None):
        enough = len(effects()) + 20
        wait_until(lambda enough=enough: start_one() and start_one() and len(effects()) >= enough)
        disaster()

    def at_rest():
        found = [api.get(f"instances/{id}/").raise_for_status().json() for id in acknowledged]
        return all(each["state"] == "completed" or each["needs_attention"] for each in found) and found

    instances = wait_until(at_rest)
    done = Counter((effect["instance"], effect["node"]) for effect in effects())
    assert set(done.values()) == {1}
    assert all(done[each["process_id"], "c"] for each in instances if each["state"] == "completed")
    assert instances[-1]["state"] == "completed"
    assert workers[1].poll() is None
