"""The commands that keep running may be started before the database is."""

import re

import httpx

from tests.support.server import wait_until


def test_serve_and_worker_wait_for_the_database_but_not_for_a_wrong_name(empty_site, postgres_url):
    site = empty_site
    site.environment["DATABASE_URL"] = f"{postgres_url}_misspelt"
    refused = site.run("worker")
    assert (refused.returncode, "Traceback" in refused.stderr) == (1, False)
    assert 'database "postgres_misspelt" does not exist' in refused.stderr

    site.environment["DATABASE_URL"] = postgres_url
    with postgres_url.stopped():
        worker = site.spawn("worker")
        site.spawn("serve", "--port", 0)
        # Each says so before its first pause, and never again with that pause.
        wait_until(lambda: site.log.read_text().count("Trying again in 0.25 s") == 2)
    address = wait_until(lambda: re.search(r"Address +(\S+)", site.log.read_text()))[1]
    wait_until(lambda: f"Worker {worker.pid} is running" in site.log.read_text())
    assert httpx.get(f"{address}healthz", timeout=60, trust_env=False).json() == {"status": "ok"}
    assert "Traceback" not in site.log.read_text()
